//! CuPy's ElementwiseKernel and ReductionKernel for Rust, compiled ahead of time.

extern crate self as kernsmith;

mod element;
mod error;
mod layout;

pub use half::{bf16, f16};
pub use num_complex::Complex;

pub use element::Element;
pub use error::{Error, Result};
pub use layout::{NewAxis, Slice, SliceElem};
