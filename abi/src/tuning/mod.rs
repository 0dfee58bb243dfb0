//! Every tuned constant that kernels and planners share, by family.
//!
//! Beside each stands the measurement that chose it, taken with the other constants of its time.

pub mod contract;
pub mod elementwise;
pub mod lines;
pub mod reduce;
pub mod scan;
pub mod sort;
