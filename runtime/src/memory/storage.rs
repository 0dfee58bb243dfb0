//! The memory behind an array, with the history that orders its uses and its release.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::release;
use crate::fault::Taint;
use crate::process::{self, lock};
use crate::queue::{GRANULE, History, MemoryBlock, Queue, Spare};
use crate::{Device, Result};

/// A shared handle. The last may be dropped on any thread, with any work pending.
#[derive(Clone)]
pub struct Storage(Arc<Inner>);

struct Inner {
    device: Device,
    address: u64,
    tracked: Mutex<Tracked>,
}

/// The part of a storage that changes with each use.
#[derive(Default)]
pub(crate) struct Tracked {
    pub history: History,
    pub taint: Taint,
    /// It has had disjoint mutable views, so two threads may use it at once though one writes.
    pub is_split: bool,
    owner: Owner,
}

#[derive(Default)]
enum Owner {
    #[default]
    Nobody,
    Pool(MemoryBlock),
    Foreign(Box<dyn Send>),
    Lender,
}

impl Storage {
    /// Uninitialised memory, written by submission `sequence` of `queue`, which is in progress.
    #[inline]
    pub(crate) fn allocate(
        operation: &'static str,
        queue: &Arc<Queue>,
        sequence: u64,
        bytes: usize,
    ) -> Result<Self> {
        let device = queue.device;
        let history = History::written_by(Arc::clone(queue), sequence);
        if bytes == 0 {
            return Ok(Self::new(
                device,
                GRANULE as u64,
                Tracked { history, ..Tracked::default() },
            ));
        }
        let bytes = bytes
            .checked_next_multiple_of(GRANULE)
            .ok_or_else(|| device.out_of_memory(operation, bytes))?;
        let block = match queue.cache.take(bytes) {
            Some(spare) => spare.block,
            None => device.resources().pool.allocate(operation, queue, bytes)?,
        };
        let address = block.address;
        let tracked = Tracked { history, owner: Owner::Pool(block), ..Tracked::default() };
        Ok(Self::new(device, address, tracked))
    }

    /// Someone else's memory. `owner` is dropped once the storage has gone and its uses are over.
    pub(crate) fn foreign(device: Device, address: u64, owner: Box<dyn Send>) -> Self {
        Self::new(device, address, Tracked { owner: Owner::Foreign(owner), ..Tracked::default() })
    }

    /// Someone else's memory, whose lender outlives the storage and waits for its uses.
    #[cfg_attr(not(feature = "cudarc"), expect(dead_code))]
    pub(crate) fn borrowed(device: Device, address: u64) -> Self {
        Self::new(device, address, Tracked { owner: Owner::Lender, ..Tracked::default() })
    }

    /// Whether holding this handle is not enough to keep the memory.
    pub(crate) fn is_borrowed(&self) -> bool {
        matches!(self.lock().owner, Owner::Lender)
    }

    #[inline]
    fn new(device: Device, address: u64, tracked: Tracked) -> Self {
        Self(Arc::new(Inner { device, address, tracked: Mutex::new(tracked) }))
    }

    #[inline]
    pub(crate) fn device(&self) -> Device {
        self.0.device
    }

    /// The pool's blocks are aligned to 256 bytes; foreign memory, only for its elements.
    #[inline]
    pub(crate) fn address(&self) -> u64 {
        self.0.address
    }

    /// Equal for two handles to one storage.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, Tracked> {
        lock(&self.0.tracked)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let tracked = mem::take(self.tracked.get_mut().unwrap_or_else(PoisonError::into_inner));
        if process::is_forked() {
            return mem::forget(tracked);
        }
        let Tracked { history, owner, .. } = tracked;
        let (mut uses, resources) = (history.into_latest(), self.device.resources());
        if uses.len() > 1 {
            uses.retain(|last| !last.queue.known_finished(last.sequence));
        }
        match (owner, &uses[..]) {
            (Owner::Pool(block), [last]) if !process::in_callback() => {
                let spare = Spare { block, sequence: last.sequence };
                last.queue.cache.put(spare, |spare| release(&last.queue, spare));
            }
            (Owner::Pool(block), _) => resources.pool.free_after(uses, block),
            (Owner::Foreign(owner), _) => {
                resources.retired.admit(uses, owner);
                if !process::in_callback() {
                    resources.retired.sweep();
                }
            }
            _ => {}
        }
    }
}
