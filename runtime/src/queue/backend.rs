//! The few primitives in which GPU and host streams differ. All ordering is built on these.

use std::ffi::c_void;
use std::sync::Arc;

use crate::driver;
use crate::error::During;
use crate::host::Worker;
use crate::{Device, Error, Result};

/// Something that runs work in order.
pub(crate) enum Backend {
    Gpu(driver::Stream),
    Host(Worker),
}

/// A point in a backend's order.
#[derive(Clone)]
pub(crate) enum Signal {
    Gpu(Arc<driver::Event>),
    Host(Worker, u64),
}

impl Backend {
    pub fn new(operation: &'static str, device: Device) -> Result<Self> {
        Ok(match device.gpu() {
            Some(gpu) => Self::Gpu(driver::Stream::new(gpu.context).during(operation)?),
            None => Self::Host(Worker::default()),
        })
    }

    /// Fails while the owner of a borrowed stream is capturing it. Its graph would hold work that
    /// we take for done, on memory that we may free.
    #[inline]
    pub fn check_not_captured(&self, operation: &'static str) -> Result<()> {
        match self {
            Self::Gpu(stream) if stream.is_captured_by_its_owner().during(operation)? => {
                let reason = "the library that lent this stream is capturing it in a graph; \
                              end that capture first, or record these calls with `Graph::capture`";
                Err(Error::Interop { operation, reason: reason.to_owned() })
            }
            _ => Ok(()),
        }
    }

    /// The point after everything queued so far.
    pub fn signal(&self, operation: &'static str, timed: bool) -> Result<Signal> {
        self.check_not_captured(operation)?;
        Ok(match self {
            Self::Gpu(stream) => Signal::Gpu(Arc::new(stream.record(timed).during(operation)?)),
            Self::Host(worker) => Signal::Host(worker.clone(), worker.end()),
        })
    }

    /// Holds back later work until `signal` is reached, without blocking the caller.
    pub fn wait(&self, operation: &'static str, signal: &Signal) -> Result<()> {
        match (self, signal) {
            (Self::Gpu(stream), Signal::Gpu(event)) => stream.wait(event).during(operation),
            (_, Signal::Host(other, position)) => {
                let (other, position) = (other.clone(), *position);
                self.run_on_host(operation, move || other.wait_for(position))
            }
            (Self::Host(_), Signal::Gpu(_)) => Err(Error::NeedsGpu { operation }),
        }
    }

    #[inline]
    pub fn run_on_host(
        &self,
        operation: &'static str,
        job: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        match self {
            Self::Host(worker) => worker
                .push(job)
                .map_err(|error| Error::Thread { operation, reason: error.to_string() }),
            Self::Gpu(_) => Err(Error::NeedsHost { operation }),
        }
    }

    /// # Safety
    ///
    /// `function(data)` may be called once, on another thread, and makes no driver call.
    pub unsafe fn call_back(
        &self,
        operation: &'static str,
        function: unsafe extern "C" fn(*mut c_void),
        data: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Gpu(stream) => stream.call_back(function, data as _).during(operation),
                Self::Host(_) => self.run_on_host(operation, move || function(data as _)),
            }
        }
    }

    pub fn synchronize(&self, operation: &'static str) -> Result<()> {
        self.check_not_captured(operation)?;
        match self {
            Self::Gpu(stream) => stream.synchronize().during(operation),
            Self::Host(_) => self.signal(operation, false)?.synchronize(operation),
        }
    }

    pub fn is_idle(&self, operation: &'static str) -> Result<bool> {
        self.check_not_captured(operation)?;
        match self {
            Self::Gpu(stream) => stream.is_idle().during(operation),
            Self::Host(worker) => Ok(worker.is_idle()),
        }
    }

    /// # Safety
    ///
    /// The backend is not used again.
    pub unsafe fn destroy(&self) {
        match self {
            // SAFETY: the caller's promise.
            Self::Gpu(stream) => unsafe { stream.destroy() },
            Self::Host(worker) => worker.close(),
        }
    }
}

impl Signal {
    pub fn is_reached(&self, operation: &'static str) -> Result<bool> {
        match self {
            Self::Gpu(event) => event.is_done().during(operation),
            Self::Host(worker, position) => Ok(worker.has_reached(*position)),
        }
    }

    pub fn synchronize(&self, operation: &'static str) -> Result<()> {
        match self {
            Self::Gpu(event) => return event.synchronize().during(operation),
            Self::Host(worker, position) => worker.wait_for(*position),
        }
        Ok(())
    }
}
