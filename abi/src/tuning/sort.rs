//! Tuned constants of the sorts in `kernsmith-kernels`.

crate::shared! {
    header "ks/abi/tuning/sort.cuh";

    /// The threads in a block that sorts short segments.
    const SHORT_THREADS: usize = 256;
    /// The keys that each of them takes where segments are tiny.
    const FEW_ITEMS: usize = 9;
    /// The keys that each of them takes otherwise.
    const MANY_ITEMS: usize = 17;
    /// What a segment costs beside its keys, in keys, when work is shared among blocks.
    const SEGMENT_WORK: usize = 4;

    /// The threads in a block that counts digits.
    const HISTOGRAM_THREADS: usize = 512;
    /// The threads in a block of a radix pass.
    const RADIX_THREADS: usize = 256;
    /// The blocks of a radix pass on each multiprocessor.
    const RADIX_BLOCKS: usize = 4;
    /// The registers that a thread of a radix pass fills with keys and values.
    const RADIX_REGISTERS: usize = 32;
    /// The earlier tiles whose states a look-back fetches at once.
    const LOOK_BACK_TILES: usize = 8;

    structs {}
}

/// Segments with a lower mean length take [`FEW_ITEMS`].
pub const MANY_ITEMS_MEAN: usize = 100;
/// The most blocks that sort short segments, for each multiprocessor.
pub const SHORT_BLOCKS: usize = 32;
/// The blocks that count digits, for each multiprocessor.
pub const HISTOGRAM_BLOCKS: usize = 4;

/// The keys that a thread of a radix pass takes.
pub const fn radix_items(key_bytes: usize, value_bytes: usize) -> usize {
    RADIX_REGISTERS / (key_bytes.div_ceil(4) + value_bytes / 4)
}
