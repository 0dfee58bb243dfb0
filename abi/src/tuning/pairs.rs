//! Tuned constants of folds over all pairs.

crate::shared! {
    header "ks/abi/tuning/pairs.cuh";

    /// The most threads of a block. On an H100, half as many are as fast.
    const PAIRS_THREADS: usize = 256;
    /// The most steps in shared memory at a time.
    const PAIRS_STAGE: usize = 512;
    /// Fewer are staged where they would take more than this. Not tuned.
    const PAIRS_STAGE_BYTES: usize = 16 << 10;
    /// The most steps that a thread folds in one pass of its loop.
    const PAIRS_RUN: usize = 8;
    /// The same for code that loops or is long, each copy of which takes long to compile.
    const PAIRS_HEAVY_RUN: usize = 2;
    /// The most registers that those steps' elements take, in bytes.
    const PAIRS_RUN_BYTES: usize = 128;

    structs {}
}

/// Fewer results than this leave most of a warp idle.
pub const MIN_RESULTS: u64 = 24;
/// With fewer steps than this, reading and writing the results' own elements is most of the work.
pub const MIN_STEPS: u64 = 8;
/// The same where those lie apart in memory. Not tuned.
pub const MIN_SCATTERED_STEPS: u64 = 64;
/// Steps are split until each multiprocessor gets this many threads, so that all end together.
/// On an H100, 65,536 bodies take 4% longer with a quarter of it.
pub const THREADS_TO_BALANCE: u64 = 32_768;
/// A split takes at least this many steps. Not tuned.
pub const MIN_SPLIT_STEPS: u64 = 128;
