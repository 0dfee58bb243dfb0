//! Tuned constants of kernels that run once for each lane.

crate::shared! {
    header "ks/abi/tuning/lane.cuh";

    /// The largest block, and the threads that a multiprocessor has registers for.
    const LANE_MAX_THREADS: usize = 1024;
    /// The same where rows are packed. On an H100 a layer norm of rows of 4096 reached 96% of a
    /// copy, and 76% with 1024, whose registers spill.
    const LANE_PACKED_THREADS: usize = 512;
    /// The threads of a block of several teams.
    const LANE_THREADS: usize = 256;
    /// The packs of each operand that a thread has in flight.
    const LANE_PACK_LOADS: usize = 2;
    /// The same of single elements.
    const LANE_SINGLE_LOADS: usize = 8;
    /// The longest segment that one thread takes.
    const SEGMENT_OF_THREAD: usize = 8;
    /// The longest that four threads take.
    const SEGMENT_OF_QUAD: usize = 96;
    /// The longest that a warp takes.
    const SEGMENT_OF_WARP: usize = 4096;
    /// What a segment costs besides its elements, in elements.
    const SEGMENT_WEIGHT: usize = 8;

    structs {}
}

/// The most shared memory that a thread's elements take. On an H100, a layer norm of rows of 768
/// floats reached 80% of a copy with 192 bytes, and 88% with 96.
pub const THREAD_BYTES: usize = 160;
/// The threads of a block whose teams have whole lanes. Rows of 10 reached 86%, and 83% with 256.
pub const TILE_THREADS: u64 = 128;
/// The shared memory that a tile of short lanes fills.
pub const TILE_BYTES: usize = 16 << 10;
/// A longer lane is cut into parts. A softmax of rows of 128 KiB reached 98% whole, and 89% in two.
pub const MAX_ROW_BYTES: usize = 216 << 10;
/// What a thread takes of such a part. Those rows reached 69% in three parts, of 176 bytes.
pub const PART_THREAD_BYTES: u64 = 256;
/// Shorter rows that are not whole packs go an element at a time.
pub const MIN_PACKED_BYTES: usize = 64;
/// The smallest team that fetches and stores its own row, unless rows are whole sectors.
pub const MIN_ROW_TEAM: u64 = 8;
/// What a tile spans across lanes, where those are closer in memory than a lane's elements.
pub const ACROSS_BYTES: usize = 64;
/// The fewest elements of a part that are worth a thread, where nothing is staged.
pub const MIN_THREAD_ELEMENTS: u64 = 32;
/// The shortest stretch of segments that is worth a block.
pub const MIN_STRETCH: u64 = 8192;
