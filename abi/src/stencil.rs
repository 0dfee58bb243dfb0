//! The plan of kernels that take windows.
//!
//! The nest's first dimensions, one to three, are those that windows span. A *tile* has an axis for
//! each, and one more for all the others together: the batch. Each window's part of a tile is
//! copied with its halo, and the border is settled there, so the body reads plain memory.

use crate::space::{Divisor, WIDE_BYTES, packable};

crate::shared! {
    header "ks/abi/stencil.cuh" uses "ks/abi/space.cuh";

    /// The most axes that a window spans.
    const MAX_WINDOW_DIMS: usize = 3;
    /// Those, and the batch.
    const TILE_AXES: usize = 4;
    /// The most bytes that the copies of a tile take together. Every GPU has this much for a block.
    const MAX_STENCIL_BYTES: usize = 48 << 10;

    /// [`WindowStage::border`]: the operand's value stands beyond the edge.
    const BORDER_CONSTANT: i32 = 0;
    /// [`WindowStage::border`]: `a a a | a b c`
    const BORDER_NEAREST: i32 = 1;
    /// [`WindowStage::border`]: `c b a | a b c`
    const BORDER_REFLECT: i32 = 2;
    /// [`WindowStage::border`]: `d c b | a b c d`
    const BORDER_MIRROR: i32 = 3;
    /// [`WindowStage::border`]: `a b c | a b c`
    const BORDER_WRAP: i32 = 4;

    structs {
        /// How the loop is cut into tiles.
        StencilTiles {
            /// The loop's extent along each axis.
            extents: [i64; TILE_AXES],
            /// The tiles along each axis but the batch.
            counts: [Divisor; MAX_WINDOW_DIMS],
            /// A tile's extent along each axis.
            sides: [i32; TILE_AXES],
            /// The logarithm of a block's threads along each axis.
            threads_log: [i32; TILE_AXES],
            /// Non-zero where every raw array is dense: see `ks::RawArray`.
            is_dense: i32,
            /// How many batches of elements a thread takes, one after another.
            turns: i32,
        }

        /// The copy of a window's part of a tile. Its rows are whole *chunks*: see [`chunk_elements`].
        WindowStage {
            /// Where the copy starts, in bytes.
            offset: i32,
            /// What lies beyond the array's edge.
            border: i32,
            /// How far it reaches beyond the tile.
            radius: i32,
            /// The chunks of the whole copy.
            chunks: i32,
            /// Non-zero where every chunk that lies within the array is 16 aligned bytes of it.
            is_packed: i64,
            /// The elements before the tile's first, along each axis.
            halo: [i32; MAX_WINDOW_DIMS],
            /// Its extent along each axis; along the first, in chunks.
            sides: [i32; MAX_WINDOW_DIMS],
            /// `2^31 / side + 1`, by which a multiplication divides by each of those.
            reciprocals: [u32; MAX_WINDOW_DIMS],
            /// From one place to the next along each axis after the first, in bytes.
            pitches: [i32; MAX_WINDOW_DIMS],
        }
    }
}

/// What a window's type says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reach {
    /// The axes that it spans.
    pub dims: usize,
    /// The greatest offset along each.
    pub radius: usize,
}

/// The elements that are copied at once. `ks::stencil::chunk_elements` is the C++ twin.
pub const fn chunk_elements(bytes: usize) -> usize {
    if packable(bytes) { WIDE_BYTES / bytes } else { 1 }
}

impl Reach {
    /// The elements before a tile's first along `axis`. Along the first they are whole chunks.
    pub const fn halo(self, axis: usize, element_bytes: usize) -> usize {
        match axis {
            0 => self.radius.next_multiple_of(chunk_elements(element_bytes)),
            _ if axis < self.dims => self.radius,
            _ => 0,
        }
    }

    /// The elements along `axis` of the copy for a tile that has `side` there.
    pub const fn padded(self, axis: usize, side: usize, element_bytes: usize) -> usize {
        let least =
            self.halo(axis, element_bytes) + side + if axis < self.dims { self.radius } else { 0 };
        if axis == 0 { least.next_multiple_of(chunk_elements(element_bytes)) } else { least }
    }

    /// The bytes of the copy for a tile. The radius is at most [`MAX_STENCIL_BYTES`].
    pub fn bytes(self, sides: [usize; TILE_AXES], element_bytes: usize) -> usize {
        let padded = (0..TILE_AXES).map(|axis| self.padded(axis, sides[axis], element_bytes));
        // The next copy may be of the most aligned of elements.
        padded.fold(element_bytes, usize::saturating_mul).next_multiple_of(256)
    }
}
