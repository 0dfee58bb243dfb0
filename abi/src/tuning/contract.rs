//! Tuned constants of contractions.
//!
//! Figures compare the times of an f32 product of 4096³ on an H100 80GB HBM3.

crate::shared! {
    header "ks/abi/tuning/contract.cuh";

    /// The side of a block's large tile.
    const LARGE_TILE_SIDE: usize = 128;
    /// The side of a block's small tile, which takes 7% longer.
    const SMALL_TILE_SIDE: usize = 64;
    /// The depth of one stage. Large tiles take 4% to 8% longer at 8.
    const TILE_DEPTH: usize = 16;
    /// The threads of a large tile, and of a small one whose code is not cheap.
    ///
    /// Large tiles take 1% longer with 128.
    const CONTRACT_THREADS: usize = 256;
    /// The threads of a small tile whose code is cheap.
    ///
    /// Unrolled by eight, it takes 22% longer with 256.
    const CHEAP_SMALL_TILE_THREADS: usize = 128;
    /// The threads of a multiprocessor, for cheap code and narrow accumulators: each has 128 registers.
    const CONTRACT_RESIDENT_THREADS: usize = 512;

    structs {}
}

/// With fewer rows or columns than this, most of a tile would be wasted. Not tuned.
pub const MIN_SIDE: usize = 8;
/// The time of a small tile's step for each result, in percent of a large tile's, as above.
pub const SMALL_TILE_COST_PERCENT: usize = 108;
/// What a block costs beside its steps, as a depth.
///
/// 8192 × 8192 × 128 takes 494 µs, where its steps alone would take 365.
pub const BLOCK_COST_DEPTH: usize = 48;
/// What writing and reading back one split's partials costs, as a depth. Not tuned.
pub const SPLIT_COST_DEPTH: usize = 24;
/// A multiprocessor needs about ten warps to be busy.
pub const BUSY_THREADS: usize = 320;
