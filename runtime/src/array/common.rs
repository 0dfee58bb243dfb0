//! The methods that arrays and views share.

use super::{Array, PinnedBuffer, View, ViewMut, transfer};
use crate::interop::{DevicePtr, DevicePtrMut};
use crate::kernel::{Arg, copy};
use crate::{Device, Element, Error, Input, Result};

macro_rules! readable {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// The extent of each axis.
            #[inline]
            pub fn shape(&self) -> &[usize] {
                self.layout().shape()
            }

            /// The distance between neighbours on each axis, in elements.
            #[inline]
            pub fn strides(&self) -> &[isize] {
                self.layout().strides()
            }

            /// The number of axes.
            #[inline]
            pub fn ndim(&self) -> usize {
                self.layout().rank()
            }

            /// The number of elements.
            #[inline]
            pub fn len(&self) -> usize {
                self.layout().len()
            }

            /// Whether there are no elements.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.layout().is_empty()
            }

            /// Whether the elements lie in C order, without gaps.
            pub fn is_contiguous(&self) -> bool {
                self.layout().is_contiguous()
            }

            /// The device that holds the elements.
            pub fn device(&self) -> Device {
                self.raw().storage.device()
            }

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

            /// Lends the elements to another library, which writes them on the current stream.
            pub fn device_ptr_mut(&mut self) -> Result<DevicePtrMut<'_, T>> {
                DevicePtrMut::new(self.raw())
            }
        }
    )*};
}

readable!(Array<T>, View<'_, T>, ViewMut<'_, T>);
writable!(Array<T>, ViewMut<'_, T>);
