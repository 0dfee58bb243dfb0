//! The host device: a thread for each busy stream, and one pool of threads for parallel loops.

mod jobs;
mod worker;

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) use worker::Worker;

/// Not rayon's global pool, all of whose threads may be users' tasks that wait for a stream.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new().thread_name(|index| format!("kernsmith-{index}")).build().ok()
});

/// Calls `task(0)` to `task(tasks - 1)` on all cores, and returns when they have. For use in a job.
pub(crate) fn parallel_for(tasks: usize, task: impl Fn(usize) + Sync) {
    fn spread(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        // While it waited, a thread of another pool would run that pool's tasks, under our locks.
        let is_foreign = |pool: &ThreadPool| {
            rayon::current_thread_index().is_some() && pool.current_thread_index().is_none()
        };
        match POOL.as_ref().filter(|pool| !is_foreign(pool)) {
            Some(pool) => {
                pool.install(|| (0..tasks).into_par_iter().with_max_len(1).for_each(task))
            }
            None => (0..tasks).for_each(task),
        }
    }
    if tasks > 1 { spread(tasks, &task) } else { (0..tasks).for_each(task) }
}

/// Runs `job` where its parallel iterators use our threads. For use in a job.
pub(crate) fn in_pool(job: &(dyn Fn() + Sync)) {
    match &*POOL {
        Some(pool) => pool.install(job),
        None => job(),
    }
}

/// Large enough to hide the cost of waking a thread.
const CHUNK_BYTES: usize = 2 << 20;

fn in_chunks(bytes: usize, chunk: impl Fn(u64, usize) + Sync) {
    parallel_for(bytes.div_ceil(CHUNK_BYTES), |index| {
        let start = index * CHUNK_BYTES;
        chunk(start as u64, CHUNK_BYTES.min(bytes - start));
    });
}

/// # Safety
///
/// The bytes are the caller's to write.
pub(crate) unsafe fn fill(address: u64, byte: u8, bytes: usize) {
    // SAFETY: the caller's promise; the chunks are disjoint.
    in_chunks(bytes, |at, bytes| unsafe { ((address + at) as *mut u8).write_bytes(byte, bytes) });
}

/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`].
pub(crate) unsafe fn copy(to: u64, from: u64, bytes: usize) {
    // SAFETY: the caller's promise; the chunks are disjoint.
    in_chunks(bytes, |at, bytes| unsafe {
        ((to + at) as *mut u8).copy_from_nonoverlapping((from + at) as *const u8, bytes);
    });
}
