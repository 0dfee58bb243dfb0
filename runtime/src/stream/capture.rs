//! What a stream notes while it is being captured, in place of ordering anything.

use std::collections::BTreeMap;
use std::mem;

use super::{Stream, Submission};
use crate::error::{Error, Result};
use crate::fault::{RECORD_BYTES, Region, Sheet};
use crate::memory::Storage;

pub(super) type Job = Box<dyn Fn() + Send + Sync>;

pub(super) struct Capture {
    /// The stream that was current before. Allocations really happen, and they happen there.
    parent: Stream,
    /// By identity, which is also the order in which a launch locks them.
    pub accesses: BTreeMap<usize, Access>,
    /// A host stream's work. The driver records a GPU's.
    pub jobs: Vec<Job>,
    pub script: Script,
    /// The call in progress.
    pub step: Step,
}

/// What a graph does to one piece of memory.
pub(super) struct Access {
    pub storage: Storage,
    pub writes: bool,
}

/// How faults flow through a graph's calls.
#[derive(Default)]
pub(super) struct Script {
    pub steps: Vec<Step>,
    /// Where its calls report faults, in the device's memory: the address and the number of each run
    /// of records. Every launch writes the same ones, and then takes a copy of its own.
    pub pages: Vec<(u64, usize)>,
}

/// One call. It names memory by identity, and in a finished graph by position among the accesses.
#[derive(Default)]
pub(super) struct Step {
    pub reads: Vec<usize>,
    pub results: Vec<(usize, Region)>,
    /// Its record's page, and its place there.
    pub record: Option<(usize, usize)>,
}

impl Capture {
    pub fn new(parent: Stream) -> Self {
        let (accesses, jobs, script, step) = Default::default();
        Self { parent, accesses, jobs, script, step }
    }

    #[cold]
    pub fn touch(
        &mut self,
        operation: &'static str,
        storage: &Storage,
        reads: bool,
        writes: bool,
    ) -> Result<()> {
        if storage.is_borrowed() {
            return Err(Error::InCapture {
                operation,
                action: "memory that the graph cannot keep",
            });
        }
        let new = || Access { storage: storage.clone(), writes };
        self.accesses.entry(storage.identity()).or_insert_with(new).writes |= writes;
        self.step.reads.extend(reads.then(|| storage.identity()));
        Ok(())
    }

    /// Memory that reads as zero until the graph first runs.
    #[cold]
    pub fn allocate(&mut self, operation: &'static str, bytes: usize) -> Result<Storage> {
        let storage = self.parent.submit(operation, |submission| {
            let storage = submission.allocate(bytes)?;
            // SAFETY: these bytes were just allocated by this submission.
            unsafe { submission.memset(storage.address(), 0, bytes) }.map(|()| storage)
        })?;
        self.touch(operation, &storage, false, true).map(|()| storage)
    }

    pub fn end_step(&mut self, succeeded: bool) {
        let mut step = mem::take(&mut self.step);
        if !succeeded {
            step.results.clear();
        }
        if step.record.is_some() || !step.results.is_empty() {
            self.script.steps.push(step);
        }
    }

    /// The accesses in order, and the script with their positions in place of identities.
    pub fn finish(self) -> (Vec<Access>, Script) {
        let Self { accesses, mut script, .. } = self;
        let identities: Vec<_> = accesses.keys().copied().collect();
        for Step { reads, results, .. } in &mut script.steps {
            for name in reads.iter_mut().chain(results.iter_mut().map(|(name, _)| name)) {
                *name = identities.partition_point(|identity| identity < name);
            }
        }
        (accesses.into_values().collect(), script)
    }
}

impl Submission<'_> {
    /// The address of the record of the call that is being captured.
    #[cold]
    pub(super) fn captured_record(&mut self) -> Result<u64> {
        const PAGE_BYTES: usize = Sheet::MAX_LEN * RECORD_BYTES;
        loop {
            if let Some(capture) = &mut self.state.capture
                && let Some(last) = capture.script.pages.len().checked_sub(1)
                && let (address, used) = &mut capture.script.pages[last]
                && (*used < Sheet::MAX_LEN || capture.step.record.is_some())
            {
                let (_, place) = capture.step.record.get_or_insert_with(|| {
                    *used += 1;
                    (last, *used - 1)
                });
                return Ok(*address + (*place * RECORD_BYTES) as u64);
            }
            let address = self.allocate(PAGE_BYTES)?.address();
            // SAFETY: the graph keeps what it allocates. This erases the last launch's reports.
            unsafe { self.memset(address, 0, PAGE_BYTES) }?;
            self.state.capture.iter_mut().for_each(|it| it.script.pages.push((address, 0)));
        }
    }
}
