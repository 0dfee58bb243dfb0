//! The floating-point element types, for generic bodies.

use std::ops::Neg;

use half::{bf16, f16};
use libm::Libm;

use super::Number;

macro_rules! floats {
    (
        constants: $($constant:ident)*;
        unary: $($unary:ident)*;
        binary: $($binary:ident)*;
        on_halves_too: $(fn $inherent:ident($($argument:ident)*) -> $output:ty;)*
        ours: $(#[doc = $doc:literal] $ours:ident |$x:ident| $formula:expr;)*
    ) => {
        /// [`f16`](struct@f16), [`bf16`], `f32` or `f64`, with the math methods under std's names.
        ///
        /// A half computes in `f32`, and is rounded once for each operation. Import this to use the
        /// methods on one.
        ///
        /// ```
        /// use kernsmith::{Array, Float, f16, kernel};
        ///
        /// #[kernel(types(T = [f16, f32]))]
        /// fn gelu<T: Float>(x: T) -> T {
        ///     T::of(0.5) * x * (T::ONE + (x * T::of(0.5).sqrt()).erf())
        /// }
        ///
        /// assert_eq!(gelu(&Array::from_slice(&[0.0f32, 10.0], [2])?)?.to_vec()?, [0.0, 10.0]);
        /// # Ok::<(), kernsmith::Error>(())
        /// ```
        #[diagnostic::on_unimplemented(message = "`{Self}` is not a float", note = "the floats are f16, bf16, f32 and f64")]
        pub trait Float: Number + Neg<Output = Self> {
            /// π
            const PI: Self;
            $(#[doc = concat!("As [`f32::", stringify!($constant), "`].")] const $constant: Self;)*

            $(#[doc = concat!("As [`f32::", stringify!($unary), "`].")] fn $unary(self) -> Self;)*
            $(#[doc = concat!("As [`f32::", stringify!($binary), "`].")] fn $binary(self, other: Self) -> Self;)*
            $(#[doc = concat!("As [`f32::", stringify!($inherent), "`].")] fn $inherent(self $(, $argument: Self)*) -> $output;)*
            $(#[doc = $doc] fn $ours(self) -> Self;)*
            /// As [`f32::powi`].
            fn powi(self, exponent: i32) -> Self;
            /// As [`f32::mul_add`].
            fn mul_add(self, a: Self, b: Self) -> Self;
            /// As [`f32::sin_cos`].
            #[inline]
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }
        }

        implement! {
            [f32: std::f32::consts::PI, f32, std::convert::identity]
            [f64: std::f64::consts::PI, f64, std::convert::identity]
            [f16: f16::PI, f32, f16::from_f32]
            [bf16: bf16::PI, f32, bf16::from_f32]
            {
                $(const $constant: Self = Self::$constant;)*
                $(#[inline] fn $unary(self) -> Self { Self::narrow(self.widen().$unary()) })*
                $(#[inline] fn $binary(self, other: Self) -> Self { Self::narrow(self.widen().$binary(other.widen())) })*
                $(#[inline] fn $inherent(self $(, $argument: Self)*) -> $output { Self::$inherent(self $(, $argument)*) })*
                $(#[inline] fn $ours(self) -> Self { let $x = self.widen(); Self::narrow($formula) })*
                #[inline] fn powi(self, exponent: i32) -> Self { Self::narrow(self.widen().powi(exponent)) }
                #[inline] fn mul_add(self, a: Self, b: Self) -> Self { Self::narrow(self.widen().mul_add(a.widen(), b.widen())) }
            }
        }
    };
}

/// The type that a float computes in.
trait Computes {
    type In;

    fn widen(self) -> Self::In;
    fn narrow(value: Self::In) -> Self;
}

macro_rules! implement {
    ({ $($members:tt)* }) => {};
    ([$float:ty: $pi:expr, $wide:ty, $narrow:expr] $([$($others:tt)*])* { $($members:tt)* }) => {
        impl Computes for $float {
            type In = $wide;

            #[inline] fn widen(self) -> $wide { <$wide>::from(self) }
            #[inline] fn narrow(value: $wide) -> Self { $narrow(value) }
        }

        #[diagnostic::do_not_recommend]
        impl Float for $float {
            const PI: Self = $pi;
            $($members)*
        }

        implement! { $([$($others)*])* { $($members)* } }
    };
}

floats! {
    constants: EPSILON INFINITY NEG_INFINITY NAN MIN_POSITIVE;
    unary: abs floor ceil round round_ties_even trunc fract recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians;
    binary: powf log hypot atan2 rem_euclid div_euclid;
    on_halves_too:
        fn signum() -> Self; fn copysign(sign) -> Self; fn min(other) -> Self; fn max(other) -> Self; fn clamp(min max) -> Self;
        fn is_nan() -> bool; fn is_infinite() -> bool; fn is_finite() -> bool; fn is_normal() -> bool;
        fn is_sign_positive() -> bool; fn is_sign_negative() -> bool;
    ours:
        /// One over the square root.
        rsqrt |x| x.sqrt().recip();
        /// The error function.
        erf |x| Special::error(x);
        /// One minus the error function, without the loss of digits.
        erfc |x| Special::complement(x);
}

/// What std lacks.
trait Special {
    fn error(x: Self) -> Self;
    fn complement(x: Self) -> Self;
}

macro_rules! special {
    ($($float:ty)*) => {$(
        impl Special for $float {
            fn error(x: Self) -> Self { Libm::<Self>::erf(x) }
            fn complement(x: Self) -> Self { Libm::<Self>::erfc(x) }
        }
    )*};
}
special! { f32 f64 }
