//! An argument without its type, so that what handles calls is compiled once.

use crate::array::RawView;
use crate::fault::Region;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::{Array, Element, Result};

/// One argument of a call.
pub struct Arg<'a>(pub(crate) Kind<'a>);

pub(crate) enum Kind<'a> {
    Array(ArrayRef<'a>),
    Value(&'a [u8]),
    /// The first output that is a result, as it was before the call.
    InPlace,
    /// An output that the call allocates.
    Allocate {
        element_bytes: usize,
        slot: &'a mut Allocated,
    },
    /// After the parameters' arguments: a fold's shape, to which its inputs broadcast.
    Loop {
        shape: &'a [usize],
        /// How many of its axes, from the first, a `Position` has.
        positioned: usize,
    },
    /// After the parameters' arguments: what lies beyond the edge of a window's array.
    Border {
        mode: i32,
        constant: Option<&'a [u8]>,
    },
}

/// A [`RawView`] that borrows its layout.
#[derive(Clone, Copy)]
pub(crate) struct ArrayRef<'a> {
    pub storage: &'a Storage,
    pub address: u64,
    pub layout: &'a Layout,
    pub element_bytes: usize,
}

impl ArrayRef<'_> {
    pub fn region(&self) -> Region {
        Region::new(self.address, self.layout, self.element_bytes)
    }
}

impl<'a> Arg<'a> {
    /// An input passed by value.
    #[inline]
    pub fn value<T: Element>(value: &'a T) -> Self {
        Self(Kind::Value(bytes_of(value)))
    }

    /// An output for the call to allocate into `slot`.
    #[inline]
    pub fn allocate<T: Element>(slot: &'a mut Allocated) -> Self {
        Self(Kind::Allocate { element_bytes: size_of::<T>(), slot })
    }

    /// The shape of a reduction's or a scan's inputs. It follows the other arguments.
    #[inline]
    pub fn over(shape: &'a [usize]) -> Self {
        Self(Kind::Loop { shape, positioned: shape.len() })
    }

    #[inline]
    pub(super) fn reborrow(&mut self) -> Arg<'_> {
        Arg(match &mut self.0 {
            Kind::Array(array) => Kind::Array(*array),
            Kind::Value(value) => Kind::Value(value),
            Kind::InPlace => Kind::InPlace,
            Kind::Allocate { element_bytes, slot } => {
                Kind::Allocate { element_bytes: *element_bytes, slot }
            }
            &mut Kind::Loop { shape, positioned } => Kind::Loop { shape, positioned },
            &mut Kind::Border { mode, constant } => Kind::Border { mode, constant },
        })
    }

    /// The elements that `layout` arranges around `view`'s address.
    #[inline]
    pub(crate) fn array(view: RawView<'a>, layout: &'a Layout) -> Self {
        let RawView { storage, address, element_bytes, .. } = view;
        Self(Kind::Array(ArrayRef { storage, address, layout, element_bytes }))
    }

    /// The array that was passed, or that has been allocated.
    #[inline]
    pub(crate) fn as_array(&self) -> Option<ArrayRef<'_>> {
        match &self.0 {
            Kind::Array(array) => Some(*array),
            &Kind::Allocate { element_bytes, ref slot } => {
                slot.0.as_ref().map(|(storage, layout)| ArrayRef {
                    storage,
                    address: storage.address(),
                    layout,
                    element_bytes,
                })
            }
            Kind::Value(_) | Kind::InPlace | Kind::Loop { .. } | Kind::Border { .. } => None,
        }
    }
}

#[inline]
pub(super) fn bytes_of<T: Element>(value: &T) -> &[u8] {
    // SAFETY: elements have no padding.
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) }
}

/// Where a call leaves an output that it allocated.
#[derive(Default)]
pub struct Allocated(pub(super) Option<(Storage, Layout)>);

impl Allocated {
    /// The output.
    ///
    /// # Safety
    ///
    /// This slot was passed as `Arg::allocate::<T>` to a call that succeeded.
    #[inline]
    pub unsafe fn finish<T: Element>(self) -> Result<Array<T>> {
        // SAFETY: the call allocated the layout's elements, and has queued a write of each.
        unsafe {
            let (storage, layout) = self.0.unwrap_unchecked();
            Ok(Array::from_storage(storage, layout))
        }
    }
}
