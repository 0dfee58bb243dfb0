//! Where dropped things wait for the work that still uses them.

use std::mem;
use std::sync::{Arc, Mutex};

use crate::process::lock;
use crate::stream::{Use, Uses};

/// Things to drop once their uses have finished. No thread watches them: later calls sweep.
pub(crate) struct Limbo<T>(Mutex<Vec<(Uses, T)>>);

impl<T> Default for Limbo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Limbo<T> {
    /// Makes no driver call, so a host function may do this.
    pub fn admit(&self, uses: Uses, thing: T) {
        lock(&self.0).push((uses, thing));
    }

    /// Drops whatever is no longer in use, without waiting.
    pub fn sweep(&self) {
        let mut waiting = mem::take(&mut *lock(&self.0));
        if waiting.is_empty() {
            return;
        }
        // One busy answer stands for every later submission of that queue.
        let mut busy: Vec<Use> = Vec::new();
        let mut has_finished = |last: &Use| {
            let blocks =
                |it: &Use| Arc::ptr_eq(&it.queue, &last.queue) && it.sequence <= last.sequence;
            if busy.iter().any(blocks) {
                return false;
            }
            let finished = last.queue.has_finished("drop", last.sequence) == Ok(true);
            if !finished {
                busy.push(last.clone());
            }
            finished
        };
        let released: Vec<_> =
            waiting.extract_if(.., |(uses, _)| uses.iter().all(&mut has_finished)).collect();
        {
            let mut admitted = lock(&self.0);
            waiting.append(&mut admitted);
            *admitted = waiting;
        }
        drop(released);
    }

    /// All the uses that something is waiting for.
    pub fn uses(&self) -> Vec<Use> {
        lock(&self.0).iter().flat_map(|(uses, _)| uses.iter().cloned()).collect()
    }
}
