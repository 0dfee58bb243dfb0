//! What kernsmith's runtime and its kernels must agree on, written once.
//!
//! Each module declares parameter blocks and constants with [`shared!`], which yields the Rust
//! items and their C++ twins. Kernels include the twins as `ks/abi/<module>.cuh`.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

pub mod args;
pub mod call;
mod cpp;
pub mod elementwise;
mod entry;
pub mod filter;
pub mod lane;
pub mod plan;
pub mod reduce;
pub mod scan;
pub mod segmented;
mod signature;
pub mod sort;
pub mod space;
pub mod stencil;
pub mod tensor;
pub mod tile;
pub mod tuning;

#[doc(hidden)]
pub use cpp::{Constant, define_struct};
pub use cpp::{Field, Header};
pub use entry::{Entry, EntrySet, HostEntry};
pub use signature::{Role, Traits};

/// The C++ twin of every module.
pub const HEADERS: &[Header] = &[
    call::HEADER,
    space::HEADER,
    tile::HEADER,
    elementwise::HEADER,
    filter::HEADER,
    plan::filter::HEADER,
    tuning::filter::HEADER,
    reduce::HEADER,
    scan::HEADER,
    segmented::HEADER,
    sort::HEADER,
    stencil::HEADER,
    plan::stencil::HEADER,
    tuning::stencil::HEADER,
    lane::HEADER,
    plan::lane::HEADER,
    tuning::lane::HEADER,
    tensor::HEADER,
    plan::nest::HEADER,
    plan::wide::HEADER,
    plan::steps::HEADER,
    plan::lines::HEADER,
    plan::reduce::HEADER,
    plan::scan::HEADER,
    plan::segmented::HEADER,
    plan::tensor::HEADER,
    tuning::elementwise::HEADER,
    tuning::lines::HEADER,
    tuning::reduce::HEADER,
    tuning::contract::HEADER,
    tuning::pairs::HEADER,
    tuning::scan::HEADER,
    tuning::segmented::HEADER,
    tuning::sort::HEADER,
    tuning::tensor::HEADER,
];
