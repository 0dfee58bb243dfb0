//! One unit on its way to an artifact: each compiler's run, and then the joining of their results.

use std::path::PathBuf;
use std::sync::OnceLock;

use kernsmith_syntax::Unit;

use crate::artifact::{Artifact, CompiledVariant, Gpu, Host, write_part};
use crate::cache::Entry;
use crate::config::{Config, Cuda};
use crate::error::Result;
use crate::files::write_atomically;
use crate::host::{Accepted, HostCode};
use crate::nvcc::{Archs, GpuCode, Nvcc, Parallelism};
use crate::prebuilt;
use crate::probe::Sizes;
use crate::progress::Progress;
use crate::source::Source;

/// A unit's artifact, or why it cannot have one.
pub(crate) type Compiled = std::result::Result<Artifact, String>;

/// A unit that has no artifact yet.
pub(crate) struct Job<'a> {
    folder: PathBuf,
    pub(crate) source: Source<'a>,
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
pub(crate) enum Side<'a> {
    Gpu(&'a Nvcc, &'a Archs),
    /// With the source for it.
    Host(&'a str),
}

impl<'a> Job<'a> {
    pub(crate) fn new(folder: PathBuf, source: Source<'a>) -> Self {
        Self { folder, source, gpu: OnceLock::new(), host: OnceLock::new() }
    }

    pub(crate) fn run(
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

    pub(crate) fn finish(&self, config: &Config) -> Result<Compiled> {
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
                entries: symbols.entries,
                near_miss: symbols.near_miss.to_owned(),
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
    let archs = archs.for_entries(source.entries);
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
