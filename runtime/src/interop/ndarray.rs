//! Conversions to and from ndarray.

use ndarray::{ArrayD, ArrayRef, Dimension};

use crate::layout::Layout;
use crate::{Array, Device, Element, Error, Result, View, ViewMut};

const FROM: &str = "Array::from_ndarray";

impl<T: Element> Array<T> {
    /// A C-contiguous copy of an ndarray array or view, of any layout.
    ///
    /// ```
    /// let a = kernsmith::Array::from_ndarray(&ndarray::array![[1, 2], [3, 4]].t())?;
    /// assert_eq!(a.to_ndarray()?, ndarray::array![[1, 3], [2, 4]].into_dyn());
    /// # Ok::<(), kernsmith::Error>(())
    /// ```
    pub fn from_ndarray<D: Dimension>(array: &ArrayRef<T, D>) -> Result<Self> {
        if let Some(elements) = array.as_slice() {
            return Self::upload(FROM, elements, array.shape());
        }
        let bytes = Layout::contiguous(FROM, array.shape())?.bytes(FROM, size_of::<T>())?;
        let mut elements = Vec::new();
        elements
            .try_reserve_exact(array.len())
            .map_err(|_| Error::OutOfHostMemory { operation: FROM, bytes })?;
        array.iter().for_each(|&element| elements.push(element));
        Self::upload(FROM, &elements, array.shape())
    }
}

/// As [`Array::from_ndarray`], but the host device takes over a C-contiguous array without a copy.
impl<T: Element, D: Dimension + 'static> TryFrom<ndarray::Array<T, D>> for Array<T> {
    type Error = Error;

    fn try_from(array: ndarray::Array<T, D>) -> Result<Self> {
        if !(array.is_standard_layout() && Device::current()?.is_host()) {
            return Self::from_ndarray(&array);
        }
        let layout = Layout::contiguous(FROM, array.shape())?;
        let (mut elements, first) = array.into_raw_vec_and_offset();
        let address = elements.as_mut_ptr().wrapping_add(first.unwrap_or(0)) as u64;
        // SAFETY: the vector holds the elements from `first` on, and nothing else can reach it.
        unsafe { Self::adopt(FROM, address, layout, Box::new(elements)) }
    }
}

macro_rules! to_ndarray {
    ($($array:ty),*) => {$(
        impl<T: Element> $array {
            /// Waits for the elements, and returns them as an ndarray array in C order.
            pub fn to_ndarray(&self) -> Result<ArrayD<T>> {
                ArrayD::from_shape_vec(self.shape(), self.to_vec()?).map_err(|_| {
                    Error::ShapeOverflow { operation: "to_ndarray", shape: self.shape().to_vec() }
                })
            }
        }
    )*};
}

to_ndarray!(Array<T>, View<'_, T>, ViewMut<'_, T>);
