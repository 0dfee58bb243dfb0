//! Graphs: calls recorded once, and replayed for the cost of one launch.

use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use smallvec::SmallVec;

use super::capture::{Access, Capture, Job, Script};
use super::{Stream, Submission, current, submit};
use crate::driver::GraphExec;
use crate::error::During;
use crate::fault::{Checks, RECORD_BYTES, Sheet};
use crate::memory::{Storage, Tracked};
use crate::process::lock;
use crate::queue::Backend;
use crate::{Device, Error, Result};

/// A launch's own copies of the graph's fault records.
type Sheets = SmallVec<[Sheet; 4]>;

const CAPTURE: &str = "Graph::capture";
const LAUNCH: &str = "Graph::launch";

/// A recorded sequence of calls, which replays on the same arrays.
///
/// A graph keeps its arrays and scratch alive, and a launch is ordered as a reader or writer of
/// each. Scalars keep the values that they had when captured. Arrays allocated in a capture read
/// as zero until the first launch.
///
/// ```
/// use kernsmith::{Array, Graph};
///
/// let mut x = Array::from_slice(&[1, 2], [2])?;
/// let (graph, copy) = Graph::capture(|| x.to_owned())?;
/// assert_eq!(copy.to_vec()?, [0, 0]);
///
/// x.copy_from_slice(&[3, 4])?;
/// graph.launch()?;
/// assert_eq!(copy.to_vec()?, [3, 4]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub struct Graph {
    // Dropped first, so that the last reference is the one that waits among the accesses.
    program: Arc<Program>,
    accesses: Vec<Access>,
    script: Script,
    device: Device,
}

struct Program {
    gpu: Option<GraphExec>,
    jobs: Vec<Job>,
}

impl Graph {
    /// Records the calls that `f` makes, on a private stream, without running them.
    ///
    /// An error from `f` abandons the capture. Waiting, uploads, host functions, switching streams
    /// and other graphs are errors inside one. Other threads carry on as usual.
    pub fn capture<R>(f: impl FnOnce() -> Result<R>) -> Result<(Self, R)> {
        let recorder = Recorder::start()?;
        let result = {
            let _guard = recorder.0.enter();
            f()?
        };
        Ok((recorder.finish()?, result))
    }

    /// Replays the calls on the current stream.
    pub fn launch(&self) -> Result<()> {
        submit(LAUNCH, |submission| {
            submission.forbid_capture("launching a graph")?;
            self.accesses.iter().try_for_each(|access| submission.check_device(&access.storage))?;
            let sheet = |&(_, len): &(u64, usize)| self.device.sheet(LAUNCH, len);
            let sheets = self.script.pages.iter().map(sheet).collect::<Result<Sheets>>()?;
            let mut locked = self.lock_settled();
            let launched = self.replay(submission, &mut locked, &sheets);
            self.pass_faults_on(submission, &mut locked, sheets, launched.is_ok());
            // Nobody may see this launch among an array's uses before it can be waited for.
            submission.queue.publish(submission.sequence);
            launched
        })
    }

    /// The device that the graph runs on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Locks every array at a moment when all their uses have been issued.
    ///
    /// Between ordinary calls the borrow checker sees to that. A graph holds no borrows, so another
    /// thread may be between declaring an array and launching on it. That takes microseconds,
    /// unless the thread needs one of the locks held here: hence the retreat.
    fn lock_settled(&self) -> SmallVec<[MutexGuard<'_, Tracked>; 16]> {
        const PATIENCE: Duration = Duration::from_micros(500);
        loop {
            let locked: SmallVec<_> = self.accesses.iter().map(|it| it.storage.lock()).collect();
            let mut since = None;
            loop {
                if locked.iter().all(|it: &MutexGuard<'_, Tracked>| it.history.is_issued()) {
                    return locked;
                }
                if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                    break;
                }
                thread::yield_now();
            }
            drop(locked);
            thread::sleep(PATIENCE / 10);
        }
    }

    fn replay(
        &self,
        to: &mut Submission<'_>,
        locked: &mut [MutexGuard<'_, Tracked>],
        sheets: &[Sheet],
    ) -> Result<()> {
        for (access, tracked) in self.accesses.iter().zip(locked) {
            if access.writes {
                tracked.history.write(LAUNCH, to.queue, to.sequence)?;
            } else {
                tracked.history.read(LAUNCH, to.queue, to.sequence)?;
            }
        }
        match (&to.queue.backend, &self.program.gpu) {
            (Backend::Gpu(stream), Some(graph)) => {
                // SAFETY: we hold the program's lock, and have declared all that it touches.
                unsafe { stream.launch_graph(graph) }.during(LAUNCH)
            }
            (backend, _) => {
                let program = Arc::clone(&self.program);
                backend.run_on_host(LAUNCH, move || program.jobs.iter().for_each(|job| job()))
            }
        }?;
        self.script.pages.iter().zip(sheets).try_for_each(|(&(page, len), sheet)| {
            // SAFETY: the page is among the accesses, and the stream's ledger will keep the sheet.
            unsafe { to.download(sheet.record(0), page, len * RECORD_BYTES) }
        })
    }

    /// Does to the arrays' taints what the calls would have done one by one.
    fn pass_faults_on(
        &self,
        to: &Submission<'_>,
        locked: &mut [MutexGuard<'_, Tracked>],
        sheets: Sheets,
        launched: bool,
    ) {
        if sheets.is_empty() && !locked.iter_mut().any(|tracked| tracked.taint.is_in_doubt()) {
            return;
        }
        let (mut ledger, sequence) = (lock(&to.queue.ledger), to.sequence);
        for step in self.script.steps.iter().filter(|_| launched) {
            let mut inherited = Checks::new();
            for &read in &step.reads {
                if locked[read].taint.is_in_doubt() {
                    locked[read].taint.pass_on(&mut inherited);
                }
            }
            let record = step.record.map(|(page, place)| sheets[page].record(place));
            let check = ledger.join(sequence, inherited, record);
            for &(written, part) in &step.results {
                let join = |checks| ledger.join(sequence, checks, None);
                locked[written].taint.write(part, check.clone(), join);
            }
        }
        sheets.into_iter().for_each(|sheet| ledger.keep(sequence, sheet));
        let due = ledger.due();
        drop(ledger);
        to.queue.poll_checks(LAUNCH, due);
    }
}

/// A private stream that is being captured. Dropping it abandons the capture.
struct Recorder(Stream);

impl Recorder {
    fn start() -> Result<Self> {
        current::forbid_capture(CAPTURE, "another capture")?;
        let parent = current::stream(CAPTURE)?;
        let stream = Stream::create(CAPTURE, parent.device())?;
        let queue = stream.queue();
        // Under the marks' lock, so that no one is about to record an event into the capture.
        queue.if_open(|_| queue.capturing.store(true, Ordering::Release));
        lock(&stream.0.state).capture = Some(Box::new(Capture::new(parent)));
        current::set_capturing(true);
        let recorder = Self(stream);
        if let Backend::Gpu(stream) = &recorder.0.queue().backend {
            stream.begin_capture().during(CAPTURE)?;
        }
        Ok(recorder)
    }

    /// Ends the capture, after which the stream is an ordinary one.
    fn finish(&self) -> Result<Graph> {
        let (queue, device) = (self.0.queue(), self.0.device());
        current::set_capturing(false);
        let mut state = lock(&self.0.0.state);
        let gpu = match &queue.backend {
            Backend::Gpu(stream) => stream.end_capture().map(Some).during(CAPTURE),
            Backend::Host(_) => Ok(None),
        };
        let recorded = mem::take(&mut *state);
        queue.capturing.store(false, Ordering::Release);
        drop(state);

        let ended = Error::InCapture { operation: CAPTURE, action: "ending it twice" };
        let mut capture = recorded.capture.ok_or(ended)?;
        let jobs = mem::take(&mut capture.jobs);
        let program = Arc::new(Program { gpu: gpu?, jobs });
        // As memory that every launch writes, the program gets a lock, and outlives its launches.
        let stand_in = Storage::foreign(device, 0, Box::new(Arc::clone(&program)));
        capture.touch(CAPTURE, &stand_in, false, true)?;
        let (accesses, script) = capture.finish();
        Ok(Graph { program, accesses, script, device })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.0.queue().is_capturing() {
            drop(self.finish());
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("device", &self.device).finish_non_exhaustive()
    }
}
