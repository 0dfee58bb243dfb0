//! One call, from arguments to launch.
//!
//! A macro expands to statics that describe the kernel ([`descriptor`]), and to typed functions that
//! turn their parameters into [`Arg`]s and call [`elementwise()`] or [`reduce()`]. Those check the
//! shapes, ask [`plan`](crate::plan) for a schedule, and queue it through a [`Call`].

mod arg;
mod axes;
mod border;
mod call;
mod compiled;
pub(crate) mod composite;
pub(crate) mod copy;
mod descriptor;
mod elementwise;
mod explain;
mod filter;
mod input;
mod lane_shapes;
mod lanes;
mod lent;
mod module;
mod offsets;
mod queue;
mod raw;
mod reduce;
pub(crate) mod scalar;
mod scan;
mod segmented;
mod shape;
pub(crate) mod single_fold;
mod stencil;
mod tensor;
mod turned;

pub use arg::{Allocated, Arg};
pub use axes::Axes;
pub use border::{Border, Bordered};
pub(crate) use call::Call;
pub use compiled::{Compiled, Decided, UnderRule};
pub use descriptor::{Aligned, Image, Kernel, KernelInfo, Param, Variant, VariantInfo};
pub use elementwise::{elementwise, elementwise_as, explain_elementwise};
pub use explain::{Explanation, with_forced};
pub use filter::{explain_filter, filter, filter_as};
pub use input::{ArrayInput, InPlace, Input, NoOutput, Output};
pub use lanes::{explain_lanes, explain_segments, lanes, segments};
pub use lent::lend_image;
pub use module::preload;
pub use offsets::Offsets;
pub use raw::{Dim3, Launch, RawArg, launch_raw};
pub use reduce::{explain_reduce, reduce};
pub use scan::{explain_scan, scan};
pub use segmented::{explain_segmented, segmented};
pub use stencil::{explain_stencil, stencil};
