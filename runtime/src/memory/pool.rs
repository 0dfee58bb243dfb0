//! A device's memory as a whole: allocating when the cache cannot, counting, and giving back.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Limbo;
use super::block::Block;
use crate::driver::During;
use crate::stream::{Backend, Queue, Use, Uses, current};
use crate::{Device, Error, Result, process};

#[derive(Default)]
pub(crate) struct Pool {
    /// The size of all blocks, cached ones too, so that a cache hit touches nothing shared.
    pub(super) allocated_bytes: AtomicUsize,
    /// Dropping these takes no stream's lock and runs no user's code, so a submission may sweep.
    dropped: Limbo<Use, Arc<Block>>,
}

impl Pool {
    pub(crate) fn sweep(&self) {
        self.dropped.sweep();
    }

    pub(super) fn free_after(&self, mut uses: Uses, block: Block) {
        let block = Arc::new(block);
        // No later call may come to sweep, so a host stream lets go of the block by itself.
        uses.retain(|last| {
            let share = Arc::clone(&block);
            let hand_over = |backend: &Backend| backend.run_on_host("drop", || drop(share));
            !(last.queue.device.is_host() && last.queue.if_open(hand_over) == Some(Ok(())))
        });
        if uses.is_empty() && !process::in_callback() {
            return;
        }
        self.dropped.admit(uses, block);
        if !process::in_callback() {
            self.sweep();
        }
    }

    /// Tries harder and harder: as things are, with the caches released, and once all is idle.
    #[cold]
    pub(super) fn allocate(
        &self,
        operation: &'static str,
        queue: &Queue,
        bytes: usize,
    ) -> Result<Block> {
        let device = queue.device;
        if bytes <= device.capacity_bytes() {
            self.sweep();
            for attempt in 0..3 {
                if attempt > 0 {
                    device.release_caches(operation)?;
                }
                if attempt > 1 {
                    self.wait_for_frees(operation, device)?;
                    device.release_caches(operation)?;
                }
                if let Some(block) = Block::allocate(operation, queue, bytes)? {
                    return Ok(block);
                }
            }
            // A failed attempt can leave the driver's pool holding all that it could get.
            device.release_caches(operation)?;
        }
        Err(device.out_of_memory(operation, bytes))
    }

    fn wait_for_frees(&self, operation: &'static str, device: Device) -> Result<()> {
        for queue in device.0.queues.all() {
            if let Some(signal) = queue.if_open(|backend| backend.signal(operation, false)) {
                signal?.synchronize(operation)?;
            }
        }
        // Closed streams are no longer listed, but their last frees may be pending too.
        let pending = [self.dropped.uses(), device.0.retired.uses()].concat();
        let mut issued = pending.iter().filter(|last| last.sequence <= last.queue.issued());
        issued.try_for_each(|last| last.queue.wait_for(operation, last.sequence))
    }
}

/// How much of a device's memory this library has. See [`Device::memory_usage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// In arrays and scratch, counting dropped ones that pending work still uses.
    pub in_use_bytes: usize,
    /// Taken from the system: what is in use, and what is kept for reuse.
    pub held_bytes: usize,
}

impl Device {
    /// How much of this device's memory is in use, and how much is held.
    pub fn memory_usage(&self) -> Result<MemoryUsage> {
        const OPERATION: &str = "Device::memory_usage";
        process::check(OPERATION)?;
        self.sweep();
        let held_bytes = match self.gpu().and_then(|gpu| gpu.pool.as_ref()) {
            Some(pool) => pool.reserved_bytes().during(OPERATION)?,
            None => self.0.pool.allocated_bytes.load(Ordering::Relaxed),
        };
        Ok(MemoryUsage { in_use_bytes: self.in_use_bytes(), held_bytes })
    }

    /// Gives back to the system all the memory that is only kept for reuse.
    ///
    /// Memory that pending work uses stays, so synchronize first to release the most. Releasing
    /// dropped pinned buffers may wait for the whole GPU.
    pub fn trim_memory(&self) -> Result<()> {
        const OPERATION: &str = "Device::trim_memory";
        current::forbid_capture(OPERATION, "trimming memory")?;
        self.sweep();
        self.0.pinned.trim();
        self.release_caches(OPERATION)
    }

    fn release_caches(&self, operation: &'static str) -> Result<()> {
        for queue in self.0.queues.all() {
            // A stream that is in a call, perhaps this very one, keeps its scratch.
            if let Ok(mut state) = queue.state.try_lock()
                && !queue.is_capturing()
            {
                state.workspace = Default::default();
            }
            if queue.cache.bytes() > 0 {
                // Blocks known to be unused are freed at once, in time for the trim.
                queue.has_finished(operation, queue.issued())?;
                queue.cache.flush(&queue);
            }
        }
        self.0.pool.sweep();
        let pool = self.gpu().and_then(|gpu| gpu.pool.as_ref());
        pool.map_or(Ok(()), |pool| pool.trim().during(operation))
    }

    fn in_use_bytes(&self) -> usize {
        let cached: usize = self.0.queues.all().iter().map(|queue| queue.cache.bytes()).sum();
        self.0.pool.allocated_bytes.load(Ordering::Relaxed).saturating_sub(cached)
    }

    /// No larger request can succeed, so none is worth emptying the caches for.
    fn capacity_bytes(&self) -> usize {
        self.gpu().map_or_else(host_memory_bytes, |gpu| gpu.memory_bytes)
    }

    #[cold]
    pub(super) fn out_of_memory(self, operation: &'static str, bytes: usize) -> Error {
        Error::OutOfMemory { operation, device: self, bytes, in_use_bytes: self.in_use_bytes() }
    }
}

/// A system that overcommits would grant more than this, and kill the process for using it.
pub(super) fn host_memory_bytes() -> usize {
    #[cfg(target_os = "linux")]
    {
        static BYTES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
            // SAFETY: `sysinfo` is plain integers, which the call fills in.
            let info = unsafe {
                let mut info: libc::sysinfo = std::mem::zeroed();
                (libc::sysinfo(&mut info) == 0).then_some(info)
            };
            info.map_or(usize::MAX, |it| {
                (it.totalram + it.totalswap) as usize * it.mem_unit as usize
            })
        });
        *BYTES
    }
    #[cfg(not(target_os = "linux"))]
    usize::MAX
}
