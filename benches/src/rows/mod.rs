//! The rows, one file to a table.

mod bodies;
mod body_sweep;
mod call;
mod contraction;
mod data;
mod elementwise;
mod host;
mod lanes;
mod one_fold;
mod pairs;
mod patterns;
mod programs;
mod reduction;
mod scan;
mod segmented;
mod sort;
mod splits;
mod statistics;
mod subscripts;
mod sweep;
mod tensor;
mod transfer;

use anyhow::Result;

use crate::bench::{Bench, Settings};
use crate::problem;
use crate::record::{OURS, PythonMethod, Record};
use crate::target::Target;
use crate::timing::Method;
use crate::workload::Workload;

/// The tables, in the order in which they run. First calls must come before any other.
pub const GROUPS: &[Group] = &[
    Group::new("call", "Cost of a call", |_| call::rows()),
    Group::new("elementwise", "Elementwise, z = x + y", |_| elementwise::rows()).charted(),
    Group::new("reduction", "Reductions", |_| reduction::rows()).charted(),
    Group::new("statistics", "Ready-made reductions with a state", |_| statistics::rows()),
    Group::new("contraction", "Contractions", |_| contraction::rows()),
    Group::new("matmul", "Other matrix products", |_| contraction::other_products()),
    Group::new("tensor", "Tensor cores", |_| tensor::rows()),
    Group::new("halves", "Random products of f16", tensor::sweep).summed_up(tensor::summary),
    Group::new("scan", "Running sums", |_| scan::rows()).charted(),
    Group::new("segmented", "Segmented sums of 2^26 elements", |_| segmented::rows()).charted(),
    Group::new("lanes", "Softmax and layer norm", |_| lanes::rows()),
    Group::new("lane-sweep", "Lanes of random lengths and layouts", lanes::sweep_rows)
        .summed_up(lanes::sweep_summary),
    Group::new("one-fold", "One fold or scan, as a `Lane`", |_| one_fold::rows()),
    Group::new("subscripts", "Checked subscripts", |_| subscripts::rows()),
    Group::new("rust", "Kernels written in Rust, 8192²", |_| bodies::rows()),
    Group::new("patterns", "Loops, windows, gathers and scatters", |_| patterns::rows()),
    Group::new("pairs", "All pairs of 65,536 points", |_| pairs::rows()),
    Group::new("segmented-sort", "Segmented sorts of 2^26 keys", |_| sort::segmented_rows())
        .summed_up(sort::summary),
    Group::new("sort", "Sorts along an axis", |_| sort::rows()),
    Group::new("data", "Data work, 2^26 elements", |_| data::rows()),
    Group::new("programs", "Whole programs", |_| programs::rows()),
    Group::new("transfer", "Copies of pageable memory", |_| transfer::rows()),
    Group::new("host", "Host device", |_| host::rows()),
    Group::new("split", "2^24 elements as (2^k, 2^(24-k))", |_| splits::rows())
        .summed_up(splits::summary),
    Group::new("sweep", "Random shapes and layouts", sweep::rows).summed_up(sweep::summary),
    Group::new("body-sweep", "The same with other bodies", body_sweep::rows)
        .summed_up(body_sweep::summary),
];

pub struct Group {
    /// The rows' names are this, a slash, and a name of their own.
    pub name: &'static str,
    pub title: &'static str,
    /// Takes the seed of any random cases.
    rows: fn(u32) -> Vec<Row>,
    /// Whether the rows that have a must are in the chart of bandwidths.
    pub charted: bool,
    pub summary: Option<fn(&[&Record]) -> Summary>,
}

/// What is to be said of a group as a whole.
pub struct Summary {
    /// Goes above the table.
    pub text: String,
    /// The positions of the records that the table shows.
    pub shown: Vec<usize>,
}

impl Summary {
    /// `text`, and then the `count` records with the least bandwidth.
    fn with_slowest(text: String, records: &[&Record], count: usize) -> Self {
        let mut shown = Vec::from_iter(0..records.len());
        let ratio = |k: &usize| records[*k].of_copy().unwrap_or(0.0);
        shown.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        shown.truncate(count);
        Self { text: text + "\nThe slowest:", shown }
    }
}

impl Group {
    const fn new(name: &'static str, title: &'static str, rows: fn(u32) -> Vec<Row>) -> Self {
        Self { name, title, rows, charted: false, summary: None }
    }

    const fn charted(self) -> Self {
        Self { charted: true, ..self }
    }

    const fn summed_up(self, summary: fn(&[&Record]) -> Summary) -> Self {
        Self { summary: Some(summary), ..self }
    }

    pub fn records<'a>(&self, all: &'a [Record]) -> Vec<&'a Record> {
        all.iter().filter(|record| record.name.split('/').next() == Some(self.name)).collect()
    }
}

type Run = Box<dyn Fn(&mut Bench) -> Result<()>>;

pub struct Row {
    pub name: String,
    pub title: String,
    pub targets: Vec<Target>,
    run: Run,
}

impl Row {
    pub fn new(name: &str, title: &str, run: impl Fn(&mut Bench) -> Result<()> + 'static) -> Self {
        Self { name: name.into(), title: title.into(), targets: Vec::new(), run: Box::new(run) }
    }

    /// The throughput of `workload`, beside the native peers.
    pub fn native(name: &str, title: &str, workload: Workload) -> Self {
        Self::new(name, title, move |bench| {
            problem::race(bench, &bench.sized(&workload), Method::Throughput)
        })
    }

    /// The throughput of `workload`, beside every peer.
    pub fn of(name: &str, title: &str, workload: Workload) -> Self {
        Self::new(name, title, move |bench| {
            let workload = bench.sized(&workload);
            bench.python(&workload, PythonMethod::Throughput);
            problem::race(bench, &workload, Method::Throughput)
        })
    }

    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Whatever goes wrong is part of the record, so that the other rows still run.
    pub fn measure(&self, settings: Settings) -> Record {
        let record = Record {
            name: self.name.clone(),
            title: self.title.clone(),
            targets: self.targets.clone(),
            ..Record::default()
        };
        let mut bench = Bench { settings, record, in_lanes: false };
        if let Err(error) = (self.run)(&mut bench) {
            bench.outcome(OURS, Err(error));
        }
        bench.record
    }
}

pub fn all() -> Result<Vec<Row>> {
    let seed = sweep::seed()?;
    let of_group = |group: &'static Group| {
        (group.rows)(seed)
            .into_iter()
            .map(|row| Row { name: format!("{}/{}", group.name, row.name), ..row })
    };
    Ok(GROUPS.iter().flat_map(of_group).collect())
}
