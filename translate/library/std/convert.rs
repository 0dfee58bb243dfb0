use crate::language::{Compound, Integer, Scalar};

pub trait From<T> {
    fn from(value: T) -> Self;
}

pub trait Into<T> {
    fn into(self) -> T;
}

pub trait TryFrom<T> {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}

pub trait TryInto<T> {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}

pub trait AsRef<T> {
    fn as_ref(&self) -> &T;
}

pub trait AsMut<T> {
    fn as_mut(&mut self) -> &mut T;
}

macro_rules! views {
    ($($As:ident $view:ident [$($reference:tt)*];)*) => {$(
        impl<T> $As<[T]> for [T] {
            fn $view($($reference)* self) -> $($reference)* [T] { self }
        }

        impl<T, const N: usize> $As<[T]> for [T; N] {
            fn $view($($reference)* self) -> $($reference)* [T] { self }
        }

        impl<T: $As<U>, U> $As<U> for $($reference)* T {
            fn $view($($reference)* self) -> $($reference)* U { T::$view(*self) }
        }
    )*};
}
views! { AsRef as_ref [&]; AsMut as_mut [&mut]; }

pub fn identity<T>(value: T) -> T { value }

impl<T, U: From<T>> Into<U> for T {
    fn into(self) -> U { U::from(self) }
}

impl<T, U: TryFrom<T>> TryInto<U> for T {
    type Error = <U as TryFrom<T>>::Error;
    fn try_into(self) -> Result<U, Self::Error> { U::try_from(self) }
}

impl<T: Compound> From<T> for T {
    fn from(value: T) -> T { value }
}

impl<T: Scalar, U: Scalar> From<T> for U {
    fn from(value: T) -> U { value as U }
}

/// std has several, and no body can look into any.
#[derive(Clone, Copy, PartialEq)]
struct DoesNotFit;

impl<T: Integer, U: Integer> TryFrom<T> for U {
    type Error = DoesNotFit;

    fn try_from(value: T) -> Result<U, DoesNotFit> {
        let converted = value as U;
        if converted as T == value && (converted < 0) == (value < 0) { Ok(converted) } else { Err(DoesNotFit) }
    }
}

impl<T, const N: usize> TryFrom<&[T]> for [T; N] {
    type Error = DoesNotFit;

    fn try_from(slice: &[T]) -> Result<Self, DoesNotFit> {
        if slice.len() == N { Ok(super::array::from_fn(|at| *slice.element(at))) } else { Err(DoesNotFit) }
    }
}
