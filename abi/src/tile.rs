//! Tiles that pass through shared memory.

use crate::space::Divisor;

crate::shared! {
    header "ks/abi/tile.cuh" uses "ks/abi/space.cuh";

    /// The most dimensions along which a tile extends.
    const TILE_SLOTS: usize = 6;
    /// The most elements in a tile, which keeps [`SmallDivisor`] exact.
    const MAX_TILE_ELEMENTS: usize = 1 << 15;
    /// The most operands that are tiled, which keeps the plan to about 4 KiB.
    const MAX_TILED_OPERANDS: usize = 7;
    /// The most dimensions along which a group of tiles extends.
    const GROUP_SLOTS: usize = 3;
    /// Stores of neighbouring threads start at multiples of this, since part of a sector costs
    /// more to write than all of it.
    const SECTOR_BYTES: usize = 32;

    structs {
        /// Divides numbers up to 2^15: `mulhi(2 * n, magic)`.
        SmallDivisor {
            /// The divisor itself.
            extent: u32,
            /// The multiplier.
            magic: u32,
        }

        /// One dimension of a tile.
        TileSlot {
            /// The extent of a whole tile; one where the slot is unused.
            extent: i32,
            /// The extent of the last tile along this dimension.
            last: i32,
            /// Selects the dimension of the space of tiles, as a mask.
            dim_bit: u32,
            /// How many threads, or pieces of work, lie along this dimension.
            lanes: SmallDivisor,
        }

        /// How threads share a tile: each takes lines that run along the `sweep` slot.
        LinePlan {
            /// The tile, with the slot along which neighbouring threads lie first.
            slots: [TileSlot; TILE_SLOTS],
            /// The number of slots that lines lie in. A reduction has more, which it walks itself.
            slot_count: i32,
            /// The slot along which a line runs, in steps of that slot's lanes.
            sweep: i32,
            /// The slot at each step of which a thread repeats its line, or -1. It has one lane.
            repeat: i32,
            /// The number of lines: the product of the slots' lanes.
            lines: i32,
        }

        /// One dimension of a group of tiles.
        GroupSlot {
            /// The tile's slot that lies along it.
            along: i32,
            /// The group's extent, in tiles.
            tiles: TileSlot,
        }

        /// Consecutive blocks take the tiles of a group, and the nest counts groups.
        ///
        /// Blocks that run together then lengthen each other's runs of memory, in every operand,
        /// and find the sectors that they share in the cache.
        GroupPlan {
            /// The tiles in a whole group.
            size: Divisor,
            /// The number of [`Self::slots`] in use.
            slot_count: i64,
            /// The dimensions.
            slots: [GroupSlot; GROUP_SLOTS],
        }

        /// A dimension along which an operand's tile falls into separate runs of memory.
        StageRow {
            /// The step in global memory, in bytes.
            global: i64,
            /// The step in shared memory, in bytes.
            shared: i32,
            /// The tile's extent along it, and how many threads lie along it.
            slot: TileSlot,
        }

        /// Where an operand's tile lies in shared memory.
        ///
        /// Each shared step equals the global one modulo 16. So aligned 16-byte chunks map to
        /// aligned chunks whatever the operand's alignment, and the copy is still a strided array.
        ///
        /// A thread copies a line of chunks: along `sweep`, at one place in `chunks` and `rows`.
        Stage {
            /// The offset of the tile's first element, before its address modulo 16 is added.
            origin: i32,
            /// The number of lines.
            lines: i32,
            /// The threads along a run.
            chunks: SmallDivisor,
            /// Where a whole tile's runs start, in bytes from their first element.
            low: i32,
            /// The length of a whole tile's runs, in bytes.
            run_bytes: i32,
            /// The dimensions within a run whose last tile is short, as a mask.
            ragged_dims: u32,
            /// The slots that lie within a run, as a mask.
            run_slots: u32,
            /// The number of [`Self::rows`] in use.
            row_count: i32,
            /// How far along the run each step of a line goes, in bytes.
            sweep_bytes: i32,
            /// The number of lines that write the ends of an output's runs, less their lanes.
            end_lines: i32,
            /// The pace of those lines along [`Self::sweep`].
            end_pace: i32,
            /// The dimension that lines run along. Its steps are zero if that is the run itself.
            sweep: StageRow,
            /// The other dimensions across runs.
            rows: [StageRow; TILE_SLOTS],
            /// The step along each slot in shared memory, in bytes.
            shared: [i32; TILE_SLOTS],
            /// The step along each slot in global memory, in bytes.
            global: [i64; TILE_SLOTS],
        }
    }
}

impl SmallDivisor {
    /// `extent` is from 1 to 2^15.
    pub fn new(extent: usize) -> Self {
        let extent = extent as u32;
        Self { extent, magic: (1u32 << 31).div_ceil(extent) }
    }
}
