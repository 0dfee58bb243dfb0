//! The temporary memory that a stream keeps for its kernels.

use super::Submission;
use crate::Result;
use crate::memory::Storage;

/// Larger scratch goes back to the pool after its call, which takes long enough to hide the cost.
const MAX_KEPT_BYTES: usize = 16 << 20;
const MIN_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct Workspace {
    scratch: Option<Buffer>,
    counters: Option<Buffer>,
    /// Scratch that lasts only until this submission ends.
    oversized: Option<Storage>,
    counters_in_use: bool,
}

struct Buffer {
    storage: Storage,
    bytes: usize,
}

impl Workspace {
    /// A call that fails between two launches may leave its counters half way.
    pub fn distrust_counters(&mut self) {
        if self.counters_in_use {
            self.counters = None;
        }
    }

    #[inline]
    pub fn finish(&mut self) {
        self.counters_in_use = false;
        if self.oversized.is_some() {
            self.oversized = None;
        }
    }
}

impl Submission<'_> {
    /// Dirty memory for this call's kernels, aligned to 256 bytes. One request for each submission.
    #[inline]
    pub fn scratch(&mut self, bytes: usize) -> Result<u64> {
        // A graph keeps all that it was given, so there even a large buffer is better shared.
        if bytes > MAX_KEPT_BYTES && self.state.capture.is_none() {
            let storage = self.allocate(bytes)?;
            return Ok(self.state.workspace.oversized.insert(storage).address());
        }
        self.reuse(|workspace| &mut workspace.scratch, bytes).map(|(address, _)| address)
    }

    /// Memory that is all zero, and that this call's kernels must leave all zero.
    #[inline]
    pub fn counters(&mut self, bytes: usize) -> Result<u64> {
        self.state.workspace.counters_in_use = true;
        let (address, fresh_bytes) = self.reuse(|workspace| &mut workspace.counters, bytes)?;
        // Memory allocated in a capture is zero already.
        if fresh_bytes > 0 && self.state.capture.is_none() {
            // SAFETY: these bytes were just allocated by this submission.
            unsafe { self.memset(address, 0, fresh_bytes) }?;
        }
        Ok(address)
    }

    /// The buffer's address, and its size if it had to be allocated.
    #[inline]
    fn reuse(
        &mut self,
        slot: impl Fn(&mut Workspace) -> &mut Option<Buffer>,
        bytes: usize,
    ) -> Result<(u64, usize)> {
        let kept = slot(&mut self.state.workspace).take().filter(|kept| kept.bytes >= bytes);
        let (buffer, fresh_bytes) = match kept {
            Some(buffer) => (self.write(&buffer.storage).map(|()| buffer)?, 0),
            None => {
                let rounded = bytes.min(MAX_KEPT_BYTES).next_power_of_two();
                let bytes = bytes.max(rounded).max(MIN_BYTES);
                (Buffer { storage: self.allocate(bytes)?, bytes }, bytes)
            }
        };
        Ok((slot(&mut self.state.workspace).insert(buffer).storage.address(), fresh_bytes))
    }
}
