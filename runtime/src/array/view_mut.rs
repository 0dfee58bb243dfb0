//! Mutable views.

use std::marker::PhantomData;

use super::{RawView, View};
use crate::layout::Layout;
use crate::{Element, Result, SliceElem};

/// A window on an [`Array`](crate::Array) that kernels may write. It borrows the array exclusively.
///
/// Its transforms consume it; [`view_mut`](Self::view_mut) reborrows, to keep the original. It
/// cannot be broadcast, so no two of its coordinates name one element.
///
/// ```
/// use kernsmith::{Array, s};
///
/// let mut a = Array::<i32>::zeros([2, 2])?;
/// let mut columns = a.view_mut().t();
/// columns.view_mut().slice_mut(s![0, ..])?.copy_from_slice(&[1, 2])?;
/// columns.slice_mut(s![1, ..])?.fill(9)?;
/// assert_eq!(a.to_vec()?, [1, 9, 2, 9]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub struct ViewMut<'a, T> {
    raw: RawView<'a>,
    element: PhantomData<&'a mut T>,
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// A read-only view of the same elements.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View::new(self.raw)
    }

    /// A shorter borrow of the same elements.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.raw)
    }

    /// With the axes reversed.
    #[must_use]
    pub fn t(self) -> Self {
        Self::new(self.raw.with(self.layout().transposed()))
    }

    /// The part that [`s!`](crate::s) describes.
    pub fn slice_mut(self, entries: impl AsRef<[SliceElem]>) -> Result<Self> {
        self.raw.sliced(entries.as_ref()).map(Self::new)
    }

    /// The same as [`slice_mut`](Self::slice_mut).
    pub fn slice(self, entries: impl AsRef<[SliceElem]>) -> Result<Self> {
        self.slice_mut(entries)
    }

    /// The parts before `index` on `axis`, and from there on. One call may write both, or read one
    /// and write the other.
    ///
    /// ```
    /// let mut a = kernsmith::Array::from_slice(&[1, 2, 3, 4], [4])?;
    /// let (front, mut back) = a.view_mut().split_at(0, 2)?;
    /// back.assign(&front)?;
    /// assert_eq!(a.to_vec()?, [1, 2, 1, 2]);
    /// # Ok::<(), kernsmith::Error>(())
    /// ```
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        let (before, after) = self.raw.split_at(axis, index)?;
        self.raw.storage.lock().is_split = true;
        Ok((Self::new(before), Self::new(after)))
    }

    /// With a new axis of extent one at position `axis`.
    pub fn insert_axis(self, axis: usize) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().with_axis(axis)?)))
    }

    /// With axis `k` taken from axis `axes[k]`.
    pub fn permuted_axes(self, axes: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().permuted(axes.as_ref())?)))
    }

    /// The same elements, in C order, with another shape; an error where that would take a copy.
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().reshaped(shape.as_ref())?)))
    }

    /// `raw` holds distinct elements of type `T`, borrowed exclusively.
    #[inline]
    pub(super) fn new(raw: RawView<'a>) -> Self {
        Self { raw, element: PhantomData }
    }

    #[inline]
    pub(crate) fn raw(&self) -> RawView<'_> {
        self.raw
    }

    #[cfg(feature = "cudarc")]
    pub(crate) fn into_raw(self) -> RawView<'a> {
        self.raw
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.raw.layout
    }
}
