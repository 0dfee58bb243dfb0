//! CuPy's ElementwiseKernel and ReductionKernel for Rust, compiled ahead of time.
