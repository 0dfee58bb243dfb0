//! A device's memory as a whole: allocating when the cache cannot, counting, and giving back.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::limbo::Limbo;
use crate::error::During;
use crate::queue::{Backend, MemoryBlock, Queue, Spare, Use, Uses, allocated_bytes};
use crate::{Device, Error, Result, process};

#[derive(Default)]
pub(crate) struct Pool {
    /// Dropping these takes no stream's lock and runs no user's code, so a submission may sweep.
    dropped: Limbo<Use, Arc<MemoryBlock>>,
}

impl Pool {
    pub(crate) fn sweep(&self) {
        self.dropped.sweep();
    }

    pub(super) fn free_after(&self, mut uses: Uses, block: MemoryBlock) {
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
    ) -> Result<MemoryBlock> {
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
                if let Some(block) = MemoryBlock::allocate(operation, queue, bytes)? {
                    return Ok(block);
                }
            }
            // A failed attempt can leave the driver's pool holding all that it could get.
            device.release_caches(operation)?;
        }
        Err(device.out_of_memory(operation, bytes))
    }

    fn wait_for_frees(&self, operation: &'static str, device: Device) -> Result<()> {
        for (queue, _) in device.resources().streams.all() {
            if let Some(signal) = queue.if_open(|backend| backend.signal(operation, false)) {
                signal?.synchronize(operation)?;
            }
        }
        // Closed streams are no longer listed, but their last frees may be pending too.
        let pending = [self.dropped.uses(), device.resources().retired.uses()].concat();
        let mut issued = pending.iter().filter(|last| last.sequence <= last.queue.issued());
        issued.try_for_each(|last| last.queue.wait_for(operation, last.sequence))
    }
}

/// Returns a block that `queue` does not keep to the device's pool, after its last use.
#[cold]
pub(crate) fn release(queue: &Arc<Queue>, Spare { block, sequence }: Spare) {
    if queue.known_finished(sequence) {
        return;
    }
    let mut block = Some(block);
    queue.if_open(|backend| {
        // SAFETY: all of a spare's pending uses are on this queue.
        block = block.take().and_then(|block| unsafe { block.free_in_order(backend) });
    });
    if let Some(block) = block {
        let last = Use { queue: Arc::clone(queue), sequence };
        queue.device.resources().pool.free_after(Uses::from_buf([last]), block);
    }
}

impl Device {
    pub(crate) fn release_caches(&self, operation: &'static str) -> Result<()> {
        for (queue, scratch) in self.resources().streams.all() {
            scratch.release();
            if queue.cache.bytes() > 0 {
                // Blocks known to be unused are freed at once, in time for the trim.
                queue.has_finished(operation, queue.issued())?;
                queue.cache.flush(|spare| release(&queue, spare));
            }
        }
        self.resources().pool.sweep();
        let pool = self.gpu().and_then(|gpu| gpu.pool.as_ref());
        pool.map_or(Ok(()), |pool| pool.trim().during(operation))
    }

    pub(crate) fn in_use_bytes(&self) -> usize {
        let cached: usize =
            self.resources().streams.all().iter().map(|(queue, _)| queue.cache.bytes()).sum();
        allocated_bytes(*self).load(Ordering::Relaxed).saturating_sub(cached)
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
