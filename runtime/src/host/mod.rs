//! The host device: a thread for each busy stream, and a pool of threads for parallel loops.

mod jobs;
mod worker;

use std::sync::LazyLock;

use kernsmith_abi::tuning::transfer;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) use worker::Worker;

type Pool = LazyLock<Option<ThreadPool>>;

/// Not rayon's global pool, all of whose threads may be users' tasks that wait for a stream.
static POOL: Pool = LazyLock::new(|| pool("kernsmith"));
/// For copies to and from a GPU, which must not wait behind the host device's kernels.
static STAGING_POOL: Pool = LazyLock::new(|| pool("kernsmith-copy"));

fn pool(name: &'static str) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().thread_name(move |index| format!("{name}-{index}")).build().ok()
}

/// Calls `task(0)` to `task(tasks - 1)` on all cores, and returns when they have. For use in a job.
pub(crate) fn parallel_for(tasks: usize, task: impl Fn(usize) + Sync) {
    if tasks > 1 { spread(&POOL, tasks, &task) } else { (0..tasks).for_each(task) }
}

fn spread(pool: &Pool, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    // While it waited, a thread of another pool would run that pool's tasks, under our locks.
    let is_foreign = |pool: &ThreadPool| {
        rayon::current_thread_index().is_some() && pool.current_thread_index().is_none()
    };
    match (tasks > 1).then(|| pool.as_ref()).flatten().filter(|pool| !is_foreign(pool)) {
        Some(pool) => pool.install(|| (0..tasks).into_par_iter().with_max_len(1).for_each(task)),
        None => (0..tasks).for_each(task),
    }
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

fn in_chunks(pool: &Pool, bytes: usize, chunk_bytes: usize, chunk: impl Fn(u64, usize) + Sync) {
    spread(pool, bytes.div_ceil(chunk_bytes), &|index| {
        let start = index * chunk_bytes;
        chunk(start as u64, chunk_bytes.min(bytes - start));
    });
}

/// # Safety
///
/// The bytes are the caller's to write.
pub(crate) unsafe fn fill(address: u64, byte: u8, bytes: usize) {
    // SAFETY: the caller's promise; the chunks are disjoint.
    in_chunks(&POOL, bytes, CHUNK_BYTES, |at, bytes| unsafe {
        ((address + at) as *mut u8).write_bytes(byte, bytes)
    });
}

/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`].
pub(crate) unsafe fn copy(to: u64, from: u64, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { copy_in_chunks(&POOL, to, from, bytes, CHUNK_BYTES) }
}

/// Fills or empties a GPU's pinned buffer.
///
/// # Safety
///
/// As for [`copy`].
pub(crate) unsafe fn stage(to: u64, from: u64, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { copy_in_chunks(&STAGING_POOL, to, from, bytes, transfer::CHUNK_BYTES) }
}

/// # Safety
///
/// As for [`copy`].
unsafe fn copy_in_chunks(pool: &Pool, to: u64, from: u64, bytes: usize, chunk_bytes: usize) {
    // SAFETY: the caller's promise; the chunks are disjoint.
    in_chunks(pool, bytes, chunk_bytes, |at, bytes| unsafe {
        ((to + at) as *mut u8).copy_from_nonoverlapping((from + at) as *const u8, bytes);
    });
}

/// Asks for large pages under memory that is about to be written for the first time, which otherwise
/// takes a fault for every 4 KiB. It is only advice, and changes no byte.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(crate) fn prefer_large_pages(address: u64, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const PAGE_BYTES: usize = 2 << 20;
        let start = (address as usize).next_multiple_of(PAGE_BYTES);
        let whole = (address as usize + bytes).saturating_sub(start) / PAGE_BYTES * PAGE_BYTES;
        // SAFETY: this advice leaves the contents and the access rights as they are.
        unsafe { libc::madvise(start as *mut _, whole, libc::MADV_HUGEPAGE) };
    }
}
