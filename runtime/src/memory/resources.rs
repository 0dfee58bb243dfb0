//! What each device keeps until the process ends.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use super::limbo::{Limbo, Work};
use super::pinned::{HostBlock, PinnedPool};
use super::pool::Pool;
use crate::device::{Device, MAX_DEVICES};
use crate::error::Result;
use crate::fault::{Records, Sheet};
use crate::process::lock;
use crate::queue::{Queue, Use};

#[derive(Default)]
pub(crate) struct Resources {
    pub pool: Pool,
    pub pinned: PinnedPool,
    records: Records,
    pub streams: Registry,
    /// Dropping these may run users' code, so they are never swept under a lock.
    pub retired: Limbo<Use, Box<dyn Send>>,
}

impl Device {
    #[inline]
    pub(crate) fn resources(self) -> &'static Resources {
        static ALL: [LazyLock<Resources>; MAX_DEVICES] =
            [const { LazyLock::new(Resources::default) }; MAX_DEVICES];
        &ALL[self.index()]
    }

    /// Blank fault records that this device can write.
    pub(crate) fn sheet(self, operation: &'static str, len: usize) -> Result<Sheet> {
        self.resources().records.take(len, || self.add_records(operation))
    }

    pub(crate) fn add_records(self, operation: &'static str) -> Result<()> {
        let slab = HostBlock::new(operation, self, Records::SLAB_BYTES)?;
        // SAFETY: the block is of that size, and is leaked.
        unsafe { self.resources().records.add(slab.leak()) };
        Ok(())
    }

    /// Releases whatever was dropped with work pending, if that work has since finished.
    pub(crate) fn sweep(&self) {
        self.resources().retired.sweep();
        self.resources().pool.sweep();
    }
}

impl Work for Use {
    fn place(&self) -> (u64, u64) {
        (self.queue.id, self.sequence)
    }

    fn has_finished(&self) -> bool {
        self.queue.has_finished("drop", self.sequence) == Ok(true)
    }
}

/// Holds scratch memory that it can do without.
pub(crate) trait Scratch: Send + Sync {
    /// Gives it back, unless it is in use. Never waits.
    fn release(&self);
}

/// A device's open streams, for whoever must look into all their caches.
#[derive(Default)]
pub(crate) struct Registry(Mutex<BTreeMap<u64, OpenStream>>);

type OpenStream = (Arc<Queue>, Arc<dyn Scratch>);

impl Registry {
    pub fn insert(&self, queue: &Arc<Queue>, scratch: Arc<dyn Scratch>) {
        lock(&self.0).insert(queue.id, (Arc::clone(queue), scratch));
    }

    pub fn remove(&self, queue: &Queue) {
        lock(&self.0).remove(&queue.id);
    }

    pub(super) fn all(&self) -> Vec<OpenStream> {
        lock(&self.0).values().cloned().collect()
    }
}
