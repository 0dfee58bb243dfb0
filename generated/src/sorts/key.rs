//! Keys as unsigned codes. The kernels know only a key's width: its type and the order are data.

use kernsmith::{Element, bf16, f16};

use super::{Order, host};

/// An element type that has an order: `bool`, the integers and the floats.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a sort's key",
    note = "keys are bool, the integers and the floats"
)]
pub trait SortKey: Element + Sealed {}

pub trait Sealed {
    /// The unsigned integer of the same size and alignment.
    type Bits: Bits;
    const KIND: Kind;
}

pub enum Kind {
    Unsigned,
    Signed,
    Float { mantissa_bits: u32 },
}

macro_rules! keys {
    ($($key:ty: $bits:ty, $kind:expr;)*) => {$(
        impl SortKey for $key {}
        impl Sealed for $key {
            type Bits = $bits;
            const KIND: Kind = $kind;
        }
    )*};
}

keys! {
    bool: u8, Kind::Unsigned;
    u8: u8, Kind::Unsigned;
    u16: u16, Kind::Unsigned;
    u32: u32, Kind::Unsigned;
    u64: u64, Kind::Unsigned;
    i8: u8, Kind::Signed;
    i16: u16, Kind::Signed;
    i32: u32, Kind::Signed;
    i64: u64, Kind::Signed;
    f16: u16, Kind::Float { mantissa_bits: f16::MANTISSA_DIGITS - 1 };
    bf16: u16, Kind::Float { mantissa_bits: bf16::MANTISSA_DIGITS - 1 };
    f32: u32, Kind::Float { mantissa_bits: f32::MANTISSA_DIGITS - 1 };
    f64: u64, Kind::Float { mantissa_bits: f64::MANTISSA_DIGITS - 1 };
}

/// An unsigned integer, with the kernels for keys of its width.
pub trait Bits: SortKey + Ord + Into<u64> {
    const SIGN: u64 = 1 << (8 * size_of::<Self>() - 1);
    const ON_HOST: host::Sort = host::sort::<Self>;

    fn truncate(wide: u64) -> Self;
}

macro_rules! bits {
    ($($bits:ty),*) => {$(
        impl Bits for $bits {
            fn truncate(wide: u64) -> Self {
                wide as Self
            }
        }
    )*};
}

bits!(u8, u16, u32, u64);

/// Maps the bits of a key, one to one, to an unsigned code that rises in the order asked for.
///
/// Nothing is lost, so a sorted key comes back with its sign and its payload. The codes of NaNs
/// are the highest, and those of the two zeros are neighbours.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Coding {
    /// Bits to flip in keys whose top bit is set.
    negative_flip: u64,
    /// Bits to flip in every key.
    flip: u64,
    /// Subtracted last, to carry the NaNs at the bottom round to the top. Zero for integers.
    rotation: u64,
    /// Codes from here up tie.
    first_nan: u64,
    minus_zero: u64,
    plus_zero: u64,
}

impl Coding {
    pub fn new<T: SortKey>(order: Order) -> Self {
        let sign = T::Bits::SIGN;
        let ones = sign | (sign - 1);
        let reverse = if order == Order::Descending { ones } else { 0 };
        let unsigned = Self {
            negative_flip: 0,
            flip: reverse,
            rotation: 0,
            first_nan: ones,
            minus_zero: 0,
            plus_zero: 0,
        };
        let signed = Self { flip: sign ^ reverse, ..unsigned };
        match T::KIND {
            Kind::Unsigned => unsigned,
            Kind::Signed => signed,
            Kind::Float { mantissa_bits } => {
                let nans_of_one_sign = (1 << mantissa_bits) - 1;
                let float = Self { negative_flip: sign - 1, rotation: nans_of_one_sign, ..signed };
                let code = |bits| float.encode(T::Bits::truncate(bits)).into();
                let first_nan = ones - (2 * nans_of_one_sign - 1);
                Self { first_nan, minus_zero: code(sign), plus_zero: code(0), ..float }
            }
        }
    }

    /// Its members, in order.
    pub fn words(&self) -> [u64; 6] {
        let Self { negative_flip, flip, rotation, first_nan, minus_zero, plus_zero } = *self;
        [negative_flip, flip, rotation, first_nan, minus_zero, plus_zero]
    }

    pub fn encode<B: Bits>(&self, key: B) -> B {
        B::truncate((self.flip_if_negative(key) ^ self.flip).wrapping_sub(self.rotation))
    }

    pub fn decode<B: Bits>(&self, code: B) -> B {
        let flipped = B::truncate(code.into().wrapping_add(self.rotation) ^ self.flip);
        B::truncate(self.flip_if_negative(flipped))
    }

    /// The one code that stands for all that tie with `code`.
    pub fn canonical<B: Bits>(&self, code: B) -> u64 {
        let code = code.into();
        if code == self.minus_zero { self.plus_zero } else { code.min(self.first_nan) }
    }

    /// The canonical codes of zeros and of NaNs: the keys that can tie and yet differ.
    pub fn ties(&self) -> Option<[u64; 2]> {
        (self.rotation != 0).then_some([self.plus_zero, self.first_nan])
    }

    fn flip_if_negative<B: Bits>(&self, bits: B) -> u64 {
        let bits = bits.into();
        if bits & B::SIGN == 0 { bits } else { bits ^ self.negative_flip }
    }
}
