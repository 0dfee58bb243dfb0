use crate::half::round_to_odd;
use crate::language::*;

pub(crate) mod lane;
mod rng;

pub use self::lane::Lane;
pub use self::rng::Rng;
pub use crate::half::{bf16, f16};
pub use crate::num_complex::Complex;

#[intrinsic]
pub struct Position;

impl Position {
    #[cheap]
    #[position]
    #[steady]
    pub fn linear(self) -> usize;
    #[cheap]
    #[steady]
    pub fn len(self) -> usize;
    #[cheap]
    #[coordinates]
    fn rank(self) -> usize;
    #[cheap]
    #[coordinates]
    fn coordinate(self, axis: usize) -> usize;
    #[cheap]
    fn report_fault(self, kind: u64, value: i64);

    pub fn __bad_index(self, index: i64) { self.report_fault(1, index) }
    pub fn __bad_offset(self, position: usize) { self.report_fault(2, position as i64) }

    pub fn axis(self, axis: usize) -> usize {
        assert!(axis < self.rank(), "the loop has no such axis");
        self.coordinate(axis)
    }
}

impl Clone for Position {
    fn clone(&self) -> Self { *self }
}

impl Copy for Position {}

#[intrinsic]
pub struct Raw<T, const N: usize>;

impl<T, const N: usize> Raw<T, N> {
    #[cheap]
    pub fn len(&self) -> usize;
    #[cheap]
    fn extent(&self, axis: usize) -> usize;
    #[cheap]
    fn contains(&self, at: [usize; N]) -> bool;
    #[cheap]
    fn element(&self, at: [usize; N]) -> &T;
    #[cheap]
    #[checks_index]
    fn check(&self, at: [usize; N]);
    #[cheap]
    fn checked(&self, at: [usize; N]) -> &T;

    pub fn is_empty(&self) -> bool { self.len() == 0 }
    pub fn shape(&self) -> [usize; N] { ::std::array::from_fn(|axis| self.extent(axis)) }
    pub fn get_unchecked(&self, at: [usize; N]) -> &T { self.element(at) }
    pub fn get(&self, at: [usize; N]) -> Option<&T> { if self.contains(at) { Some(self.element(at)) } else { None } }
}

impl<T, const N: usize> Index<[usize; N]> for Raw<T, N> {
    type Output = T;

    #[raw_index]
    fn index(&self, at: [usize; N]) -> &T {
        self.check(at);
        self.checked(at)
    }
}

#[intrinsic]
pub struct Window<T, const DIMS: usize, const RADIUS: usize = 1>;

impl<T, const DIMS: usize, const RADIUS: usize> Window<T, DIMS, RADIUS> {
    #[cheap]
    fn element(&self, offset: [isize; DIMS]) -> &T;
    #[cheap]
    fn reaches(&self, offset: [isize; DIMS], radius: usize) -> bool;

    pub fn get(&self, offset: [isize; DIMS]) -> Option<&T> {
        if self.reaches(offset, RADIUS) { Some(self.element(offset)) } else { None }
    }
}

impl<T, const DIMS: usize, const RADIUS: usize> Index<[isize; DIMS]> for Window<T, DIMS, RADIUS> {
    type Output = T;

    fn index(&self, offset: [isize; DIMS]) -> &T {
        assert!(self.reaches(offset, RADIUS), "offset beyond the window's radius");
        self.element(offset)
    }
}

#[intrinsic]
pub struct Scatter<T>;

#[atomic]
fn atomic_add<T>(scatter: &Scatter<T>, at: usize, value: T);
#[atomic]
fn atomic_min<T>(scatter: &Scatter<T>, at: usize, value: T);
#[atomic]
fn atomic_max<T>(scatter: &Scatter<T>, at: usize, value: T);
#[atomic]
fn atomic_store<T>(scatter: &Scatter<T>, at: usize, value: T);

impl<T> Scatter<T> {
    #[cheap]
    fn cells(&self) -> &[T];

    fn checked(&self, at: usize) -> usize {
        assert!(at < self.len(), "index out of bounds");
        at
    }

    pub fn len(&self) -> usize { self.cells().len() }
    pub fn is_empty(&self) -> bool { self.len() == 0 }
    pub fn add(&self, at: usize, value: T) { atomic_add(self, self.checked(at), value) }
    pub fn min(&self, at: usize, value: T) { atomic_min(self, self.checked(at), value) }
    pub fn max(&self, at: usize, value: T) { atomic_max(self, self.checked(at), value) }
    pub fn store(&self, at: usize, value: T) { atomic_store(self, self.checked(at), value) }
}

/// Every number passes to another through one of these, with nothing lost before the last step.
trait Convert {
    fn convert<U: Convert>(self) -> U;
    fn from_signed(value: i64) -> Self;
    fn from_unsigned(value: u64) -> Self;
    fn from_single(value: f32) -> Self;
    fn from_double(value: f64) -> Self;
}

impl<T: Arithmetic> Convert for T {
    fn convert<U: Convert>(self) -> U {
        if 0.5 as T == 0 as T {
            if -1.0 as T == 0 as T { U::from_unsigned(self as u64) } else { U::from_signed(self as i64) }
        } else if T::IS_NARROW {
            U::from_single(self as f32)
        } else {
            U::from_double(self as f64)
        }
    }

    fn from_signed(value: i64) -> T { value as T }
    fn from_unsigned(value: u64) -> T { value as T }
    fn from_single(value: f32) -> T { value as T }
    fn from_double(value: f64) -> T { value as T }
}

impl<T: Arithmetic> T {
    const IS_NARROW: bool = bits_of::<T>() == 32;
}

pub trait Number:
    Convert + Copy + Default + PartialOrd + Sum + Product
    + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Rem<Output = Self>
    + AddAssign + SubAssign + MulAssign + DivAssign + RemAssign
{
    type Wide: Number;

    /// The identities of `max` and `min`.
    const __BOTTOM: Self;
    const __TOP: Self;
    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;

    fn of(value: f64) -> Self { Self::from_double(value) }
    fn cast<U: Number>(self) -> U { self.convert() }
}

macro_rules! numbers {
    ($($T:ident)*) => {$(
        impl Number for $T {
            type Wide = $T;

            const __BOTTOM: Self = f64::NEG_INFINITY as Self;
            const __TOP: Self = f64::INFINITY as Self;
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const MIN: Self = <$T>::MIN;
            const MAX: Self = <$T>::MAX;
        }
    )*};
}
numbers! { i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 }

fn rsqrt<T>(value: T) -> T;
fn erf<T>(value: T) -> T;
fn erfc<T>(value: T) -> T;

/// Declares `Float`'s methods, and implements them for `f32` and `f64`, and through `f32` for halves.
macro_rules! floats {
    (
        constants $($constant:ident)*;
        unary $($unary:ident)*;
        ours $($ours:ident)*;
        binary $($binary:ident)*;
        inherent $(fn $inherent:ident($($argument:ident)*) -> $Output:ty;)*
    ) => {
        pub trait Float: Number + Neg<Output = Self> {
            const PI: Self;
            $(const $constant: Self;)*

            $(fn $unary(self) -> Self;)*
            $(fn $ours(self) -> Self;)*
            $(fn $binary(self, other: Self) -> Self;)*
            $(fn $inherent(self $(, $argument: Self)*) -> $Output;)*
            fn powi(self, exponent: i32) -> Self;
            fn mul_add(self, a: Self, b: Self) -> Self;
            fn sin_cos(self) -> (Self, Self) { (self.sin(), self.cos()) }
        }

        impl<T: Real> Float for T {
            const PI: T = ::std::f64::consts::PI as T;
            $(const $constant: T = T::$constant;)*

            $(fn $unary(self) -> T { self.$unary() })*
            $(fn $ours(self) -> T { $ours(self) })*
            $(fn $binary(self, other: T) -> T { self.$binary(other) })*
            $(fn $inherent(self $(, $argument: T)*) -> $Output { self.$inherent($($argument),*) })*
            fn powi(self, exponent: i32) -> T { self.powi(exponent) }
            fn mul_add(self, a: T, b: T) -> T { self.mul_add(a, b) }
        }

        halves! {
            [f16 bf16] {
                const PI: Self = Self::PI;
                $(const $constant: Self = Self::$constant;)*

                $(fn $unary(self) -> Self { Self::from_f32(self.to_f32().$unary()) })*
                $(fn $ours(self) -> Self { Self::from_f32($ours(self.to_f32())) })*
                $(fn $binary(self, other: Self) -> Self { Self::from_f32(self.to_f32().$binary(other.to_f32())) })*
                $(fn $inherent(self $(, $argument: Self)*) -> $Output { self.$inherent($($argument),*) })*
                fn powi(self, exponent: i32) -> Self { Self::from_f32(self.to_f32().powi(exponent)) }
                fn mul_add(self, a: Self, b: Self) -> Self { Self::from_f32(self.to_f32().mul_add(a.to_f32(), b.to_f32())) }
            }
        }
    };
}

macro_rules! halves {
    ([$($H:ident)*] $members:tt) => {$(
        impl Float for $H $members

        impl Number for $H {
            type Wide = f32;

            const __BOTTOM: Self = Self::NEG_INFINITY;
            const __TOP: Self = Self::INFINITY;
            const ZERO: Self = Self::ZERO;
            const ONE: Self = Self::ONE;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
        }

        impl Convert for $H {
            fn convert<U: Convert>(self) -> U { U::from_single(self.to_f32()) }
            fn from_signed(value: i64) -> Self { if value < 0 { -Self::from_unsigned(value.unsigned_abs()) } else { Self::from_unsigned(value as u64) } }
            fn from_unsigned(value: u64) -> Self { Self::from_double(if value >> 53 == 0 { value } else { value >> 11 << 11 | ((value & 0x7ff != 0) as u64) << 11 } as f64) }
            fn from_single(value: f32) -> Self { Self::from_f32(value) }
            fn from_double(value: f64) -> Self { Self::from_f32(round_to_odd(value)) }
        }
    )*};
}

floats! {
    constants EPSILON INFINITY NEG_INFINITY NAN MIN_POSITIVE;
    unary abs floor ceil round round_ties_even trunc fract recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians;
    ours rsqrt erf erfc;
    binary powf log hypot atan2 rem_euclid div_euclid;
    inherent
        fn signum() -> Self; fn copysign(sign) -> Self; fn min(other) -> Self; fn max(other) -> Self; fn clamp(min max) -> Self;
        fn is_nan() -> bool; fn is_infinite() -> bool; fn is_finite() -> bool; fn is_normal() -> bool;
        fn is_sign_positive() -> bool; fn is_sign_negative() -> bool;
}
