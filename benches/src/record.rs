//! What a run measured: the contents of the data file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::target::Target;
use crate::workload::Workload;

/// Our own name among the contenders.
pub const OURS: &str = "kernsmith";
/// The same kernel as a string, beside one in Rust.
pub const STRING: &str = "string";
/// The plain loop, beside a kernel on the host device.
pub const RAYON: &str = "rayon";

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub device: String,
    pub host_threads: usize,
    /// Bytes read plus bytes written by a copy on the device.
    pub copy_gb_per_second: Option<f64>,
    /// The peers' names and versions.
    pub versions: BTreeSet<String>,
    pub records: Vec<Record>,
}

/// One row's results. Times are in microseconds.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub title: String,
    pub schedule: String,
    pub explanation: String,
    /// The time that the copy of the same run takes to move the row's least possible bytes.
    pub copy_micros: Option<f64>,
    pub outcomes: BTreeMap<String, Outcome>,
    pub targets: Vec<Target>,
    /// Where our time goes.
    pub parts: Vec<(String, f64)>,
    /// Shapes, strides and types, where the row can be put so.
    pub workload: Option<Workload>,
    /// How the Python peers time the workload, if they run it.
    pub python: Option<PythonMethod>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PythonMethod {
    Throughput,
    CallCost,
    AllocatingCallCost,
    FirstCall,
    /// The throughput of the row's twin in `peers/named_rows.py`, with no workload.
    Named,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The time of a call whose result was right.
    Micros(f64),
    /// Why the contender is not on this machine.
    Missing(String),
    /// An error, or a wrong result.
    Failed(String),
}

/// The error that makes an [`Outcome::Missing`].
#[derive(Clone, Debug)]
pub struct Missing(pub String);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

impl From<Result<f64>> for Outcome {
    fn from(result: Result<f64>) -> Self {
        match result {
            Ok(micros) => Self::Micros(micros),
            Err(error) if error.is::<Missing>() => Self::Missing(format!("{error:#}")),
            Err(error) => Self::Failed(format!("{error:#}")),
        }
    }
}

impl Outcome {
    pub fn micros(&self) -> Option<f64> {
        if let Self::Micros(micros) = *self { Some(micros) } else { None }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }
}

impl Record {
    pub fn ours(&self) -> &Outcome {
        static UNMEASURED: Outcome = Outcome::Missing(String::new());
        self.outcomes.get(OURS).unwrap_or(&UNMEASURED)
    }

    pub fn micros(&self, contender: &str) -> Option<f64> {
        self.outcomes.get(contender)?.micros()
    }

    pub fn peers(&self) -> impl Iterator<Item = (&str, &Outcome)> {
        let all = self.outcomes.iter().map(|(name, outcome)| (name.as_str(), outcome));
        all.filter(|(name, _)| *name != OURS)
    }

    pub fn best_peer(&self) -> Option<(&str, f64)> {
        let timed = self.peers().filter_map(|(name, outcome)| Some((name, outcome.micros()?)));
        timed.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Our bandwidth as a fraction of the copy's.
    pub fn of_copy(&self) -> Option<f64> {
        Some(self.copy_micros? / self.ours().micros()?)
    }
}

impl Run {
    pub fn new(device: String, copy_bytes_per_micro: Option<f64>) -> Self {
        Self {
            device,
            host_threads: rayon::current_num_threads(),
            copy_gb_per_second: copy_bytes_per_micro.map(|rate| rate / 1e3),
            versions: BTreeSet::new(),
            records: Vec::new(),
        }
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        write(&folder.join("bench.json"), &serde_json::to_string(self)?)
    }

    /// Joins data files. Every record keeps its own run's peers, so its ratios stay true.
    pub fn load(files: &[PathBuf]) -> Result<Self> {
        let read = |file: &PathBuf| {
            let parse = || anyhow::Ok(serde_json::from_slice::<Self>(&fs::read(file)?)?);
            parse().with_context(|| format!("reading {}", file.display()))
        };
        let (first, rest) = files.split_first().context("no data file was named")?;
        let mut run = read(first)?;
        for later in rest.iter().map(read) {
            let later = later?;
            ensure!(later.device == run.device, "{} is not {}", later.device, run.device);
            run.versions.extend(later.versions);
            for record in later.records {
                match run.records.iter_mut().find(|earlier| earlier.name == record.name) {
                    Some(earlier) => *earlier = record,
                    None => run.records.push(record),
                }
            }
        }
        Ok(run)
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("writing {}", path.display()))
}
