//! What may be passed as a segmented call's offsets.

use super::{Arg, Input};
use crate::{Array, Element, View, ViewMut};

/// The bounds of `n` segments: `n + 1` ascending `i32` or `i64` values, in a [`View`] or behind a
/// reference to an array or view.
///
/// Segment `k` holds the elements from `offsets[k]` up to `offsets[k + 1]`. The values stay on the
/// device, and the kernel checks them as it goes: see [`Error::InvalidOffsets`](crate::Error).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array of segment offsets",
    note = "offsets are a `View`, or a reference to an array or view, of `i32` or `i64`"
)]
pub trait Offsets: Sealed {
    #[doc(hidden)]
    fn arg(&self) -> Arg<'_>;
}

/// Kernels trust [`Offsets`]' word that an argument is an array of one of two types.
pub trait Sealed {}

#[diagnostic::on_unimplemented(message = "segment offsets are `i32` or `i64`, not `{Self}`")]
pub trait Offset: Element {}

impl Offset for i32 {}
impl Offset for i64 {}

macro_rules! offsets {
    ($($array:ty),*) => {$(
        impl<T: Offset> Offsets for $array {
            #[inline]
            fn arg(&self) -> Arg<'_> {
                Input::<T>::arg(self)
            }
        }

        impl<T: Offset> Sealed for $array {}
    )*};
}

offsets!(&Array<T>, &mut Array<T>, View<'_, T>, &View<'_, T>, &mut View<'_, T>);
offsets!(ViewMut<'_, T>, &ViewMut<'_, T>, &mut ViewMut<'_, T>);
