//! Whether a call, or any call that it took data from, has faulted.

use std::sync::{Arc, Mutex, OnceLock};

use smallvec::SmallVec;

use super::record;
use super::source::Fault;
use crate::error::Result;
use crate::process::lock;

/// A question that can be answered once its call has finished.
#[derive(Clone, Default)]
pub(crate) struct Check(Arc<Node>);

pub(crate) type Checks = SmallVec<[Check; 4]>;

#[derive(Default)]
struct Node {
    verdict: OnceLock<Option<Fault>>,
    /// Emptied by the verdict, so that a check never keeps finished history alive.
    evidence: Mutex<Evidence>,
}

#[derive(Default)]
struct Evidence {
    /// The checks of what the call read. Their calls finish before it does.
    earlier: Checks,
    /// The address of the call's own record.
    record: Option<u64>,
}

impl Check {
    /// Makes this a new question, in the same memory unless someone else still holds the old one.
    pub(super) fn reopen(&mut self, earlier: Checks, record: Option<u64>) {
        let node =
            Node { verdict: OnceLock::new(), evidence: Mutex::new(Evidence { earlier, record }) };
        match Arc::get_mut(&mut self.0) {
            Some(old) => *old = node,
            None => self.0 = Arc::new(node),
        }
    }

    /// Whether it is known that there was no fault.
    #[inline]
    pub fn has_passed(&self) -> bool {
        matches!(self.0.verdict.get(), Some(None))
    }

    /// Adds this to `checks`, unless it is there.
    pub fn add_to(&self, checks: &mut Checks) {
        if !checks.iter().any(|other| other == self) {
            checks.push(self.clone());
        }
    }

    /// Lets go of the evidence, and leaves a verdict if anyone can still ask for one.
    ///
    /// # Safety
    ///
    /// The call has finished.
    pub(super) unsafe fn close(&mut self) {
        match Arc::get_mut(&mut self.0) {
            Some(node) => *node = Node::default(),
            // SAFETY: the caller's promise.
            None => _ = unsafe { self.settle() },
        }
    }

    /// The earliest fault. It does not recurse, since a chain is as long as a stream's backlog.
    ///
    /// # Safety
    ///
    /// The call has finished.
    pub(super) unsafe fn settle(&self) -> Option<Fault> {
        let mut path = Checks::new();
        while self.0.verdict.get().is_none() {
            // SAFETY: the caller's promise; the calls on the path finished before this one.
            match unsafe { path.last().unwrap_or(self).decide() } {
                Ok(()) => _ = path.pop(),
                Err(open) => path.push(open),
            }
        }
        *self.0.verdict.get()?
    }

    /// Gives the verdict, or returns an earlier check that must have one first.
    ///
    /// # Safety
    ///
    /// The call has finished.
    unsafe fn decide(&self) -> Result<(), Self> {
        let mut evidence = lock(&self.0.evidence);
        if let Some(open) = evidence.earlier.iter().find(|check| check.0.verdict.get().is_none()) {
            return Err(open.clone());
        }
        let Evidence { earlier, record } = std::mem::take(&mut *evidence);
        let inherited = earlier.iter().find_map(|check| *check.0.verdict.get()?);
        // SAFETY: the caller's promise, and a ledger keeps a record until it has been through here.
        let own = || unsafe { record::read(record?) };
        self.0.verdict.get_or_init(|| inherited.or_else(own));
        Ok(())
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The first fault that any of `checks` finds.
///
/// # Safety
///
/// Their calls have finished.
pub(crate) unsafe fn verdict(checks: &[Check]) -> Result<()> {
    // SAFETY: the caller's promise.
    checks.iter().find_map(|check| unsafe { check.settle() }).map_or(Ok(()), |it| Err(it.into()))
}
