//! The few blocks that a stream keeps, so that a loop's allocations never reach the driver.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::block::Block;
use crate::process::lock;
use crate::stream::{Queue, Use, Uses};

const MAX_BLOCKS: usize = 32;
/// Beyond this, the work on a block takes long enough to hide the pool's microsecond.
const MAX_BYTES: usize = 64 << 20;

/// Free blocks whose pending uses are all on one stream, which can therefore reuse them at once.
///
/// The lock is never held across a driver call.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// Oldest first.
    spares: VecDeque<Spare>,
    bytes: usize,
    closed: bool,
}

/// A free block.
pub(super) struct Spare {
    pub block: Block,
    /// The submission that used it last.
    pub sequence: u64,
}

impl Cache {
    #[inline]
    pub(super) fn take(&self, bytes: usize) -> Option<Spare> {
        let mut shelf = lock(&self.0);
        let position = shelf.spares.iter().rposition(|spare| spare.block.bytes == bytes)?;
        shelf.bytes -= bytes;
        shelf.spares.remove(position)
    }

    /// Keeps `spare`, or others in its stead, on behalf of `queue`, which owns this cache.
    #[inline]
    pub(super) fn put(&self, queue: &Arc<Queue>, spare: Spare) {
        let mut shelf = lock(&self.0);
        if shelf.closed || spare.block.bytes > MAX_BYTES {
            drop(shelf);
            return spare.release(queue);
        }
        shelf.bytes += spare.block.bytes;
        shelf.spares.push_back(spare);
        while (shelf.bytes > MAX_BYTES || shelf.spares.len() > MAX_BLOCKS)
            && let Some(oldest) = shelf.spares.pop_front()
        {
            shelf.bytes -= oldest.block.bytes;
            drop(shelf);
            oldest.release(queue);
            shelf = lock(&self.0);
        }
    }

    pub fn bytes(&self) -> usize {
        lock(&self.0).bytes
    }

    pub fn flush(&self, queue: &Arc<Queue>) {
        let spares = {
            let mut shelf = lock(&self.0);
            shelf.bytes = 0;
            std::mem::take(&mut shelf.spares)
        };
        spares.into_iter().for_each(|spare| spare.release(queue));
    }

    /// Flushes, and keeps nothing from now on.
    pub fn close(&self, queue: &Arc<Queue>) {
        lock(&self.0).closed = true;
        self.flush(queue);
    }
}

impl Spare {
    /// Returns the block to the device's pool, after its last use.
    #[cold]
    fn release(self, queue: &Arc<Queue>) {
        let Self { block, sequence } = self;
        if queue.known_finished(sequence) {
            return;
        }
        let mut block = Some(block);
        queue.if_open(|backend| {
            // SAFETY: all of a spare's pending uses are on this queue.
            block = block.take().and_then(|block| unsafe { block.free_in_order(backend) });
        });
        if let Some(block) = block {
            let last = Use { queue: Arc::clone(queue), sequence };
            queue.device.0.pool.free_after(Uses::from_buf([last]), block);
        }
    }
}
