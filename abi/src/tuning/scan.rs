//! Tuned constants of scans and segmented reductions that their kernels are compiled with.
//!
//! The sizes of tiles are chosen for each call: see the planners' `Tuning`.

crate::shared! {
    header "ks/abi/tuning/scan.cuh";

    /// The most threads in a block.
    const SCAN_THREADS: usize = 256;
    /// The blocks that a multiprocessor must have registers for, where the code is cheap.
    const SCAN_RESIDENT_BLOCKS: usize = 6;
    /// The wide loads of each input that a thread has in flight.
    const SCAN_PACKED_LOADS: usize = 4;
    /// The same for loads of one element.
    const SCAN_SINGLE_LOADS: usize = 8;
    /// The pause between two polls of an earlier tile's message.
    const SCAN_POLL_NANOSECONDS: u32 = 100;
    /// As [`SCAN_RESIDENT_BLOCKS`], for segmented reductions.
    const SEGMENTED_RESIDENT_BLOCKS: usize = 4;
    /// The offsets that a thread has in flight.
    const SEGMENTED_OFFSET_LOADS: usize = 4;

    structs {}
}
