//! Tuned constants of filters. Only those with a figure have been measured against their neighbours.

crate::shared! {
    header "ks/abi/tuning/filter.cuh";

    /// The most threads in a block.
    const FILTER_THREADS: usize = 256;
    /// The most elements that a thread has in flight, of contiguous inputs and a cheap body.
    const FILTER_BATCH: usize = 16;
    /// The same where the body is not cheap.
    const FILTER_COSTLY_BATCH: usize = 8;
    /// The same where the inputs are not contiguous.
    const FILTER_STRIDED_BATCH: usize = 2;
    /// The most bytes that a thread has in flight.
    const FILTER_BATCH_BYTES: usize = 64;
    /// The pause between two polls of a tile's state.
    const FILTER_POLL_NANOSECONDS: u32 = 32;

    structs {}
}

/// The shared memory in which a block holds its results until it knows where they go.
///
/// H100: `runs` takes 15% longer with half.
pub const TILE_BYTES: usize = 48 << 10;
/// The most elements that a thread takes.
pub const MOST_ITEMS: usize = 64;
/// The same for a heavy body.
pub const MOST_HEAVY_ITEMS: usize = 4;
/// Tiles shrink, down to one batch, until each multiprocessor has this many.
pub const TILES_PER_MULTIPROCESSOR: u64 = 8;
/// The results of one task on the host, in bytes.
pub const HOST_TILE_BYTES: usize = 64 << 10;
/// The tasks on the host that run before their results are moved into place.
pub const HOST_SLOTS: u64 = 128;
/// New results that fill less than one part in so many of their memory are copied to less.
pub const MAX_WASTE: usize = 8;
