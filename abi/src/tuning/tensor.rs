//! Tuned constants of products on the tensor cores.
//!
//! Costs are estimates in Hopper's cycles, which only rank tiles and splits. Over a hundred products
//! on an H200, their choice took 1% longer on average than the best.

crate::shared! {
    header "ks/abi/tuning/tensor.cuh";

    /// The stages of `mma.sync` where shared memory has room; elsewhere two.
    const TENSOR_STAGES: usize = 3;
    /// Its blocks on a multiprocessor, which leaves each thread every register.
    const TENSOR_RESIDENT_BLOCKS: usize = 2;
    /// The tiles down a band of rows. Not tuned.
    const BAND_TILES: usize = 16;
    /// The partial sums that one warp adds. Not tuned.
    const SPLIT_FAN_IN: usize = 8;
    /// The registers of a thread that only starts copies.
    const FETCHING_REGISTERS: usize = 40;
    /// Those of a thread that multiplies: all that are left.
    const MULTIPLYING_REGISTERS: usize = 232;
    /// The most bytes in one pack of each argument, where a thread loads a patch's packs at once.
    const MAX_QUEUED_PACK_BYTES: usize = 48;

    structs {}
}

/// With fewer results than this in a tile, the schedules that read straight from memory serve.
pub const MIN_TILE_RESULTS: u64 = 256;
/// The most scratch that splits may take, which is what a stream keeps.
pub const MAX_SPLIT_BYTES: u64 = 16 << 20;
/// The most scratch that repacked factors may take.
pub const MAX_REPACKED_BYTES: u64 = 512 << 20;
/// Repacking takes another block for each so many bytes. Not tuned.
pub const MIN_REPACKED_BYTES_PER_BLOCK: u64 = 4096;
/// A step of `mma.sync`, for aligned factors and for others.
pub const WARPS_STEP_CYCLES: [u64; 2] = [2400, 3800];
/// A step of `wgmma`, for each box that it brings or each 64 columns, whichever is more.
pub const BOX_CYCLES: [u64; 2] = [150, 256];
/// What a piece costs beside its steps and patches.
pub const PIECE_CYCLES: u64 = 600;
/// Finishing a patch, in packs and by elements.
pub const PATCH_CYCLES: [u64; 2] = [600, 1200];
/// What an epilogue with calls or divisions adds to that.
pub const COSTLY_PATCH_CYCLES: u64 = 1500;
/// Publishing a patch's partial sums, and reading back each.
pub const SPLIT_CYCLES: [u64; 2] = [2500, 600];
