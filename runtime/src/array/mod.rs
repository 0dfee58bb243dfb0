//! Arrays, and the views that borrow them. What touches their elements is in `contents`.

mod common;
mod raw;
mod view;
mod view_mut;

use std::marker::PhantomData;

pub use raw::RawView;
pub use view::View;
pub use view_mut::ViewMut;

use crate::layout::Layout;
use crate::memory::Storage;
use crate::{Element, Result, SliceElem};

/// An n-dimensional array in a device's memory.
///
/// New arrays are C-contiguous, on the current stream's device. An array may be used from any
/// stream of that device and from any thread, and dropped with work pending.
///
/// ```
/// use kernsmith::{Array, s};
///
/// let mut a = Array::from_slice(&[1, 2, 3, 4, 5, 6], [2, 3])?;
/// a.slice_mut(s![.., 0])?.fill(0)?;
/// assert_eq!(a.t().to_vec()?, [0, 0, 2, 5, 3, 6]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub struct Array<T> {
    storage: Storage,
    layout: Layout,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    /// A view of the whole array.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View::new(self.raw())
    }

    /// A mutable view of the whole array.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.raw())
    }

    /// A view with the axes reversed.
    pub fn t(&self) -> View<'_, T> {
        self.view().t()
    }

    /// A view of the part that [`s!`](crate::s) describes.
    pub fn slice(&self, entries: impl AsRef<[SliceElem]>) -> Result<View<'_, T>> {
        self.view().slice(entries)
    }

    /// A mutable view of the part that [`s!`](crate::s) describes.
    pub fn slice_mut(&mut self, entries: impl AsRef<[SliceElem]>) -> Result<ViewMut<'_, T>> {
        self.view_mut().slice_mut(entries)
    }

    /// Views of the parts before `index` on `axis`, and from there on.
    pub fn split_at(&self, axis: usize, index: usize) -> Result<(View<'_, T>, View<'_, T>)> {
        self.view().split_at(axis, index)
    }

    /// The same as mutable views: see [`ViewMut::split_at`].
    pub fn split_at_mut(
        &mut self,
        axis: usize,
        index: usize,
    ) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.view_mut().split_at(axis, index)
    }

    /// A view with a new axis of extent one at position `axis`.
    pub fn insert_axis(&self, axis: usize) -> Result<View<'_, T>> {
        self.view().insert_axis(axis)
    }

    /// A view whose axis `k` is this array's axis `axes[k]`.
    pub fn permuted_axes(&self, axes: impl AsRef<[usize]>) -> Result<View<'_, T>> {
        self.view().permuted_axes(axes)
    }

    /// A view stretched to `shape` by NumPy's rule.
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Result<View<'_, T>> {
        self.view().broadcast(shape)
    }

    /// A view of the same elements, in C order, with another shape, of which one extent may be
    /// [`INFER`](crate::INFER). Never copies.
    pub fn reshape(&self, shape: impl AsRef<[usize]>) -> Result<View<'_, T>> {
        self.view().reshape(shape)
    }

    /// This array with another shape. Never copies.
    pub fn into_shape(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        Ok(Self { layout: self.layout.reshaped(shape.as_ref())?, ..self })
    }

    /// # Safety
    ///
    /// `layout`, from the storage's address, names distinct elements within it. They are
    /// initialised by the work queued so far, or before the array reaches the user.
    #[inline]
    pub(crate) unsafe fn from_storage(storage: Storage, layout: Layout) -> Self {
        Self { storage, layout, element: PhantomData }
    }

    #[inline]
    pub(crate) fn raw(&self) -> RawView<'_> {
        let Self { storage, layout, .. } = self;
        RawView {
            storage,
            address: storage.address(),
            layout: *layout,
            element_bytes: size_of::<T>(),
        }
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }
}
