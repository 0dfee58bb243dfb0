//! Gets the runtime's own kernels, which fill and copy arrays, to users who have no toolkit.
//!
//! The runtime is built before the library that carries images, so it cannot read them. Instead the
//! library exports the runtime's kernels with its own, embeds them, and lends them at run time.

use std::fs;
use std::path::{Path, PathBuf};

use crate::artifact::{Artifact, Gpu};
use crate::compile::compile;
use crate::config::{Config, Cuda};
use crate::error::{Error, Result};
use crate::files::{to_json, write_atomically};
use crate::manifest::Manifest;
use crate::scan;
use crate::settings::variable;

/// Follows from the `links` key of the runtime's manifest.
const RUNTIME_ROOT: &str = "DEP_KERNSMITH_0_1_ROOT";
const LIST: &str = "lent.json";

/// Tells the build scripts of the runtime's dependents where its sources are.
pub(crate) fn announce_runtime(root: &Path) {
    println!("cargo::metadata=root={}", root.display());
}

/// Exports or imports the runtime's kernels, where the package does so for its own.
pub(crate) fn prepare(config: &Config) -> Result<()> {
    let (Cuda::Toolkit { export: true, .. } | Cuda::Prebuilt { .. }) = config.cuda else {
        return Ok(());
    };
    let Some(root) = variable(RUNTIME_ROOT) else { return Ok(()) };
    let units = scan::modules(&Manifest::read(root.as_ref()).crate_roots(), &config.cfg).units;
    let artifacts = compile(config, &units.iter().collect::<Vec<_>>())?;
    if let Cuda::Toolkit { .. } = config.cuda {
        return Ok(());
    }
    let mut folders = Vec::new();
    for artifact in artifacts.into_iter().flatten() {
        match artifact.gpu {
            Gpu::Stale { reason, required: true } => {
                return Err(Error::Other(format!(
                    "KERNSMITH_REQUIRE_CUDA is set, but kernsmith's own kernels get no GPU code: \
                     there is no nvcc, and {reason}"
                )));
            }
            Gpu::Stale { reason, required: false } => {
                println!("cargo::warning=kernsmith's own kernels get no GPU code: {reason}");
            }
            _ => folders.extend(artifact.folder.file_name().map(PathBuf::from)),
        }
    }
    write_atomically(&config.out.join(LIST), &to_json(&folders)?)
}

/// The runtime's kernels that the package has images for.
pub fn lent_artifacts(config: &Config) -> Vec<Artifact> {
    let json = fs::read(config.out.join(LIST)).unwrap_or_default();
    let folders: Vec<PathBuf> = serde_json::from_slice(&json).unwrap_or_default();
    folders.iter().filter_map(|folder| Artifact::load(&config.out.join(folder))).collect()
}
