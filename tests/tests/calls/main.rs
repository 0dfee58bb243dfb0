//! Calls at the edges: odd shapes, special values, and hand-written kernels.

mod huge_shapes;
mod raw_kernels;
mod shapes;
mod values;
