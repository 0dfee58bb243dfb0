//! What kernsmith's runtime and its kernels must agree on, written once.
//!
//! Each module declares parameter blocks and constants with [`shared!`], which yields the Rust
//! items and their C++ twins. Kernels include the twins as `ks/abi/<module>.cuh`.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

pub mod call;
mod cpp;
mod entry;
mod signature;

pub use cpp::Header;
#[doc(hidden)]
pub use cpp::{Field, define_constant, define_struct};
pub use entry::{Entry, EntrySet, HostEntry};
pub use signature::{Role, Traits};

/// The C++ twin of every module.
pub const HEADERS: &[Header] = &[call::HEADER];
