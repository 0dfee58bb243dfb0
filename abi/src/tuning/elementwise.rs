//! Tuned constants of elementwise schedules.

crate::shared! {
    header "ks/abi/tuning/elementwise.cuh";

    /// The threads in a block. Not tuned: with this many, a contiguous add is at the copy's speed.
    const ELEMENTWISE_THREADS: usize = 256;
    /// The packs that a thread of the flat and wide schedules has in flight, for a cheap body.
    ///
    /// H200, 16384² plus a column: two are 3% faster than one. Plus a row: 3% slower.
    const PACKS_PER_THREAD: usize = 2;
    /// The elements that a thread of the strided schedule has in flight, unless the body is heavy.
    /// Not tuned.
    const STRIDED_ELEMENTS_PER_THREAD: usize = 4;
    /// The shared memory in which a block gathers the updates of all its `Scatter`s. Not tuned.
    const GATHER_BYTES: usize = 32 << 10;
    /// The copies of each cell that a block keeps, where it has room for only some cells. Not tuned.
    const COPIES_OF_CACHED_CELL: usize = 8;

    structs {}
}

/// Smaller calls scatter straight into global memory. Not tuned.
pub const MIN_GATHERED_ELEMENTS: u64 = 1 << 14;
/// The most blocks that gather, for each multiprocessor: two waves. Not tuned.
pub const GATHERING_BLOCKS: u64 = 12;
/// In smaller calls a body with a loop gets a thread for each element, as it may run long. Not tuned.
pub const MIN_PACKED_LOOPING_ELEMENTS: u64 = 1 << 22;

/// Smaller calls take about as long as planning their tiles would. Not tuned.
pub const MIN_TILED_ELEMENTS: usize = 1 << 20;
/// The elements in one task on the host, unless the body is heavy. Not tuned.
pub const HOST_TASK_ELEMENTS: usize = 1 << 15;
/// The elements in one task on the host, for a heavy body. Not tuned.
pub const HOST_HEAVY_TASK_ELEMENTS: usize = 1 << 9;
