//! What a stream notes while it is being captured, in place of ordering anything.

use std::collections::BTreeMap;

use super::Stream;
use crate::fault::{Region, Suspects};
use crate::memory::Storage;
use crate::{Error, Result};

pub(super) type Job = Box<dyn Fn() + Send + Sync>;

pub(super) struct Capture {
    /// The stream that was current before. Allocations really happen, and they happen there.
    parent: Stream,
    /// By identity, which is also the order in which a launch locks them.
    pub accesses: BTreeMap<usize, Access>,
    /// A host stream's work. The driver records a GPU's.
    pub jobs: Vec<Job>,
}

/// What a graph does to one piece of memory.
pub(super) struct Access {
    pub storage: Storage,
    /// The parts that its calls write.
    written: Vec<Region>,
    suspects: Suspects,
    erases_record: bool,
}

impl Capture {
    pub fn new(parent: Stream) -> Self {
        Self { parent, accesses: BTreeMap::new(), jobs: Vec::new() }
    }

    #[cold]
    pub fn touch(&mut self, operation: &'static str, storage: &Storage) -> Result<&mut Access> {
        if storage.is_borrowed() {
            return Err(Error::InCapture {
                operation,
                action: "memory that the graph cannot keep",
            });
        }
        Ok(self.accesses.entry(storage.identity()).or_insert_with(|| Access {
            storage: storage.clone(),
            written: Vec::new(),
            suspects: Suspects::default(),
            erases_record: false,
        }))
    }

    /// Memory that reads as zero until the graph first runs.
    #[cold]
    pub fn allocate(&mut self, operation: &'static str, bytes: usize) -> Result<Storage> {
        let storage = self.parent.submit(operation, |submission| {
            let storage = submission.allocate(bytes)?;
            // SAFETY: these bytes were just allocated by this submission.
            unsafe { submission.memset(storage.address(), 0, bytes) }.map(|()| storage)
        })?;
        self.touch(operation, &storage)?.write(Region::ALL);
        Ok(storage)
    }
}

impl Access {
    pub fn write(&mut self, part: Region) {
        if self.written.last() != Some(&part) {
            self.written.push(part);
        }
        self.suspects.overwrite(|| part);
    }

    pub fn writes(&self) -> bool {
        !self.written.is_empty()
    }

    /// Does to the memory's `suspects` what a replay does.
    pub fn replay(&self, suspects: &mut Suspects) {
        match self.erases_record {
            true => suspects.clone_from(&self.suspects),
            false => self.written.iter().for_each(|&part| suspects.overwrite(|| part)),
        }
    }

    /// Returns whether the graph has yet to erase the fault record.
    pub fn expect_fault(&mut self, tag: u64, part: Region) -> bool {
        self.suspects.add(tag, part);
        !std::mem::replace(&mut self.erases_record, true)
    }
}
