//! Carries faults from what a call reads to what it writes.

use kernsmith_abi::call::FaultOrigin;

use super::Submission;
use crate::error::Result;
use crate::fault::{Checks, FaultSource, Region, Sheet};
use crate::memory::Storage;
use crate::process::lock;

/// What the submission in progress has to pass on. Empty between submissions, but for `blank`.
#[derive(Default)]
pub(super) struct Flow {
    pub inherited: Checks,
    /// The call's own record.
    sheet: Option<Sheet>,
    /// A record for the next call that needs one, fetched while the ledger was locked anyway.
    blank: Option<Sheet>,
    results: Vec<(Storage, Region)>,
}

impl Submission<'_> {
    /// Has the results to come heeded even if nothing declared so far is in doubt.
    #[inline]
    pub fn expect_faults(&mut self) {
        self.follows_faults = true;
    }

    /// Whether [`Self::produce`] has anything to do.
    #[inline]
    pub fn follows_faults(&self) -> bool {
        self.follows_faults
    }

    /// Says that `part` of some written memory is computed from all that this call reads. If the
    /// call succeeds, their faults and its own replace those that the part had.
    ///
    /// It comes after every read, or else after [`Self::expect_faults`].
    #[inline]
    pub fn produce(&mut self, storage: &Storage, part: impl FnOnce() -> Region) {
        if self.follows_faults {
            match &mut self.state.capture {
                Some(capture) => capture.step.results.push((storage.identity(), part())),
                None => self.state.flow.results.push((storage.clone(), part())),
            }
        }
    }

    /// The checks of all that this call has read.
    pub fn inherited(&self) -> Checks {
        self.state.flow.inherited.clone()
    }

    /// Has this call's results answer to `checks`, whose calls finish before it does.
    #[cfg(feature = "nccl")]
    pub fn inherit(&mut self, checks: &Checks) {
        self.expect_faults();
        checks.iter().for_each(|check| check.add_to(&mut self.state.flow.inherited));
    }

    /// What a kernel needs to report a fault: its identity, and the address of this call's record.
    /// The call's results come after [`Self::expect_faults`].
    pub fn watch_faults(&mut self, source: &'static FaultSource) -> Result<FaultOrigin> {
        self.expect_faults();
        let record = match (&self.state.capture, &mut self.state.flow.sheet) {
            (Some(_), _) => self.captured_record()?,
            (None, Some(sheet)) => sheet.record(0),
            (None, absent) => {
                let fresh = || self.queue.device.sheet(self.operation, 1);
                absent.insert(self.state.flow.blank.take().map_or_else(fresh, Ok)?).record(0)
            }
        };
        Ok(source.origin(record))
    }

    /// Ends a submission that follows faults. One that failed has overwritten nothing for sure.
    pub(super) fn pass_faults_on(&mut self, succeeded: bool) {
        if let Some(capture) = &mut self.state.capture {
            return capture.end_step(succeeded);
        }
        let (flow, sequence) = (&mut self.state.flow, self.sequence);
        let (inherited, sheet) = (std::mem::take(&mut flow.inherited), flow.sheet.take());
        if !succeeded {
            flow.results.clear();
        }
        if sheet.is_none() && flow.results.is_empty() {
            return;
        }
        let mut ledger = lock(&self.queue.ledger);
        let record = sheet.as_ref().map(|sheet| sheet.record(0));
        if let Some(sheet) = sheet {
            ledger.keep(sequence, sheet);
            flow.blank = ledger.blank_sheet();
        }
        let (check, due) = (ledger.join(sequence, inherited, record), ledger.due());
        drop(ledger);

        let copies = std::iter::repeat_n(check, flow.results.len());
        for ((storage, part), check) in flow.results.drain(..).zip(copies) {
            let join = |checks| lock(&self.queue.ledger).join(sequence, checks, None);
            storage.lock().taint.write(part, check, join);
        }
        self.queue.poll_checks(self.operation, due);
    }
}
