//! What may be passed to a kernel.

use super::arg::{Arg, Kind};
use crate::{Array, Element, View, ViewMut};

/// An input with elements of type `T`: a value, a [`View`], or a reference to an array or view.
///
/// In an elementwise `into` it may also be [`InPlace`], if `FirstOut`, the element type of the first
/// output, is `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input with elements of type `{T}`",
    note = "an input is a value, a `View`, or a reference to an array or view; types are never promoted",
    note = "to call a kernel with other types, add them to `types(..)` in its declaration",
    note = "`InPlace` needs an elementwise `into` whose first output has this input's type, with neither `raw`"
)]
pub trait Input<T, FirstOut = NoOutput>: SealedInput<T, FirstOut> {
    #[doc(hidden)]
    fn arg(&self) -> Arg<'_>;
}

/// An [`Input`] that is an array or a view, and not a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array with elements of type `{T}`",
    note = "pass a `View`, or a reference to an array or view"
)]
pub trait ArrayInput<T>: Input<T> + SealedArray<T> {
    /// The whole of it, for a function that inspects or reshapes its input.
    fn as_view(&self) -> View<'_, T>;
}

/// An output with elements of type `T`: `&mut Array<T>`, a [`ViewMut`], or `&mut ViewMut`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output with elements of type `{T}`",
    note = "an output is `&mut Array<T>`, a `ViewMut` or `&mut ViewMut`"
)]
pub trait Output<T>: SealedOutput<T> {
    #[doc(hidden)]
    fn arg(&mut self) -> Arg<'_>;
}

/// As an input of an elementwise `into`: the first output's element, as it was before the body ran.
///
/// The borrow checker forbids passing one array as both an input and an output. This says the one
/// overlap that is always safe.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

/// The `FirstOut` of an [`Input`] that cannot be [`InPlace`].
#[derive(Clone, Copy, Debug)]
pub enum NoOutput {}

// Kernels trust the public traits' word on an argument's type and on who may write it. Each has a
// seal with exactly its own impls: a wider one would admit a user's impl for their element type.
pub trait SealedInput<T, FirstOut> {}
pub trait SealedArray<T> {}
pub trait SealedOutput<T> {}

impl<T: Element, FirstOut> SealedInput<T, FirstOut> for T {}

impl<T: Element, FirstOut> Input<T, FirstOut> for T {
    #[inline]
    fn arg(&self) -> Arg<'_> {
        Arg::value(self)
    }
}

impl<T: Element> SealedInput<T, T> for InPlace {}

impl<T: Element> Input<T, T> for InPlace {
    #[inline]
    fn arg(&self) -> Arg<'_> {
        Arg(Kind::InPlace)
    }
}

macro_rules! inputs {
    ($($array:ty),*) => {$(
        impl<T: Element, FirstOut> Input<T, FirstOut> for $array {
            #[inline]
            fn arg(&self) -> Arg<'_> {
                Arg::array(self.raw(), self.layout())
            }
        }

        impl<T: Element> ArrayInput<T> for $array {
            fn as_view(&self) -> View<'_, T> {
                self.view()
            }
        }

        impl<T: Element, FirstOut> SealedInput<T, FirstOut> for $array {}
        impl<T: Element> SealedArray<T> for $array {}
    )*};
}

macro_rules! outputs {
    ($($array:ty),*) => {$(
        impl<T: Element> SealedOutput<T> for $array {}

        impl<T: Element> Output<T> for $array {
            #[inline]
            fn arg(&mut self) -> Arg<'_> {
                Arg::array(self.raw(), self.layout())
            }
        }
    )*};
}

inputs!(&Array<T>, &mut Array<T>, View<'_, T>, &View<'_, T>, &mut View<'_, T>);
inputs!(ViewMut<'_, T>, &ViewMut<'_, T>, &mut ViewMut<'_, T>);
outputs!(&mut Array<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

/// Safe code cannot vouch for an argument. The first of these shows that the rest fail for that.
///
/// ```
/// # use kernsmith::{__private::Arg, *};
/// # #[derive(Clone, Copy, Element)] #[repr(C)] struct Mine { a: u8 }
/// fn arg(mine: &Mine) -> Arg<'_> { Input::<Mine>::arg(mine) }
/// ```
///
/// ```compile_fail,E0277
/// # use kernsmith::{__private::Arg, *};
/// # #[derive(Clone, Copy, Element)] #[repr(C)] struct Mine { a: u8 }
/// impl Output<Mine> for Mine { fn arg(&mut self) -> Arg<'_> { unreachable!() } }
/// ```
///
/// ```compile_fail,E0277
/// # use kernsmith::{__private::Arg, *};
/// # #[derive(Clone, Copy, Element)] #[repr(C)] struct Mine { a: u8 }
/// impl Output<Mine> for View<'_, Mine> { fn arg(&mut self) -> Arg<'_> { unreachable!() } }
/// ```
///
/// ```compile_fail,E0277
/// # use kernsmith::{__private::Arg, *};
/// # #[derive(Clone, Copy, Element)] #[repr(C)] struct Mine { a: u8 }
/// impl Input<Mine, u8> for InPlace { fn arg(&self) -> Arg<'_> { unreachable!() } }
/// ```
///
/// ```compile_fail,E0277
/// # use kernsmith::{__private::Arg, *};
/// # #[derive(Clone, Copy, Element)] #[repr(C)] struct Mine { a: u8 }
/// impl ArrayInput<Mine> for Mine { fn as_view(&self) -> View<'_, Mine> { unreachable!() } }
/// ```
#[cfg(doctest)]
struct Seals;
