//! One allocation from the driver's pool or the host's heap.

use std::alloc::{self, Layout};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Backend, Queue};
use crate::device::MAX_DEVICES;
use crate::error::During;
use crate::{Device, Result};

/// The alignment of every block, and the multiple to which its size is rounded.
pub(crate) const GRANULE: usize = 256;

/// The size of all of a device's blocks, cached ones too, so that a cache hit touches nothing shared.
pub(crate) fn allocated_bytes(device: Device) -> &'static AtomicUsize {
    static BYTES: [AtomicUsize; MAX_DEVICES] = [const { AtomicUsize::new(0) }; MAX_DEVICES];
    &BYTES[device.index()]
}

/// Dropping a block frees it at once, so its holder first makes sure that no work is using it.
pub(crate) struct MemoryBlock {
    device: Device,
    pub address: u64,
    pub bytes: usize,
}

impl MemoryBlock {
    /// A block for the work queued on `queue` from now on, or `None` if memory has run out.
    pub fn allocate(operation: &'static str, queue: &Queue, bytes: usize) -> Result<Option<Self>> {
        let device = queue.device;
        let address = match (&queue.backend, device.gpu()) {
            (Backend::Gpu(stream), Some(gpu)) => {
                stream.allocate(gpu.pool.as_ref(), bytes).during(operation)?
            }
            _ => allocate_on_heap(bytes),
        };
        Ok(address.map(|address| {
            allocated_bytes(device).fetch_add(bytes, Relaxed);
            Self { device, address, bytes }
        }))
    }

    /// Frees the block after the work queued so far, or hands it back if the backend cannot.
    ///
    /// # Safety
    ///
    /// Every use of the block has finished, or is queued on `backend`.
    pub unsafe fn free_in_order(self, backend: &Backend) -> Option<Self> {
        match backend {
            // If the job cannot be queued, nothing else is, and dropping it frees the block.
            Backend::Host(worker) => _ = worker.push(move || drop(self)),
            Backend::Gpu(stream) => {
                let is_pooled = self.device.gpu().is_some_and(|gpu| gpu.pool.is_some());
                // SAFETY: the caller's promise.
                if !is_pooled || unsafe { stream.free(self.address) }.is_err() {
                    return Some(self);
                }
                allocated_bytes(self.device).fetch_sub(self.bytes, Relaxed);
                std::mem::forget(self);
            }
        }
        None
    }
}

impl Drop for MemoryBlock {
    fn drop(&mut self) {
        // SAFETY: the block came from this allocator, and its holder has seen its uses finish.
        unsafe {
            match self.device.gpu() {
                // A failure means that the context is lost, and its memory with it.
                Some(gpu) => _ = gpu.context.free(self.address),
                None => free_on_heap(self.address, self.bytes),
            }
        }
        allocated_bytes(self.device).fetch_sub(self.bytes, Relaxed);
    }
}

pub(crate) fn allocate_on_heap(bytes: usize) -> Option<u64> {
    let layout = Layout::from_size_align(bytes.max(1), GRANULE).ok()?;
    // SAFETY: the size is not zero.
    Some(unsafe { alloc::alloc(layout) } as u64).filter(|&address| address != 0)
}

/// # Safety
///
/// `address` came from `allocate_on_heap(bytes)`, and is not used again.
pub(crate) unsafe fn free_on_heap(address: u64, bytes: usize) {
    // SAFETY: the caller's promise; this is the layout that was accepted then.
    unsafe {
        alloc::dealloc(address as _, Layout::from_size_align_unchecked(bytes.max(1), GRANULE))
    };
}
