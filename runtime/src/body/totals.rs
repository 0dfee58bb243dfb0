//! The types whose lanes have a sum, and those that have a least element too.

use num_complex::Complex;

use super::lane::Lane;
use super::number::{Convert, Number};

/// A [`Number`], a `usize`, an `isize` or a [`Complex`].
#[diagnostic::on_unimplemented(
    message = "a lane of `{Self}` has no sum or product",
    note = "map it to numbers, or fold it with `reduce`"
)]
pub trait Summand: Copy {
    #[doc(hidden)]
    fn __sum(lane: &Lane<Self>) -> Self;
    #[doc(hidden)]
    fn __product(lane: &Lane<Self>) -> Self;
}

/// A [`Number`], a `usize` or an `isize`.
#[diagnostic::on_unimplemented(
    message = "a lane of `{Self}` has no `min` or `max`",
    note = "map it to numbers, or fold it with `reduce`"
)]
pub trait Ranked: Copy + PartialOrd {}

#[diagnostic::do_not_recommend]
impl<T: Number> Ranked for T {}
#[diagnostic::do_not_recommend]
impl Ranked for usize {}
#[diagnostic::do_not_recommend]
impl Ranked for isize {}

#[diagnostic::do_not_recommend]
impl<T: Number> Summand for T {
    fn __sum(lane: &Lane<T>) -> T {
        lane.map(T::cast::<T::Wide>).reduce(T::Wide::ZERO, Convert::__plus).cast()
    }

    fn __product(lane: &Lane<T>) -> T {
        lane.map(T::cast::<T::Wide>).reduce(T::Wide::ONE, Convert::__times).cast()
    }
}

macro_rules! summands {
    ($($summand:ty: $zero:expr, $plus:expr, $one:expr, $times:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summand for $summand {
            fn __sum(lane: &Lane<Self>) -> Self { lane.reduce($zero, $plus) }
            fn __product(lane: &Lane<Self>) -> Self { lane.reduce($one, $times) }
        }
    )*};
}
summands! {
    usize: 0, Self::wrapping_add, 1, Self::wrapping_mul;
    isize: 0, Self::wrapping_add, 1, Self::wrapping_mul;
    Complex<f32>: Self::ZERO, |a, b| a + b, Self::ONE, |a, b| a * b;
    Complex<f64>: Self::ZERO, |a, b| a + b, Self::ONE, |a, b| a * b;
}
