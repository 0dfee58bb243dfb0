//! A stream's timeline: which submissions are queued, which have finished, and the events between.
//!
//! Submissions are numbered from 1. An array remembers the numbers of its last uses, and only when
//! someone else must wait for one is it turned into an event. A queue outlives its [`Stream`]
//! handles for as long as an array remembers it.
//!
//! [`Stream`]: crate::Stream

mod backend;
mod block;
mod cache;
mod history;
mod staging;

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

pub(crate) use self::backend::{Backend, Signal};
pub(crate) use self::block::{
    GRANULE, MemoryBlock, allocate_on_heap, allocated_bytes, free_on_heap,
};
use self::cache::BlockCache;
pub(crate) use self::cache::Spare;
pub(crate) use self::history::{History, Use, Uses};
pub(crate) use self::staging::Staging;
use crate::fault::Ledger;
use crate::process::lock;
use crate::{Device, Result};

/// Aligned so that streams on different threads share no cache line.
#[repr(align(128))]
pub(crate) struct Queue {
    pub id: u64,
    pub device: Device,
    /// Only the holder of a `Stream` may use this directly: others go through `marks`.
    pub backend: Backend,
    /// Every submission up to this one has been handed to the backend in full.
    issued: AtomicU64,
    /// Every submission up to this one is known to have finished.
    finished: AtomicU64,
    marks: Mutex<Marks>,
    pub capturing: AtomicBool,
    pub cache: BlockCache,
    pub staging: Mutex<Staging>,
    pub ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Marks {
    /// Each signal follows all submissions up to its number. Ascending.
    signals: VecDeque<(u64, Signal)>,
    /// The last handle has gone, and the last signal follows everything.
    closed: bool,
}

impl Queue {
    pub fn new(device: Device, backend: Backend) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            device,
            backend,
            issued: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            marks: Mutex::default(),
            capturing: AtomicBool::new(false),
            cache: BlockCache::default(),
            staging: Mutex::default(),
            ledger: Mutex::default(),
        })
    }

    #[inline]
    pub fn issued(&self) -> u64 {
        self.issued.load(Acquire)
    }

    /// Called under the stream's lock, once all of the submission's work is with the backend.
    #[inline]
    pub fn publish(&self, sequence: u64) {
        self.issued.store(sequence, Release);
    }

    #[inline]
    pub fn is_capturing(&self) -> bool {
        self.capturing.load(Acquire)
    }

    /// The last submission that is known to have finished.
    #[inline]
    pub fn finished(&self) -> u64 {
        self.finished.load(Acquire)
    }

    /// Answers from memory, without asking the backend.
    #[inline]
    pub fn known_finished(&self, sequence: u64) -> bool {
        self.finished() >= sequence
    }

    /// Asks the backend if need be, but does not wait.
    pub fn has_finished(&self, operation: &'static str, sequence: u64) -> Result<bool> {
        if sequence <= self.issued()
            && let Some((covered, signal)) = self.mark(operation, sequence)?
            && signal.is_reached(operation)?
        {
            self.finished.fetch_max(covered, Release);
        }
        Ok(self.known_finished(sequence))
    }

    /// Blocks until an issued submission has finished.
    pub fn wait_for(&self, operation: &'static str, sequence: u64) -> Result<()> {
        if let Some((covered, signal)) = self.mark(operation, sequence)? {
            signal.synchronize(operation)?;
            self.finished.fetch_max(covered, Release);
        }
        Ok(())
    }

    /// Holds back this queue's later work until an issued submission of `other` has finished.
    pub fn order_after(&self, operation: &'static str, other: &Self, sequence: u64) -> Result<()> {
        match other.mark(operation, sequence)? {
            Some((_, signal)) => self.hold_back(operation, &signal),
            None => Ok(()),
        }
    }

    /// Holds back this queue's later work until `signal`. A signal of its own goes first, so that
    /// readers of its earlier work are not held back too.
    pub fn hold_back(&self, operation: &'static str, signal: &Signal) -> Result<()> {
        self.mark(operation, self.issued())?;
        self.backend.wait(operation, signal)
    }

    /// Blocks until everything queued so far has finished. The caller holds a `Stream`.
    pub fn drain(&self, operation: &'static str) -> Result<()> {
        let issued = self.issued();
        self.backend.synchronize(operation)?;
        self.finished.fetch_max(issued, Release);
        self.settle_checks();
        lock(&self.staging).release(issued);
        Ok(())
    }

    /// Settles the checks of the submissions that are known to have finished.
    fn settle_checks(&self) {
        // SAFETY: that is what `finished` means.
        unsafe { lock(&self.ledger).settle(self.finished()) };
    }

    /// Keeps the open checks few in a program that never waits. `due` is the ledger's.
    #[inline]
    pub fn poll_checks(&self, operation: &'static str, due: Option<u64>) {
        if due.is_some_and(|oldest| self.has_finished(operation, oldest) == Ok(true)) {
            self.settle_checks();
        }
    }

    /// Whether everything queued so far has finished. The caller holds a `Stream`.
    pub fn is_idle(&self, operation: &'static str) -> Result<bool> {
        let issued = self.issued();
        let idle = self.backend.is_idle(operation)?;
        if idle {
            self.finished.fetch_max(issued, Release);
        }
        Ok(idle)
    }

    /// The earliest signal that follows an issued submission, recorded now if there is none, with
    /// the last submission that it follows. `None` if the submission is known to have finished.
    pub fn mark(&self, operation: &'static str, sequence: u64) -> Result<Option<(u64, Signal)>> {
        if self.known_finished(sequence) {
            return Ok(None);
        }
        let signals = &mut lock(&self.marks).signals;
        if let Some(mark) = signals.get(signals.partition_point(|mark| mark.0 < sequence)) {
            return Ok(Some(mark.clone()));
        }
        while let Some((covered, signal)) = signals.front()
            && (self.known_finished(*covered) || signal.is_reached(operation)?)
        {
            self.finished.fetch_max(*covered, Release);
            signals.pop_front();
        }
        // A destroyed queue stops here, for all its work is known to have finished.
        if self.known_finished(sequence) {
            return Ok(None);
        }
        let mark = (self.issued(), self.backend.signal(operation, false)?);
        debug_assert!(mark.0 >= sequence, "submission {sequence} has not been issued");
        signals.push_back(mark.clone());
        Ok(Some(mark))
    }

    /// Lends the backend to someone who holds no `Stream`, unless it is closed or capturing.
    pub fn if_open<R>(&self, f: impl FnOnce(&Backend) -> R) -> Option<R> {
        let marks = lock(&self.marks);
        let is_open = !marks.closed && !self.is_capturing();
        (is_open && self.backend.check_not_captured("drop").is_ok()).then(|| f(&self.backend))
    }

    /// Takes no more work, and returns the number after which [`Queue::destroy`] may be called.
    pub fn close(&self) -> u64 {
        lock(&self.marks).closed = true;
        // One more number, to stand for the frees and others' work since the last submission.
        let last = self.issued() + 1;
        self.publish(last);
        // A borrowed stream may be gone after this, so the signal cannot be left until later.
        let _ = self.mark("drop", last);
        last
    }

    /// # Safety
    ///
    /// The queue is closed, and its last number has finished.
    pub unsafe fn destroy(&self) {
        lock(&self.marks).signals = VecDeque::new();
        self.settle_checks();
        *lock(&self.ledger) = Ledger::default();
        *lock(&self.staging) = Staging::default();
        // SAFETY: no handle is left, and `mark` and `if_open` now stop short of the backend.
        unsafe { self.backend.destroy() };
    }
}
