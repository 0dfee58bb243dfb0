//! The real element types, for generic bodies.

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use half::{bf16, f16};

use crate::element::Element;

/// A real element type: one of the eight integers, or of the four [`Float`](crate::Float)s.
///
/// ```
/// use kernsmith::{Array, Number, kernel};
///
/// #[kernel(types(T = [u8, i32, f32]))]
/// fn midway<T: Number>(a: T, b: T) -> f32 {
///     (a.cast::<f32>() + b.cast::<f32>()) / 2.0
/// }
///
/// let bytes = Array::from_slice(&[250u8, 1], [2])?;
/// assert_eq!(midway(&bytes, 254)?.to_vec()?, [252.0, 127.5]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// It has no `min` or `max`, which would make those of [`Ord`] ambiguous wherever it is imported.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "the numbers are i8 to u64, f16, bf16, f32 and f64"
)]
pub trait Number:
    Element
    + Convert
    + Debug
    + Display
    + Default
    + PartialOrd
    + Sum
    + Product
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// What a [`Lane`](crate::Lane) of these is summed in: `f32` for halves, and otherwise `Self`.
    type Wide: Number;

    /// 0
    const ZERO: Self;
    /// 1
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// `value as Self`: how a generic body writes a constant.
    #[inline]
    fn of(value: f64) -> Self {
        Self::__from_double(value)
    }

    /// `self as U`. A half is rounded once, to the nearest.
    #[inline]
    fn cast<U: Number>(self) -> U {
        self.__convert()
    }
}

/// Seals [`Number`]. Every number passes to another through one of four types that lose nothing.
#[doc(hidden)]
pub trait Convert {
    fn __convert<U: Convert>(self) -> U;
    fn __from_signed(value: i64) -> Self;
    fn __from_unsigned(value: u64) -> Self;
    fn __from_single(value: f32) -> Self;
    fn __from_double(value: f64) -> Self;
    /// The sum that a kernel has: an integer's wraps.
    fn __plus(self, other: Self) -> Self;
    /// The same for the product.
    fn __times(self, other: Self) -> Self;
}

macro_rules! primitives {
    ($($from:ident $plus:ident $times:ident: $($number:ident)*;)*) => {$($(
        impl Number for $number {
            type Wide = Self;

            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const MIN: Self = <$number>::MIN;
            const MAX: Self = <$number>::MAX;
        }

        impl Convert for $number {
            #[inline] fn __convert<U: Convert>(self) -> U { U::$from(self as _) }
            #[inline] fn __from_signed(value: i64) -> Self { value as Self }
            #[inline] fn __from_unsigned(value: u64) -> Self { value as Self }
            #[inline] fn __from_single(value: f32) -> Self { value as Self }
            #[inline] fn __from_double(value: f64) -> Self { value as Self }
            #[inline] fn __plus(self, other: Self) -> Self { self.$plus(other) }
            #[inline] fn __times(self, other: Self) -> Self { self.$times(other) }
        }
    )*)*};
}
primitives! {
    __from_signed wrapping_add wrapping_mul: i8 i16 i32 i64;
    __from_unsigned wrapping_add wrapping_mul: u8 u16 u32 u64;
    __from_single add mul: f32;
    __from_double add mul: f64;
}

macro_rules! halves {
    ($($half:ident)*) => {$(
        impl Number for $half {
            type Wide = f32;

            const ZERO: Self = Self::ZERO;
            const ONE: Self = Self::ONE;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
        }

        impl Convert for $half {
            #[inline] fn __convert<U: Convert>(self) -> U { U::__from_single(self.to_f32()) }
            #[inline] fn __from_unsigned(value: u64) -> Self { Self::__from_double(odd_double(value)) }
            #[inline] fn __from_single(value: f32) -> Self { Self::from_f32(value) }
            #[inline] fn __from_double(value: f64) -> Self { Self::from_f32(odd_single(value)) }
            #[inline] fn __plus(self, other: Self) -> Self { self + other }
            #[inline] fn __times(self, other: Self) -> Self { self * other }

            #[inline]
            fn __from_signed(value: i64) -> Self {
                let size = Self::__from_unsigned(value.unsigned_abs());
                if value < 0 { -size } else { size }
            }
        }
    )*};
}
halves! { f16 bf16 }

/// An inexact result gets an odd last bit, so that rounding it again is as rounding `value` once.
fn odd_single(value: f64) -> f32 {
    let nearest = value as f32;
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | u32::from(f64::from(nearest) != value))
}

/// The same for an integer that may have more digits than an `f64`.
fn odd_double(value: u64) -> f64 {
    (if value >> 53 == 0 { value } else { (value >> 11 | u64::from(value & 0x7ff != 0)) << 11 })
        as f64
}
