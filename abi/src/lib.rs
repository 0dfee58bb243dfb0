//! What kernsmith's runtime and its kernels must agree on, written once.
//!
//! Each module declares parameter blocks and constants with [`shared!`], which yields the Rust
//! items and their C++ twins. Kernels include the twins as `ks/abi/<module>.cuh`.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

pub mod call;
mod cpp;
pub mod elementwise;
mod entry;
pub mod reduce;
pub mod scan;
pub mod segmented;
mod signature;
pub mod space;
pub mod tile;
pub mod tuning;

pub use cpp::{Field, Header};
#[doc(hidden)]
pub use cpp::{define_constant, define_struct};
pub use entry::{Entry, EntrySet, HostEntry};
pub use signature::{Role, Traits};

/// The C++ twin of every module.
pub const HEADERS: &[Header] = &[
    call::HEADER,
    space::HEADER,
    tile::HEADER,
    elementwise::HEADER,
    reduce::HEADER,
    scan::HEADER,
    segmented::HEADER,
    tuning::elementwise::HEADER,
    tuning::lines::HEADER,
    tuning::reduce::HEADER,
    tuning::contract::HEADER,
    tuning::scan::HEADER,
    tuning::sort::HEADER,
];
