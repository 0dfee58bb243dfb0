//! How a kernel's bad subscript reaches the host: through small records in memory that both see.
//!
//! A kernel that can fault is given its stream's record and one for each output. It writes them
//! only on a fault, so the host pays nothing but a look when it next waits anyway.

mod suspects;

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use kernsmith_abi::call::{
    FAULT_EMPTY_SEGMENT, FAULT_OFFSETS, FAULT_PANIC, FaultOrigin, FaultRecord,
};
pub(crate) use suspects::{Region, Suspects};

use crate::memory::HostBlock;
use crate::process::lock;
use crate::{Device, Error, Result};

/// The names with which a kernel's faults are reported.
#[derive(Debug)]
pub struct FaultSource {
    /// The kernel.
    pub kernel: &'static str,
    /// Its parameters, in order.
    pub parameters: &'static [&'static str],
    /// The places where it can panic.
    pub panics: &'static [PanicSite],
}

/// A place where a kernel written in Rust can panic.
#[derive(Clone, Copy, Debug)]
pub struct PanicSite {
    /// The source file.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// The literal message.
    pub message: &'static str,
}

impl FaultSource {
    /// For a kernel whose only faults are bad offsets.
    pub const fn named(kernel: &'static str) -> Self {
        Self { kernel, parameters: &[], panics: &[] }
    }

    pub(crate) fn origin(&'static self, tag: u64) -> FaultOrigin {
        FaultOrigin { tag, kernel: std::ptr::from_ref(self) as u64 }
    }
}

/// A tag that is greater than every earlier one.
pub(crate) fn next_tag() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// What to consult, once an array's last write has finished, to learn whether it faulted.
pub(crate) struct Watch {
    pub record: Arc<Record>,
    pub tags: RangeInclusive<u64>,
}

impl Watch {
    pub fn check(&self) -> Result<()> {
        let tag = self.record.word(std::mem::offset_of!(FaultRecord, tag)).load(Acquire);
        self.tags.contains(&tag).then(|| self.record.describe()).flatten().map_or(Ok(()), Err)
    }
}

/// One [`FaultRecord`]. Its holder keeps it until the kernels that know its address have finished.
pub(crate) struct Record {
    device: Device,
    address: u64,
    /// The address of the [`Reports`] that took it on last, which alone reports it.
    watcher: AtomicUsize,
}

impl Record {
    pub const BYTES: usize = size_of::<FaultRecord>();

    pub fn new(operation: &'static str, device: Device) -> Result<Arc<Self>> {
        loop {
            if let Some(address) = lock(&device.0.records.0).pop() {
                // SAFETY: no one else has this slot, and slabs are never freed.
                unsafe { (address as *mut u8).write_bytes(0, Self::BYTES) };
                return Ok(Arc::new(Self { device, address, watcher: AtomicUsize::new(0) }));
            }
            device.0.records.reserve(operation, device)?;
        }
    }

    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The latest fault of any call, which is then forgotten.
    fn take(&self) -> Option<Error> {
        let tag = self.word(std::mem::offset_of!(FaultRecord, tag));
        let error = (tag.load(Acquire) != 0).then(|| self.describe())??;
        tag.store(0, Relaxed);
        Some(error)
    }

    fn describe(&self) -> Option<Error> {
        let kernel = self.word(std::mem::offset_of!(FaultRecord, kernel)).load(Relaxed);
        let detail = self.word(std::mem::offset_of!(FaultRecord, detail)).load(Relaxed);
        // SAFETY: the word is zero, or a kernel's copy of what `FaultSource::origin` gave it.
        let source = unsafe { (kernel as *const FaultSource).as_ref() }?;
        let (operation, value) = (source.kernel, detail as i64 >> 16);
        if detail & 0xff == FAULT_EMPTY_SEGMENT {
            return Some(Error::EmptySegment { operation, segment: value });
        }
        if detail & 0xff == FAULT_OFFSETS {
            return Some(Error::InvalidOffsets { operation, value });
        }
        if detail & 0xff == FAULT_PANIC {
            let &PanicSite { file, line, message } = source.panics.get(value as usize)?;
            return Some(Error::KernelPanicked { operation, file, line, message });
        }
        let parameter = source.parameters.get(usize::from((detail >> 8) as u8)).unwrap_or(&"?");
        Some(Error::SubscriptOutOfRange { operation, parameter, subscript: value })
    }

    /// Atomic, since a later kernel may be writing while we read.
    fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: the slot is aligned and never freed, and `offset` is that of one of its words.
        unsafe { AtomicU64::from_ptr((self.address as usize + offset) as *mut u64) }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if !crate::process::is_forked() {
            lock(&self.device.0.records.0).push(self.address);
        }
    }
}

/// A device's unused records.
#[derive(Default)]
pub(crate) struct Records(Mutex<Vec<u64>>);

impl Records {
    pub fn reserve(&self, operation: &'static str, device: Device) -> Result<()> {
        const SLAB_RECORDS: usize = 4096;
        let slab = HostBlock::new(operation, device, SLAB_RECORDS * Record::BYTES)?.leak();
        lock(&self.0).extend((slab..).step_by(Record::BYTES).take(SLAB_RECORDS));
        Ok(())
    }
}

/// What a stream's `synchronize` has to report.
#[derive(Default)]
pub(crate) struct Reports(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    /// The first error since the last report.
    error: Option<Error>,
    /// The stream's own record, and those of the graphs launched on it.
    records: Vec<Arc<Record>>,
}

impl Reports {
    pub fn post(&self, error: Error) {
        lock(&self.0).error.get_or_insert(error);
    }

    pub fn watch(&self, record: &Arc<Record>) {
        let mut pending = lock(&self.0);
        record.watcher.store(self.identity(), Relaxed);
        if !pending.records.iter().any(|watched| Arc::ptr_eq(watched, record)) {
            pending.collect(self.identity());
            pending.records.push(Arc::clone(record));
        }
    }

    pub fn take(&self) -> Option<Error> {
        let mut pending = lock(&self.0);
        pending.collect(self.identity());
        pending.error.take()
    }

    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn clear(&self) {
        *lock(&self.0) = Pending::default();
    }
}

impl Pending {
    fn collect(&mut self, watcher: usize) {
        self.records.retain(|record| record.watcher.load(Relaxed) == watcher);
        self.records.retain(|record| {
            let may_be_written_again = Arc::strong_count(record) > 1;
            if let Some(fault) = record.take() {
                self.error.get_or_insert(fault);
            }
            may_be_written_again
        });
    }
}
