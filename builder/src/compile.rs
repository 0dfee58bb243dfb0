//! From units to artifacts: the one path that the build script and the macros share.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use kernsmith_syntax::Unit;

use crate::artifact::{Artifact, CompiledVariant, Gpu, Host, write_part};
use crate::cache::Entry;
use crate::config::{Config, Cuda};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files::write_atomically;
use crate::host::{Accepted, HostCode};
use crate::includes::Includes;
use crate::nvcc::{Archs, GpuCode, Nvcc, Parallelism};
use crate::probe::Sizes;
use crate::progress::Progress;
use crate::source::Source;
use crate::{dependencies, jobs, prebuilt};

/// The most threads that one unit's entry points are shared among.
const MOST_SPLITS: usize = 8;
/// How often to start again when a file is saved while it is being compiled.
const RESTARTS: usize = 2;

/// A unit's artifact, or why it cannot have one.
type Compiled = std::result::Result<Artifact, String>;

/// Where a unit stands before anything is compiled.
enum Start<'a> {
    Done(Box<Compiled>),
    Job(Box<Job<'a>>),
}

/// A unit that has no artifact yet.
struct Job<'a> {
    folder: PathBuf,
    source: Source<'a>,
    gpu: OnceLock<GpuCode>,
    host: OnceLock<HostCode>,
}

/// Why a unit has no image.
enum NoImage {
    /// Its artifact records this instead.
    State(Gpu),
    /// Its types differ between devices, so it cannot have an artifact.
    Mismatch(String),
}

#[derive(Clone, Copy)]
enum Side<'a> {
    Gpu(&'a Nvcc, &'a Archs),
    /// With the source for it.
    Host(&'a str),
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
    let starts = jobs::map(&distinct, |_| 1, |&unit, _| start(config, unit).map_err(naming(unit)));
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
        let finish = |()| jobs::map(&jobs, |_| 1, |job, _| job.finish(config));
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
        Ok(source) => {
            let (gpu, host) = (OnceLock::new(), OnceLock::new());
            Start::Job(Box::new(Job { folder, source, gpu, host }))
        }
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
    let share = (jobs::limit() / tasks.len().max(1)).max(1);
    let width = |&(_, side): &(&Job, Side)| match side {
        Side::Gpu(_, archs) => archs.cubins.len().min(share),
        Side::Host(_) => 1,
    };
    // After an edit there is one unit, and the host compiler ends while nvcc is still parsing.
    let entries = if jobs.len() == 1 { jobs::limit().min(MOST_SPLITS) } else { 1 };
    let progress = Progress::new(tasks.len());
    let results = jobs::map(&tasks, width, |&(job, side), threads| {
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

impl Job<'_> {
    fn run(
        &self,
        config: &Config,
        side: Side,
        parallelism: Parallelism,
        progress: &Progress,
    ) -> Result<()> {
        let source = &self.source;
        match side {
            Side::Gpu(nvcc, archs) => {
                progress.start(source.unit.name(), "the GPU");
                let code = nvcc.compile(&config.cache, archs, source, parallelism)?;
                self.gpu.get_or_init(|| code);
            }
            Side::Host(text) => {
                progress.start(source.unit.name(), "the host");
                let code = config.host.compile(&config.cache, source, text)?;
                self.host.get_or_init(|| code);
            }
        }
        Ok(())
    }

    fn finish(&self, config: &Config) -> Result<Compiled> {
        let (host, accepted) = self.place_host_code(config)?;
        let sizes = accepted.map(|accepted| accepted.sizes.clone());
        let mut warnings = accepted.map(|accepted| accepted.warnings.clone());
        let (gpu, sizes, raw_symbols) = match self.gpu_code(config, sizes.as_ref())? {
            Ok(Entry { report: (compiled, sizes), bytes }) => {
                self.write(Artifact::FATBIN, &bytes)?;
                self.write(Artifact::RESOURCES, compiled.resources.as_bytes())?;
                warnings.get_or_insert(compiled.resources);
                (Gpu::Image(compiled.image), sizes, compiled.symbols)
            }
            Err(NoImage::State(gpu)) => (gpu, sizes.unwrap_or_default(), Vec::new()),
            Err(NoImage::Mismatch(reason)) => return Ok(Err(reason)),
        };
        let source = &self.source;
        self.write(Artifact::CUDA_SOURCE, source.cuda.as_bytes())?;
        source
            .host
            .iter()
            .try_for_each(|text| self.write(Artifact::HOST_SOURCE, text.as_bytes()))?;

        let variant = |index: usize| match (source.symbols.get(index), &host) {
            (Some(symbols), host) => CompiledVariant {
                gpu_symbol: symbols.gpu.clone(),
                host_symbol: match host {
                    Host::Library(prefix) => format!("{prefix}_{}", symbols.host),
                    _ => String::new(),
                },
                accumulator_bytes: sizes.accumulator_bytes.get(index).copied().unwrap_or(0),
            },
            (None, _) => CompiledVariant {
                gpu_symbol: raw_symbols.get(index).cloned().unwrap_or_default(),
                ..CompiledVariant::default()
            },
        };
        let artifact = Artifact {
            kernels: match source.unit {
                Unit::Generated(spec) => vec![spec.name.clone()],
                Unit::Raw(spec) => spec.kernels.iter().map(|kernel| kernel.name.clone()).collect(),
            },
            digest: source.cuda_digest(),
            includes: source.includes.watched(),
            traits: source.traits.0,
            entries: source.entries.0,
            variants: (0..source.variants).map(variant).collect(),
            structs: sizes.structs,
            folder: self.folder.clone(),
            gpu,
            host,
            warnings: warnings.unwrap_or_default(),
        };
        artifact.save()?;
        Ok(Ok(artifact))
    }

    fn place_host_code(&self, config: &Config) -> Result<(Host, Option<&Accepted>)> {
        Ok(match self.host.get() {
            None => (Host::Absent, None),
            Some(HostCode { entry: Entry { report: Err(log), .. }, .. }) => {
                (Host::Rejected(log.clone()), None)
            }
            Some(HostCode { name, entry: Entry { report: Ok(accepted), bytes } }) => {
                write_atomically(&config.out.join(format!("lib{name}.a")), bytes)?;
                (Host::Library(name.clone()), Some(accepted))
            }
        })
    }

    /// The image from nvcc or from the package, or what stands in for it.
    fn gpu_code(
        &self,
        config: &Config,
        host_sizes: Option<&Sizes>,
    ) -> Result<std::result::Result<prebuilt::Prebuilt, NoImage>> {
        let (name, source) = (self.source.unit.name(), &self.source);
        let image = match (&config.cuda, self.gpu.get().cloned()) {
            (Cuda::Toolkit { nvcc, archs, .. }, Some(Entry { report: Ok(compiled), bytes })) => {
                let sizes = gpu_sizes(config, nvcc, archs, source, host_sizes)?;
                sizes.map(|sizes| Entry { report: (compiled, sizes), bytes })
            }
            (_, Some(Entry { report: Err(log), .. })) => Err(NoImage::State(Gpu::Rejected(log))),
            (&Cuda::Prebuilt { required, .. }, _) => prebuilt::import(&config.root, name, source)
                .map_err(|reason| NoImage::State(Gpu::Stale { reason, required })),
            _ => Err(NoImage::State(Gpu::Absent)),
        };
        let Ok(image) = image else { return Ok(image) };
        if let Some(host_sizes) = host_sizes
            && let Err(reason) = image.report.1.agree(host_sizes, ["on the GPU", "on the host"])
        {
            return Ok(Err(NoImage::Mismatch(reason)));
        }
        if let Cuda::Toolkit { export: true, .. } = config.cuda {
            prebuilt::export(&config.root, name, source, &image)?;
        }
        Ok(Ok(image))
    }

    fn write(&self, name: &str, data: &[u8]) -> Result<()> {
        write_part(&self.folder, name, data)
    }
}

/// The answers to the probe on the GPU. nvcc is asked only where the host's might not hold.
fn gpu_sizes(
    config: &Config,
    nvcc: &Nvcc,
    archs: &Archs,
    source: &Source,
    host_sizes: Option<&Sizes>,
) -> Result<std::result::Result<Sizes, NoImage>> {
    if source.probe.is_empty() || host_sizes.is_some() && !source.analysis.differs_by_compiler {
        return Ok(Ok(host_sizes.cloned().unwrap_or_default()));
    }
    let asked = if source.analysis.reads_architecture { usize::MAX } else { 1 };
    let mut first = None;
    for arch in archs.groups(&source.passes()).iter().map(|group| group[0]).take(asked) {
        let sizes = match nvcc.sizes(&config.cache, &archs.name(arch), source)? {
            Ok(sizes) => sizes,
            Err(log) => return Ok(Err(NoImage::State(Gpu::Rejected(log)))),
        };
        let places = [archs.cubins[0], arch].map(|arch| format!("on sm_{arch}"));
        let first = first.get_or_insert_with(|| sizes.clone());
        if let Err(reason) = first.agree(&sizes, [&places[0], &places[1]]) {
            return Ok(Err(NoImage::Mismatch(reason)));
        }
    }
    Ok(Ok(first.unwrap_or_default()))
}
