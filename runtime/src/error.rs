//! The one error type.

use kernsmith_abi::call::MAX_RANK;

use crate::device::Device;
use crate::driver::DriverError;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in which kernel or method (`operation`), and with which values.
///
/// Only [`Error::Driver`] and [`Error::Forked`] can outlast the call that returned them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field appears in its variant's message")]
pub enum Error {
    /// A shape has more dimensions than an array may.
    #[error("{operation}: {rank} dimensions are more than the {MAX_RANK} that an array may have")]
    TooManyDimensions { operation: &'static str, rank: usize },

    /// A shape's elements, or their bytes, cannot be counted in an `isize`.
    #[error("{operation}: shape {shape:?} is too large: its size overflows")]
    ShapeOverflow { operation: &'static str, shape: Vec<usize> },

    /// The data is longer or shorter than the shape.
    #[error("{operation}: shape {shape:?} holds {expected} elements, but the data has {found}")]
    DataLength { operation: &'static str, shape: Vec<usize>, expected: usize, found: usize },

    /// An axis is past the last dimension.
    #[error("{operation}: axis {axis} is out of range for shape {shape:?}")]
    AxisOutOfRange { operation: &'static str, axis: isize, shape: Vec<usize> },

    /// A reduction names an axis twice.
    #[error("{operation}: axes {axes:?} name an axis of shape {shape:?} twice")]
    RepeatedAxis { operation: &'static str, axes: Vec<isize>, shape: Vec<usize> },

    /// The arrays of a call do not broadcast together.
    #[error("{operation}: shapes do not broadcast: {}", name_shapes(shapes))]
    Broadcast { operation: &'static str, shapes: Vec<(&'static str, Vec<usize>)> },

    /// A sort's keys and values differ in shape.
    #[error("{operation}: the keys have shape {keys:?}, but the values have {values:?}")]
    PairShapes { operation: &'static str, keys: Vec<usize>, values: Vec<usize> },

    /// An output does not have the shape of the result. Outputs never stretch.
    #[error(
        "{operation}: output `{parameter}` has shape {found:?}, but the result has {expected:?}"
    )]
    OutputShape {
        operation: &'static str,
        parameter: &'static str,
        found: Vec<usize>,
        expected: Vec<usize>,
    },

    /// No argument gives an elementwise kernel its loop shape.
    #[error(
        "{operation}: no plain array gives the loop a shape; call `{operation}::over(shape, ..)`"
    )]
    NoLoopShape { operation: &'static str },

    /// A value was passed for a raw array.
    #[error(
        "{operation}: `{parameter}` is `raw`, so it takes an array; \
         to pass a value, declare it `scalar`"
    )]
    NeedsArray { operation: &'static str, parameter: &'static str },

    /// A raw array has another number of dimensions than its parameter declares.
    #[error("{operation}: `{parameter}` takes an array of rank {expected}, not of rank {found}")]
    RankMismatch { operation: &'static str, parameter: &'static str, expected: usize, found: usize },

    /// A window's array lacks an axis that the window spans, or would have to stretch along one.
    #[error(
        "{operation}: the window `{parameter}` spans {dims} of the last axes, which its array \
         must share with the loop; the array has shape {found:?}, and the loop {shape:?}"
    )]
    WindowShape {
        operation: &'static str,
        parameter: &'static str,
        dims: usize,
        found: Vec<usize>,
        shape: Vec<usize>,
    },

    /// Two arrays cannot be multiplied as matrices.
    #[error("{operation}: shapes {left:?} and {right:?} have no product: {reason}")]
    NoProduct { operation: &'static str, left: Vec<usize>, right: Vec<usize>, reason: &'static str },

    /// A fold without an identity has a result with no elements.
    #[error("{operation}: an extent of shape {shape:?} is empty, and there is no `identity`")]
    NoIdentity { operation: &'static str, shape: Vec<usize> },

    /// A call needs a larger grid than a GPU has.
    #[error("{operation}: this call needs {blocks} blocks, and a launch may have {limit}")]
    TooManyBlocks { operation: &'static str, blocks: u64, limit: u64 },

    /// The program has no machine code for this GPU.
    #[error(
        "{operation}: no image for this GPU, of compute capability {}.{}: {reason}",
        compute_capability.0, compute_capability.1
    )]
    NoImage { operation: &'static str, compute_capability: (u32, u32), reason: String },

    /// The driver cannot run code from the toolkit that built the kernel.
    #[error(
        "{operation}: built with CUDA {}.{}, but the driver supports CUDA {}.{}; \
         update the driver, or rebuild with an older toolkit",
        toolkit.0, toolkit.1, driver.0, driver.1
    )]
    DriverTooOld { operation: &'static str, driver: (u32, u32), toolkit: (u32, u32) },

    /// Only nvcc accepted the kernel's code, and the device is the host.
    #[error(
        "{operation}: this kernel runs only on a GPU, since the host compiler said:\n{diagnostic}"
    )]
    GpuOnly { operation: &'static str, diagnostic: &'static str },

    /// A list of axes does not name each axis once.
    #[error("permuted_axes: {axes:?} does not name each axis of shape {shape:?} once")]
    NotAPermutation { axes: Vec<usize>, shape: Vec<usize> },

    /// A slice does not fit the array.
    #[error("slice: cannot take {slice} of shape {shape:?}: {reason}")]
    InvalidSlice { slice: String, shape: Vec<usize>, reason: String },

    /// One shape does not stretch to another.
    #[error("{operation}: shape {from:?} does not broadcast to {to:?}")]
    BroadcastTo { operation: &'static str, from: Vec<usize>, to: Vec<usize> },

    /// Two shapes hold different numbers of elements.
    #[error("reshape: shapes {from:?} and {to:?} hold different numbers of elements")]
    ReshapeLength { from: Vec<usize>, to: Vec<usize> },

    /// No strides give a view the new shape.
    #[error(
        "reshape: shape {from:?} with strides {strides:?} cannot be viewed as {to:?}; \
         copy it first with `to_owned`"
    )]
    ReshapeNeedsCopy { from: Vec<usize>, strides: Vec<isize>, to: Vec<usize> },

    /// Strides do not suit the operation, or their shape.
    #[error("{operation}: shape {shape:?} with strides {strides:?} {reason}")]
    InvalidStrides {
        operation: &'static str,
        shape: Vec<usize>,
        strides: Vec<isize>,
        reason: &'static str,
    },

    /// Another library's pointer is null, or not aligned for its elements.
    #[error("{operation}: address {address:#x} is null or not a multiple of {alignment}")]
    InvalidPointer { operation: &'static str, address: u64, alignment: usize },

    /// Another library's tensor, stream or context cannot be used, or that library failed.
    #[error("{operation}: {reason}")]
    Interop { operation: &'static str, reason: String },

    /// `item` was asked of an array that does not hold exactly one element.
    #[error("item: shape {shape:?} does not hold exactly one element")]
    NotOneElement { shape: Vec<usize> },

    /// A kernel used a raw array out of range. The read gave zero, or the write went nowhere.
    #[error("{operation}: subscript {subscript} is out of range for the raw array `{parameter}`")]
    SubscriptOutOfRange { operation: &'static str, parameter: &'static str, subscript: i64 },

    /// A ready-made function was given an index past either end. Reported as a bad subscript is.
    #[error("{operation}: index {index} is out of range")]
    IndexOutOfRange { operation: &'static str, index: i64 },

    /// The arguments have no result, for a reason that gives their values.
    #[error("{operation}: {reason}")]
    InvalidArgument { operation: &'static str, reason: String },

    /// A kernel written in Rust panicked, which ended that element. Reported as a bad subscript is.
    #[error("{operation}: panicked at {file}:{line}: {message}")]
    KernelPanicked { operation: &'static str, file: &'static str, line: u32, message: &'static str },

    /// An exclusive scan has nothing to start its lines with.
    #[error("{operation}: an exclusive scan starts from the `identity`, and there is none")]
    ExclusiveWithoutIdentity { operation: &'static str },

    /// Segment offsets are not a list of at least one value.
    #[error("{operation}: `n` segments take offsets of shape [n + 1], not {shape:?}")]
    OffsetsShape { operation: &'static str, shape: Vec<usize> },

    /// A segment has no elements, and the operator no identity. Reported as bad offsets are.
    #[error("{operation}: segment {segment} is empty, and there is no `identity`")]
    EmptySegment { operation: &'static str, segment: i64 },

    /// Segment offsets fall, or run past the data. `value` is the position of one such offset.
    #[error(
        "{operation}: segment offsets must ascend and stay within the data: see offsets[{value}]"
    )]
    InvalidOffsets { operation: &'static str, value: i64 },

    /// A device has no room for an array, even with every cache released.
    #[error(
        "{operation}: out of memory on {device}: cannot allocate {bytes} bytes \
         with {in_use_bytes} in use"
    )]
    OutOfMemory { operation: &'static str, device: Device, bytes: usize, in_use_bytes: usize },

    /// The host has no room for a download or a pinned buffer.
    #[error("{operation}: out of host memory: cannot allocate {bytes} bytes")]
    OutOfHostMemory { operation: &'static str, bytes: usize },

    /// An array, graph or event is not on the stream's device.
    #[error(
        "{operation}: an argument is on {found}, but the stream is on {current}; \
         enter a stream of {found}, or move arrays with `to_device`"
    )]
    DeviceMismatch { operation: &'static str, found: Device, current: Device },

    /// The operation has no meaning on the host device.
    #[error("{operation}: this needs a GPU, and the device is the host")]
    NeedsGpu { operation: &'static str },

    /// A hand-written kernel was given an array whose elements are not adjacent and in C order.
    #[error(
        "{operation}: `{parameter}` is a pointer, but shape {shape:?} with strides {strides:?} is \
         not C-contiguous; copy it first with `to_owned`"
    )]
    NotContiguous {
        operation: &'static str,
        parameter: &'static str,
        shape: Vec<usize>,
        strides: Vec<isize>,
    },

    /// A hand-written kernel's launch is beyond the GPU's limits.
    #[error(
        "{operation}: cannot launch grid {grid:?} of blocks {block:?} with {shared_bytes} shared \
         bytes: {reason}"
    )]
    InvalidLaunch {
        operation: &'static str,
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u32,
        reason: String,
    },

    /// The operation has no meaning on a GPU.
    #[error("{operation}: this needs the host device")]
    NeedsHost { operation: &'static str },

    /// A GPU was demanded, and there is no driver, or it reports none.
    #[error("no GPU is available: {reason}")]
    NoGpu { reason: String },

    /// There are fewer GPUs than that.
    #[error("there is no cuda:{ordinal}: the last GPU is cuda:{}", count - 1)]
    NoSuchGpu { ordinal: usize, count: usize },

    /// `KERNSMITH_DEVICE` names no device.
    #[error("KERNSMITH_DEVICE is {value:?}, but must be `host`, `cuda` or `cuda:N`")]
    InvalidDeviceName { value: String },

    /// The driver predates functions that this library calls.
    #[error(
        "the driver supports CUDA {}.{} and lacks {symbol}; update it to one for CUDA {}.{} or later",
        found.0, found.1, needed.0, needed.1
    )]
    DriverLacksSymbol { symbol: &'static str, found: (u32, u32), needed: (u32, u32) },

    /// A driver call failed. `code` is its `CUresult`.
    #[error("{operation}: {call} failed with {message}")]
    Driver { operation: &'static str, call: &'static str, code: u32, message: String },

    /// A host stream could not start its thread.
    #[error("{operation}: cannot start a thread for the stream: {reason}")]
    Thread { operation: &'static str, reason: String },

    /// The operation cannot be recorded in a graph.
    #[error("{operation}: {action} is not allowed while a graph is being captured")]
    InCapture { operation: &'static str, action: &'static str },

    /// The operation was called from a host function.
    #[error("{operation}: devices cannot be used from inside a `host_fn`")]
    InHostFn { operation: &'static str },

    /// A host function on this stream panicked.
    #[error("a `host_fn` on this stream panicked: {message}")]
    HostFnPanicked { message: String },

    /// This process is a fork of one that had already used a device.
    #[error(
        "{operation}: this process was forked after its parent first used a device; \
         fork earlier, or start a new program"
    )]
    Forked { operation: &'static str },
}

/// Names the operation that a driver call was part of.
pub(crate) trait During<T> {
    fn during(self, operation: &'static str) -> Result<T>;
}

impl<T> During<T> for Result<T, DriverError> {
    #[inline]
    fn during(self, operation: &'static str) -> Result<T> {
        #[cold]
        fn failure(operation: &'static str, error: DriverError) -> Error {
            Error::Driver {
                operation,
                call: error.call,
                code: error.code,
                message: error.message(),
            }
        }
        self.map_err(|error| failure(operation, error))
    }
}

fn name_shapes(shapes: &[(&str, Vec<usize>)]) -> String {
    let named: Vec<_> =
        shapes.iter().map(|(name, shape)| format!("`{name}` is {shape:?}")).collect();
    named.join(", ")
}
