use crate::language::*;

impl<T: Integer> T {
    const IS_SIGNED: bool = (!0 as T) < 0;
    pub const BITS: u32 = bits_of::<T>();
    pub const MIN: T = (T::IS_SIGNED as T) << (T::BITS - 1);
    pub const MAX: T = !T::MIN;

    pub fn min_value() -> T { T::MIN }
    pub fn max_value() -> T { T::MAX }

    #[cheap]
    pub fn count_ones(self) -> u32;
    #[cheap]
    pub fn leading_zeros(self) -> u32;
    #[cheap]
    pub fn trailing_zeros(self) -> u32;
    #[cheap]
    pub fn reverse_bits(self) -> T;

    pub fn count_zeros(self) -> u32 { (!self).count_ones() }
    pub fn leading_ones(self) -> u32 { (!self).leading_zeros() }
    pub fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }

    /// `>>` with zeros from the left.
    fn shift_in_zeros(self, n: u32) -> T {
        if T::IS_SIGNED { self >> n & !(T::MIN >> n << 1) } else { self >> n }
    }

    pub fn rotate_left(self, n: u32) -> T { self << n | self.shift_in_zeros(0 - n) }
    pub fn rotate_right(self, n: u32) -> T { self << (0 - n) | self.shift_in_zeros(n) }

    pub fn swap_bytes(self) -> T {
        let mut swapped: T = 0;
        for at in 0..T::BITS / 8 {
            swapped |= ((self >> (8 * at)) as u8 as T) << (T::BITS - 8 - 8 * at);
        }
        swapped
    }

    pub fn to_le(self) -> T { self }
    pub fn to_be(self) -> T { self.swap_bytes() }
    pub fn from_le(value: T) -> T { value }
    pub fn from_be(value: T) -> T { value.swap_bytes() }
    pub fn to_le_bytes(self) -> T::Bytes { bit_cast(self) }
    pub fn to_ne_bytes(self) -> T::Bytes { bit_cast(self) }
    pub fn to_be_bytes(self) -> T::Bytes { bit_cast(self.swap_bytes()) }
    pub fn from_le_bytes(bytes: T::Bytes) -> T { bit_cast(bytes) }
    pub fn from_ne_bytes(bytes: T::Bytes) -> T { bit_cast(bytes) }
    pub fn from_be_bytes(bytes: T::Bytes) -> T { T::from_le_bytes(bytes).swap_bytes() }

    pub fn wrapping_add(self, other: T) -> T { self + other }
    pub fn wrapping_sub(self, other: T) -> T { self - other }
    pub fn wrapping_mul(self, other: T) -> T { self * other }
    pub fn wrapping_div(self, other: T) -> T { if self.quotient_overflows(other) { self } else { self / other } }
    pub fn wrapping_rem(self, other: T) -> T { if self.quotient_overflows(other) { 0 } else { self % other } }
    pub fn wrapping_div_euclid(self, other: T) -> T { if self.quotient_overflows(other) { self } else { self.div_euclid(other) } }
    pub fn wrapping_rem_euclid(self, other: T) -> T { if self.quotient_overflows(other) { 0 } else { self.rem_euclid(other) } }
    pub fn wrapping_neg(self) -> T { -self }
    pub fn wrapping_shl(self, n: u32) -> T { self << n }
    pub fn wrapping_shr(self, n: u32) -> T { self >> n }
    pub fn wrapping_pow(self, exponent: u32) -> T { self.pow(exponent) }

    fn quotient_overflows(self, other: T) -> bool { T::IS_SIGNED && self == T::MIN && other == !0 }

    pub fn overflowing_add(self, other: T) -> (T, bool) { (self + other, (self + other < self) != (other < 0)) }

    pub fn overflowing_sub(self, other: T) -> (T, bool) {
        (self - other, if T::IS_SIGNED { (self - other > self) != (other < 0) } else { self < other })
    }

    pub fn overflowing_mul(self, other: T) -> (T, bool) {
        let product = self * other;
        let overflows = if T::BITS <= 32 {
            product as u64 != self as u64 * other as u64
        } else if T::BITS == 64 {
            product as u128 != self as u128 * other as u128
        } else {
            other != 0 && (product.quotient_overflows(other) || product / other != self)
        };
        (product, overflows)
    }

    pub fn overflowing_div(self, other: T) -> (T, bool) { (self.wrapping_div(other), self.quotient_overflows(other)) }
    pub fn overflowing_rem(self, other: T) -> (T, bool) { (self.wrapping_rem(other), self.quotient_overflows(other)) }
    pub fn overflowing_neg(self) -> (T, bool) { (0 as T).overflowing_sub(self) }
    pub fn overflowing_shl(self, n: u32) -> (T, bool) { (self << n, n >= T::BITS) }
    pub fn overflowing_shr(self, n: u32) -> (T, bool) { (self >> n, n >= T::BITS) }

    pub fn overflowing_pow(mut self, mut exponent: u32) -> (T, bool) {
        let (mut power, mut overflows): (T, bool) = (1, false);
        while exponent > 0 {
            if exponent & 1 == 1 {
                overflows |= power.overflowing_mul(self).1;
                power *= self;
            }
            exponent >>= 1;
            overflows |= exponent > 0 && self.overflowing_mul(self).1;
            self *= self;
        }
        (power, overflows)
    }

    pub fn pow(mut self, mut exponent: u32) -> T {
        let mut power: T = 1;
        while exponent > 0 {
            power *= if exponent & 1 == 1 { self } else { 1 };
            self *= self;
            exponent >>= 1;
        }
        power
    }

    pub fn checked_add(self, other: T) -> Option<T> { checked(self.overflowing_add(other)) }
    pub fn checked_sub(self, other: T) -> Option<T> { checked(self.overflowing_sub(other)) }
    pub fn checked_mul(self, other: T) -> Option<T> { checked(self.overflowing_mul(other)) }
    pub fn checked_neg(self) -> Option<T> { checked(self.overflowing_neg()) }
    pub fn checked_shl(self, n: u32) -> Option<T> { checked(self.overflowing_shl(n)) }
    pub fn checked_shr(self, n: u32) -> Option<T> { checked(self.overflowing_shr(n)) }
    pub fn checked_pow(self, exponent: u32) -> Option<T> { checked(self.overflowing_pow(exponent)) }
    pub fn checked_div(self, other: T) -> Option<T> { if self.divides_by(other) { Some(self / other) } else { None } }
    pub fn checked_rem(self, other: T) -> Option<T> { if self.divides_by(other) { Some(self % other) } else { None } }
    pub fn checked_div_euclid(self, other: T) -> Option<T> { if self.divides_by(other) { Some(self.div_euclid(other)) } else { None } }
    pub fn checked_rem_euclid(self, other: T) -> Option<T> { if self.divides_by(other) { Some(self.rem_euclid(other)) } else { None } }
    pub fn checked_ilog2(self) -> Option<u32> { if self > 0 { Some(T::BITS - 1 - self.leading_zeros()) } else { None } }
    pub fn checked_ilog10(self) -> Option<u32> { self.checked_ilog(10) }
    pub fn checked_ilog(self, base: T) -> Option<u32> { if self > 0 && base >= 2 { Some(self.ilog(base)) } else { None } }

    fn divides_by(self, other: T) -> bool { other != 0 && !self.quotient_overflows(other) }
    fn limit(is_low: bool) -> T { if is_low { T::MIN } else { T::MAX } }

    pub fn saturating_add(self, other: T) -> T { self.checked_add(other).unwrap_or(T::limit(other < 0)) }
    pub fn saturating_sub(self, other: T) -> T { self.checked_sub(other).unwrap_or(T::limit(other >= 0)) }
    pub fn saturating_mul(self, other: T) -> T { self.checked_mul(other).unwrap_or(T::limit((self < 0) != (other < 0))) }
    pub fn saturating_div(self, other: T) -> T { if self.quotient_overflows(other) { T::MAX } else { self / other } }
    pub fn saturating_pow(self, exponent: u32) -> T { self.checked_pow(exponent).unwrap_or(T::limit(self < 0 && exponent & 1 == 1)) }
    pub fn unbounded_shl(self, n: u32) -> T { if n < T::BITS { self << n } else { 0 } }
    pub fn unbounded_shr(self, n: u32) -> T { if n < T::BITS { self >> n } else { -((self < 0) as T) } }

    pub fn div_euclid(self, other: T) -> T { self / other - if self % other >= 0 { 0 } else if other > 0 { 1 } else { !0 } }
    pub fn rem_euclid(self, other: T) -> T { self % other + if self % other >= 0 { 0 } else if other > 0 { other } else { -other } }
    pub fn abs_diff(self, other: T) -> T::Unsigned { (if self < other { other - self } else { self - other }) as T::Unsigned }

    /// It rounds toward zero.
    pub fn midpoint(self, other: T) -> T {
        let floor = ((self ^ other) >> 1) + (self & other);
        floor + ((floor < 0) as T & (self ^ other))
    }

    pub fn ilog2(self) -> u32 { self.checked_ilog2().expect("argument of integer logarithm must be positive") }
    pub fn ilog10(self) -> u32 { self.ilog(10) }

    pub fn ilog(mut self, base: T) -> u32 {
        assert!(base >= 2, "base of integer logarithm must be at least 2");
        assert!(self > 0, "argument of integer logarithm must be positive");
        let mut digits = 0;
        while self >= base {
            self /= base;
            digits += 1;
        }
        digits
    }

    pub fn isqrt(self) -> T {
        assert!(self >= 0, "argument of integer square root cannot be negative");
        let (mut rest, mut root, mut bit): (T, T, T) = (self, 0, 1 << (T::BITS - 2));
        while bit != 0 {
            let fits = rest >= root + bit;
            rest -= if fits { root + bit } else { 0 };
            root = (root >> 1) + if fits { bit } else { 0 };
            bit >>= 2;
        }
        root
    }
}

fn checked<T>((value, overflows): (T, bool)) -> Option<T> { if overflows { None } else { Some(value) } }

impl<T: Signed> T {
    pub fn abs(self) -> T { if self < 0 { -self } else { self } }
    pub fn wrapping_abs(self) -> T { self.abs() }
    pub fn unsigned_abs(self) -> T::Unsigned { self.abs() as T::Unsigned }
    pub fn checked_abs(self) -> Option<T> { checked((self.abs(), self == T::MIN)) }
    pub fn saturating_abs(self) -> T { self.checked_abs().unwrap_or(T::MAX) }
    pub fn saturating_neg(self) -> T { self.checked_neg().unwrap_or(T::MAX) }
    pub fn signum(self) -> T { (self > 0) as T - (self < 0) as T }
    pub fn is_positive(self) -> bool { self > 0 }
    pub fn is_negative(self) -> bool { self < 0 }
    pub fn cast_unsigned(self) -> T::Unsigned { self as T::Unsigned }
    pub fn wrapping_add_unsigned(self, other: T::Unsigned) -> T { self + other as T }
    pub fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T { self - other as T }
    pub fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> { checked((self + other as T, (self + other as T) < self)) }
    pub fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> { checked((self - other as T, self - other as T > self)) }
    pub fn saturating_add_unsigned(self, other: T::Unsigned) -> T { self.checked_add_unsigned(other).unwrap_or(T::MAX) }
    pub fn saturating_sub_unsigned(self, other: T::Unsigned) -> T { self.checked_sub_unsigned(other).unwrap_or(T::MIN) }
}

impl<T: Unsigned> T {
    pub fn cast_signed(self) -> T::Signed { self as T::Signed }
    pub fn div_ceil(self, other: T) -> T { self / other + (self % other != 0) as T }
    pub fn next_multiple_of(self, other: T) -> T { self.div_ceil(other) * other }
    pub fn is_multiple_of(self, other: T) -> bool { if other == 0 { self == 0 } else { self % other == 0 } }
    pub fn is_power_of_two(self) -> bool { self.count_ones() == 1 }
    pub fn next_power_of_two(self) -> T { if self <= 1 { 1 } else { (T::MAX >> (self - 1).leading_zeros()) + 1 } }
    pub fn checked_next_power_of_two(self) -> Option<T> { checked((self.next_power_of_two(), self.next_power_of_two() == 0)) }
    pub fn wrapping_add_signed(self, other: T::Signed) -> T { self + other as T }

    pub fn checked_add_signed(self, other: T::Signed) -> Option<T> {
        let (sum, carries) = self.overflowing_add(other as T);
        checked((sum, carries != ((other as i128) < 0)))
    }

    pub fn saturating_add_signed(self, other: T::Signed) -> T { self.checked_add_signed(other).unwrap_or(T::limit((other as i128) < 0)) }
}

impl u8 {
    pub fn is_ascii(&self) -> bool { *self < 128 }
    pub fn is_ascii_digit(&self) -> bool { matches!(*self, b'0'..=b'9') }
    pub fn is_ascii_lowercase(&self) -> bool { matches!(*self, b'a'..=b'z') }
    pub fn is_ascii_uppercase(&self) -> bool { matches!(*self, b'A'..=b'Z') }
    pub fn is_ascii_alphabetic(&self) -> bool { self.is_ascii_lowercase() || self.is_ascii_uppercase() }
    pub fn is_ascii_alphanumeric(&self) -> bool { self.is_ascii_alphabetic() || self.is_ascii_digit() }
    pub fn is_ascii_hexdigit(&self) -> bool { matches!(*self, b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F') }
    pub fn is_ascii_whitespace(&self) -> bool { matches!(*self, b' ' | b'\t' | b'\n' | b'\x0c' | b'\r') }
    pub fn is_ascii_graphic(&self) -> bool { matches!(*self, b'!'..=b'~') }
    pub fn is_ascii_punctuation(&self) -> bool { self.is_ascii_graphic() && !self.is_ascii_alphanumeric() }
    pub fn is_ascii_control(&self) -> bool { matches!(*self, 0..=31 | 127) }
    pub fn eq_ignore_ascii_case(&self, other: &u8) -> bool { self.to_ascii_lowercase() == other.to_ascii_lowercase() }
    pub fn to_ascii_lowercase(&self) -> u8 { *self | (self.is_ascii_uppercase() as u8) << 5 }
    pub fn to_ascii_uppercase(&self) -> u8 { *self ^ (self.is_ascii_lowercase() as u8) << 5 }
}

macro_rules! ascii_tests {
    ($($name:ident)*) => {
        impl char {
            $(pub fn $name(&self) -> bool { (*self as u32) < 128 && (*self as u8).$name() })*
        }
    };
}
ascii_tests! {
    is_ascii is_ascii_digit is_ascii_lowercase is_ascii_uppercase is_ascii_alphabetic is_ascii_alphanumeric
    is_ascii_hexdigit is_ascii_whitespace is_ascii_graphic is_ascii_punctuation is_ascii_control
}

impl char {
    pub fn to_ascii_lowercase(&self) -> char { if self.is_ascii() { (*self as u8).to_ascii_lowercase() as char } else { *self } }
    pub fn to_ascii_uppercase(&self) -> char { if self.is_ascii() { (*self as u8).to_ascii_uppercase() as char } else { *self } }
    pub fn is_digit(self, radix: u32) -> bool { self.to_digit(radix).is_some() }

    pub fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(matches!(radix, 2..=36), "a radix must be from 2 to 36");
        let digit = match self.to_ascii_lowercase() {
            figure @ '0'..='9' => figure as u32 - '0' as u32,
            letter @ 'a'..='z' => letter as u32 - 'a' as u32 + 10,
            _ => return None,
        };
        (digit < radix).then_some(digit)
    }
}

macro_rules! modules {
    ($($name:ident)*) => {$(
        pub mod $name {
            pub const MIN: $name = <$name>::MIN;
            pub const MAX: $name = <$name>::MAX;
        }
    )*};
}
modules! { i8 i16 i32 i64 isize u8 u16 u32 u64 usize }
