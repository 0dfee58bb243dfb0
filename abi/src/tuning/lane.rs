//! Tuned constants of kernels that run once for each lane.

crate::shared! {
    header "ks/abi/tuning/lane.cuh";

    /// The largest block, and the threads that a multiprocessor has registers for.
    const LANE_MAX_THREADS: usize = 1024;
    /// The same where rows are packed. With more, kernels of halves spill, and the first-level
    /// cache is too small beside the tiles to catch that.
    const LANE_PACKED_THREADS: usize = 640;
    /// The threads of a block of several teams.
    const LANE_THREADS: usize = 256;
    /// The threads of a block in which each has its own lane.
    const LANE_SHORT_THREADS: usize = 128;
    /// The packs of each operand that a thread has in flight.
    const LANE_PACK_LOADS: usize = 2;
    /// The registers for the loads of a store that reads several inputs.
    const LANE_STORE_WORDS: usize = 48;
    /// How many of its packs ahead a thread has the cache fetch, where nothing is staged.
    const LANE_PACKS_AHEAD: usize = 4;
    /// The single elements that a thread has in flight.
    const LANE_SINGLE_LOADS: usize = 8;
    /// The bytes of each input that a thread has in flight, where ragged rows are stored singly.
    const LANE_SINGLE_BYTES: usize = 32;
    /// The longest segment that one thread takes, however short its neighbours are.
    const SEGMENT_OF_THREAD: usize = 16;
    /// The most rounds of 32 segments that a warp stages at once. It divides 32.
    const SEGMENT_BATCH_ROUNDS: usize = 8;
    /// The most blocks of a segment's crew that all take part.
    const SEGMENT_SMALL_CREW: usize = 8;
    /// What a segment costs besides its elements, in elements.
    const SEGMENT_WEIGHT: usize = 8;

    structs {}
}

/// The most shared memory that a thread's elements take. On an H200, a layer norm of rows of 768
/// floats reached 99% of a copy, and 85% with 160 bytes.
pub const THREAD_BYTES: usize = 256;
/// The threads of a block whose teams have whole lanes.
pub const TILE_THREADS: u64 = 128;
/// The shared memory that a tile of several lanes for each team fills.
pub const TILE_BYTES: usize = 16 << 10;
/// A longer lane is cut into parts. On an H200, rows of 128 KiB reached 90% whole, and 79% in two.
pub const MAX_ROW_BYTES: usize = 216 << 10;
/// The thousandths of the shared memory that such a part takes, so that two blocks fit. On an H200,
/// rows of 1 MiB reached 75% of a copy, and 56% with half as much.
pub const PART_PER_MILLE: u64 = 476;
/// The same for a transposed tile, whose loads need some first-level cache. On an H100, a softmax down
/// 16384² floats is 6% faster for it.
pub const TRANSPOSED_PART_PER_MILLE: u64 = 415;
/// How far ahead of the blocks the second-level cache fetches. On an H200, a layer norm of rows of
/// 32,768 floats reached 86% of a copy with about this much, 76% with none, and 64% with twice it.
pub const AHEAD_BYTES: u64 = 8 << 20;
/// The shortest row that a team takes with the schedule for whole lanes.
pub const MIN_WHOLE_BYTES: u64 = 500;
/// There, a team takes several rows if a thread's elements still take no more than this.
pub const WHOLE_TURNS_BYTES: u64 = 200;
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
/// The shared memory in which a warp stages short segments.
pub const BATCH_BYTES: usize = 6 << 10;
/// The longest lane that one thread takes. On an H200, a layer norm of rows of 79 floats reached
/// 93% of a copy so, and 78% with teams.
pub const SHORT_ROW_BYTES: usize = 420;
/// What a tile of those fills. On an H200, rows of 3 floats reached 88% of a copy, and 74% with 8 KiB.
pub const SHORT_TILE_BYTES: usize = 26 << 10;
/// Smaller calls gain nothing from a copy of their scattered inputs.
pub const MIN_GATHERED: usize = 1 << 18;
/// A tile that holds less than this cannot pay for its block.
pub const MIN_TILE_BYTES: u64 = 2 << 10;
/// A transposed tile with more for each thread has too few threads. On an H200, one with 790
/// reached 25% of a copy, and 41% after a copy into C order.
pub const MAX_THREAD_BYTES: usize = 512;
/// A transposed tile in more parts than this is no faster than a copy into C order.
pub const MAX_ACROSS_PARTS: u64 = 64;
/// The shortest runs of memory in which a tile is read at a fair speed. Writes need four times that.
pub const MIN_RUN_BYTES: u64 = 64;
