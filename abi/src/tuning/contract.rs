//! Tuned constants of contractions.

crate::shared! {
    header "ks/abi/tuning/contract.cuh";

    /// The side of a block's large tile.
    const LARGE_TILE_SIDE: usize = 128;
    /// The side of a block's small tile.
    const SMALL_TILE_SIDE: usize = 64;
    /// The depth of one stage.
    const TILE_DEPTH: usize = 16;
    /// The threads of a large tile, and of a small one whose code is not cheap.
    const CONTRACT_THREADS: usize = 256;
    /// The threads of a small tile whose code is cheap.
    const CHEAP_SMALL_TILE_THREADS: usize = 128;

    structs {}
}

/// With fewer rows or columns than this, most of a tile would be wasted.
pub const MIN_SIDE: usize = 8;
/// The time of a small tile's step for each result, in percent of a large tile's.
pub const SMALL_TILE_COST_PERCENT: usize = 108;
/// What a block costs beside its steps, as a depth.
pub const BLOCK_COST_DEPTH: usize = 24;
/// What writing and reading back one split's partials costs, as a depth.
pub const SPLIT_COST_DEPTH: usize = 24;
