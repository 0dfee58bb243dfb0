//! Tuned constants of elementwise schedules.

crate::shared! {
    header "ks/abi/tuning/elementwise.cuh";

    /// The threads in a block.
    const ELEMENTWISE_THREADS: usize = 256;
    /// The packs that a thread of the flat and wide schedules has in flight, for a cheap body.
    const PACKS_PER_THREAD: usize = 2;
    /// The elements that a thread of the strided schedule has in flight, unless the body is heavy.
    const STRIDED_ELEMENTS_PER_THREAD: usize = 4;

    structs {}
}

/// Smaller calls are not worth planning tiles for.
pub const MIN_TILED_ELEMENTS: usize = 1 << 20;
/// The elements in one task on the host, unless the body is heavy.
pub const HOST_TASK_ELEMENTS: usize = 1 << 15;
/// The elements in one task on the host, for a heavy body.
pub const HOST_HEAVY_TASK_ELEMENTS: usize = 1 << 9;
