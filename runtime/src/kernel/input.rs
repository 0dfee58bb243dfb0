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
pub trait Input<T, FirstOut = NoOutput>: Sealed<T> {
    #[doc(hidden)]
    fn arg(&self) -> Arg<'_>;
}

/// An [`Input`] that is an array or a view, and not a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array with elements of type `{T}`",
    note = "pass a `View`, or a reference to an array or view"
)]
pub trait ArrayInput<T>: Input<T> {
    /// The whole of it, for a function that inspects or reshapes its input.
    fn as_view(&self) -> View<'_, T>;
}

/// An output with elements of type `T`: `&mut Array<T>`, a [`ViewMut`], or `&mut ViewMut`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output with elements of type `{T}`",
    note = "an output is `&mut Array<T>`, a `ViewMut` or `&mut ViewMut`"
)]
pub trait Output<T>: Sealed<T> {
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

/// Kernels trust these traits' word on an argument's type and on who may write it.
pub trait Sealed<T> {}

impl<T: Element> Sealed<T> for T {}

impl<T: Element, FirstOut> Input<T, FirstOut> for T {
    #[inline]
    fn arg(&self) -> Arg<'_> {
        Arg::value(self)
    }
}

impl<T: Element> Sealed<T> for InPlace {}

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

        impl<T: Element> Sealed<T> for $array {}
    )*};
}

macro_rules! outputs {
    ($($array:ty),*) => {$(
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
