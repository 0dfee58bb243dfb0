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
    /// The wide loads of each input that a thread has in flight. 8 spill the registers.
    const SCAN_PACKED_LOADS: usize = 4;
    /// The same for loads of one element.
    const SCAN_SINGLE_LOADS: usize = 8;
    /// The pause between two polls of earlier tiles' messages. From 0 to 500 it makes no difference.
    const SCAN_POLL_NANOSECONDS: u32 = 50;
    /// As [`SCAN_RESIDENT_BLOCKS`], for segmented reductions. With 5 they spill, and one segment
    /// of 2^26 floats took 120 µs for 103.
    const SEGMENTED_RESIDENT_BLOCKS: usize = 4;
    /// The offsets that a thread has in flight.
    const SEGMENTED_OFFSET_LOADS: usize = 4;
    /// How much of its next tile a block asks the second-level cache for. On an H200, 2^26 floats in
    /// segments of about 32 took 116 µs with none, 103 with 16 KiB and 102 with 32 KiB; one segment
    /// took 87, 79 and 81.
    const SEGMENTED_PREFETCH_BYTES: usize = 24 << 10;

    structs {}
}
