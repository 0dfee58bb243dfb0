//! Tuned constants of contractions.

crate::shared! {
    header "ks/abi/tuning/contract.cuh";

    /// The side of a block's large tile.
    const LARGE_TILE_SIDE: usize = 128;
    /// The depth of one stage of a large tile.
    const LARGE_TILE_DEPTH: usize = 8;
    /// The side of a block's small tile.
    const SMALL_TILE_SIDE: usize = 64;
    /// The depth of one stage of a small tile.
    const SMALL_TILE_DEPTH: usize = 16;
    /// The threads in a block: 16 by 16, so each has 8 by 8 results or 4 by 4.
    const CONTRACT_THREADS: usize = 256;

    structs {}
}

/// With fewer rows or columns than this, most of a tile would be wasted.
pub const MIN_SIDE: usize = 8;
/// The time of a small tile's step for each result, in percent of a large tile's.
pub const SMALL_TILE_COST_PERCENT: usize = 150;
/// What a block costs beside its steps, as a depth.
pub const BLOCK_COST_DEPTH: usize = 24;
/// What writing and reading back one split's partials costs, as a depth.
pub const SPLIT_COST_DEPTH: usize = 24;
