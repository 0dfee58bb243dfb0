//! Making, reading and overwriting an array's elements: the methods that queue work.

mod format;
mod pinned;
mod transfer;

pub use pinned::PinnedBuffer;
#[cfg(feature = "cudarc")]
pub(crate) use transfer::check_length;

use crate::kernel::{Arg, copy};
use crate::layout::Layout;
use crate::stream::submit;
use crate::{Array, Device, Element, Error, Input, Result, View, ViewMut};

impl<T: Element> Array<T> {
    /// An array of `data`, taken in C order.
    pub fn from_slice(data: &[T], shape: impl AsRef<[usize]>) -> Result<Self> {
        Self::upload("Array::from_slice", data, shape.as_ref())
    }

    /// An array whose bytes are all zero.
    pub fn zeros(shape: impl AsRef<[usize]>) -> Result<Self> {
        const OPERATION: &str = "Array::zeros";
        let layout = Layout::contiguous(OPERATION, shape.as_ref())?;
        let bytes = layout.bytes(OPERATION, size_of::<T>())?;
        submit(OPERATION, |submission| {
            let storage = submission.allocate(bytes)?;
            // SAFETY: these bytes were just allocated, to the layout's size.
            unsafe {
                submission.memset(storage.address(), 0, bytes)?;
                Ok(Self::from_storage(storage, layout))
            }
        })
    }

    /// An array whose elements are all `value`.
    pub fn full(shape: impl AsRef<[usize]>, value: T) -> Result<Self> {
        Self::filled("Array::full", shape.as_ref(), value)
    }

    /// An array that is not filled. A kernel's own results never are, so this is for an array that
    /// is written in parts, or by another library.
    ///
    /// # Safety
    ///
    /// No element is read before it has been written: not by a download, nor by `Debug`, nor by a
    /// kernel that takes it as an input, or as an output that it updates.
    #[doc(alias = "empty")]
    pub unsafe fn uninit(shape: impl AsRef<[usize]>) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::unfilled("Array::uninit", shape.as_ref()) }
    }

    /// A copy, made on the current stream. An array is not `Clone`, since a copy can fail.
    #[doc(alias("clone", "copy"))]
    pub fn try_clone(&self) -> Result<Self> {
        Self::filled("try_clone", self.shape(), self)
    }

    /// # Safety
    ///
    /// As for [`Self::uninit`].
    #[doc(hidden)]
    pub unsafe fn unfilled(operation: &'static str, shape: &[usize]) -> Result<Self> {
        let layout = Layout::contiguous(operation, shape)?;
        let bytes = layout.bytes(operation, size_of::<T>())?;
        let storage = submit(operation, |submission| submission.allocate(bytes))?;
        // SAFETY: the storage has the layout's size, and the rest is the caller's promise.
        Ok(unsafe { Self::from_storage(storage, layout) })
    }

    fn filled(operation: &'static str, shape: &[usize], input: impl Input<T>) -> Result<Self> {
        // SAFETY: the user gets the array only once it is written.
        unsafe {
            let array = Self::unfilled(operation, shape)?;
            copy::assign(operation, input.arg(), array.raw()).map(|()| array)
        }
    }
}

macro_rules! readable {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// Waits for the elements, and returns them in C order.
            ///
            /// If a kernel that they were computed from faulted, that is the error.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                transfer::download("to_vec", self.view())
            }

            /// Waits for the only element, and returns it.
            pub fn item(&self) -> Result<T> {
                if self.len() != 1 {
                    return Err(Error::NotOneElement { shape: self.shape().to_vec() });
                }
                Ok(transfer::download("item", self.view())?[0])
            }

            /// A C-contiguous copy on `device`. Between devices it waits, and goes through the host.
            pub fn to_device(&self, device: &Device) -> Result<Array<T>> {
                transfer::to_device(self.view(), *device)
            }

            /// A C-contiguous copy, made on the current stream.
            pub fn to_owned(&self) -> Result<Array<T>> {
                Array::filled("to_owned", self.shape(), self.view())
            }

            /// Queues a copy of the elements, in C order, into `buffer`, and does not wait for it.
            pub fn copy_to_pinned(&self, buffer: &mut PinnedBuffer<T>) -> Result<()> {
                buffer.download(self.raw())
            }
        }
    )*};
}

macro_rules! writable {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// Sets every element to `value`.
            pub fn fill(&mut self, value: T) -> Result<()> {
                // SAFETY: the types agree, and `self` is borrowed mutably.
                unsafe { copy::assign("fill", Arg::value(&value), self.raw()) }
            }

            /// Overwrites the elements with `input`, which broadcasts to this shape.
            pub fn assign(&mut self, input: impl Input<T>) -> Result<()> {
                // SAFETY: as above.
                unsafe { copy::assign("assign", input.arg(), self.raw()) }
            }

            /// Overwrites the elements with `data`, taken in C order.
            pub fn copy_from_slice(&mut self, data: &[T]) -> Result<()> {
                transfer::overwrite(self.view_mut(), data)
            }

            /// Queues a copy of `buffer`, taken in C order, and does not wait for it.
            pub fn copy_from_pinned(&mut self, buffer: &PinnedBuffer<T>) -> Result<()> {
                buffer.upload("copy_from_pinned", self.raw())
            }
        }
    )*};
}

readable!(Array<T>, View<'_, T>, ViewMut<'_, T>);
writable!(Array<T>, ViewMut<'_, T>);
