//! Compiles a package's [kernsmith](https://docs.rs/kernsmith) kernels, from its build script.
//!
//! ```no_run
//! // build.rs
//! fn main() {
//!     kernsmith_build::build();
//! }
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `KERNSMITH_NVCC` | The path of nvcc, or `none` to build for the host alone. |
//! | `KERNSMITH_ARCHS` | The GPUs to build for: `90`, `80,90`, `native`, `all` or `90+ptx`. |
//! | `KERNSMITH_REQUIRE_CUDA` | `1` makes a kernel without GPU code an error. |
//! | `KERNSMITH_CACHE_DIR` | The absolute path of the cache; by default `kernsmith` in the user's cache folder. |
//! | `KERNSMITH_CACHE_SIZE` | The size beyond which the cache evicts entries: `500MB`; by default `1GiB`. |
//! | `KERNSMITH_SCAN` | `off` leaves all compiling to the macros. |
//! | `KERNSMITH_EXPORT` | The packages whose GPU code is written to their `kernsmith-images` folder. |
#![allow(clippy::needless_doctest_main)]

mod ambient;
mod artifact;
mod cache;
mod compile;
mod config;
mod dependencies;
mod diagnostic;
mod digest;
mod error;
mod files;
mod host;
mod includes;
mod job;
mod manifest;
mod neighbours;
mod nvcc;
mod options;
mod parallel;
mod passes;
mod prebuilt;
mod preprocess;
mod probe;
mod progress;
mod runtime_images;
mod scan;
mod script;
mod settings;
mod source;
mod tool;
mod watch;

/// Finds the toolchains, and compiles the kernels that the package's library and programs declare,
/// and those in Rust files that the build script has already written to `OUT_DIR`. Any others are
/// compiled by their macros.
///
/// Mistakes in a kernel do not fail the build script: its macro reports them, at the user's string.
/// A toolchain that cannot work does.
pub fn build() {
    script::run(config::Package::User);
}

/// What kernsmith's other crates need. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::artifact::{Artifact, CompiledVariant, Gpu, Host, Image};
    pub use crate::cache::{Cache, CacheFolder, Usage};
    pub use crate::compile::{compile, is_compiled};
    pub use crate::config::{Config, rustc_arguments};
    pub use crate::diagnostic::{Diagnostic, Place};
    pub use crate::error::Error;
    pub use crate::host::HostCompiler;
    pub use crate::manifest::Manifest;
    pub use crate::neighbours::neighbours;
    pub use crate::nvcc::{Archs, Discovery, Nvcc};
    pub use crate::probe::{Member, StructLayout};
    pub use crate::runtime_images::lent_artifacts;

    /// [`build`](crate::build) for the runtime crate.
    pub fn build_runtime() {
        crate::script::run(crate::config::Package::Runtime);
    }
}
