//! GPU kernels as ordinary Rust functions, or in CuPy's C++, compiled ahead of time.
//!
//! `cargo build` compiles each kernel for every GPU generation and for the host:
//!
//! ```
//! use kernsmith::{Array, kernel, reduction};
//!
//! #[kernel]
//! fn squared_diff(x: f32, y: f32) -> f32 {
//!     (x - y) * (x - y)
//! }
//!
//! reduction! {
//!     fn mean("T x -> T y", reduce = "a + b", post = "y = a / _count", identity = "0");
//! }
//!
//! let x = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0, 6.0, 8.0], [2, 3])?;
//! let centre = mean(&x, 0)?;
//! let variance = mean(&squared_diff(&x, &centre)?, 0)?;
//! assert_eq!(variance.to_vec()?, [2.25, 4.0, 6.25]);
//! # Ok::<(), kernsmith::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | write kernels in Rust | [`kernel`](macro@kernel), [`device`](macro@device), [`Number`], [`Float`], [`Lane`], [`Position`], [`Raw`], [`Scatter`], [`Rng`] |
//! | declare them in C++ | [`elementwise`], [`reduction!`], [`scan!`], [`segmented_reduction!`], [`raw_kernel!`] |
//! | hold data | [`Array`], [`View`], [`ViewMut`], [`s!`], [`Element`](trait@Element), [`PinnedBuffer`] |
//! | pass it to them | [`Input`], [`Output`], [`InPlace`], [`Axes`], [`Compiled`] |
//! | choose where and when they run | [`Device`], [`Stream`], [`Event`], [`Graph`] |
//! | work beside other libraries | [`interop`] |
//!
//! Every call is queued on the thread's current stream, and returns without waiting. Arrays order
//! their own uses between streams. The device is GPU 0 where there is one, and otherwise the host.

extern crate self as kernsmith;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod array;
mod body;
mod contents;
mod device;
mod discovery;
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
mod queue;
mod stream;
mod struct_layout;
mod struct_numbers;

pub use half::{bf16, f16};
pub use num_complex::Complex;

pub use array::{Array, View, ViewMut};
pub use body::{Float, Lane, Number, Position, Raw, Rng, Scatter, Window};
pub use contents::PinnedBuffer;
pub use device::Device;
pub use element::Element;
pub use error::{Error, Result};
pub use kernel::{
    ArrayInput, Axes, Border, Bordered, Compiled, Dim3, Explanation, InPlace, Input, Launch,
    Offsets, Output,
};
pub use layout::{INFER, NewAxis, Slice, SliceElem};
pub use macros::*;
pub use stream::{Event, Graph, MemoryUsage, Stream, StreamGuard};
