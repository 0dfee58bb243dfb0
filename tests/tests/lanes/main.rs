//! Kernels that take lanes. The reference is the kernel's own `body`, or an independent formula.

mod calls;
mod errors;
mod language;
mod numerics;
mod segments;
mod single_fold;
mod statistics;
mod support;
