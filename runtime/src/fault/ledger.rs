//! A stream's open checks, and what its `synchronize` has to report.

use std::collections::VecDeque;

use super::{Check, Checks, Sheet};
use crate::error::Error;

/// After this many new checks, the stream is asked how far it has got. That costs an event.
const CHECKS_PER_POLL: usize = 512;
/// Settled checks and blank records are kept for reuse, so that a loop of checked calls allocates
/// nothing, and shares no lock with other streams.
const MAX_SPARES: usize = 4 * CHECKS_PER_POLL;

/// Each entry has the number of its submission, and they ascend.
#[derive(Default)]
pub(crate) struct Ledger {
    open: VecDeque<(u64, Check)>,
    sheets: VecDeque<(u64, Sheet)>,
    spares: VecDeque<Check>,
    /// Each of one record.
    blank_sheets: Vec<Sheet>,
    opened_since_poll: usize,
    /// The first error since the last report.
    error: Option<Error>,
}

impl Ledger {
    /// Keeps the records that submission `sequence` writes, and reports their first fault.
    pub fn keep(&mut self, sequence: u64, sheet: Sheet) {
        self.sheets.push_back((sequence, sheet));
    }

    /// A blank record, if one is at hand.
    pub fn blank_sheet(&mut self) -> Option<Sheet> {
        self.blank_sheets.pop()
    }

    /// One check for all of `earlier` and for `record`, which is kept here for the same submission.
    pub fn join(
        &mut self,
        sequence: u64,
        mut earlier: Checks,
        record: Option<u64>,
    ) -> Option<Check> {
        if record.is_none() && earlier.len() <= 1 {
            return earlier.pop();
        }
        let mut check = self.spares.pop_front().unwrap_or_default();
        check.reopen(earlier, record);
        self.open.push_back((sequence, check.clone()));
        self.opened_since_poll += 1;
        Some(check)
    }

    /// The oldest unsettled submission, if it is time to ask whether that has finished.
    pub fn due(&mut self) -> Option<u64> {
        if self.opened_since_poll < CHECKS_PER_POLL {
            return None;
        }
        self.opened_since_poll = 0;
        self.open.front().map(|&(sequence, _)| sequence)
    }

    /// # Safety
    ///
    /// Every submission up to `finished` has finished.
    pub unsafe fn settle(&mut self, finished: u64) {
        while self.open.front().is_some_and(|entry| entry.0 <= finished)
            && let Some((_, mut check)) = self.open.pop_front()
        {
            // SAFETY: the caller's promise.
            unsafe { check.close() };
            if self.spares.len() < MAX_SPARES {
                self.spares.push_back(check);
            }
        }
        while self.sheets.front().is_some_and(|entry| entry.0 <= finished)
            && let Some((_, sheet)) = self.sheets.pop_front()
        {
            // SAFETY: the caller's promise.
            if let Some(fault) = unsafe { sheet.first_fault() } {
                self.post(fault.into());
            } else if sheet.is_single() && self.blank_sheets.len() < MAX_SPARES {
                self.blank_sheets.push(sheet);
            }
        }
        self.opened_since_poll = self.opened_since_poll.min(self.open.len());
    }

    pub fn post(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }
}
