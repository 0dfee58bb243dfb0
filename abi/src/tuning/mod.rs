//! Every tuned constant that kernels and planners share, by family.
//!
//! Measurements are from an H100 80GB HBM3.

pub mod contract;
pub mod elementwise;
pub mod lines;
pub mod reduce;
pub mod scan;
pub mod sort;
