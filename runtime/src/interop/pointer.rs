//! Raw pointers, out of arrays and into them.

use std::marker::PhantomData;

use crate::array::RawView;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::stream::{current, submit};
use crate::{Array, Element, Error, Result, Stream, View, ViewMut};

/// Tells the ordering code about work that it cannot see.
struct Loan<'a> {
    storage: &'a Storage,
    address: u64,
    stream: Stream,
    writes: bool,
}

impl<'a> Loan<'a> {
    fn new(operation: &'static str, view: RawView<'a>, writes: bool) -> Result<Self> {
        let stream = current::stream(operation)?;
        submit(operation, |submission| {
            // The borrower may build on the old contents, so their faults stay.
            if writes { submission.write(view.storage) } else { submission.read(view.storage) }
        })?;
        Ok(Self { storage: view.storage, address: view.address, stream, writes })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // The borrower's work came after the first declaration, so it takes a second to cover it.
        self.stream.declare_late("device_ptr", self.storage, self.writes);
    }
}

/// An array's address, lent for reading. See [`View::device_ptr`](crate::View::device_ptr).
///
/// Work queued on [`stream`](Self::stream) while this guard lives follows the array's last write,
/// and later writes follow it. Drop the guard once that work is queued; there is no need to wait.
/// On the host device, use the pointer in a [`host_fn`](Stream::host_fn), or after synchronizing.
pub struct DevicePtr<'a, T>(Loan<'a>, PhantomData<*const T>);

impl<'a, T> DevicePtr<'a, T> {
    pub(crate) fn new(view: RawView<'a>) -> Result<Self> {
        Ok(Self(Loan::new("device_ptr", view, false)?, PhantomData))
    }

    /// The address of the element whose coordinates are all zero.
    pub fn as_ptr(&self) -> *const T {
        self.0.address as _
    }

    /// The stream on which the pointer may be used.
    pub fn stream(&self) -> &Stream {
        &self.0.stream
    }
}

/// An array's address, lent for writing. See [`Array::device_ptr_mut`].
///
/// As [`DevicePtr`], but the work follows every earlier use, and every later use follows it.
pub struct DevicePtrMut<'a, T>(Loan<'a>, PhantomData<*mut T>);

impl<'a, T> DevicePtrMut<'a, T> {
    pub(crate) fn new(view: RawView<'a>) -> Result<Self> {
        Ok(Self(Loan::new("device_ptr_mut", view, true)?, PhantomData))
    }

    /// The address of the element whose coordinates are all zero.
    pub fn as_mut_ptr(&self) -> *mut T {
        self.0.address as _
    }

    /// The stream on which the pointer may be used.
    pub fn stream(&self) -> &Stream {
        &self.0.stream
    }
}

macro_rules! readable {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// Lends the elements to another library, which reads them on the current stream.
            pub fn device_ptr(&self) -> Result<DevicePtr<'_, T>> {
                DevicePtr::new(self.raw())
            }
        }
    )*};
}

macro_rules! writable {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// Lends the elements to another library, which writes them on the current stream.
            pub fn device_ptr_mut(&mut self) -> Result<DevicePtrMut<'_, T>> {
                DevicePtrMut::new(self.raw())
            }
        }
    )*};
}

readable!(Array<T>, View<'_, T>, ViewMut<'_, T>);
writable!(Array<T>, ViewMut<'_, T>);

impl<T: Element> Array<T> {
    /// An array over someone else's memory on the current device, without a copy.
    ///
    /// `pointer` is to the element whose coordinates are all zero, and `strides` are in elements.
    /// Every use of the array follows the work already on the current stream. `owner` is dropped,
    /// by a later call on any thread, once the array has gone and its work has finished.
    ///
    /// # Safety
    ///
    /// The elements lie in the current device's memory, and are initialised by that work. Until
    /// `owner` is dropped they stay valid, and anyone else who touches them orders their own work
    /// against ours.
    pub unsafe fn from_raw_parts(
        pointer: *mut T,
        shape: &[usize],
        strides: &[isize],
        owner: impl Send + 'static,
    ) -> Result<Self> {
        const OPERATION: &str = "Array::from_raw_parts";
        let layout = Layout::new(OPERATION, shape, strides)?;
        if layout.may_overlap() {
            let (shape, strides, reason) = (shape.to_vec(), strides.to_vec(), "may overlap itself");
            return Err(Error::InvalidStrides { operation: OPERATION, shape, strides, reason });
        }
        // SAFETY: the caller's promise.
        unsafe { Self::adopt(OPERATION, pointer as u64, layout, Box::new(owner)) }
    }

    /// # Safety
    ///
    /// As for [`Array::from_raw_parts`]. If the layout overlaps, the array is never written.
    pub(crate) unsafe fn adopt(
        operation: &'static str,
        address: u64,
        layout: Layout,
        owner: Box<dyn Send>,
    ) -> Result<Self> {
        check_address::<T>(operation, address, &layout)?;
        current::forbid_capture(operation, "importing memory")?;
        let storage = Storage::foreign(current::stream(operation)?.device(), address, owner);
        submit(operation, |submission| submission.write(&storage))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::from_storage(storage, layout) })
    }
}

pub(super) fn check_address<T>(
    operation: &'static str,
    address: u64,
    layout: &Layout,
) -> Result<()> {
    let alignment = align_of::<T>();
    if layout.is_empty() || address != 0 && address.is_multiple_of(alignment as u64) {
        return Ok(());
    }
    Err(Error::InvalidPointer { operation, address, alignment })
}
