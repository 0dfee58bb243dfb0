//! Arrays, and the views that borrow them.

mod common;
mod format;
mod pinned;
mod raw;
mod transfer;
mod view;
mod view_mut;

use std::marker::PhantomData;

pub use pinned::PinnedBuffer;
pub use raw::RawView;
#[cfg(feature = "cudarc")]
pub(crate) use transfer::check_length;
pub use view::View;
pub use view_mut::ViewMut;

use crate::kernel::copy;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::stream::submit;
use crate::{Element, Input, Result, SliceElem};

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

    fn filled(operation: &'static str, shape: &[usize], input: impl Input<T>) -> Result<Self> {
        let layout = Layout::contiguous(operation, shape)?;
        let bytes = layout.bytes(operation, size_of::<T>())?;
        let storage = submit(operation, |submission| submission.allocate(bytes))?;
        // SAFETY: the storage has the layout's size, and the user gets it only once it is written.
        unsafe {
            let array = Self::from_storage(storage, layout);
            copy::assign(operation, input.arg(), array.raw()).map(|()| array)
        }
    }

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

    /// A view of the same elements, in C order, with another shape. Never copies.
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
