//! The thread behind a host stream. It starts with the first job and ends when left idle.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{io, mem, thread};

use super::jobs::Jobs;
use crate::process::lock;

const IDLE_LIFETIME: Duration = Duration::from_secs(2);

/// Runs jobs one at a time, in order. A position in that order is a count of jobs.
#[derive(Clone, Default)]
pub(crate) struct Worker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    arrived: Condvar,
    progress: Mutex<Progress>,
    advanced: Condvar,
}

#[derive(Default)]
struct Inbox {
    jobs: Jobs,
    pushed: u64,
    thread: Thread,
    closed: bool,
}

#[derive(Default, PartialEq)]
enum Thread {
    #[default]
    Absent,
    Awake,
    Asleep,
}

#[derive(Default)]
struct Progress {
    done: u64,
    /// The nearest position that someone waits for. Waking costs a system call.
    awaited: Option<u64>,
}

impl Worker {
    /// Fails only if the thread cannot start, in which case all earlier jobs are done.
    pub fn push(&self, job: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let mut inbox = lock(&self.0.inbox);
        if inbox.thread == Thread::Absent {
            self.spawn()?;
        }
        inbox.jobs.push(job);
        inbox.pushed += 1;
        if mem::replace(&mut inbox.thread, Thread::Awake) == Thread::Asleep {
            drop(inbox);
            self.0.arrived.notify_one();
        }
        Ok(())
    }

    /// The position after the last job pushed.
    pub fn end(&self) -> u64 {
        lock(&self.0.inbox).pushed
    }

    pub fn has_reached(&self, position: u64) -> bool {
        lock(&self.0.progress).done >= position
    }

    pub fn is_idle(&self) -> bool {
        self.has_reached(self.end())
    }

    pub fn wait_for(&self, position: u64) {
        let mut progress = lock(&self.0.progress);
        while progress.done < position {
            progress.awaited = Some(progress.awaited.map_or(position, |other| other.min(position)));
            progress = self.0.advanced.wait(progress).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Lets the thread end as soon as it runs out of jobs.
    pub fn close(&self) {
        lock(&self.0.inbox).closed = true;
        self.0.arrived.notify_one();
    }

    #[cold]
    fn spawn(&self) -> io::Result<()> {
        let shared = Arc::clone(&self.0);
        thread::Builder::new().name("kernsmith-stream".into()).spawn(move || shared.run()).map(drop)
    }
}

impl Shared {
    fn run(&self) {
        let mut batch = Jobs::default();
        while self.receive(&mut batch) {
            batch.drain(|| self.advance());
        }
    }

    /// Trades an empty list for the pending jobs. Returns false once the thread is to end.
    fn receive(&self, batch: &mut Jobs) -> bool {
        let (mut inbox, _) = self
            .arrived
            .wait_timeout_while(lock(&self.inbox), IDLE_LIFETIME, |inbox| {
                inbox.thread = Thread::Asleep;
                inbox.jobs.is_empty() && !inbox.closed
            })
            .unwrap_or_else(PoisonError::into_inner);
        mem::swap(&mut inbox.jobs, batch);
        inbox.thread = if batch.is_empty() { Thread::Absent } else { Thread::Awake };
        !batch.is_empty()
    }

    fn advance(&self) {
        let mut progress = lock(&self.progress);
        progress.done += 1;
        if progress.awaited.is_some_and(|position| position <= progress.done) {
            progress.awaited = None;
            drop(progress);
            self.advanced.notify_all();
        }
    }
}
