//! Tuned constants of scans.

use super::ByArch;

crate::shared! {
    header "ks/abi/tuning/scan.cuh";

    /// The most threads in a block.
    const SCAN_THREADS: usize = 256;
    /// Blocks shrink, down to a warp, until an accumulator for each thread fits in this many bytes.
    const SCAN_EXCHANGE_BYTES: usize = 4096;
    /// The blocks that a multiprocessor must have registers for, where the code is cheap. Turing has
    /// threads for only four.
    const SCAN_RESIDENT_BLOCKS: ByArch = ByArch { before: &[(80, 4)], newest: 6 };
    /// The most of them where the code is not cheap, or its inputs are wider than a word.
    const SCAN_COSTLY_RESIDENT_BLOCKS: usize = 4;
    /// The wide loads of each input that a thread has in flight. 8 spill the registers.
    const SCAN_PACKED_LOADS: usize = 4;
    /// The same for loads of one element.
    const SCAN_SINGLE_LOADS: usize = 8;
    /// The pause between two polls of earlier tiles' messages. From 0 to 500 it makes no difference.
    const SCAN_POLL_NANOSECONDS: u32 = 50;
    /// The most bytes of inputs that a thread has in flight.
    const SCAN_BATCH_BYTES: usize = 128;
    /// The words of shared memory that a thread reads at once along a line; half as many where the
    /// tile has several panels.
    const SCAN_SWEEP_WORDS: usize = 8;

    structs {}
}

/// The accumulators in a full tile, in bytes. H100: 2^28 floats took 855 µs, and 1075 with half.
pub const TILE_BYTES: usize = 32 << 10;
/// The fewest elements for each thread when tiles shrink to occupy the whole GPU.
pub const FEWEST_ITEMS: usize = 8;
/// The columns of a tile that cuts both the axis and the rows. H100: 16384² floats on axis 0 took
/// 1043 µs with 16, 792 with 32 and 746 with 64. Rows up to twice as wide stay whole.
pub const STRIP_COLUMNS: usize = 64;
/// Up to this many bytes of messages, the kernel clears them itself, which saves 1 µs.
pub const SELF_CLEARED_BYTES: usize = 32 << 10;
