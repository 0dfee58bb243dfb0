//! Tuned constants of kernels that take windows.

crate::shared! {
    header "ks/abi/tuning/stencil.cuh";

    /// The threads in a block. Not tuned.
    const STENCIL_THREADS: usize = 256;
    /// The elements of a thread. They are neighbours, so their windows share loads. Not tuned.
    const STENCIL_ELEMENTS_PER_THREAD: usize = 8;

    structs {}
}

/// The most threads along a row, for windows of one, two and three axes.
///
/// H100: five points are as fast with 256, and 2% slower with 64; seven points are 5% slower with 16.
pub const ROW_THREADS: [u64; 3] = [256, 128, 32];
/// The batches that a thread takes, for the same windows. A deeper tile has less halo.
///
/// H100: five points and 7 × 7 weights take 13% longer with one than with two; seven points 3% less.
pub const TURNS: [u64; 3] = [1, 2, 1];
/// It takes several only where that leaves each multiprocessor this many tiles.
pub const MIN_DEEP_TILES: u64 = 32;
/// The tile that the host starts from, before it is cut to fit. The last side is the batch's.
pub const HOST_TILE: [u64; 4] = [4096, 32, 16, 256];
/// A tile is cut along its rows only where they are this many times as long as its other sides.
pub const ROW_PREFERENCE: u64 = 8;
