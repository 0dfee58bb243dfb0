//! Tuned constants of the schedules that walk one tile in lines: `tiled` elementwise, and `short`.
//!
//! Figures are mean shares of copy over the sweep's tiled additions, on an H200.

crate::shared! {
    header "ks/abi/tuning/lines.cuh";

    /// The threads in a block. In f16: 82% with 256, and 82% with 128 on tiles of 36 KiB.
    const LINE_THREADS: usize = 256;
    /// Outputs narrower than this many bytes leave through shared memory, in wide stores.
    ///
    /// Through it against straight out: f16 82% and 79%; f32 85% and 86%; f64 88% both ways.
    const DIRECT_OUTPUT_BYTES: usize = 4;

    structs {}
}

/// The shared memory that a tile may take, which lets four blocks share a Hopper multiprocessor.
///
/// In u8: 69% at 36 KiB, 73% at 44 and at 54.
pub const TILE_BYTES: usize = 54 << 10;
/// An output's runs count as this many times shorter, since a store of part of a sector is costly.
///
/// In f32: 84.9% at one, 85.5% at two, 85.8% at four. In u8: 73.5%, 72.9%, 72.0%.
pub const OUTPUT_RUN_WEIGHT: usize = 2;
