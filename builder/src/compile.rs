//! From units to artifacts: the one path that the build script and the macros share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use kernsmith_syntax::Unit;

use crate::artifact::{Artifact, Gpu, Host, Variant, write_part};
use crate::cache::{Entry, digest, write_atomically};
use crate::config::{Config, Cuda};
use crate::error::{Error, Result};
use crate::host::{self, HostCode};
use crate::includes::{self, Include};
use crate::nvcc::{Archs, GpuCode, Nvcc};
use crate::probe::Facts;
use crate::source::Source;
use crate::{jobs, prebuilt};

/// How often to start again when a file is saved while it is being compiled.
const RESTARTS: usize = 2;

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
enum Side {
    Gpu,
    Host,
}

/// The artifact of each unit, or why it cannot have one. Only what is missing is compiled.
pub fn compile(
    config: &Config,
    units: &[&Unit],
) -> Result<Vec<std::result::Result<Artifact, String>>> {
    for _ in 0..RESTARTS {
        match attempt(config, units) {
            Err(Error::Edited { .. }) => {}
            outcome => return outcome,
        }
    }
    attempt(config, units)
}

fn attempt(config: &Config, units: &[&Unit]) -> Result<Vec<std::result::Result<Artifact, String>>> {
    let mut jobs = Vec::new();
    let mut outcomes = HashMap::new();
    for &unit in units {
        outcomes.entry(unit).or_insert_with(|| {
            let (folder, includes) = locate(config, unit);
            if let Some(artifact) = Artifact::load(&folder).filter(|found| !found.lacks_header()) {
                return Some(Ok(artifact));
            }
            match Source::render(unit, includes) {
                Ok(source) => {
                    let (gpu, host) = (OnceLock::new(), OnceLock::new());
                    jobs.push(Job { folder, source, gpu, host });
                    None
                }
                Err(reason) => Some(Err(reason)),
            }
        });
    }

    // nvcc takes longest, so it starts first.
    let sides = [Side::Gpu, Side::Host].into_iter();
    let tasks: Vec<_> = sides.flat_map(|side| jobs.iter().map(move |job| (job, side))).collect();
    let width = |&(_, side): &(&Job, Side)| match (side, &config.cuda) {
        (Side::Gpu, Cuda::Toolkit { archs, .. }) => archs.cubins.len(),
        _ => 1,
    };
    let results = jobs::map(&tasks, width, |&(job, side), threads| {
        job.run(config, side, threads).map_err(|error| match error {
            Error::Edited { .. } => error,
            _ => {
                let name = job.source.unit.name();
                Error::Other(format!("cannot compile the kernel `{name}`: {error}"))
            }
        })
    });
    results.into_iter().collect::<Result<()>>()?;

    // In parallel too, since nvcc may have to answer the probe.
    let artifacts = jobs::map(&jobs, |_| 1, |job, _| job.finish(config));
    for (job, artifact) in jobs.iter().zip(artifacts) {
        outcomes.insert(job.source.unit, Some(artifact?));
    }
    Ok(units.iter().filter_map(|unit| outcomes[unit].clone()).collect())
}

/// Whether `unit` has its artifact already.
pub(crate) fn is_compiled(config: &Config, unit: &Unit) -> bool {
    locate(config, unit).0.join(Artifact::RECORD).exists()
}

/// The folder at which the build script and the macro meet, and the files that decide it.
fn locate(config: &Config, unit: &Unit) -> (PathBuf, Vec<Include>) {
    let includes = includes::closure(unit, &config.root);
    (config.out.join(format!("{}-{}", unit.name(), digest(&(unit, &includes)))), includes)
}

impl Job<'_> {
    fn run(&self, config: &Config, side: Side, threads: usize) -> Result<()> {
        match (side, &config.cuda, &self.source.host) {
            (Side::Gpu, Cuda::Toolkit { nvcc, archs, .. }, _) => {
                let code = nvcc.compile(config, archs, &self.source, threads)?;
                self.gpu.get_or_init(|| code);
            }
            (Side::Host, _, Some(text)) => {
                let code = host::compile(config, &self.source, text)?;
                self.host.get_or_init(|| code);
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&self, config: &Config) -> Result<std::result::Result<Artifact, String>> {
        let (host, facts) = self.place_host_code(config)?;
        let (gpu, facts, raw_symbols) = match self.gpu_code(config, facts.as_ref())? {
            Ok(Entry { report: (compiled, facts), bytes }) => {
                self.write(Artifact::FATBIN, &bytes)?;
                self.write(Artifact::RESOURCES, compiled.resources.as_bytes())?;
                (Gpu::Image(compiled.image), facts, compiled.symbols)
            }
            Err(NoImage::State(gpu)) => (gpu, facts.unwrap_or_default(), Vec::new()),
            Err(NoImage::Mismatch(reason)) => return Ok(Err(reason)),
        };
        let source = &self.source;
        self.write(Artifact::CUDA_SOURCE, source.cuda.as_bytes())?;
        source
            .host
            .iter()
            .try_for_each(|text| self.write(Artifact::HOST_SOURCE, text.as_bytes()))?;

        let variant = |index: usize| match (source.symbols.get(index), &host) {
            (Some(symbols), host) => Variant {
                gpu_symbol: symbols.gpu.clone(),
                host_symbol: match host {
                    Host::Library(prefix) => format!("{prefix}_{}", symbols.host),
                    _ => String::new(),
                },
                accumulator_bytes: facts.accumulator_bytes.get(index).copied().unwrap_or(0),
            },
            (None, _) => Variant {
                gpu_symbol: raw_symbols.get(index).cloned().unwrap_or_default(),
                ..Variant::default()
            },
        };
        let artifact = Artifact {
            kernels: match source.unit {
                Unit::Generated(spec) => vec![spec.name.clone()],
                Unit::Raw(spec) => spec.kernels.iter().map(|kernel| kernel.name.clone()).collect(),
            },
            digest: source.cuda_digest(),
            includes: source.includes.iter().map(|file| config.root.join(&file.path)).collect(),
            traits: source.traits.0,
            entries: source.entries.0,
            variants: (0..source.variants).map(variant).collect(),
            structs: facts.structs,
            folder: self.folder.clone(),
            gpu,
            host,
        };
        artifact.save()?;
        Ok(Ok(artifact))
    }

    fn place_host_code(&self, config: &Config) -> Result<(Host, Option<Facts>)> {
        Ok(match self.host.get() {
            None => (Host::Absent, None),
            Some(HostCode { entry: Entry { report: Err(log), .. }, .. }) => {
                (Host::Rejected(log.clone()), None)
            }
            Some(HostCode { name, entry: Entry { report: Ok(facts), bytes } }) => {
                write_atomically(&config.out.join(format!("lib{name}.a")), bytes)?;
                (Host::Library(name.clone()), Some(facts.clone()))
            }
        })
    }

    /// The image from nvcc or from the package, or what stands in for it.
    fn gpu_code(
        &self,
        config: &Config,
        host_facts: Option<&Facts>,
    ) -> Result<std::result::Result<prebuilt::Prebuilt, NoImage>> {
        let (name, source) = (self.source.unit.name(), &self.source);
        let image = match (&config.cuda, self.gpu.get().cloned()) {
            (Cuda::Toolkit { nvcc, archs, .. }, Some(Entry { report: Ok(compiled), bytes })) => {
                let facts = gpu_facts(config, nvcc, archs, source, host_facts)?;
                facts.map(|facts| Entry { report: (compiled, facts), bytes })
            }
            (_, Some(Entry { report: Err(log), .. })) => Err(NoImage::State(Gpu::Rejected(log))),
            (&Cuda::Prebuilt { required, .. }, _) => prebuilt::import(&config.root, name, source)
                .map_err(|reason| NoImage::State(Gpu::Stale { reason, required })),
            _ => Err(NoImage::State(Gpu::Absent)),
        };
        let Ok(image) = image else { return Ok(image) };
        if let Some(host_facts) = host_facts
            && let Err(reason) = image.report.1.agree(host_facts, ["on the GPU", "on the host"])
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
fn gpu_facts(
    config: &Config,
    nvcc: &Nvcc,
    archs: &Archs,
    source: &Source,
    host_facts: Option<&Facts>,
) -> Result<std::result::Result<Facts, NoImage>> {
    if source.probe.is_empty() || host_facts.is_some() && !source.analysis.differs_by_compiler {
        return Ok(Ok(host_facts.cloned().unwrap_or_default()));
    }
    let asked = if source.analysis.reads_architecture { usize::MAX } else { 1 };
    let mut first = None;
    for arch in archs.groups(source.passes).map(|group| group[0]).take(asked) {
        let facts = match nvcc.facts(config, arch, source)? {
            Ok(facts) => facts,
            Err(log) => return Ok(Err(NoImage::State(Gpu::Rejected(log)))),
        };
        let places = [archs.cubins[0], arch].map(|arch| format!("on sm_{arch}"));
        let first = first.get_or_insert_with(|| facts.clone());
        if let Err(reason) = first.agree(&facts, [&places[0], &places[1]]) {
            return Ok(Err(NoImage::Mismatch(reason)));
        }
    }
    Ok(Ok(first.unwrap_or_default()))
}
