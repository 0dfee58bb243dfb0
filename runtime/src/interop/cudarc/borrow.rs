//! Runs kernels on cudarc's slices.

use cudarc::driver::{DevicePtr, DevicePtrMut};

use crate::contents::check_length;
use crate::interop::pointer::check_address;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::stream::current;
use crate::{Array, Element, Result, Stream, View, ViewMut};

/// Calls `f` with a `CudaSlice` or `CudaView` as a C-contiguous view of `shape`, without a copy.
///
/// `f` may use the view on any stream, but not in a graph. That work follows cudarc's earlier
/// writes of the slice, and cudarc's later writes follow it. Nothing blocks the host.
pub fn with_view<T: Element, R>(
    slice: &impl DevicePtr<T>,
    shape: impl AsRef<[usize]>,
    f: impl FnOnce(View<'_, T>) -> Result<R>,
) -> Result<R> {
    const OPERATION: &str = "with_view";
    let stream = Stream::from_cudarc(slice.stream())?;
    current::forbid_capture(OPERATION, "borrowing cudarc's memory")?;
    let (address, _record) = slice.device_ptr(slice.stream());
    // SAFETY: the slice is borrowed until after `borrowed` has gone, and is only read.
    let borrowed =
        unsafe { Borrowed::new(OPERATION, stream, address, slice.len(), shape.as_ref()) }?;
    f(borrowed.array.view())
}

/// As [`with_view`], for writing: the work follows all of cudarc's earlier uses, and all its later
/// uses follow the work.
pub fn with_view_mut<T: Element, R>(
    slice: &mut impl DevicePtrMut<T>,
    shape: impl AsRef<[usize]>,
    f: impl FnOnce(ViewMut<'_, T>) -> Result<R>,
) -> Result<R> {
    const OPERATION: &str = "with_view_mut";
    let (theirs, len) = (slice.stream().clone(), slice.len());
    let stream = Stream::from_cudarc(&theirs)?;
    current::forbid_capture(OPERATION, "borrowing cudarc's memory")?;
    let (address, _record) = slice.device_ptr_mut(&theirs);
    // SAFETY: the slice is borrowed exclusively until after `borrowed` has gone.
    let mut borrowed = unsafe { Borrowed::new(OPERATION, stream, address, len, shape.as_ref()) }?;
    f(borrowed.array.view_mut())
}

/// Counts as a write on the slice's own stream at both ends of its life. The first makes our work
/// follow that stream's, and the second makes that stream follow ours.
struct Borrowed<T: Element> {
    array: Array<T>,
    stream: Stream,
    operation: &'static str,
}

impl<T: Element> Borrowed<T> {
    /// # Safety
    ///
    /// `len` elements at `address` are `stream`'s to use until the result is dropped.
    unsafe fn new(
        operation: &'static str,
        stream: Stream,
        address: u64,
        len: usize,
        shape: &[usize],
    ) -> Result<Self> {
        let layout = Layout::contiguous(operation, shape)?;
        check_length(operation, &layout, len)?;
        check_address::<T>(operation, address, &layout)?;
        let storage = Storage::borrowed(stream.device(), address);
        stream.submit(operation, |submission| submission.write(&storage))?;
        // SAFETY: the caller's promise, and the length was checked.
        Ok(Self { array: unsafe { Array::from_storage(storage, layout) }, stream, operation })
    }
}

impl<T: Element> Drop for Borrowed<T> {
    fn drop(&mut self) {
        self.stream.declare_late(self.operation, self.array.raw().storage, true);
    }
}
