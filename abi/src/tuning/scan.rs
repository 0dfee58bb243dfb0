//! Tuned constants of scans and segmented reductions that their kernels are compiled with.
//!
//! The sizes of tiles are chosen for each call: see the planners' `Tuning`.

crate::shared! {
    header "ks/abi/tuning/scan.cuh";

    /// The most threads in a block.
    const SCAN_THREADS: usize = 256;
    /// Blocks shrink, down to a warp, until an accumulator for each thread fits in this many bytes.
    const SCAN_EXCHANGE_BYTES: usize = 4096;
    /// The blocks that a multiprocessor must have registers for, where the code is cheap.
    const SCAN_RESIDENT_BLOCKS: usize = 6;
    /// The wide loads of each input that a thread has in flight.
    const SCAN_PACKED_LOADS: usize = 4;
    /// The same for loads of one element.
    const SCAN_SINGLE_LOADS: usize = 8;
    /// The pause between two polls of earlier tiles' messages. From 0 to 500 it makes no difference.
    const SCAN_POLL_NANOSECONDS: u32 = 50;
    /// The levels of the look-back tree that are polled at once.
    const SCAN_POLLED_LEVELS: usize = 3;
    /// As [`SCAN_RESIDENT_BLOCKS`], for segmented reductions.
    const SEGMENTED_RESIDENT_BLOCKS: usize = 4;
    /// The offsets that a thread has in flight.
    const SEGMENTED_OFFSET_LOADS: usize = 4;

    structs {}
}
