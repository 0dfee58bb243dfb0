//! The plans of reduction schedules.
//!
//! Their spaces list the reduced dimensions first. One more operand follows the outputs: its steps
//! count `_index` along reduced dimensions, and the result's position along the others.

use crate::tile::{TILE_SLOTS, TileSlot};

crate::shared! {
    header "ks/abi/reduce.cuh" uses "ks/abi/tile.cuh";

    /// A reduction's tile has this many reduced slots, and as many kept ones.
    const REDUCED_SLOTS: usize = 3;
    /// The largest accumulator of the columns schedule, in bytes.
    const MAX_COLUMNS_ACCUMULATOR_BYTES: usize = 64;
    /// The most inputs of a contraction.
    const MAX_CONTRACTED_INPUTS: usize = 4;
    /// The most inputs of a fold over all pairs: each has a bit of `SweepPlan::swept`.
    const MAX_PAIRED_INPUTS: usize = 32;
    /// The largest accumulator or element of a small contraction tile, in bytes.
    const MAX_SMALL_TILE_BYTES: usize = 16;
    /// The largest accumulator or element of a large contraction tile, in bytes.
    const MAX_LARGE_TILE_BYTES: usize = 4;

    /// On the host: each task reduces runs of elements, a result at a time.
    const HOST_ROWS: u32 = 0;
    /// On the host: each task advances a block of results together.
    const HOST_COLUMNS: u32 = 1;
    /// On the host: each task combines the partials of a block of results.
    const HOST_COMBINE: u32 = 2;
    /// On the host: each task computes a block of a contraction.
    const HOST_CONTRACT: u32 = 3;
    /// As [`HOST_CONTRACT`], on an x86 processor with AVX2 and FMA.
    const HOST_CONTRACT_AVX2: u32 = 4;
    /// The largest accumulator or element of a host contraction, in bytes.
    const MAX_HOST_CONTRACT_BYTES: usize = 8;
    /// The side of a host contraction's block.
    const HOST_CONTRACT_SIDE: usize = 64;

    structs {
        /// How a reduction's steps are shared among threads and blocks.
        ///
        /// The grid is tiles of results by splits. In a block, a team of `1 << slices_log2` threads,
        /// `1 << pitch_log2` apart, shares each result.
        Share {
            /// The number of positions in the kept dimensions of the space.
            results: i64,
            /// The number of positions in the reduced dimensions of the space.
            steps: i64,
            /// The steps that one block takes.
            steps_per_split: i64,
            /// The number of elements in each result.
            count: i64,
            /// `_index` at the space's origin.
            first_index: i64,
            /// The result's position at the space's origin.
            first_result: i64,
            /// The address of the partials of split results.
            partials: u64,
            /// The address of their arrival counters, which start and end as zero.
            counters: u64,
            /// The elements along the first dimension, where the space counts stretches of them; on
            /// the host, the results in a task.
            run: i64,
            /// The inputs that have one value for a whole pack, as a mask.
            repeated: u64,
            /// The number of reduced dimensions.
            reduced_rank: i32,
            /// See above.
            slices_log2: i32,
            /// See above.
            pitch_log2: i32,
            /// Non-zero where the outputs take wide stores.
            packed_outputs: i32,
        }

        /// How a team shares a tile: each member takes one box of the reduced slots.
        PiecePlan {
            /// The tile: its reduced slots, then its kept ones.
            slots: [TileSlot; TILE_SLOTS],
            /// A box's extent along each reduced slot.
            spans: [i32; REDUCED_SLOTS],
            /// The results in a tile.
            tile_results: i32,
            /// The distance between the two buffers in shared memory.
            buffer_bytes: i32,
            /// Where the team's exchange area starts in shared memory.
            exchange: i32,
        }

        /// The shape of a contraction. Its space is depth, rows, columns, the other reduced
        /// dimensions, then the batch; `Share::reduced_rank` is where the batch starts.
        ContractPlan {
            /// The tiles along the depth.
            depth_tiles: i64,
            /// The tiles along the rows.
            row_tiles: u32,
            /// The tiles along the columns.
            column_tiles: u32,
            /// The inputs that vary along the columns and not the rows, as a mask.
            column_inputs: u32,
            /// The inputs whose shorter step is along the depth, as a mask.
            depth_major: u32,
            /// The inputs that are contiguous and aligned along their shorter step, as a mask.
            packed: u32,
            /// Non-zero where the outputs' shorter step is from row to row.
            transposed_outputs: u32,
        }

        /// The shape of a fold over all pairs. Its space is the reduced dimensions, those along which
        /// no swept input moves, and then the batch.
        SweepPlan {
            /// The inputs that move along the reduced dimensions, as a mask.
            swept: u32,
            /// The results in one member of the batch.
            results: u32,
            /// The blocks that take those.
            tiles: u32,
            /// Zero.
            padding: u32,
        }
    }
}
