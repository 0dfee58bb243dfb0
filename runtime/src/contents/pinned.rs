//! Host buffers for copies that overlap with other work.

use std::marker::PhantomData;
use std::{fmt, slice};

use super::transfer::check_length;
use crate::array::{Array, RawView};
use crate::fault::{self, Checks, Region};
use crate::layout::Layout;
use crate::memory::Storage;
use crate::queue::Uses;
use crate::stream::{current, submit};
use crate::{Element, Result};

/// Page-locked host memory, which the current device copies to and from without blocking the host.
///
/// Borrowing the elements first waits for the copies that matter, and dropping the buffer leaves
/// its memory alone until they are done, so neither can come too early.
///
/// ```
/// use kernsmith::{Array, PinnedBuffer};
///
/// let mut buffer = PinnedBuffer::<f32>::zeros(4)?;
/// buffer.as_mut_slice()?.fill(1.5);
/// let a = Array::from_pinned(&buffer, [2, 2])?; // returns at once
/// buffer.as_mut_slice()?.fill(0.0); // waits for that copy
///
/// a.copy_to_pinned(&mut buffer)?;
/// assert_eq!(buffer.as_slice()?, [1.5; 4]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub struct PinnedBuffer<T> {
    storage: Storage,
    len: usize,
    /// Whether a download has left bytes that are yet to be normalised.
    downloaded: bool,
    element: PhantomData<T>,
}

impl<T: Element> PinnedBuffer<T> {
    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeros(len: usize) -> Result<Self> {
        const OPERATION: &str = "PinnedBuffer::zeros";
        let bytes = Layout::contiguous(OPERATION, &[len])?.bytes(OPERATION, size_of::<T>())?;
        let device = current::stream(OPERATION)?.device();
        let (address, lease) = device.resources().pinned.lease(OPERATION, device, bytes)?;
        // SAFETY: the lease is for at least this many bytes, and no work is using them.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        let storage = Storage::foreign(device, address, Box::new(lease));
        Ok(Self { storage, len, downloaded: false, element: PhantomData })
    }

    /// A buffer that holds a copy of `data`.
    pub fn from_slice(data: &[T]) -> Result<Self> {
        let mut buffer = Self::zeros(data.len())?;
        buffer.as_mut_slice()?.copy_from_slice(data);
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Waits for the last copy into the buffer, and returns its elements.
    ///
    /// If a kernel that they were computed from faulted, that is the error.
    pub fn as_slice(&mut self) -> Result<&[T]> {
        // Normalising is a write, so fresh elements must wait for their readers too.
        self.settle("PinnedBuffer::as_slice", self.downloaded)?;
        let mut checks = Checks::new();
        self.storage.lock().taint.pass_on(&mut checks);
        // SAFETY: the last download followed those calls, and has finished.
        unsafe { fault::verdict(&checks) }?;
        // SAFETY: the elements are valid, and no copy can write them while they are borrowed.
        Ok(unsafe { slice::from_raw_parts(self.storage.address() as *const T, self.len) })
    }

    /// Waits for all copies into and out of the buffer, and returns its elements to be overwritten.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.settle("PinnedBuffer::as_mut_slice", true)?;
        self.storage.lock().taint.clear();
        // SAFETY: the elements are valid, and no copy can touch them while they are borrowed.
        Ok(unsafe { slice::from_raw_parts_mut(self.storage.address() as *mut T, self.len) })
    }

    fn settle(&mut self, operation: &'static str, will_write: bool) -> Result<()> {
        current::forbid_capture(operation, "waiting")?;
        if !will_write {
            return Ok(());
        }
        let uses: Uses = self.storage.lock().history.latest().iter().cloned().collect();
        uses.iter().try_for_each(|last| last.queue.wait_for(operation, last.sequence))?;
        if std::mem::take(&mut self.downloaded) {
            // SAFETY: every copy has finished, and the buffer is borrowed exclusively.
            T::normalize(unsafe {
                slice::from_raw_parts_mut(self.storage.address() as _, self.bytes())
            });
        }
        Ok(())
    }

    pub(super) fn upload(&self, operation: &'static str, to: RawView<'_>) -> Result<()> {
        check_length(operation, &to.layout, self.len)?;
        to.write_packed(operation, |submission, to| {
            submission.read(&self.storage)?;
            submission.mark_end();
            // SAFETY: both ranges are declared, and hold `len` elements.
            unsafe { submission.upload_pinned(to, self.storage.address(), self.bytes()) }
        })
    }

    pub(super) fn download(&mut self, from: RawView<'_>) -> Result<()> {
        const OPERATION: &str = "copy_to_pinned";
        check_length(OPERATION, &from.layout, self.len)?;
        from.read_packed(OPERATION, |submission, address| {
            submission.overwrite(&self.storage, || Region::ALL)?;
            submission.mark_end();
            self.downloaded = true;
            // SAFETY: both ranges are declared, and hold `len` elements.
            unsafe { submission.download(self.storage.address(), address, self.bytes()) }
        })
    }

    fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl<T: Element> Array<T> {
    /// An array of `buffer`'s elements, taken in C order. Does not wait for the copy.
    pub fn from_pinned(buffer: &PinnedBuffer<T>, shape: impl AsRef<[usize]>) -> Result<Self> {
        const OPERATION: &str = "Array::from_pinned";
        let layout = Layout::contiguous(OPERATION, shape.as_ref())?;
        check_length(OPERATION, &layout, buffer.len)?;
        submit(OPERATION, |submission| {
            submission.forbid_capture("uploading")?;
            submission.read(&buffer.storage)?;
            submission.mark_end();
            let storage = submission.allocate(buffer.bytes())?;
            submission
                .produce(&storage, || Region::new(storage.address(), &layout, size_of::<T>()));
            // SAFETY: both ranges are declared, and hold the layout's elements.
            unsafe {
                submission.upload_pinned(
                    storage.address(),
                    buffer.storage.address(),
                    buffer.bytes(),
                )?;
                Ok(Self::from_storage(storage, layout))
            }
        })
    }
}

impl<T> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.storage.device();
        f.debug_struct("PinnedBuffer").field("len", &self.len).field("device", &device).finish()
    }
}
