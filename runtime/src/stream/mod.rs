//! Streams, and the ordering between them.
//!
//! A call enters at [`submit`], which finds the current stream and opens a [`Submission`]. That
//! consults each array's [`History`](crate::queue::History), which asks the [`Queue`]s for any waits, which are made of
//! a backend's signals. Locks nest in that order: stream, array, then ledger or marks.

mod callback;
mod capture;
pub(crate) mod current;
mod event;
mod flow;
mod graph;
#[cfg(feature = "nvtx")]
mod nvtx;
mod relay;
mod submission;
mod transfer;
mod usage;
mod workspace;

use std::ffi::c_void;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

pub use current::StreamGuard;
pub(crate) use current::submit;
pub use event::Event;
pub use graph::Graph;
pub(crate) use relay::Relay;
use submission::State;
pub(crate) use submission::Submission;
pub use usage::MemoryUsage;

use crate::memory::release;
use crate::process::{self, lock};
use crate::queue::{Backend, Queue, Use, Uses};
use crate::{Device, Error, Result, driver};

/// A queue of work on one device. Work on a stream runs in order, and streams overlap.
///
/// Each thread has a current stream, which every kernel, copy and allocation uses: its own, until
/// it enters another. Arrays may move freely between streams, which wait for each other where they
/// must. A clone is another handle to the same stream, and dropping the last loses no work.
///
/// ```
/// use kernsmith::{Array, Stream};
///
/// let stream = Stream::new()?;
/// let a = stream.scope(|| Array::from_slice(&[1, 2, 3], [3]))?;
/// assert_eq!(a.to_vec()?, [1, 2, 3]); // ordered after `stream` by itself
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream(Arc<Handle>);

/// Closes the queue when the last `Stream` goes.
struct Handle {
    queue: Arc<Queue>,
    /// Held for the length of a submission.
    state: Arc<Mutex<State>>,
    /// Keeps a borrowed driver stream alive.
    lender: Option<Box<dyn Send + Sync>>,
}

impl Stream {
    /// A new stream on the current device.
    pub fn new() -> Result<Self> {
        Self::create("Stream::new", current::stream("Stream::new")?.device())
    }

    /// A new stream on `device`.
    pub fn on(device: &Device) -> Result<Self> {
        Self::create("Stream::on", *device)
    }

    /// This thread's current stream.
    pub fn current() -> Result<Self> {
        current::stream("Stream::current")
    }

    /// The device that runs this stream's work.
    pub fn device(&self) -> Device {
        self.queue().device
    }

    /// Makes this the current stream while `f` runs. Scopes nest, and end on a panic too.
    pub fn scope<R>(&self, f: impl FnOnce() -> Result<R>) -> Result<R> {
        if !self.queue().is_capturing() {
            current::forbid_capture("Stream::scope", "switching streams")?;
        }
        let _guard = self.enter();
        f()
    }

    /// Makes this the current stream until the guard is dropped.
    pub fn enter(&self) -> StreamGuard {
        StreamGuard::new(self.clone())
    }

    /// Blocks until all work queued so far has finished.
    ///
    /// A fault in a kernel, such as a bad subscript, or a panic in a [`host_fn`](Self::host_fn), is reported here
    /// once, and the stream stays usable.
    pub fn synchronize(&self) -> Result<()> {
        const OPERATION: &str = "Stream::synchronize";
        self.forbid_capture(OPERATION, "waiting")?;
        self.queue().drain(OPERATION)?;
        self.device().sweep();
        lock(&self.queue().ledger).take_error().map_or(Ok(()), Err)
    }

    /// Whether all work queued so far has finished. Never waits.
    pub fn is_idle(&self) -> Result<bool> {
        const OPERATION: &str = "Stream::is_idle";
        self.forbid_capture(OPERATION, "waiting")?;
        self.queue().is_idle(OPERATION)
    }

    /// The driver's `CUstream`, valid while this handle lives, or `None` on the host.
    ///
    /// Work queued on it directly reaches arrays through [`View::device_ptr`](crate::View::device_ptr).
    /// Only [`Graph::capture`] may capture it.
    pub fn as_raw(&self) -> Option<*mut c_void> {
        match &self.queue().backend {
            Backend::Gpu(stream) => Some(stream.as_raw()),
            Backend::Host(_) => None,
        }
    }

    /// Wraps another library's `CUstream` or `cudaStream_t`, which is never destroyed here.
    /// `owner` is dropped once the last handle has gone and the work queued until then is done.
    /// While that library is capturing the stream in a graph, calls that would use it are errors.
    ///
    /// # Safety
    ///
    /// `raw` is null (the legacy default stream) or a stream in `device`'s primary context, but not
    /// the per-thread default stream. No capture of it is under way when the last handle
    /// is dropped. It stays valid for as long as
    /// `owner` lives or, if `owner` is nothing, until the last handle is dropped outside a `host_fn`.
    pub unsafe fn from_raw(
        device: &Device,
        raw: *mut c_void,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        const OPERATION: &str = "Stream::from_raw";
        process::check(OPERATION)?;
        let gpu = device.gpu().ok_or(Error::NeedsGpu { operation: OPERATION })?;
        // SAFETY: the caller's promise.
        let backend = Backend::Gpu(unsafe { driver::Stream::borrow(gpu.context, raw) });
        Ok(Self::open(*device, backend, Some(Box::new(owner))))
    }

    pub(crate) fn create(operation: &'static str, device: Device) -> Result<Self> {
        process::check(operation)?;
        process::watch_for_fork();
        Ok(Self::open(device, Backend::new(operation, device)?, None))
    }

    fn open(device: Device, backend: Backend, lender: Option<Box<dyn Send + Sync>>) -> Self {
        device.sweep();
        let queue = Queue::new(device, backend);
        let state = Arc::new(Mutex::new(State::default()));
        device.resources().streams.insert(&queue, state.clone());
        Self(Arc::new(Handle { queue, state, lender }))
    }

    #[inline]
    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.0.queue
    }

    fn forbid_capture(&self, operation: &'static str, action: &'static str) -> Result<()> {
        current::forbid_capture(operation, action)?;
        if self.queue().is_capturing() {
            Err(Error::InCapture { operation, action })
        } else {
            Ok(())
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let (queue, lender) = (Arc::clone(&self.queue), self.lender.take());
        let (device, state) = (queue.device, Arc::clone(&self.state));
        if process::is_forked() {
            mem::forget((queue, state, lender));
        } else if process::in_callback() {
            device.resources().retired.admit(Uses::new(), Box::new(Self { queue, state, lender }));
        } else {
            device.resources().streams.remove(&queue);
            let state = mem::take(&mut *lock(&state));
            drop(state);
            queue.cache.close(|spare| release(&queue, spare));
            // CUDA's destroy returns at once and HIP's waits. Ours comes after the work, so that
            // neither matters.
            let last = Use { sequence: queue.close(), queue: Arc::clone(&queue) };
            device
                .resources()
                .retired
                .admit(Uses::from_buf([last]), Box::new(Closed { queue, _lender: lender }));
            // A sweep runs other libraries' deleters, which are not safe once `exit` has begun.
            if current::will_be_reaped() {
                device.sweep();
            }
        }
    }
}

/// A closed queue, waiting for its work to finish.
struct Closed {
    queue: Arc<Queue>,
    _lender: Option<Box<dyn Send + Sync>>,
}

impl Drop for Closed {
    fn drop(&mut self) {
        // SAFETY: this is dropped only by a sweep, once the queue's last number has finished.
        unsafe { self.queue.destroy() };
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Stream {}
impl UnwindSafe for Stream {}
impl RefUnwindSafe for Stream {}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({} on {})", self.queue().id, self.device())
    }
}
