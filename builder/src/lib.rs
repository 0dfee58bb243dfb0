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
//! | `KERNSMITH_ARCHS` | The GPUs to build for: `90`, `80,90`, `native` or `90+ptx`. |
//! | `KERNSMITH_REQUIRE_CUDA` | `1` makes a kernel without GPU code an error. |
//! | `KERNSMITH_CACHE_DIR` | The absolute path of the cache; by default it is in cargo's target folder. |
//! | `KERNSMITH_SCAN` | `off` leaves all compiling to the macros. |
//! | `KERNSMITH_EXPORT` | The packages whose GPU code is written to their `kernsmith-images` folder. |
#![allow(clippy::needless_doctest_main)]

mod artifact;
mod cache;
mod compile;
mod config;
mod diagnostic;
mod error;
mod host;
mod includes;
mod jobs;
mod lending;
mod manifest;
mod nvcc;
mod prebuilt;
mod probe;
mod scan;
mod script;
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
    script::run(script::Package::User);
}

/// What kernsmith's other crates need. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::artifact::{Artifact, Gpu, Host, Image, Variant};
    pub use crate::compile::compile;
    pub use crate::config::Config;
    pub use crate::diagnostic::{Diagnostic, Place};
    pub use crate::error::Error;
    pub use crate::host::HostCompiler;
    pub use crate::lending::lent_artifacts;
    pub use crate::manifest::Manifest;
    pub use crate::nvcc::{Archs, Discovery, Nvcc};
    pub use crate::probe::{Member, StructLayout};
    pub use crate::scan::neighbours;

    /// [`build`](crate::build) for the runtime crate.
    pub fn build_runtime() {
        crate::script::run(crate::script::Package::Runtime);
    }
}
