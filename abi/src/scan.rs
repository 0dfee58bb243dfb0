//! The plans of scan schedules.
//!
//! One more operand follows the outputs in their nests: its steps count `_i`.

use crate::tile::SmallDivisor;
use crate::tuning::scan::{SCAN_EXCHANGE_BYTES, SCAN_THREADS};

crate::shared! {
    header "ks/abi/scan.cuh" uses "ks/abi/tile.cuh";

    /// The side of a tile whose lines are interleaved, so that they are scanned in step.
    const COLUMNS: usize = 0;
    /// The side of a tile that lies along the axis.
    const ROWS: usize = 1;
    /// The side of a tile along which whole lines follow each other.
    const PANELS: usize = 2;
    /// The number of a tile's sides.
    const SIDES: usize = 3;
    /// The most elements that a scan or a segmented reduction moves in one access.
    const MAX_PACK_LANES: usize = 4;

    /// On the host: each task folds one split of a block of lines.
    const HOST_SCAN_TOTALS: u32 = 0;
    /// On the host: each task scans the totals of a block of lines.
    const HOST_SCAN_CARRIES: u32 = 1;
    /// On the host: each task scans one split of a block of lines.
    const HOST_SCAN_LINES: u32 = 2;
    /// The most bytes of accumulators that a host task advances together.
    const HOST_SCAN_BLOCK_BYTES: usize = 4096;

    structs {
        /// One side of a tile.
        Side {
            /// The extent of a whole tile.
            extent: SmallDivisor,
            /// The extent of the last tile along this side.
            last: i32,
            /// The dimension of the nest that the side lies along, or -1.
            dim: i32,
            /// The step of `_i`.
            result_step: i64,
        }

        /// How threads cover a tile to read its inputs, or to write its outputs.
        ///
        /// A walk has three dimensions, in the order of its operands' memory. Each thread starts
        /// at one of `starts` places, and goes on along the dimension `paced`.
        Walk {
            /// The inputs that have one value for a whole pack, as a mask.
            repeated: u64,
            /// The sides that each dimension merges, as a mask.
            sides: [u32; SIDES],
            /// Each dimension's step in shared memory, in accumulators.
            slot_steps: [i32; SIDES],
            /// The extents of the box of starting places, along the first two dimensions.
            spread: [SmallDivisor; 2],
            /// The number of starting places.
            starts: i32,
            /// The dimension along which threads go on.
            paced: i32,
            /// How far they go at a time.
            pace: i32,
            /// The same in shared memory, in accumulators.
            slot_pace: i32,
            /// Non-zero where every operand takes wide accesses along the first dimension.
            packed: u64,
        }

        /// An operand's steps in its [`Walk`], in bytes.
        WalkSteps {
            /// Along each dimension.
            step: [i64; SIDES],
            /// For one pace.
            pace: i64,
        }

        /// A scan on a GPU. Each operand's [`WalkSteps`] follow, then a nest that counts tiles.
        ///
        /// A tile lies in shared memory as rows of `pitch` accumulators, panel after panel. Each
        /// thread scans `items` consecutive rows of one column: a chunk.
        ScanPlan {
            /// The tile.
            sides: [Side; SIDES],
            /// How the inputs are read.
            inputs: Walk,
            /// How the outputs are written.
            outputs: Walk,
            /// The address of the messages that tiles leave for later ones. They start as zero.
            messages: u64,
            /// The address of an arrival counter where the kernel must clear the messages, or zero.
            counter: u64,
            /// `_i` at the nest's origin.
            first_result: i64,
            /// The distance between rows in shared memory, in accumulators.
            pitch: SmallDivisor,
            /// The number of chunks in a column.
            chunks: SmallDivisor,
            /// The rows in a chunk.
            items: i32,
            /// Where the threads' exchange area starts in shared memory, in bytes.
            exchange: i32,
            /// The number of tiles along the axis.
            axis_tiles: u32,
            /// The distance in blocks from a tile to the next along the axis.
            axis_blocks: u32,
            /// The logarithm of the look-back tree's fan-in.
            radix_log2: i32,
            /// Non-zero where each result leaves out its own element.
            exclusive: i32,
        }

        /// A scan on the host. Its nest is the axis, the dimension along which a task takes
        /// `width` lines at once, then the others.
        HostScanPlan {
            /// The address of each split's totals.
            totals: u64,
            /// The positions on the axis that one task takes.
            split_length: i64,
            /// `_i` at the nest's origin.
            first_result: i64,
            /// The lines that one task takes.
            width: i32,
            /// Non-zero where each result leaves out its own element.
            exclusive: i32,
        }
    }
}

/// The threads in a block of a scan or a segmented reduction. `ks::scan::block_threads` is the C++
/// twin.
pub fn block_threads(accumulator_bytes: usize) -> usize {
    (SCAN_EXCHANGE_BYTES / accumulator_bytes.next_power_of_two()).clamp(32, SCAN_THREADS)
}

/// How many elements move in one access between operands and accumulators of these sizes.
/// `ks::scan::pack_lanes` is the C++ twin.
pub fn pack_lanes(bytes: impl Iterator<Item = usize> + Clone) -> usize {
    match (bytes.clone().min(), bytes.clone().max()) {
        (Some(smallest), Some(largest)) if bytes.clone().all(crate::space::packable) => {
            crate::space::lanes(smallest, largest).min(MAX_PACK_LANES)
        }
        _ => 1,
    }
}
