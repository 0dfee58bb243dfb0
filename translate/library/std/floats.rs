use crate::language::*;
use crate::std::num::FpCategory;

impl<T: Real> T {
    #[cheap]
    pub fn abs(self) -> T;
    #[cheap]
    pub fn floor(self) -> T;
    #[cheap]
    pub fn ceil(self) -> T;
    #[cheap]
    pub fn trunc(self) -> T;
    #[cheap]
    pub fn round_ties_even(self) -> T;
    #[cheap]
    pub fn min(self, other: T) -> T;
    #[cheap]
    pub fn max(self, other: T) -> T;
    #[cheap]
    pub fn copysign(self, other: T) -> T;
    #[cheap]
    pub fn mul_add(self, a: T, b: T) -> T;

    pub fn round(self) -> T;
    pub fn sqrt(self) -> T;
    pub fn cbrt(self) -> T;
    pub fn exp(self) -> T;
    pub fn exp2(self) -> T;
    pub fn exp_m1(self) -> T;
    pub fn ln(self) -> T;
    pub fn ln_1p(self) -> T;
    pub fn log2(self) -> T;
    pub fn log10(self) -> T;
    pub fn sin(self) -> T;
    pub fn cos(self) -> T;
    pub fn tan(self) -> T;
    pub fn asin(self) -> T;
    pub fn acos(self) -> T;
    pub fn atan(self) -> T;
    pub fn sinh(self) -> T;
    pub fn cosh(self) -> T;
    pub fn tanh(self) -> T;
    pub fn asinh(self) -> T;
    pub fn acosh(self) -> T;
    pub fn atanh(self) -> T;
    pub fn powf(self, other: T) -> T;
    pub fn hypot(self, other: T) -> T;
    pub fn atan2(self, other: T) -> T;
    pub fn powi(self, exponent: i32) -> T;

    pub fn fract(self) -> T { self - self.trunc() }
    pub fn recip(self) -> T { 1.0 / self }
    pub fn log(self, base: T) -> T { self.ln() / base.ln() }
    pub fn sin_cos(self) -> (T, T) { (self.sin(), self.cos()) }
    pub fn signum(self) -> T { if self.is_nan() { self } else { (1.0 as T).copysign(self) } }
    pub fn to_radians(self) -> T { self * (3.14159265358979323846 as T / 180.0) }
    pub fn to_degrees(self) -> T { self * 57.295779513082320877 }

    pub fn is_nan(self) -> bool { self != self }
    pub fn is_infinite(self) -> bool { self.abs() == T::INFINITY }
    pub fn is_finite(self) -> bool { self.abs() < T::INFINITY }
    pub fn is_normal(self) -> bool { self.is_finite() && self.abs() >= T::MIN_POSITIVE }
    pub fn is_subnormal(self) -> bool { self != 0.0 && self.abs() < T::MIN_POSITIVE }
    pub fn is_sign_negative(self) -> bool { self.signed_bits() < 0 }
    pub fn is_sign_positive(self) -> bool { self.signed_bits() >= 0 }

    pub fn to_bits(self) -> T::Unsigned { bit_cast(self) }
    pub fn from_bits(bits: T::Unsigned) -> T { bit_cast(bits) }
    pub fn to_le_bytes(self) -> T::Bytes { bit_cast(self) }
    pub fn to_ne_bytes(self) -> T::Bytes { bit_cast(self) }
    pub fn from_le_bytes(bytes: T::Bytes) -> T { bit_cast(bytes) }
    pub fn from_ne_bytes(bytes: T::Bytes) -> T { bit_cast(bytes) }
    pub fn to_be_bytes(self) -> T::Bytes { bit_cast(T::swapped(self.signed_bits())) }
    pub fn from_be_bytes(bytes: T::Bytes) -> T { bit_cast(T::swapped(bit_cast::<T::Bytes, T::Signed>(bytes) as i64)) }
    pub fn to_int_unchecked<I: Integer>(self) -> I { self as I }
    fn swapped(bits: i64) -> T::Signed { (bits.swap_bytes() >> (64 - bits_of::<T>())) as T::Signed }
    fn signed_bits(self) -> i64 { bit_cast::<T, T::Signed>(self) as i64 }

    pub fn classify(self) -> FpCategory {
        match self.abs() {
            size if size.is_nan() => FpCategory::Nan,
            size if size == T::INFINITY => FpCategory::Infinite,
            size if size == 0.0 => FpCategory::Zero,
            size if size < T::MIN_POSITIVE => FpCategory::Subnormal,
            _ => FpCategory::Normal,
        }
    }

    pub fn total_cmp(&self, other: &T) -> Ordering {
        let rank = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
        Ord::cmp(&rank(self.signed_bits()), &rank(other.signed_bits()))
    }

    pub fn next_up(self) -> T {
        let step = if self < 0.0 { -1 } else { 1 };
        let bits = if self == 0.0 { 1 } else { self.signed_bits() + step };
        if self < T::INFINITY { bit_cast(bits as T::Signed) } else { self }
    }

    pub fn next_down(self) -> T { -(-self).next_up() }

    pub fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max, or either was NaN");
        if self < min { min } else if self > max { max } else { self }
    }

    pub fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        if rest < 0.0 { rest + other.abs() } else { rest }
    }

    pub fn div_euclid(self, other: T) -> T {
        let quotient = (self / other).trunc();
        if !(self % other < 0.0) { quotient } else if other > 0.0 { quotient - 1.0 } else { quotient + 1.0 }
    }

    pub fn midpoint(self, other: T) -> T {
        if (self + other).is_finite() { (self + other) / 2.0 } else { self / 2.0 + other / 2.0 }
    }

    const IS_SINGLE: bool = bits_of::<T>() == 32;
    pub const RADIX: u32 = 2;
    pub const MANTISSA_DIGITS: u32 = if T::IS_SINGLE { 24 } else { 53 };
    pub const DIGITS: u32 = if T::IS_SINGLE { 6 } else { 15 };
    pub const MAX_EXP: i32 = if T::IS_SINGLE { 128 } else { 1024 };
    pub const MIN_EXP: i32 = 3 - T::MAX_EXP;
    pub const MAX_10_EXP: i32 = if T::IS_SINGLE { 38 } else { 308 };
    pub const MIN_10_EXP: i32 = 1 - T::MAX_10_EXP;
    pub const EPSILON: T = 2.0 / (1u64 << T::MANTISSA_DIGITS) as T;
    pub const MIN_POSITIVE: T = bit_cast((1u64 << (T::MANTISSA_DIGITS - 1)) as T::Unsigned);
    pub const MAX: T = T::INFINITY.next_to(-1);
    pub const MIN: T = -T::MAX;
    pub const INFINITY: T = 1.0 / 0.0;
    pub const NEG_INFINITY: T = -T::INFINITY;
    pub const NAN: T = T::INFINITY.next_to(1 << (T::MANTISSA_DIGITS - 2));

    /// The float whose bits are greater by `distance`.
    fn next_to(self, distance: i64) -> T { bit_cast((self.signed_bits() + distance) as T::Signed) }
}

macro_rules! modules {
    ($($T:ident)*) => {$(
        pub mod $T {
            pub const EPSILON: $T = <$T>::EPSILON;
            pub const INFINITY: $T = <$T>::INFINITY;
            pub const NEG_INFINITY: $T = <$T>::NEG_INFINITY;
            pub const NAN: $T = <$T>::NAN;
            pub const MIN: $T = <$T>::MIN;
            pub const MIN_POSITIVE: $T = <$T>::MIN_POSITIVE;
            pub const MAX: $T = <$T>::MAX;

            pub mod consts {
                pub const PI: $T = 3.1415926535897932384626433;
                pub const TAU: $T = 6.2831853071795864769252867;
                pub const E: $T = 2.7182818284590452353602874;
                pub const FRAC_PI_2: $T = 1.5707963267948966192313216;
                pub const FRAC_PI_3: $T = 1.0471975511965977461542144;
                pub const FRAC_PI_4: $T = 0.7853981633974483096156608;
                pub const FRAC_PI_6: $T = 0.5235987755982988730771072;
                pub const FRAC_PI_8: $T = 0.3926990816987241548078304;
                pub const FRAC_1_PI: $T = 0.3183098861837906715377675;
                pub const FRAC_2_PI: $T = 0.6366197723675813430755350;
                pub const FRAC_2_SQRT_PI: $T = 1.1283791670955125738961589;
                pub const SQRT_2: $T = 1.4142135623730950488016887;
                pub const FRAC_1_SQRT_2: $T = 0.7071067811865475244008443;
                pub const LN_2: $T = 0.6931471805599453094172321;
                pub const LN_10: $T = 2.3025850929940456840179914;
                pub const LOG2_E: $T = 1.4426950408889634073599246;
                pub const LOG2_10: $T = 3.3219280948873623478703194;
                pub const LOG10_E: $T = 0.4342944819032518276511289;
                pub const LOG10_2: $T = 0.3010299956639811952137388;
                pub const GOLDEN_RATIO: $T = 1.6180339887498948482045868;
                pub const EULER_GAMMA: $T = 0.5772156649015328606065120;
            }
        }
    )*};
}
modules! { f32 f64 }
