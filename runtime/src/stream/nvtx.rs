//! Marks each call on a profiler's timeline.

/// An NVTX range on this thread, open until dropped.
pub(super) struct Range;

impl Range {
    pub fn push(operation: &str) -> Self {
        nvtx::range_push!("{operation}");
        Self
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        nvtx::range_pop!();
    }
}
