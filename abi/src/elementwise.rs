//! The plans of elementwise schedules.

use crate::tile::{TILE_SLOTS, TileSlot};

crate::shared! {
    header "ks/abi/elementwise.cuh" uses "ks/abi/tile.cuh";

    /// Tiled outputs narrower than this many bytes leave through shared memory, in wide stores.
    const DIRECT_OUTPUT_BYTES: usize = 4;

    structs {
        /// The packs that the flat and wide schedules move.
        PackPlan {
            /// The number of elements before the first pack.
            head: i64,
            /// The number of packs.
            packs: i64,
            /// The inputs that have one value for a whole pack, as a mask.
            repeated: u64,
        }

        /// How threads share a tile: each takes lines that run along the `sweep` slot.
        LinePlan {
            /// The tile, with the slot along which neighbouring threads lie first.
            slots: [TileSlot; TILE_SLOTS],
            /// The number of slots in use.
            slot_count: i32,
            /// The slot along which a line runs, in steps of that slot's lanes.
            sweep: i32,
            /// The number of lines: the product of the slots' lanes.
            lines: i64,
        }
    }
}
