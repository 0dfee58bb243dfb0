//! What a build script finds out, and leaves in `OUT_DIR` for the macros.
//!
//! It holds no path into the package or the target folder, so both can be moved or copied.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::SystemTime;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::error::{AtPath, Error, Result};
use crate::files::{to_json, write_atomically};
use crate::host::HostCompiler;
use crate::nvcc::{Archs, Nvcc};
use crate::prebuilt::Listing;
use crate::scan::Cfg;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
const FILE: &str = "config.json";
const FOLDER: &str = "kernsmith";

/// All that decides how one package's kernels are compiled.
#[derive(Serialize, Deserialize)]
pub struct Config {
    pub(crate) version: String,
    /// When the build script was linked. It holds the templates, so this stands for their text.
    pub(crate) linked: Option<SystemTime>,
    pub(crate) package: Package,
    /// The package's folder, in which the compilers run.
    #[serde(skip)]
    pub root: PathBuf,
    /// Where artifacts go. The linker searches it.
    #[serde(skip)]
    pub(crate) out: PathBuf,
    pub(crate) cache: Cache,
    pub(crate) cfg: Cfg,
    /// The compiler of host code.
    pub host: HostCompiler,
    pub(crate) cuda: Cuda,
}

/// Whose build script made a configuration.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Package {
    User,
    /// It says nothing of a missing nvcc: its dependents do, unless they carry images.
    Runtime,
}

/// Where GPU code comes from.
#[derive(Serialize, Deserialize)]
pub(crate) enum Cuda {
    Toolkit {
        nvcc: Nvcc,
        archs: Archs,
        export: bool,
    },
    /// The package's own images, listed so that a new export drops the old artifacts.
    Prebuilt {
        images: Listing,
        required: bool,
    },
    Absent {
        declined: bool,
        required: bool,
    },
}

impl Config {
    /// Reads what the build script of the package being compiled has left, or else the runtime's.
    pub fn load() -> Result<Self> {
        let root = env::var_os("CARGO_MANIFEST_DIR").ok_or(Error::NoBuildScript)?;
        let root = Path::new(&root);
        let own = env::var_os("OUT_DIR").map(|out_dir| artifact_folder(out_dir.as_ref()));
        match own.filter(|out| out.join(FILE).exists()) {
            Some(out) => Self::read(root, &out).ok_or_else(|| {
                Error::Other(format!(
                    "kernsmith is at {VERSION} and kernsmith-build is not: give both one version"
                ))
            }),
            None => Self::of_runtime(root),
        }
    }

    /// Cargo gives the runtime's artifact folder to rustc, for every crate that depends on it, as a
    /// place to look for libraries. So a macro can find it, and what is put there can be linked.
    fn of_runtime(root: &Path) -> Result<Self> {
        let arguments = rustc_arguments();
        let searched = arguments.iter().filter_map(|argument| argument.split_once("native="));
        let mut config = searched
            .map(|(_, folder)| Path::new(folder))
            .filter(|folder| folder.ends_with(FOLDER))
            .filter_map(|out| Self::read(root, out))
            .find(|config| config.package == Package::Runtime)
            .ok_or(Error::NoBuildScript)?;
        match &mut config.cuda {
            Cuda::Toolkit { export, .. } => *export = false,
            Cuda::Absent { required: true, .. } => {
                let problem = "KERNSMITH_REQUIRE_CUDA is set, but there is no nvcc";
                return Err(Error::Other(format!("{problem}: set KERNSMITH_NVCC to its path")));
            }
            Cuda::Absent { declined: false, .. } => {
                static WARNED: Once = Once::new();
                WARNED.call_once(|| {
                    eprintln!(
                        "warning: kernels are built for the host device only: nvcc was not found. \
                         Install the CUDA toolkit, or set KERNSMITH_NVCC to nvcc's path (or to `none`)."
                    );
                });
            }
            _ => {}
        }
        Ok(config)
    }

    fn read(root: &Path, out: &Path) -> Option<Self> {
        let config: Self = serde_json::from_slice(&fs::read(out.join(FILE)).ok()?).ok()?;
        (config.version == VERSION).then(|| config.at(root, out))
    }

    /// The target's `cfg` options, as in `unix` and `target_os = "linux"`.
    ///
    /// Those of a crate are left out: without a build script, the ones known here are the runtime's.
    pub fn target_options(&self) -> Vec<String> {
        let is_of_crate =
            |option: &String| option.starts_with("feature") || option == "debug_assertions";
        self.cfg.spellings().filter(|option| !is_of_crate(option)).collect()
    }

    /// Fills in the paths that are not saved.
    pub(crate) fn at(mut self, root: &Path, out: &Path) -> Self {
        // `out` is in `<target>/<profile>/build`, and the profiles share one cache.
        let build = out.ancestors().find(|folder| folder.ends_with("build"));
        let target = build.and_then(|build| build.ancestors().nth(2));
        self.cache.target = target.or(out.parent()).map(Path::to_owned);
        Self { root: root.to_owned(), out: out.to_owned(), ..self }
    }

    /// Writes the configuration, dropping the artifacts that another one made.
    pub(crate) fn save(&self, keep_artifacts: bool) -> Result<()> {
        let (path, json) = (self.out.join(FILE), to_json(self)?);
        if keep_artifacts && fs::read(&path).is_ok_and(|old| old == json) {
            return Ok(());
        }
        if self.out.exists() {
            fs::remove_dir_all(&self.out).at(&self.out)?;
        }
        write_atomically(&path, &json)
    }
}

pub(crate) fn artifact_folder(out_dir: &Path) -> PathBuf {
    out_dir.join(FOLDER)
}

/// The arguments of the compiler that runs a macro. `@file` stands for the file's lines.
pub fn rustc_arguments() -> Vec<String> {
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    env::args_os().filter_map(|argument| argument.into_string().ok()).flat_map(expand).collect()
}
