//! Working beside cudarc's safe layer: its slices as our views, and our arrays as its buffers.
//!
//! Both sides keep their own ordering, and each is told of the other's work.

mod borrow;
mod lend;

use std::sync::{Arc, Mutex, Weak};

pub use borrow::{with_view, with_view_mut};
use cudarc::driver::{CudaContext, CudaStream, DriverError};
pub use lend::{Lent, LentMut, lend, lend_mut};

use crate::process::{self, lock};
use crate::stream::current;
use crate::{Device, Error, Result, Stream};

/// A stream of ours that cudarc may still be using.
struct Shared {
    ours: Stream,
    theirs: Weak<CudaStream>,
    /// cudarc orders its slices between streams only while it has made a stream itself.
    _witness: Arc<CudaStream>,
}

static SHARED: Mutex<Vec<Shared>> = Mutex::new(Vec::new());

impl Stream {
    /// cudarc's stream as one of ours, which keeps it alive.
    ///
    /// Its context must be the primary one, as `CudaContext::new` gives.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        const OPERATION: &str = "Stream::from_cudarc";
        const PER_THREAD: usize = 2;
        let device = device_of(OPERATION, stream.context())?;
        if stream.cu_stream() as usize == PER_THREAD {
            let reason = "the per-thread default stream is another stream on each thread";
            return Err(Error::Interop { operation: OPERATION, reason: reason.to_owned() });
        }
        let current = current::stream(OPERATION)?;
        if current.device() == device && current.as_raw() == Some(stream.cu_stream().cast()) {
            return Ok(current);
        }
        // SAFETY: the stream is in the primary context, and lives as long as its owner.
        unsafe { Self::from_raw(&device, stream.cu_stream().cast(), Arc::clone(stream)) }
    }

    /// This stream as one of cudarc's, for its cuBLAS and other libraries.
    ///
    /// The stream stays alive for as long as the result does.
    pub fn to_cudarc(&self, context: &Arc<CudaContext>) -> Result<Arc<CudaStream>> {
        const OPERATION: &str = "Stream::to_cudarc";
        current::forbid_capture(OPERATION, "sharing a stream with cudarc")?;
        let (found, current) = (device_of(OPERATION, context)?, self.device());
        let Some(raw) = self.as_raw().filter(|_| found == current) else {
            return Err(Error::DeviceMismatch { operation: OPERATION, found, current });
        };

        let unused: Vec<_> =
            lock(&SHARED).extract_if(.., |it| it.theirs.strong_count() == 0).collect();
        drop(unused);
        let known = lock(&SHARED).iter().filter(|shared| shared.ours == *self).find_map(|shared| {
            shared.theirs.upgrade().filter(|it| Arc::ptr_eq(it.context(), context))
        });
        if let Some(stream) = known {
            return Ok(stream);
        }
        let _witness = context.new_stream().map_err(|error| failure(OPERATION, error))?;
        // SAFETY: the stream is of this context, and `SHARED` keeps it while the wrapper lives.
        let stream = unsafe { context.wrap_borrowed_stream(raw.cast()) };
        lock(&SHARED).push(Shared {
            ours: self.clone(),
            theirs: Arc::downgrade(&stream),
            _witness,
        });
        Ok(stream)
    }
}

fn device_of(operation: &'static str, context: &CudaContext) -> Result<Device> {
    process::check(operation)?;
    if !context.is_primary() {
        let reason = "only a GPU's primary context can be shared; use `CudaContext::new`";
        return Err(Error::Interop { operation, reason: reason.to_owned() });
    }
    Device::cuda(context.ordinal())
}

fn failure(operation: &'static str, error: DriverError) -> Error {
    Error::Interop { operation, reason: format!("cudarc failed with {:?}", error.0) }
}
