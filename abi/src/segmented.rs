//! The plan of segmented reductions.
//!
//! Elements and the ends of segments, merged in order, form a path. Each block, or host task, takes
//! an equal stretch of it, whatever the segments' lengths. The nest holds the inputs' steps, and
//! along its first dimension the outputs'.

use crate::tile::SmallDivisor;

crate::shared! {
    header "ks/abi/segmented.cuh" uses "ks/abi/tile.cuh";

    /// On the host: each task reduces one stretch of the path.
    const HOST_SEGMENTED_STRETCHES: u32 = 0;
    /// On the host: one task finishes the segments that span stretches.
    const HOST_SEGMENTED_SEAMS: u32 = 1;
    /// Tiles start at multiples of this many elements, so that warps read whole cache lines.
    const TILE_ALIGNMENT: usize = 32;

    structs {
        /// The offsets of a call.
        OffsetsSlot {
            /// The address of the first.
            data: u64,
            /// The distance from one to the next, in bytes.
            step: i64,
            /// The size of each: 4 or 8.
            bytes: i64,
        }

        /// A segmented reduction.
        SegmentedPlan {
            /// The offsets.
            offsets: OffsetsSlot,
            /// How far the end of a segment moves along the path; an element moves by one.
            end_weight: i64,
            /// The length of each stretch of the path.
            stretch: i64,
            /// The number of stretches.
            stretches: i64,
            /// The address of each stretch's seam, which starts with a [`SeamHead`].
            seams: u64,
            /// The address of an arrival counter, which starts and ends as zero.
            counter: u64,
            /// The inputs that have one value for a whole pack, as a mask.
            repeated: u64,
            /// The consecutive elements of a tile that one thread folds; at most 32.
            items: SmallDivisor,
            /// Non-zero where the inputs take wide loads.
            packed: i32,
            /// How many elements past an aligned address the inputs start.
            phase: i32,
        }

        /// What a stretch leaves for the segments that it shares with its neighbours. Two
        /// accumulators follow, each rounded up to whole words: the fold of its part of its first
        /// segment, and of its last.
        SeamHead {
            /// Its first segment.
            segment: i64,
            /// That segment's length if it began earlier and ends here, and zero otherwise.
            finished_length: i64,
            /// Non-zero where the last accumulator holds a value.
            has_elements: u32,
            /// Non-zero where its last segment began earlier.
            passes_through: u32,
        }
    }
}

/// The size of a [`SeamHead`] with its accumulators. `ks::segmented::Seam` is the C++ twin.
pub const fn seam_bytes(accumulator_bytes: usize) -> usize {
    size_of::<SeamHead>() + 2 * accumulator_bytes.next_multiple_of(4)
}
