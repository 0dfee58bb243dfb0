//! From units to artifacts: the one path that the build script and the macros share.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use kernsmith_syntax::Unit;

use crate::artifact::Artifact;
use crate::config::{Config, Cuda};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::includes::Includes;
use crate::job::{Compiled, Job, Side};
use crate::nvcc::Parallelism;
use crate::progress::Progress;
use crate::source::Source;
use crate::{dependencies, parallel};

/// The most threads that one unit's entry points are shared among.
const MOST_SPLITS: usize = 8;
/// How often to start again when a file is saved while it is being compiled.
const RESTARTS: usize = 2;

/// Where a unit stands before anything is compiled.
enum Start<'a> {
    Done(Box<Compiled>),
    Job(Box<Job<'a>>),
}

/// The artifact of each unit, or why it cannot have one. Only what is missing is compiled.
pub fn compile(config: &Config, units: &[&Unit]) -> Result<Vec<Compiled>> {
    for _ in 0..RESTARTS {
        match attempt(config, units) {
            Err(Error::Edited { .. }) => {}
            outcome => return outcome,
        }
    }
    attempt(config, units)
}

fn attempt(config: &Config, units: &[&Unit]) -> Result<Vec<Compiled>> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = units.iter().copied().filter(|&unit| seen.insert(unit)).collect();
    let starts =
        parallel::map(&distinct, |_| 1, |&unit, _| start(config, unit).map_err(naming(unit)));
    let (mut jobs, mut outcomes) = (Vec::new(), HashMap::new());
    for (unit, start) in distinct.into_iter().zip(starts) {
        match start? {
            Start::Done(outcome) => drop(outcomes.insert(unit, *outcome)),
            Start::Job(job) => jobs.push(*job),
        }
    }
    if !jobs.is_empty() {
        jobs.sort_by_key(|job| Reverse(job.source.weight()));
        // In parallel too, since nvcc may have to answer the probe.
        let finish = |()| parallel::map(&jobs, |_| 1, |job, _| job.finish(config));
        let artifacts = run_compilers(config, &jobs).map(finish);
        config.cache.trim();
        for (job, artifact) in jobs.iter().zip(artifacts?) {
            outcomes.insert(job.source.unit, artifact?);
        }
    }
    Ok(units.iter().map(|unit| outcomes[unit].clone()).collect())
}

fn start<'a>(config: &Config, unit: &'a Unit) -> Result<Start<'a>> {
    let (folder, includes) = locate(config, unit)?;
    if let Some(artifact) = Artifact::load(&folder).filter(|found| !found.lacks_header()) {
        return Ok(Start::Done(Box::new(Ok(Artifact {
            includes: includes.watched(),
            ..artifact
        }))));
    }
    Ok(match Source::render(unit, includes) {
        Ok(source) => Start::Job(Box::new(Job::new(folder, source))),
        Err(reason) => Start::Done(Box::new(Err(reason))),
    })
}

fn run_compilers(config: &Config, jobs: &[Job]) -> Result<()> {
    // nvcc takes longest, so it starts first.
    let mut tasks = Vec::new();
    if let Cuda::Toolkit { nvcc, archs, .. } = &config.cuda {
        tasks.extend(jobs.iter().map(|job| (job, Side::Gpu(nvcc, archs))));
    }
    tasks.extend(jobs.iter().filter_map(|job| Some((job, Side::Host(job.source.host.as_ref()?)))));

    // The front end runs on one processor, so a unit takes more only where no other wants them.
    let share = (parallel::limit() / tasks.len().max(1)).max(1);
    let width = |&(_, side): &(&Job, Side)| match side {
        Side::Gpu(_, archs) => archs.cubins.len().min(share),
        Side::Host(_) => 1,
    };
    // After an edit there is one unit, and the host compiler ends while nvcc is still parsing.
    let entries = if jobs.len() == 1 { parallel::limit().min(MOST_SPLITS) } else { 1 };
    let progress = Progress::new(tasks.len());
    let results = parallel::map(&tasks, width, |&(job, side), threads| {
        let parallelism = Parallelism { archs: threads, entries };
        job.run(config, side, parallelism, &progress).map_err(naming(job.source.unit))
    });
    results.into_iter().collect()
}

fn naming(unit: &Unit) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Edited { .. } => error,
        _ => Error::Other(format!("cannot compile the kernel `{}`: {error}", unit.name())),
    }
}

/// Whether `unit` has its artifact already.
pub fn is_compiled(config: &Config, unit: &Unit) -> bool {
    locate(config, unit).is_ok_and(|(folder, _)| folder.join(Artifact::RECORD).exists())
}

/// The folder at which the build script and the macro meet, and the files that decide it.
fn locate(config: &Config, unit: &Unit) -> Result<(PathBuf, Includes)> {
    let includes = dependencies::find(config, unit)?;
    Ok((config.out.join(format!("{}-{}", unit.name(), digest(&(unit, &includes)))), includes))
}
