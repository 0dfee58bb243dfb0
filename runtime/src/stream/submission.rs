//! One call's turn on a stream: it declares what it reads and writes, then queues its work.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard};

use super::Stream;
use super::capture::Capture;
use super::flow::Flow;
use super::workspace::Workspace;
use crate::driver::{self, Gpu};
use crate::error::During;
use crate::fault::Region;
use crate::memory::{Scratch, Storage};
use crate::process::{self, lock};
use crate::queue::{Backend, Queue};
use crate::{Device, Error, Result, host};

/// A history can only follow submissions that have been issued. The borrow checker sees to that,
/// except for the parts of a split array: submissions that touch any take turns.
static SPLIT_ARRAYS: Mutex<()> = Mutex::new(());

/// What only the submission in progress may touch.
#[derive(Default)]
pub(crate) struct State {
    pub workspace: Workspace,
    pub(super) capture: Option<Box<Capture>>,
    pub(super) flow: Flow,
}

impl Scratch for Mutex<State> {
    fn release(&self) {
        // A stream that is in a call, perhaps this very one, keeps its scratch.
        if let Ok(mut state) = self.try_lock()
            && state.capture.is_none()
        {
            state.workspace = Workspace::default();
        }
    }
}

/// Holds the stream's lock, so that the launches of one call are never interleaved with another's.
pub(crate) struct Submission<'a> {
    pub(super) operation: &'static str,
    pub(super) queue: &'a Arc<Queue>,
    pub(super) state: &'a mut State,
    pub(super) sequence: u64,
    marks_end: bool,
    /// Something that it touches is in doubt, or it can fault itself, or it is being captured.
    pub(super) follows_faults: bool,
    /// Held until the submission has been issued, so nothing under it may wait for a stream.
    pub(super) split_turn: Option<MutexGuard<'static, ()>>,
}

impl Stream {
    /// As [`submit`](super::submit), for a caller that has already checked the thread.
    #[inline]
    pub(crate) fn submit<R>(
        &self,
        operation: &'static str,
        f: impl FnOnce(&mut Submission<'_>) -> Result<R>,
    ) -> Result<R> {
        #[cfg(feature = "nvtx")]
        let _range = super::nvtx::Range::push(operation);
        let queue = self.queue();
        let _entered = match queue.device.gpu() {
            Some(gpu) => Some(gpu.context.enter().during(operation)?),
            None => None,
        };
        queue.backend.check_not_captured(operation)?;
        let state = &mut *lock(&self.0.state);
        let (sequence, follows_faults) = (queue.issued() + 1, state.capture.is_some());
        let mut submission = Submission {
            operation,
            queue,
            state,
            sequence,
            marks_end: false,
            follows_faults,
            split_turn: None,
        };
        let result = f(&mut submission);
        if submission.follows_faults {
            submission.pass_faults_on(result.is_ok());
        }
        if result.is_err() {
            submission.state.workspace.distrust_counters();
        } else if submission.marks_end {
            drop(submission);
            queue.mark(operation, sequence)?;
        }
        result
    }

    /// Accounts for another library's use of `storage`, which it has already queued on this stream.
    pub(crate) fn declare_late(&self, operation: &'static str, storage: &Storage, writes: bool) {
        let declare = |submission: &mut Submission<'_>| {
            if writes { submission.write(storage) } else { submission.read(storage) }
        };
        if process::check(operation).and_then(|()| self.submit(operation, declare)).is_err() {
            // The use could not be ordered, so the memory must never be reused.
            std::mem::forget(storage.clone());
        }
    }
}

impl Drop for Submission<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.state.capture.is_none() {
            self.queue.publish(self.sequence);
        }
        self.state.workspace.finish();
    }
}

impl Submission<'_> {
    /// The kernel or method that errors name.
    #[inline]
    pub fn operation(&self) -> &'static str {
        self.operation
    }

    #[inline]
    pub fn device(&self) -> Device {
        self.queue.device
    }

    /// `None` on the host. The GPU's context is current.
    #[inline]
    pub fn gpu(&self) -> Option<&'static Gpu> {
        self.queue.device.gpu()
    }

    /// Has a signal follow this submission, so that waiting for it is not waiting for later work.
    pub fn mark_end(&mut self) {
        self.marks_end = true;
    }

    /// Orders this submission after the last write of `storage`, keeps it alive, and inherits its
    /// faults.
    #[inline]
    pub fn read(&mut self, storage: &Storage) -> Result<()> {
        self.declare(storage, true, false)
    }

    /// Orders this submission after every use of `storage`, and keeps it alive. Where the contents
    /// are a result, [`Self::produce`] must follow.
    #[inline]
    pub fn write(&mut self, storage: &Storage) -> Result<()> {
        self.declare(storage, false, true)
    }

    /// Both [`Self::read`] and [`Self::write`].
    #[inline]
    pub fn update(&mut self, storage: &Storage) -> Result<()> {
        self.declare(storage, true, true)
    }

    /// Both [`Self::write`] and [`Self::produce`].
    #[inline]
    pub fn overwrite(&mut self, storage: &Storage, part: impl FnOnce() -> Region) -> Result<()> {
        self.write(storage).map(|()| self.produce(storage, part))
    }

    #[inline(always)]
    fn declare(&mut self, storage: &Storage, reads: bool, writes: bool) -> Result<()> {
        self.check_device(storage)?;
        if let Some(capture) = &mut self.state.capture {
            return capture.touch(self.operation, storage, reads, writes);
        }
        let mut tracked = storage.lock();
        if tracked.is_split && self.split_turn.is_none() {
            drop(tracked);
            self.split_turn = Some(lock(&SPLIT_ARRAYS));
            tracked = storage.lock();
        }
        if tracked.taint.is_in_doubt() {
            self.follows_faults = true;
            if reads {
                tracked.taint.pass_on(&mut self.state.flow.inherited);
            }
        }
        if writes {
            tracked.history.write(self.operation, self.queue, self.sequence)
        } else {
            tracked.history.read(self.operation, self.queue, self.sequence)
        }
    }

    /// Uninitialised memory, already counted as written by this submission.
    #[inline]
    pub fn allocate(&mut self, bytes: usize) -> Result<Storage> {
        match &mut self.state.capture {
            Some(capture) => capture.allocate(self.operation, bytes),
            None => Storage::allocate(self.operation, self.queue, self.sequence, bytes),
        }
    }

    /// # Safety
    ///
    /// The bytes lie in memory that this submission has declared that it writes.
    pub unsafe fn memset(&mut self, address: u64, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.queue.backend {
                _ if bytes == 0 => Ok(()),
                Backend::Gpu(stream) => stream.memset(address, byte, bytes).during(self.operation),
                Backend::Host(_) => self.run_on_host(move || host::fill(address, byte, bytes)),
            }
        }
    }

    /// # Safety
    ///
    /// `params` are what `function` takes, and it touches only what this submission has declared.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        function: driver::Function,
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u32,
        params: &mut [*mut c_void],
    ) -> Result<()> {
        let Backend::Gpu(stream) = &self.queue.backend else {
            return Err(Error::NeedsGpu { operation: self.operation });
        };
        // SAFETY: the caller's promise; declared memory outlives the submission's work.
        unsafe { stream.launch(function, grid, block, shared_bytes, params) }.during(self.operation)
    }

    /// Queues a job on a host stream. It is `Fn` because a graph replays it, and must not panic.
    ///
    /// # Safety
    ///
    /// The job touches only what this submission has declared.
    #[inline]
    pub unsafe fn run_on_host(&mut self, job: impl Fn() + Send + Sync + 'static) -> Result<()> {
        match &mut self.state.capture {
            Some(capture) => capture.jobs.push(Box::new(job)),
            None => self.queue.backend.run_on_host(self.operation, job)?,
        }
        Ok(())
    }

    /// Fails if this submission is being recorded and not run.
    pub fn forbid_capture(&self, action: &'static str) -> Result<()> {
        match self.state.capture {
            Some(_) => Err(Error::InCapture { operation: self.operation, action }),
            None => Ok(()),
        }
    }

    #[inline]
    pub(super) fn check_device(&self, storage: &Storage) -> Result<()> {
        let (found, current) = (storage.device(), self.device());
        if found == current {
            Ok(())
        } else {
            Err(Error::DeviceMismatch { operation: self.operation, found, current })
        }
    }
}
