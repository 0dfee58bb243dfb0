//! Copies between a device's memory and the host's.

use super::{Backend, Submission};
use crate::driver::{self, During};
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
                let is_staged = driver::is_pageable(source).during(operation)?;
                // SAFETY: a pageable source is staged by the driver, and any other is waited for.
                unsafe { stream.upload(to, source, bytes) }.during(operation)?;
                if !is_staged {
                    stream.synchronize().during(operation)?;
                }
            }
            // SAFETY: all work, and every wait for another stream, is over, and we hold the lock.
            Backend::Host(worker) if worker.is_idle() => unsafe {
                host::copy(to, source as u64, bytes);
            },
            Backend::Host(_) => {
                let mut staged = Vec::new();
                let full = |_| Error::OutOfHostMemory { operation, bytes };
                staged.try_reserve_exact(bytes).map_err(full)?;
                staged.extend_from_slice(from);
                // SAFETY: the job owns its source, and the caller vouches for `to`.
                unsafe { self.run_on_host(move || host::copy(to, staged.as_ptr() as u64, bytes)) }?;
            }
        }
        Ok(())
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
