//! Tuned constants of elementwise schedules.

crate::shared! {
    header "ks/abi/tuning/elementwise.cuh";

    /// The threads in a block. Not tuned: with this many, a contiguous add is at the copy's speed.
    const ELEMENTWISE_THREADS: usize = 256;
    /// The packs that a thread of the flat and wide schedules has in flight, for a cheap body.
    ///
    /// H200, 16384² plus a column: two are 3% faster than one. Plus a row: 3% slower.
    const PACKS_PER_THREAD: usize = 2;
    /// The elements that a thread of the strided schedules takes. Not tuned.
    const STEPS: usize = 4;
    /// The same for a cheap body with dense raw arrays, and for one that gathers its updates.
    const LEAN_STEPS: usize = 8;
    /// Those that it has in flight where each subscript branches on its array's strides. More spill.
    const BRANCHING_STEPS: usize = 2;
    /// The most bytes that the plain operands have together, for `LEAN_STEPS`.
    const MAX_LEAN_STEP_BYTES: usize = 16;
    /// The most elements of a pack for which a body with a loop is unrolled.
    const MAX_UNROLLED_LOOPS: usize = 4;
    /// The shared memory in which a block gathers the updates of all its `Scatter`s. Not tuned.
    const GATHER_BYTES: usize = 32 << 10;
    /// So many blocks' tables fit a multiprocessor of an H100.
    const RESIDENT_GATHERING_BLOCKS: usize = 6;
    /// The copies of each cell that a block keeps, where it has room for only some cells. Not tuned.
    const COPIES_OF_CACHED_CELL: usize = 8;

    structs {}
}

/// Smaller calls scatter straight into global memory. Not tuned.
pub const MIN_GATHERED_ELEMENTS: u64 = 1 << 14;
/// The most blocks that gather, for each multiprocessor: two waves. Half and twice as many are
/// within 6% on an H100.
pub const GATHERING_BLOCKS: u64 = 12;
/// The most batches that such a thread takes from one start.
///
/// H100, a histogram of 256 bins: one takes 13% longer than four, and seven as long.
pub const GATHERING_BATCHES: u64 = 4;
/// In smaller calls a body with a loop gets a thread for each element, as it may run long. Not tuned.
pub const MIN_PACKED_LOOPING_ELEMENTS: u64 = 1 << 22;

/// The elements that a thread takes one after another, where the body is heavy and the call large.
/// H100: uniform random numbers take 10% longer with four. With sixteen they take 4% less, and loops 3% more.
pub const HEAVY_STEPS: u64 = 8;
/// A thread steps from row to row, and so shares cache lines between its elements, only where rows
/// have this many elements. Not tuned.
pub const MIN_STEPPED_ROW: u64 = 64;
/// Steps of at least this many elements are rounded to whole warps, which keeps those aligned.
pub const MIN_ROUNDED_PACE: u64 = 1024;
/// This many inputs that are shifted views of one array are read through the cache, and not staged.
pub const MIN_SHIFTED_VIEWS: usize = 3;
/// An input is first copied into the output's order where a tile would have shorter runs than this.
///
/// H100: that gives about 47% of copy. Tiles give 31% to 39% with runs of 8 to 11, and 51% to 61% with 16.
pub const MIN_TILED_RUN_BYTES: usize = 14;
/// The same in a kernel without tiles, for the runs that a block reads: half of a sector.
pub const MIN_STEPPED_RUN_BYTES: u64 = 16;
/// Nor does a smaller input need one, as the caches keep it. Not tuned.
pub const MIN_TURNED_BYTES: u64 = 1 << 20;
/// Smaller calls gain nothing from such a copy.
pub const MIN_TURNED_ELEMENTS: u64 = 1 << 22;

/// Smaller calls take about as long as planning their tiles would. Not tuned.
pub const MIN_TILED_ELEMENTS: usize = 1 << 20;
/// The elements in one task on the host, unless the body is heavy. Not tuned.
pub const HOST_TASK_ELEMENTS: usize = 1 << 15;
/// The elements in one task on the host, for a heavy body. Not tuned.
pub const HOST_HEAVY_TASK_ELEMENTS: usize = 1 << 9;
