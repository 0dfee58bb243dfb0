//! Copies of uploaded slices, for a GPU that may read them after the call has returned.

use std::collections::VecDeque;

/// A stream's copies, each with the number of the submission that reads it. Those ascend.
#[derive(Default)]
pub(crate) struct Staging {
    copies: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
}

impl Staging {
    /// For a larger upload, waiting is cheaper than copying.
    pub const MAX_COPY_BYTES: usize = 1 << 20;
    const MAX_BYTES: usize = 16 << 20;
    const MAX_COPIES: usize = 4096;

    /// The submission to wait for before keeping another copy.
    pub fn overdue(&self) -> Option<u64> {
        let is_full = self.bytes >= Self::MAX_BYTES || self.copies.len() >= Self::MAX_COPIES;
        self.copies.front().filter(|_| is_full).map(|&(sequence, _)| sequence)
    }

    /// The address of `copy`, which stays until its submission is released.
    pub fn keep(&mut self, sequence: u64, copy: Vec<u8>) -> *const u8 {
        let address = copy.as_ptr();
        self.bytes += copy.len();
        self.copies.push_back((sequence, copy));
        address
    }

    /// Drops the copies of the submissions up to `finished`.
    pub fn release(&mut self, finished: u64) {
        let count = self.copies.partition_point(|&(sequence, _)| sequence <= finished);
        self.bytes -= self.copies.drain(..count).map(|(_, copy)| copy.len()).sum::<usize>();
    }
}
