//! Tuned constants of the schedules that walk one tile in lines: `tiled` elementwise, and `short`.

crate::shared! {
    header "ks/abi/tuning/lines.cuh";

    /// The threads in a block.
    const LINE_THREADS: usize = 256;
    /// Outputs narrower than this many bytes leave through shared memory, in wide stores.
    const DIRECT_OUTPUT_BYTES: usize = 4;

    structs {}
}

/// The shared memory that a tile may take.
pub const TILE_BYTES: usize = 54 << 10;
/// An output's runs count as this many times shorter, since a store of part of a sector is costly.
pub const OUTPUT_RUN_WEIGHT: usize = 2;
