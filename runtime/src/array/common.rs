//! What arrays and views alike tell about themselves.

use super::{Array, View, ViewMut};
use crate::{Device, Element};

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
        }
    )*};
}

readable!(Array<T>, View<'_, T>, ViewMut<'_, T>);
