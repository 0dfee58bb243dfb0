//! What the compilers made of a unit, as the build script leaves it for the macro.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::error::{AtPath, Result};
use crate::files::{to_json, write_atomically};
use crate::probe::StructLayout;

/// A compiled unit. Its folder also holds its sources, its fatbin and ptxas's report.
#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact {
    /// Where its files are.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// A hash of the source of its GPU code.
    pub digest: String,
    /// The user's files that went into it. They are found anew each time, as the package may move.
    #[serde(skip)]
    pub includes: Vec<PathBuf>,
    /// The bits of its [`kernsmith_abi::Traits`].
    pub traits: u32,
    /// One for each combination of types.
    pub variants: Vec<CompiledVariant>,
    /// The layouts of its structs.
    pub structs: Vec<StructLayout>,
    /// Its GPU code.
    pub gpu: Gpu,
    /// Its host code.
    pub host: Host,
    /// What the host compiler printed of code that it accepted, or else what nvcc did.
    pub warnings: String,
}

/// A unit's code for one combination of types.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CompiledVariant {
    /// The symbol in the fatbin, or the start of its entry points' symbols.
    pub gpu_symbol: String,
    /// The symbol in the host library.
    pub host_symbol: String,
    /// The size of the accumulator, or zero.
    pub accumulator_bytes: usize,
    /// The bits of its [`kernsmith_abi::EntrySet`].
    pub entries: u32,
    /// Why it just misses the tensor cores; else empty.
    pub near_miss: String,
}

/// The state of a unit's GPU code.
#[derive(Clone, Serialize, Deserialize)]
pub enum Gpu {
    /// It is in [`Artifact::FATBIN`].
    Image(Image),
    /// nvcc refused the code, with this output.
    Rejected(String),
    /// There is no nvcc.
    Absent,
    /// There is no nvcc, and the package's prebuilt image cannot be used.
    Stale {
        /// Why not.
        reason: String,
        /// Whether `KERNSMITH_REQUIRE_CUDA` is set.
        required: bool,
    },
}

/// The contents of a fatbin.
#[derive(Clone, Serialize, Deserialize)]
pub struct Image {
    /// The architectures that have a cubin.
    pub archs: Vec<u32>,
    /// The architecture that has PTX.
    pub ptx: Option<u32>,
    /// The release of the toolkit that made it.
    pub toolkit: (u32, u32),
}

/// The state of a unit's host code.
#[derive(Clone, Serialize, Deserialize)]
pub enum Host {
    /// It is in the static library of this name.
    Library(String),
    /// The compiler refused the code, with this output.
    Rejected(String),
    /// Raw kernels have none.
    Absent,
}

impl Artifact {
    /// The name of the GPU code's file.
    pub const FATBIN: &str = "kernel.fatbin";
    /// The name of the file that nvcc compiled.
    pub const CUDA_SOURCE: &str = "kernel.cu";
    /// The name of the file that the host compiler compiled.
    pub const HOST_SOURCE: &str = "kernel.cpp";
    /// The name of the file with ptxas's report.
    pub const RESOURCES: &str = "resources.txt";
    /// The name of the file that describes the artifact. It is written last.
    pub const RECORD: &str = "artifact.json";

    /// The artifact in `folder`, if it holds a whole one.
    pub fn load(folder: &Path) -> Option<Self> {
        let saved = serde_json::from_slice(&fs::read(folder.join(Self::RECORD)).ok()?).ok()?;
        Some(Self { folder: folder.to_owned(), ..saved })
    }

    /// Whether a compiler missed a header, which may have been installed since.
    pub(crate) fn lacks_header(&self) -> bool {
        let lacks = |log: &str| Diagnostic::parse(log).iter().any(Diagnostic::is_missing_file);
        matches!(&self.gpu, Gpu::Rejected(log) if lacks(log))
            || matches!(&self.host, Host::Rejected(log) if lacks(log))
    }

    pub(crate) fn save(&self) -> Result<()> {
        write_part(&self.folder, Self::RECORD, &to_json(self)?)
    }
}

/// Writes one of an artifact's files.
///
/// It is back-dated, since cargo builds a crate again if a file that it includes changed while rustc
/// ran. The folder's name changes with its contents, so the date has nothing to tell.
pub(crate) fn write_part(folder: &Path, name: &str, data: &[u8]) -> Result<()> {
    let path = folder.join(name);
    write_atomically(&path, data)?;
    let file = fs::File::options().write(true).open(&path);
    file.and_then(|file| file.set_modified(UNIX_EPOCH)).at(&path)
}
