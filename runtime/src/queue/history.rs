//! The ordering rule: a read follows the last write, and a write follows every use.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Queue;
use crate::Result;

/// A submission that touched something.
#[derive(Clone)]
pub(crate) struct Use {
    pub queue: Arc<Queue>,
    pub sequence: u64,
}

pub(crate) type Uses = SmallVec<[Use; 1]>;

/// The uses of one piece of memory that later ones may have to wait for.
#[derive(Default)]
pub(crate) struct History {
    /// The last use on each queue since the last write, which every one of them already follows.
    uses: Uses,
    /// The last write, on the queue of `uses[0]`; or 0, if it is known to have finished.
    written: u64,
}

impl History {
    /// Memory that `queue` has just allocated.
    #[inline]
    pub fn written_by(queue: Arc<Queue>, sequence: u64) -> Self {
        Self { uses: Uses::from_buf([Use { queue, sequence }]), written: sequence }
    }

    /// Orders submission `sequence` of `queue` as a reader.
    #[inline]
    pub fn read(
        &mut self,
        operation: &'static str,
        queue: &Arc<Queue>,
        sequence: u64,
    ) -> Result<()> {
        match self.uses.iter_mut().find(|last| Arc::ptr_eq(&last.queue, queue)) {
            Some(last) => last.sequence = sequence,
            None => self.add_reader(operation, Use { queue: Arc::clone(queue), sequence })?,
        }
        Ok(())
    }

    /// Orders submission `sequence` of `queue` as a writer.
    #[inline]
    pub fn write(
        &mut self,
        operation: &'static str,
        queue: &Arc<Queue>,
        sequence: u64,
    ) -> Result<()> {
        match &mut self.uses[..] {
            [last] if Arc::ptr_eq(&last.queue, queue) => last.sequence = sequence,
            _ => self.take_over(operation, Use { queue: Arc::clone(queue), sequence })?,
        }
        self.written = sequence;
        Ok(())
    }

    /// Whether every use can be waited for.
    pub fn is_issued(&self) -> bool {
        self.uses.iter().all(|last| last.sequence <= last.queue.issued())
    }

    /// The uses that a write or a free must follow.
    #[inline]
    pub fn latest(&self) -> &[Use] {
        &self.uses[usize::from(self.write_is_implied())..]
    }

    /// As [`History::latest`], for memory that is being freed.
    #[inline]
    pub fn into_latest(mut self) -> Uses {
        if self.write_is_implied() {
            self.uses.swap_remove(0);
        }
        self.uses
    }

    /// Whether the writer's queue has done nothing since, so that following any reader will do.
    #[inline]
    fn write_is_implied(&self) -> bool {
        self.uses.len() > 1 && self.uses[0].sequence == self.written
    }

    #[cold]
    fn add_reader(&mut self, operation: &'static str, reader: Use) -> Result<()> {
        if let Some(writer) = self.uses.first() {
            reader.queue.order_after(operation, &writer.queue, self.written)?;
        }
        // Forgetting finished readers bounds the list. Any finished use also proves the write.
        let before = self.uses.len();
        self.uses.retain(|last| !last.queue.known_finished(last.sequence));
        if self.uses.len() < before {
            self.written = 0;
        }
        self.uses.push(reader);
        Ok(())
    }

    #[cold]
    fn take_over(&mut self, operation: &'static str, writer: Use) -> Result<()> {
        for last in self.latest().iter().filter(|last| !Arc::ptr_eq(&last.queue, &writer.queue)) {
            writer.queue.order_after(operation, &last.queue, last.sequence)?;
        }
        self.uses.clear();
        self.uses.push(writer);
        Ok(())
    }
}
