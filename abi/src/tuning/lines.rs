//! Tuned constants of the schedules that walk one tile in lines: `tiled` elementwise, and `short`.
//!
//! Figures are shares of copy on an H100: means over the tiled additions of three sweeps, unless a
//! case is named.

crate::shared! {
    header "ks/abi/tuning/lines.cuh";

    /// The threads in a block. In f16: 86.8% with 128, 87.7% with 256, 86.6% with 384.
    const LINE_THREADS: usize = 256;
    /// Outputs narrower than this many bytes always leave through shared memory.
    ///
    /// Wider ones do where they are misaligned: f32 has 91.8% with that, and 91.0% without.
    const DIRECT_OUTPUT_BYTES: usize = 4;
    /// The results that a thread takes at once, where the code is cheap.
    const LINE_UNROLL: usize = 4;

    structs {}
}

/// The tiles that a multiprocessor's shared memory must hold.
///
/// In f32: 90.2% with two, 91.6% with three, 91.3% with four. 16384² plus its transpose: 100%, 100%
/// and 97%.
pub const RESIDENT_TILES: usize = 3;
/// An output's runs count as this many times shorter than they are.
///
/// 16384² plus its transpose: 98% to 99% at two, 94% at four.
pub const OUTPUT_RUN_WEIGHT: usize = 2;
/// The same for misaligned rows, whose runs end in partial sectors.
///
/// In u8: 83.7% at two, 84.1% at four, 83.0% at six.
pub const MISALIGNED_RUN_WEIGHT: usize = 4;
/// The most tiles in a group. f32 operands in three orders: 56% with one, 64% with 64 and with 256.
pub const GROUP_TILES: usize = 64;
/// Tiles are grouped where an input's runs are no longer than this. Otherwise the output's order is
/// best: 16384² plus its transpose has 100% in that, and 98% in groups.
pub const MAX_GROUPED_RUN_BYTES: usize = 128;
/// `short` refuses a tile whose results keep a smaller percentage of its threads busy.
///
/// A u8 sum that keeps 55% busy: 54% of copy by `short`, 60% by `tiled`. With a limit of 76%, some
/// f32 sums lose five points.
pub const MIN_BUSY_PERCENT: usize = 60;
/// An input that is read this many times over comes from the cache.
pub const CACHED_USES: u64 = 8;
/// What finding a line costs, in elements.
pub const LINE_COST: usize = 8;
/// What repeating a line costs, in elements.
pub const PASS_COST: usize = 2;
/// With fewer elements than this in each result, the order of stores matters more than of reads.
pub const FEW_ELEMENTS: usize = 32;
