//! The host memory in which faults are reported.

use std::sync::Mutex;

use kernsmith_abi::call::FaultRecord;

use super::source::{Fault, FaultSource};
use crate::error::Result;
use crate::process::lock;

pub(crate) const RECORD_BYTES: usize = size_of::<FaultRecord>();

/// The fault in the record at `address`, if any.
///
/// # Safety
///
/// The record is part of a [`Sheet`], and the work that writes it has finished.
pub(super) unsafe fn read(address: u64) -> Option<Fault> {
    // SAFETY: the caller's promise. `kernel` is zero, or a copy of `FaultSource::origin`'s.
    unsafe {
        let FaultRecord { kernel, detail } = (address as *const FaultRecord).read();
        Some(Fault { source: (kernel as *const FaultSource).as_ref()?, detail })
    }
}

/// Adjacent records. Their holder keeps them until the work that writes them has finished.
pub(crate) struct Sheet {
    home: &'static Records,
    address: u64,
    len: usize,
}

impl Sheet {
    /// The most records in one.
    pub const MAX_LEN: usize = 128;

    /// The address of a record.
    #[inline]
    pub fn record(&self, index: usize) -> u64 {
        self.address + (index * RECORD_BYTES) as u64
    }

    pub(super) fn is_single(&self) -> bool {
        self.len == 1
    }

    /// # Safety
    ///
    /// The work that writes the records has finished.
    pub(super) unsafe fn first_fault(&self) -> Option<Fault> {
        // SAFETY: the caller's promise.
        (0..self.len).find_map(|index| unsafe { read(self.record(index)) })
    }
}

impl Drop for Sheet {
    fn drop(&mut self) {
        lock(&self.home.0).free[class(self.len)].push(self.address);
    }
}

/// A device's unused records.
#[derive(Default)]
pub(crate) struct Records(Mutex<Unused>);

#[derive(Default)]
struct Unused {
    /// Runs of 1, 2, 4 and so on records.
    free: [Vec<u64>; Sheet::MAX_LEN.ilog2() as usize + 1],
}

fn class(len: usize) -> usize {
    len.next_power_of_two().ilog2() as usize
}

impl Records {
    /// How much memory is added at a time.
    pub const SLAB_BYTES: usize = 64 * Sheet::MAX_LEN * RECORD_BYTES;

    /// # Safety
    ///
    /// `slab` starts [`Self::SLAB_BYTES`] aligned bytes that the device can write, and that are
    /// never freed or used for anything else.
    pub unsafe fn add(&self, slab: u64) {
        let runs = (slab..slab + Self::SLAB_BYTES as u64).step_by(Sheet::MAX_LEN * RECORD_BYTES);
        lock(&self.0).free[class(Sheet::MAX_LEN)].extend(runs);
    }

    /// From 1 to [`Sheet::MAX_LEN`] blank records. `grow` is to [`add`](Self::add) a slab.
    pub fn take(&'static self, len: usize, grow: impl Fn() -> Result<()>) -> Result<Sheet> {
        loop {
            let run = lock(&self.0).take(class(len));
            if let Some(address) = run {
                // SAFETY: no one else has these records, and slabs are never freed.
                unsafe { (address as *mut u8).write_bytes(0, len * RECORD_BYTES) };
                return Ok(Sheet { home: self, address, len });
            }
            grow()?;
        }
    }
}

impl Unused {
    fn take(&mut self, class: usize) -> Option<u64> {
        self.free.get_mut(class)?.pop().or_else(|| {
            let pair = self.take(class + 1)?;
            self.free[class].push(pair + (RECORD_BYTES << class) as u64);
            Some(pair)
        })
    }
}
