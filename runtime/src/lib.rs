//! CuPy's ElementwiseKernel and ReductionKernel for Rust, compiled ahead of time.

extern crate self as kernsmith;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod array;
mod device;
mod driver;
mod element;
mod error;
mod fault;
mod host;
pub mod interop;
mod kernel;
mod layout;
mod macros;
mod memory;
mod plan;
mod process;
mod stream;
mod struct_layout;

pub use half::{bf16, f16};
pub use num_complex::Complex;

pub use array::{Array, PinnedBuffer, View, ViewMut};
pub use device::Device;
pub use element::Element;
pub use error::{Error, Result};
pub use kernel::{
    ArrayInput, Axes, Compiled, Dim3, Explanation, InPlace, Input, Launch, Offsets, Output,
};
pub use layout::{NewAxis, Slice, SliceElem};
pub use macros::*;
pub use memory::MemoryUsage;
pub use stream::{Event, Graph, Stream, StreamGuard};
