//! Tuned constants of reduction schedules.

crate::shared! {
    header "ks/abi/tuning/reduce.cuh";

    /// The threads in a block.
    const REDUCE_THREADS: usize = 256;
    /// The loads of each input that a thread has in flight, where `map` and `reduce` are cheap.
    const REDUCE_LOADS: usize = 4;
    /// The same along rows, where there is one input and the registers allow.
    const LONE_ROW_LOADS: usize = 8;
    /// The same, where they call math functions.
    const REDUCE_LOADS_COSTLY: usize = 2;
    /// The partials of other blocks that one thread combines at each level of the tree.
    const PARTIALS_PER_THREAD: usize = 16;
    /// The blocks of a cheap one-input reduction that the compiler must leave registers for.
    const REDUCE_RESIDENT_BLOCKS: usize = 4;

    structs {}
}

/// Results are split into no more than this many waves of blocks.
pub const MAX_WAVES: usize = 8;
/// A thread that does fewer rounds of loads than this spends too much on starting and combining.
pub const MIN_ROUNDS: usize = 4;
/// The shared memory that one of the two buffers of a tile may take.
pub const TILE_BYTES: usize = 26 << 10;
/// Smaller calls are not worth planning tiles for.
pub const MIN_TILED_ELEMENTS: usize = 1 << 20;
/// Shorter runs go through tiles rather than the rows schedule.
pub const MIN_ROW_BYTES: usize = 200;
/// The elements in one task on the host. It also bounds the length of a serial sum.
pub const HOST_TASK_ELEMENTS: usize = 1 << 16;
