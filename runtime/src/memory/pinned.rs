//! Host memory that a device can reach by itself.

use std::sync::Mutex;

use crate::error::During;
use crate::process::lock;
use crate::queue::{allocate_on_heap, free_on_heap};
use crate::{Device, Error, Result};

/// Page-locked memory for a GPU; for the host device, ordinary memory.
pub(crate) struct HostBlock {
    device: Device,
    address: u64,
    bytes: usize,
}

impl HostBlock {
    pub fn new(operation: &'static str, device: Device, bytes: usize) -> Result<Self> {
        let address = match device.gpu() {
            Some(gpu) => gpu.context.allocate_pinned(bytes).during(operation)?,
            None => allocate_on_heap(bytes),
        };
        Ok(Self {
            device,
            address: address.ok_or(Error::OutOfHostMemory { operation, bytes })?,
            bytes,
        })
    }

    /// The address of memory that is never freed.
    pub fn leak(self) -> u64 {
        std::mem::ManuallyDrop::new(self).address
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: the block came from this allocator, and its holder has seen its uses finish.
        unsafe {
            match self.device.gpu() {
                Some(gpu) => _ = gpu.context.free_pinned(self.address),
                None => free_on_heap(self.address, self.bytes),
            }
        }
    }
}

/// Unused pinned blocks. Unpinning may wait for the whole GPU, so only a trim does it.
#[derive(Default)]
pub(crate) struct PinnedPool(Mutex<Vec<HostBlock>>);

/// Returns its block to the pool when dropped.
pub(crate) struct Lease(Option<HostBlock>);

impl PinnedPool {
    /// At least `bytes` bytes, of any content: their address, and what keeps them.
    pub fn lease(
        &self,
        operation: &'static str,
        device: Device,
        bytes: usize,
    ) -> Result<(u64, Lease)> {
        // Four sizes to each doubling: few enough to be reused, and at most a quarter wasted.
        let bytes = bytes.max(4096);
        let bytes = bytes.next_multiple_of(1 << (bytes.ilog2() - 2));
        device.sweep();
        let unused = {
            let mut blocks = lock(&self.0);
            blocks.iter().position(|block| block.bytes == bytes).map(|at| blocks.swap_remove(at))
        };
        let block = match unused {
            Some(block) => block,
            None if bytes > super::pool::host_memory_bytes() => {
                return Err(Error::OutOfHostMemory { operation, bytes });
            }
            None => HostBlock::new(operation, device, bytes).or_else(|_| {
                self.trim();
                HostBlock::new(operation, device, bytes)
            })?,
        };
        Ok((block.address, Lease(Some(block))))
    }

    pub fn trim(&self) {
        let blocks = std::mem::take(&mut *lock(&self.0));
        drop(blocks);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(block) = self.0.take() {
            lock(&block.device.resources().pinned.0).push(block);
        }
    }
}
