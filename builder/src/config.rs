//! What the build script finds out, and leaves in `OUT_DIR` for the macros.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::cache::{self, Cache};
use crate::error::{AtPath, Error, Result};
use crate::host::HostCompiler;
use crate::nvcc::{Archs, Nvcc};
use crate::prebuilt::Listing;
use crate::scan::Cfg;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that decides how one package's kernels are compiled.
#[derive(Serialize, Deserialize)]
pub struct Config {
    pub(crate) version: String,
    /// When the build script was linked. It holds the templates, so this stands for their text.
    pub(crate) linked: Option<SystemTime>,
    /// The package's folder, in which the compilers run.
    pub root: PathBuf,
    /// Where artifacts go.
    pub(crate) out: PathBuf,
    pub(crate) cache: Cache,
    pub(crate) cfg: Cfg,
    /// The compiler of host code.
    pub host: HostCompiler,
    pub(crate) cuda: Cuda,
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
    Absent,
}

impl Config {
    /// Reads what the build script of the package being compiled has left.
    pub fn load() -> Result<Self> {
        let out = env::var_os("OUT_DIR").ok_or(Error::NoBuildScript)?;
        let json = fs::read(file(&artifact_folder(out.as_ref()))).or(Err(Error::NoBuildScript))?;
        let config = serde_json::from_slice::<Self>(&json).ok();
        config.filter(|config| config.version == VERSION).ok_or_else(|| {
            Error::Other(format!(
                "kernsmith is at {VERSION} and kernsmith-build is not: give both one version"
            ))
        })
    }

    /// Writes the configuration, dropping the artifacts that another one made.
    pub(crate) fn save(&self, keep_artifacts: bool) -> Result<()> {
        let (path, json) = (file(&self.out), cache::to_json(self)?);
        if keep_artifacts && fs::read(&path).is_ok_and(|old| old == json) {
            return Ok(());
        }
        if self.out.exists() {
            fs::remove_dir_all(&self.out).at(&self.out)?;
        }
        cache::write_atomically(&path, &json)
    }
}

pub(crate) fn artifact_folder(out_dir: &Path) -> PathBuf {
    out_dir.join("kernsmith")
}

fn file(folder: &Path) -> PathBuf {
    folder.join("config.json")
}

/// The value of an environment variable, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The value of a variable that is on or off.
pub(crate) fn switch(name: &'static str) -> Result<Option<bool>> {
    match variable(name).as_deref() {
        None => Ok(None),
        Some("1" | "on" | "true") => Ok(Some(true)),
        Some("0" | "off" | "false") => Ok(Some(false)),
        Some(value) => Err(Error::Setting {
            variable: name,
            value: value.to_owned(),
            problem: "expected `1`, `on`, `0` or `off`".to_owned(),
        }),
    }
}
