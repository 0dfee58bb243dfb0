//! Read-only views.

use std::marker::PhantomData;

use super::RawView;
use crate::layout::Layout;
use crate::{Element, Result, SliceElem};

/// A read-only window on an [`Array`](crate::Array), with any strides.
///
/// Views are `Copy`, and their transforms chain. None of them touches the device.
///
/// ```
/// use kernsmith::{Array, s};
///
/// let a = Array::from_slice(&[1, 2, 3, 4, 5, 6], [6])?;
/// let view = a.reshape([2, 3])?.t().slice(s![..;-1, 1])?;
/// assert_eq!(view.to_vec()?, [6, 5, 4]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    raw: RawView<'a>,
    element: PhantomData<&'a T>,
}

impl<'a, T: Element> View<'a, T> {
    /// This view again, as [`Array::view`](crate::Array::view) gives one.
    #[inline]
    pub fn view(&self) -> Self {
        *self
    }

    /// With the axes reversed.
    #[must_use]
    pub fn t(self) -> Self {
        Self::new(self.raw.with(self.layout().transposed()))
    }

    /// The part that [`s!`](crate::s) describes.
    pub fn slice(self, entries: impl AsRef<[SliceElem]>) -> Result<Self> {
        self.raw.sliced(entries.as_ref()).map(Self::new)
    }

    /// The parts before `index` on `axis`, and from there on.
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        self.raw.split_at(axis, index).map(|(before, after)| (Self::new(before), Self::new(after)))
    }

    /// With a new axis of extent one at position `axis`.
    pub fn insert_axis(self, axis: usize) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().with_axis(axis)?)))
    }

    /// With axis `k` taken from axis `axes[k]`.
    pub fn permuted_axes(self, axes: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().permuted(axes.as_ref())?)))
    }

    /// Stretched to `shape` by NumPy's rule.
    pub fn broadcast(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().broadcast("broadcast", shape.as_ref())?)))
    }

    /// The same elements, in C order, with another shape; an error where that would take a copy.
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self::new(self.raw.with(self.layout().reshaped(shape.as_ref())?)))
    }

    /// `raw` holds elements of type `T`.
    #[inline]
    pub(super) fn new(raw: RawView<'a>) -> Self {
        Self { raw, element: PhantomData }
    }

    #[inline]
    pub(crate) fn raw(&self) -> RawView<'a> {
        self.raw
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.raw.layout
    }
}
