//! The few blocks that a stream keeps, so that a loop's allocations never reach the driver.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::block::MemoryBlock;
use crate::process::lock;

const MAX_BLOCKS: usize = 32;
/// Beyond this, the work on a block takes long enough to hide the pool's microsecond.
const MAX_BYTES: usize = 64 << 20;

/// Free blocks whose pending uses are all on one stream, which can therefore reuse them at once.
///
/// The lock is never held across a driver call.
#[derive(Default)]
pub(crate) struct BlockCache(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// Oldest first.
    spares: VecDeque<Spare>,
    bytes: usize,
    closed: bool,
}

/// A free block.
pub(crate) struct Spare {
    pub block: MemoryBlock,
    /// The submission that used it last.
    pub sequence: u64,
}

impl BlockCache {
    #[inline]
    pub fn take(&self, bytes: usize) -> Option<Spare> {
        let mut shelf = lock(&self.0);
        let position = shelf.spares.iter().rposition(|spare| spare.block.bytes == bytes)?;
        shelf.bytes -= bytes;
        shelf.spares.remove(position)
    }

    /// Keeps `spare`, and hands what does not fit to `release`.
    #[inline]
    pub fn put(&self, spare: Spare, release: impl Fn(Spare)) {
        let mut shelf = lock(&self.0);
        if shelf.closed || spare.block.bytes > MAX_BYTES {
            drop(shelf);
            return release(spare);
        }
        shelf.bytes += spare.block.bytes;
        shelf.spares.push_back(spare);
        while (shelf.bytes > MAX_BYTES || shelf.spares.len() > MAX_BLOCKS)
            && let Some(oldest) = shelf.spares.pop_front()
        {
            shelf.bytes -= oldest.block.bytes;
            drop(shelf);
            release(oldest);
            shelf = lock(&self.0);
        }
    }

    pub fn bytes(&self) -> usize {
        lock(&self.0).bytes
    }

    pub fn flush(&self, release: impl Fn(Spare)) {
        let spares = {
            let mut shelf = lock(&self.0);
            shelf.bytes = 0;
            std::mem::take(&mut shelf.spares)
        };
        spares.into_iter().for_each(release);
    }

    /// Flushes, and keeps nothing from now on.
    pub fn close(&self, release: impl Fn(Spare)) {
        lock(&self.0).closed = true;
        self.flush(release);
    }
}
