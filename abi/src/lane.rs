//! The plan of kernels that run once for each lane.
//!
//! A *team* of threads runs the body for one lane: part of a warp, or a block. A long lane is cut
//! into *parts*, whose teams form a *crew* and pass messages through global memory. A block takes a
//! *tile* of neighbouring lanes at a time. The nest's first kept dimension counts tiles, and its
//! last operand is the lane's position among the results.

use crate::segmented::OffsetsSlot;

crate::shared! {
    header "ks/abi/lane.cuh" uses "ks/abi/segmented.cuh";

    /// [`LaneOperand::offset`] of an operand that stays in global memory.
    const NOT_STAGED: i32 = -1;
    /// [`LaneOperand::moves`]: the block copies the tile from or to any layout.
    const MOVES_ANYHOW: i64 = 0;
    /// The block copies it as one run of bytes. An input keeps its offset from 16 bytes.
    const MOVES_AS_RUN: i64 = 1;
    /// Each team fetches its own row, which keeps its offset from 16 bytes.
    const MOVES_BY_ROW: i64 = 2;
    /// The messages that each team of a crew has room for: two for each of two rounds.
    const MESSAGES_PER_TEAM: usize = 4;
    /// On the host: each task runs a lane or a segment.
    const HOST_LANES: u32 = 0;
    /// On the host: one task checks the offsets, and clears what lies outside the segments.
    const HOST_CHECK_OFFSETS: u32 = 1;

    structs {
        /// How lanes are dealt to teams.
        TeamPlan {
            /// The elements of a lane; for segments, of them all.
            len: i64,
            /// The elements of a part; for segments, the length of a block's stretch of the path; on
            /// the host, the lanes of a task.
            part_len: i64,
            /// The lanes along the first kept dimension; for segments, their number.
            lanes: i64,
            /// The number of tiles.
            tiles: i64,
            /// The address of the crews' messages, which start as zero.
            messages: u64,
            /// The address of the scans' results, or zero where they lie in shared memory.
            scans: u64,
            /// The bytes that one scan of one lane takes.
            scan_bytes: i64,
            /// The most elements of segments that a warp stages at once.
            batch: i64,
            /// The offsets of segments.
            offsets: OffsetsSlot,
            /// Where in shared memory the scans' results lie.
            scans_offset: i32,
            /// The dimensions of the nest that a lane spans.
            lane_rank: i32,
            /// The lanes of a tile.
            tile_lanes: i32,
            /// The logarithm of the lanes that a block runs at once. Its other teams take other parts.
            abreast_log: i32,
            /// The logarithm of a team's threads.
            team_log: i32,
            /// The parts of a lane.
            parts: i32,
            /// The parts that meet in a fold's first round. The second joins such groups.
            group: i32,
            /// Non-zero where rows can be taken in wide accesses.
            packed: i32,
            /// While a block runs a tile, the cache fetches the one so many lanes further on.
            lanes_ahead: i32,
            /// The elements of each of that tile's rows that it fetches, if any.
            len_ahead: i32,
        }

        /// How an operand's part of a tile is reached.
        LaneOperand {
            /// From one element of a lane to the next, in bytes.
            step: i64,
            /// From one lane of a tile to the next.
            lane_step: i64,
            /// Where in shared memory its rows lie, or [`NOT_STAGED`].
            offset: i32,
            /// From one of those rows to the next; zero where all lanes share one.
            pitch: i32,
            /// How it gets there or back, such as [`MOVES_AS_RUN`].
            moves: i64,
        }
    }
}

/// The words in which a team passes on an accumulator and a fault. `ks::lane::Widest` has the twin.
pub const fn message_words(accumulator_bytes: usize) -> usize {
    accumulator_bytes.div_ceil(4) + 1
}

/// The shared memory through which the warps of a block fold. It comes first.
pub const fn exchange_bytes(accumulator_bytes: usize) -> usize {
    2 * 32 * 4 * message_words(accumulator_bytes)
}
