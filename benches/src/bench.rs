//! What a row is given to measure with.

use anyhow::{Context, Result};
use kernsmith::{Array, Explanation};

use crate::contender::{Call, Contender};
use crate::data::Value;
use crate::record::{OURS, Outcome, PythonMethod, Record};
use crate::timing::{self, Method, Sampler};
use crate::workload::Workload;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub native_peers: bool,
    /// One call of ours and no peers.
    pub once: bool,
    pub small: bool,
    pub copy_bytes_per_micro: Option<f64>,
}

pub struct Bench {
    pub settings: Settings,
    pub record: Record,
    /// Whether ours is the kernel's twin in Rust, with the string kernel as its only peer.
    pub in_lanes: bool,
}

impl Bench {
    /// `full`, or `small` under `--small`.
    pub fn size(&self, full: usize, small: usize) -> usize {
        if self.settings.small { small } else { full }
    }

    /// `workload`, shrunk under `--small`.
    pub fn sized(&self, workload: &Workload) -> Workload {
        if self.settings.small { workload.shrunk() } else { workload.clone() }
    }

    /// States the least that the row must read and write, for its ratio to the copy.
    pub fn moves(&mut self, bytes: usize) {
        self.record.copy_micros =
            self.settings.copy_bytes_per_micro.map(|rate| bytes as f64 / rate);
    }

    /// Notes the schedule that our call gets.
    pub fn explained(&mut self, explanation: &Explanation) {
        self.record.schedule = explanation.schedule().into();
        self.record.explanation = explanation.to_string();
    }

    /// Has the Python peers run `workload` too.
    pub fn python(&mut self, workload: &Workload, method: PythonMethod) {
        self.record.workload = Some(workload.clone());
        self.record.python = Some(method);
    }

    pub fn outcome(&mut self, contender: &str, micros: Result<f64>) {
        self.record.outcomes.insert(contender.into(), Outcome::from(micros));
    }

    /// Whether the settings ask for this contender.
    pub fn wants(&self, contender: &str) -> bool {
        contender == OURS || self.settings.native_peers && !self.settings.once
    }

    /// Checks each contender's result, then times those that were right, in turns.
    pub fn race<U: Value>(
        &mut self,
        method: Method,
        out: &mut Array<U>,
        check: impl Fn(&Array<U>) -> Result<()>,
        contenders: Vec<Contender<'_, U>>,
    ) {
        let mut calls = Vec::new();
        for contender in contenders {
            let name = contender.name;
            if !self.wants(name) {
                continue;
            }
            match first_call(contender, out, &check) {
                Ok((_, micros)) if self.settings.once || method == Method::FirstCall => {
                    self.outcome(name, Ok(micros));
                }
                Ok((call, _)) => calls.push((name, call)),
                Err(error) => self.outcome(name, Err(error)),
            }
        }

        let mut samplers: Vec<_> = calls.iter().map(|_| Sampler::new(method)).collect();
        let times = timing::in_turns(calls.len(), self.size(method.rounds(), 1), |k| {
            samplers[k].sample(&mut || (calls[k].1)(out).map(drop))
        });
        for ((name, _), micros) in calls.iter().zip(times) {
            self.outcome(name, micros);
        }
    }
}

/// Makes a contender's first call, on a poisoned output, and returns its time if it was right.
fn first_call<'a, U: Value>(
    contender: Contender<'a, U>,
    out: &mut Array<U>,
    check: &dyn Fn(&Array<U>) -> Result<()>,
) -> Result<(Call<'a, U>, f64)> {
    let mut call = (contender.prepare)(out)?;
    out.fill(U::POISON)?;
    let mut allocated = None;
    let micros = timing::wall(1, &mut || call(out).map(|result| allocated = result))?;
    if contender.writes_output {
        check(allocated.as_ref().unwrap_or(out)).context("wrong result")?;
    }
    Ok((call, micros))
}
