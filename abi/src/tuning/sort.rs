//! Tuned constants of the sorts in `kernsmith-kernels`.

crate::shared! {
    header "ks/abi/tuning/sort.cuh";

    /// The most keys that are sorted by counting.
    const TINY_KEYS: usize = 4096;
    /// The threads in a block that sorts by counting. A call has at most as many offsets.
    const TINY_THREADS: usize = 256;
    /// The lanes that count for each key.
    const TINY_LANES: usize = 8;

    /// The threads in a block that sorts short segments.
    const SHORT_THREADS: usize = 256;
    /// The keys that each of them takes where segments have only a few.
    /// 2^26 keys, mean length 4: 388 µs with 9, 569 with 17.
    const FEW_ITEMS: usize = 9;
    /// The keys that each of them takes otherwise.
    /// Mean length 32: 458 µs with 9, 395 with 17. Mean length 1000: 817 and 681.
    const MANY_ITEMS: usize = 17;
    /// The blocks on each multiprocessor that leave a thread registers for [`FEW_ITEMS`].
    const FEW_BLOCKS: usize = 6;
    /// The same for keys of eight bytes.
    const FEW_WIDE_BLOCKS: usize = 4;
    /// The same for [`MANY_ITEMS`].
    const MANY_BLOCKS: usize = 4;
    /// The same for those and keys of eight bytes.
    const MANY_WIDE_BLOCKS: usize = 3;
    /// What a segment costs beside its keys, in keys, when work is shared among blocks.
    const SEGMENT_WORK: usize = 4;

    /// The keys that a thread has in flight as it counts, whether keys or digits.
    const KEY_LOADS: usize = 8;
    /// The threads in a block that counts digits.
    const HISTOGRAM_THREADS: usize = 512;
    /// The threads in a block of a radix pass.
    /// 2^26 keys on an H200: 1063 µs with two blocks of 384, 1150 with four of 256.
    const RADIX_THREADS: usize = 384;
    /// The blocks of a radix pass on each multiprocessor.
    const RADIX_BLOCKS: usize = 2;
    /// The registers that a thread of a radix pass fills with keys and values.
    /// 1063 µs with 32 and 1080 with 48, which Turing's shared memory would not hold.
    const RADIX_REGISTERS: usize = 32;
    /// It takes a multiple of this many keys, and writes them out this many at a time.
    const RADIX_BATCH: usize = 4;
    /// The earlier tiles whose states a look-back fetches at once.
    /// 1062 µs with 2, 1063 with 4, 1075 with 8.
    const LOOK_BACK_TILES: usize = 4;
    /// The pause between two polls of a tile's state.
    const LOOK_BACK_POLL_NANOSECONDS: u32 = 32;

    structs {}
}

/// Segments with a lower mean length take [`FEW_ITEMS`].
pub const MANY_ITEMS_MEAN: usize = 24;
/// The most blocks that sort short segments, for each multiprocessor.
pub const SHORT_BLOCKS: usize = 24;
/// The blocks that count digits, for each multiprocessor.
pub const HISTOGRAM_BLOCKS: usize = 4;

/// The keys that a thread of a radix pass takes.
pub const fn radix_items(key_bytes: usize, value_bytes: usize) -> usize {
    let words = key_bytes.div_ceil(4) + value_bytes / 4;
    RADIX_REGISTERS / words / RADIX_BATCH * RADIX_BATCH
}

/// `top_k` of fewer keys sorts them all. Not tuned.
pub const MIN_NARROWED_KEYS: usize = 1 << 16;
/// The fewest keys in one of the groups whose best keys `top_k` compares. Not tuned.
pub const MIN_GROUP_KEYS: usize = 16;
