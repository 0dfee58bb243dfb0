//! How much memory a device's streams have, and giving it back.

use std::sync::atomic::Ordering;

use super::current;
use crate::device::Device;
use crate::error::{During, Result};
use crate::process;
use crate::queue::allocated_bytes;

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
            None => allocated_bytes(*self).load(Ordering::Relaxed),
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
        self.resources().pinned.trim();
        self.release_caches(OPERATION)
    }
}
