//! The plans of sums of products on the tensor cores.
//!
//! Their space is depth, rows, columns, the other reduced dimensions, then the batch, which starts
//! at `Share::reduced_rank`. The outputs' shorter step is from column to column. A piece of work is
//! one split of one tile.
//!
//! The arguments that `post` reads for each result are operands too, between the outputs and the
//! counter. Each operand's address follows the nest, and is zero for a value.

use crate::reduce::Share;
use crate::space::Divisor;

crate::shared! {
    header "ks/abi/tensor.cuh" uses "ks/abi/reduce.cuh", "ks/abi/space.cuh";

    /// The rows of a tile.
    const TENSOR_ROWS: usize = 128;
    /// The depth of a stage, in bytes.
    const TENSOR_LINE_BYTES: usize = 128;
    /// The threads of a block that multiplies with `mma.sync`.
    const TENSOR_THREADS: usize = 128;
    /// The threads of a block that multiplies with `wgmma`.
    const HOPPER_THREADS: usize = 384;
    /// The most columns of its tile.
    const MAX_HOPPER_WIDTH: usize = 256;
    /// The columns of a tile that one group of four warps multiplies alone.
    const TURN_WIDTH: usize = 128;
    /// The lines of a box that the copy engine brings.
    const BOX_SIDE: usize = 64;
    /// The shared memory that holds them.
    const RING_BYTES: usize = 192 << 10;
    /// Its alignment, which the copy engine's shuffling needs.
    const RING_ALIGNMENT: usize = 1024;
    /// The dimensions that a tensor map has for the batch.
    const MAX_MAPPED_BATCH_RANK: usize = 3;
    /// The rows of the results that a warp finishes at a time.
    const PATCH_ROWS: usize = 16;
    /// The size of their sums.
    const PATCH_BYTES: usize = 4096;
    /// The size of the sums whose results a thread stores together.
    const RESULT_PACK_BYTES: usize = 32;

    /// A factor's lines are contiguous, and aligned to 16 bytes.
    const ACCESS_ALIGNED: u32 = 0;
    /// They are contiguous.
    const ACCESS_SKEWED: u32 = 1;
    /// They are not.
    const ACCESS_ELEMENTS: u32 = 2;

    structs {
        /// The shape of a product's work.
        TensorPlan {
            /// The pieces of work.
            pieces: u32,
            /// The partial sums of a result, over all levels of the tree that joins the splits.
            tree_nodes: u32,
            /// The bands that are `BAND_TILES` high.
            whole_bands: u32,
            /// The stages along the depth.
            depth_tiles: u32,
            /// The columns of a tile.
            width: u32,
            /// The stages in shared memory.
            stages: u32,
            /// The input that varies along the rows.
            row_input: u32,
            /// One if each group of four warps has tiles of its own, and else zero.
            takes_turns: u32,
            /// For each input, one if its shorter step is along the depth, and else zero.
            depth_major: [u32; 2],
            /// For each input, one of the `ACCESS_` constants.
            access: [u32; 2],
            /// The pieces that share a tile.
            splits: Divisor,
            /// The tiles of one product in the batch.
            in_product: Divisor,
            /// The tiles of a whole band.
            in_band: Divisor,
            /// The height of the band that follows the whole ones.
            last_height: Divisor,
        }

        /// The start of a plan whose factors the copy engine brings.
        MappedHead {
            /// How the depth is split.
            share: Share,
            /// The shape of the work.
            tensor: TensorPlan,
            /// For each input that is first repacked, the bytes between its copy's lines; else zero.
            pitches: [u64; 2],
            /// Where each copy starts, in bytes from `Share::partials`.
            copies: [u64; 2],
            /// Which of `Share::counters` counts the blocks that have finished repacking.
            repacked_counter: u64,
            /// Aligns the maps to 64 bytes.
            unused: [u64; 5],
            /// Each input's tensor map, which only the driver can write.
            maps: [[u64; 16]; 2],
        }
    }
}

const _: () = assert!(std::mem::offset_of!(MappedHead, maps) % 64 == 0);
