//! Copies between a device's memory and the host's.

use super::Submission;
use crate::driver;
use crate::error::During;
use crate::process::lock;
use crate::queue::{Backend, Staging};
use crate::{Error, Result, host};

impl Submission<'_> {
    /// Copies from memory that the caller may reuse as soon as this returns.
    ///
    /// # Safety
    ///
    /// `to` starts `from.len()` bytes that this submission has declared that it writes.
    pub unsafe fn upload(&mut self, to: u64, from: &[u8]) -> Result<()> {
        let (operation, source, bytes) = (self.operation, from.as_ptr(), from.len());
        self.forbid_capture("uploading")?;
        match &self.queue.backend {
            _ if bytes == 0 => {}
            Backend::Gpu(stream) => {
                let is_direct = self.gpu().is_some_and(|gpu| gpu.reads_pageable_memory);
                let is_read_late = is_direct || !driver::is_pageable(source).during(operation)?;
                let (source, waits) = match is_read_late && bytes <= Staging::MAX_COPY_BYTES {
                    true => (self.stage(from)?, false),
                    false => (source, is_read_late),
                };
                // SAFETY: the source is our own copy, or is waited for, or is out of the GPU's
                // reach, so that the driver has to copy it before it returns.
                unsafe { stream.upload(to, source, bytes) }.during(operation)?;
                if waits {
                    stream.synchronize().during(operation)?;
                }
            }
            // SAFETY: all work, and every wait for another stream, is over, and we hold the lock.
            Backend::Host(worker) if worker.is_idle() => unsafe {
                host::copy(to, source as u64, bytes);
            },
            Backend::Host(_) => {
                let staged = copy_of(operation, from)?;
                // SAFETY: the job owns its source, and the caller vouches for `to`.
                unsafe { self.run_on_host(move || host::copy(to, staged.as_ptr() as u64, bytes)) }?;
            }
        }
        Ok(())
    }

    /// A copy of `bytes` that lasts until this submission has finished.
    fn stage(&self, bytes: &[u8]) -> Result<*const u8> {
        let overdue = lock(&self.queue.staging).overdue();
        match (overdue, &self.split_turn) {
            (Some(oldest), None) => self.queue.wait_for(self.operation, oldest)?,
            (Some(oldest), Some(_)) => _ = self.queue.has_finished(self.operation, oldest)?,
            (None, _) => {}
        }
        let copy = copy_of(self.operation, bytes)?;
        let mut staging = lock(&self.queue.staging);
        staging.release(self.queue.finished());
        Ok(staging.keep(self.sequence, copy))
    }

    /// Queues a copy to the device, and does not wait for it.
    ///
    /// # Safety
    ///
    /// This submission has declared both ranges.
    pub unsafe fn upload_pinned(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.queue.backend {
                _ if bytes == 0 => Ok(()),
                Backend::Gpu(stream) => stream.upload(to, from as _, bytes).during(self.operation),
                Backend::Host(_) => self.run_on_host(move || host::copy(to, from, bytes)),
            }
        }
    }

    /// Queues a copy to the host.
    ///
    /// # Safety
    ///
    /// This submission has declared `from`, and `to` is left alone until the copy has run.
    pub unsafe fn download(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.queue.backend {
                _ if bytes == 0 => Ok(()),
                Backend::Gpu(stream) => {
                    stream.download(to as _, from, bytes).during(self.operation)
                }
                Backend::Host(_) => self.run_on_host(move || host::copy(to, from, bytes)),
            }
        }
    }
}

fn copy_of(operation: &'static str, from: &[u8]) -> Result<Vec<u8>> {
    let (mut copy, bytes) = (Vec::new(), from.len());
    copy.try_reserve_exact(bytes).map_err(|_| Error::OutOfHostMemory { operation, bytes })?;
    copy.extend_from_slice(from);
    Ok(copy)
}
