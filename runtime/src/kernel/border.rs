//! What a caller passes for a `Window`.

use kernsmith_abi::stencil::{
    BORDER_CONSTANT, BORDER_MIRROR, BORDER_NEAREST, BORDER_REFLECT, BORDER_WRAP,
};

use super::arg::{Arg, Kind, bytes_of};
use crate::{Array, Element, Input, View, ViewMut};

/// What a [`Window`](crate::Window) sees beyond an array's edge. The names are `scipy.ndimage`'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border<T> {
    /// This value: `k k k | a b c d | k k k`
    Constant(T),
    /// The edge's element: `a a a | a b c d | d d d`
    Nearest,
    /// The array, reflected about its edge: `c b a | a b c d | d c b`
    Reflect,
    /// The array, reflected about the edge's element: `d c b | a b c d | c b a`
    Mirror,
    /// The array again: `b c d | a b c d | a b c`
    Wrap,
}

/// An array with a [`Border`]: the argument for a [`Window`](crate::Window).
#[derive(Clone, Copy)]
pub struct Bordered<'a, T> {
    view: View<'a, T>,
    border: Border<T>,
}

impl<'a, T: Element> View<'a, T> {
    /// This, as the argument for a [`Window`](crate::Window).
    pub fn window(self, border: Border<T>) -> Bordered<'a, T> {
        Bordered { view: self, border }
    }
}

impl<T: Element> ViewMut<'_, T> {
    /// This, as the argument for a [`Window`](crate::Window).
    pub fn window(&self, border: Border<T>) -> Bordered<'_, T> {
        self.view().window(border)
    }
}

impl<T: Element> Array<T> {
    /// This, as the argument for a [`Window`](crate::Window).
    pub fn window(&self, border: Border<T>) -> Bordered<'_, T> {
        self.view().window(border)
    }
}

impl<'a> Arg<'a> {
    /// A window's array.
    #[inline]
    pub fn window<T: Element>(window: &'a Bordered<'_, T>) -> Self {
        Input::<T>::arg(&window.view)
    }

    /// A window's border. These follow the parameters' arguments, in the order of the windows.
    #[inline]
    pub fn border<T: Element>(window: &'a Bordered<'_, T>) -> Self {
        let (mode, constant) = match &window.border {
            Border::Constant(value) => (BORDER_CONSTANT, Some(bytes_of(value))),
            Border::Nearest => (BORDER_NEAREST, None),
            Border::Reflect => (BORDER_REFLECT, None),
            Border::Mirror => (BORDER_MIRROR, None),
            Border::Wrap => (BORDER_WRAP, None),
        };
        Self(Kind::Border { mode, constant })
    }
}
