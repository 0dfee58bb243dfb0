//! Every tuned constant of kernels and planners, by family.
//!
//! Beside each stands the measurement that chose it, taken with the other constants of its time.
//! One that differs by architecture is a [`ByArch`].

mod by_arch;
pub mod contract;
pub mod elementwise;
pub mod filter;
pub mod host;
pub mod lane;
pub mod lines;
pub mod pairs;
pub mod reduce;
pub mod scan;
pub mod segmented;
pub mod sort;
pub mod stencil;
pub mod tensor;
pub mod tiles;
pub mod transfer;

pub use by_arch::ByArch;
