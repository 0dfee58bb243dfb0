//! Tuned constants of segmented reductions, beside those of the scans that they are built from.

crate::shared! {
    header "ks/abi/tuning/segmented.cuh";

    /// The blocks that a multiprocessor must have registers for. With 5 they spill, and one segment
    /// of 2^26 floats took 120 µs for 103.
    const SEGMENTED_RESIDENT_BLOCKS: usize = 4;
    /// The offsets that a thread has in flight.
    const SEGMENTED_OFFSET_LOADS: usize = 4;
    /// How much of its next tile a block asks the second-level cache for. On an H200, 2^26 floats in
    /// segments of about 32 took 116 µs with none, 103 with 16 KiB and 102 with 32 KiB; one segment
    /// took 87, 79 and 81.
    const SEGMENTED_PREFETCH_BYTES: usize = 24 << 10;
    /// The offsets for each thread that are on their way to that cache.
    const SEGMENTED_OFFSETS_AHEAD: usize = 16;
    /// The bytes of packs that a thread has in flight.
    const SEGMENTED_BATCH_BYTES: usize = 64;
    /// The single elements that a thread has in flight, over all inputs.
    const SEGMENTED_SINGLE_LOADS: usize = 4;
    /// The words of shared memory that a thread reads at once as it scans its run.
    const SEGMENTED_SWEEP_WORDS: usize = 6;

    structs {}
}

/// What the end of a segment costs, in elements.
pub const END_WEIGHT: usize = 2;
/// Tiles shrink until this many segments end in each thread's run, on average. Their offsets are read
/// twice, and should still be in the cache the second time.
pub const SEGMENTS_PER_THREAD: usize = 8;
