//! Failures of the build's surroundings. A mistake in a kernel is a result, not one of these.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why nothing could be compiled.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each field appears in its variant's message")]
pub enum Error {
    /// Neither the package's build script nor the runtime's has left a configuration.
    #[error(
        "cannot find the compilers that kernsmith's build script chose: build with cargo, or run \
         `cargo add --build kernsmith-build`, and write `fn main() {{ kernsmith_build::build(); }}` \
         in `build.rs`"
    )]
    NoBuildScript,

    /// A variable asks for something impossible.
    #[error("{variable}={value}: {problem}")]
    Setting { variable: &'static str, value: String, problem: String },

    /// A program failed for a reason other than the code that it was given.
    #[error("`{program}` {problem}")]
    Tool { program: String, problem: String },

    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },

    /// A file was saved between being hashed and being compiled.
    #[error("a file that the kernel `{kernel}` includes keeps changing while it is compiled")]
    Edited { kernel: String },

    /// Anything else, in full.
    #[error("{0}")]
    Other(String),
}

pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source })
    }
}
