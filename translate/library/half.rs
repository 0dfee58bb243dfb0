use crate::language::*;

#[cheap]
fn narrow_f16(value: f32) -> u16;
#[cheap]
fn widen_f16(bits: u16) -> f32;
#[cheap]
fn narrow_bf16(value: f32) -> u16;
#[cheap]
fn widen_bf16(bits: u16) -> f32;

/// An inexact result gets an odd last bit, so that rounding it again is as rounding `value` once.
pub fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let toward_zero = nearest.to_bits() - ((nearest as f64).abs() > value.abs()) as u32;
    f32::from_bits(toward_zero | (nearest as f64 != value) as u32)
}

/// `half` rounds by the upper word of an `f64` alone, except where it has an instruction.
fn upper_word(value: f64) -> f32 {
    if value.is_nan() { f32::NAN } else { round_to_odd(f64::from_bits(value.to_bits() >> 32 << 32)) }
}

macro_rules! halves {
    ($($H:ident $narrow:ident $widen:ident $digits:literal $max_exp:literal, |$wide:ident| $from_f64:expr;)*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $H(u16);

        impl $H {
            pub const MANTISSA_DIGITS: u32 = $digits;
            pub const MAX_EXP: i32 = $max_exp;
            pub const MIN_EXP: i32 = 3 - $max_exp;
            pub const RADIX: u32 = 2;
            pub const ZERO: Self = Self(0);
            pub const NEG_ZERO: Self = Self(0x8000);
            pub const ONE: Self = Self::from_f32_const(1.0);
            pub const NEG_ONE: Self = Self::from_f32_const(-1.0);
            pub const INFINITY: Self = Self(0x8000 - Self::MIN_POSITIVE.0);
            pub const NEG_INFINITY: Self = Self(0x8000 | Self::INFINITY.0);
            pub const NAN: Self = Self(Self::INFINITY.0 | Self::MIN_POSITIVE.0 / 2);
            pub const MAX: Self = Self(Self::INFINITY.0 - 1);
            pub const MIN: Self = Self(Self::NEG_INFINITY.0 - 1);
            pub const MIN_POSITIVE: Self = Self(1 << ($digits - 1));
            pub const MIN_POSITIVE_SUBNORMAL: Self = Self(1);
            pub const MAX_SUBNORMAL: Self = Self(Self::MIN_POSITIVE.0 - 1);
            pub const EPSILON: Self = Self::from_f32_const(1.0 / Self::MIN_POSITIVE.0 as f32);
            pub const E: Self = Self::from_f32_const(::std::f32::consts::E);
            pub const PI: Self = Self::from_f32_const(::std::f32::consts::PI);
            pub const FRAC_1_PI: Self = Self::from_f32_const(::std::f32::consts::FRAC_1_PI);
            pub const FRAC_1_SQRT_2: Self = Self::from_f32_const(::std::f32::consts::FRAC_1_SQRT_2);
            pub const FRAC_2_PI: Self = Self::from_f32_const(::std::f32::consts::FRAC_2_PI);
            pub const FRAC_2_SQRT_PI: Self = Self::from_f32_const(::std::f32::consts::FRAC_2_SQRT_PI);
            pub const FRAC_PI_2: Self = Self::from_f32_const(::std::f32::consts::FRAC_PI_2);
            pub const FRAC_PI_3: Self = Self::from_f32_const(::std::f32::consts::FRAC_PI_3);
            pub const FRAC_PI_4: Self = Self::from_f32_const(::std::f32::consts::FRAC_PI_4);
            pub const FRAC_PI_6: Self = Self::from_f32_const(::std::f32::consts::FRAC_PI_6);
            pub const FRAC_PI_8: Self = Self::from_f32_const(::std::f32::consts::FRAC_PI_8);
            pub const LN_10: Self = Self::from_f32_const(::std::f32::consts::LN_10);
            pub const LN_2: Self = Self::from_f32_const(::std::f32::consts::LN_2);
            pub const LOG10_E: Self = Self::from_f32_const(::std::f32::consts::LOG10_E);
            pub const LOG10_2: Self = Self::from_f32_const(::std::f32::consts::LOG10_2);
            pub const LOG2_E: Self = Self::from_f32_const(::std::f32::consts::LOG2_E);
            pub const LOG2_10: Self = Self::from_f32_const(::std::f32::consts::LOG2_10);
            pub const SQRT_2: Self = Self::from_f32_const(::std::f32::consts::SQRT_2);

            pub fn from_bits(bits: u16) -> Self { Self(bits) }
            pub fn to_bits(self) -> u16 { self.0 }
            pub fn from_le_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_le_bytes(bytes)) }
            pub fn from_be_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_be_bytes(bytes)) }
            pub fn from_ne_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_ne_bytes(bytes)) }
            pub fn to_le_bytes(self) -> [u8; 2] { self.0.to_le_bytes() }
            pub fn to_be_bytes(self) -> [u8; 2] { self.0.to_be_bytes() }
            pub fn to_ne_bytes(self) -> [u8; 2] { self.0.to_ne_bytes() }
            pub fn from_f32(value: f32) -> Self { Self($narrow(value)) }
            pub fn to_f32(self) -> f32 { $widen(self.0) }
            pub fn from_f64($wide: f64) -> Self { Self::from_f32($from_f64) }
            pub fn to_f64(self) -> f64 { self.to_f32() as f64 }
            pub fn from_f64_const(value: f64) -> Self { Self::from_f32_const(upper_word(value)) }
            pub fn to_f32_const(self) -> f32 { self.to_f32() }
            pub fn to_f64_const(self) -> f64 { self.to_f64() }

            /// In integers, so that a constant can be worked out.
            pub fn from_f32_const(value: f32) -> Self {
                let (sign, size) = ((value.to_bits() >> 16) as u16 & 0x8000, value.abs().to_bits());
                let (exponent, fraction) = ((size >> 23).max(1) as i32 - 128 + $max_exp, size & 0x7f_ffff | ((size >> 23 != 0) as u32) << 23);
                let dropped = (24 - $digits + (1 - exponent).max(0)).min(31) as u32;
                let rounded = (fraction + (1 << (dropped - 1)) - 1 + (fraction >> dropped & 1)) >> dropped;
                let bits = (rounded + (((exponent - 1).max(0) as u32) << ($digits - 1))).min(Self::INFINITY.0 as u32);
                Self(sign | if value.is_nan() { Self::NAN.0 } else { bits as u16 })
            }

            pub fn is_nan(self) -> bool { self.0 & 0x7fff > Self::INFINITY.0 }
            pub fn is_infinite(self) -> bool { self.0 & 0x7fff == Self::INFINITY.0 }
            pub fn is_finite(self) -> bool { self.0 & 0x7fff < Self::INFINITY.0 }
            pub fn is_normal(self) -> bool { self.is_finite() && self.0 & 0x7fff >= Self::MIN_POSITIVE.0 }
            pub fn is_sign_negative(self) -> bool { self.0 >= 0x8000 }
            pub fn is_sign_positive(self) -> bool { self.0 < 0x8000 }
            pub fn copysign(self, sign: Self) -> Self { Self(self.0 & 0x7fff | sign.0 & 0x8000) }
            pub fn signum(self) -> Self { if self.is_nan() { self } else { Self::ONE.copysign(self) } }
            pub fn max(self, other: Self) -> Self { if self.is_nan() || other > self { other } else { self } }
            pub fn min(self, other: Self) -> Self { if self.is_nan() || other < self { other } else { self } }

            pub fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max, "assertion failed: min <= max");
                if self < min { min } else if self > max { max } else { self }
            }

            pub fn total_cmp(&self, other: &Self) -> Ordering {
                let rank = |bits: u16| if bits >= 0x8000 { !bits } else { bits | 0x8000 };
                Ord::cmp(&rank(self.0), &rank(other.0))
            }
        }

        impl Operand for $H {}

        impl PartialEq for $H {
            fn eq(&self, other: &Self) -> bool { self.to_f32() == other.to_f32() }
        }

        impl PartialOrd for $H {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> { self.to_f32().partial_cmp(&other.to_f32()) }
            fn lt(&self, other: &Self) -> bool { self.to_f32() < other.to_f32() }
            fn le(&self, other: &Self) -> bool { self.to_f32() <= other.to_f32() }
            fn gt(&self, other: &Self) -> bool { self.to_f32() > other.to_f32() }
            fn ge(&self, other: &Self) -> bool { self.to_f32() >= other.to_f32() }
        }

        impl Neg for $H {
            type Output = Self;
            fn neg(self) -> Self { Self(self.0 ^ 0x8000) }
        }

        impl<T: Real> From<$H> for T {
            fn from(value: $H) -> T { value.to_f32() as T }
        }

        impl<T: Integer> From<T> for $H {
            fn from(value: T) -> Self { Self::from_f32(value as f32) }
        }

        impl Sum for $H {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self { Self::from_f32(items.map(Self::to_f32).sum()) }
        }

        impl Product for $H {
            fn product<I: Iterator<Item = Self>>(items: I) -> Self { Self::from_f32(items.map(Self::to_f32).product()) }
        }

        operators! { $H: Add add +, Sub sub -, Mul mul *, Div div /, Rem rem %, }
    )*};
}

macro_rules! operators {
    ($H:ident: $($Op:ident $op:ident $symbol:tt,)*) => {$(
        impl $Op for $H {
            type Output = Self;
            fn $op(self, other: Self) -> Self { Self::from_f32(self.to_f32() $symbol other.to_f32()) }
        }
    )*};
}

halves! {
    f16 narrow_f16 widen_f16 11 16, |value| if cfg!(target_arch = "aarch64") { round_to_odd(value) } else { value as f32 };
    bf16 narrow_bf16 widen_bf16 8 128, |value| upper_word(value);
}
