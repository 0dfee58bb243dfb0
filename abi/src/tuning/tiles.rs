//! Tuned constants of choosing tiles and of copying them, for every schedule that stages operands.

/// An input's gaps up to this size are read along with it, since they share its sectors.
pub const MAX_GAP_BYTES: usize = 32;
/// What finding a line of chunks costs, in chunks.
pub const CHUNK_LINE_COST: usize = 4;
/// With fewer threads than this side by side along a run, their chunks do not fill a cache line.
pub const MIN_CHUNK_LANES: usize = 8;
/// Using a broadcast element once more is worth as much as this much more of a run.
pub const RUN_BYTES_PER_USE: usize = 256;
/// With more tiles than this along a dimension, a short last one hardly matters.
pub const MAX_BALANCED_TILES: u64 = 16;
