//! Random data, made on the device.
//!
//! Element `i` is a hash of the seed and `i`, so a reference on the host can know any element of a
//! gigabyte without downloading it.

use std::sync::LazyLock;

use kernsmith::{
    Array, Compiled, Element, Float, Position, Result, Rng, bf16, device, elementwise, f16, kernel,
};

// SplitMix64, as in `hash` below.
#[elementwise(
    "uint64 seed -> T z",
    "unsigned long long h = ((seed << 40) + i) * 0x9e3779b97f4a7c15ull;
     h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9ull;
     h = (h ^ (h >> 27)) * 0x94d049bb133111ebull;
     const float bits = float(unsigned(h >> 40));
     z = T(sizeof(T) == 1 ? bits * 0x1p-16f : bits * 0x1p-23f - 1.0f);",
    types(T = [u8, f16, bf16, f32, f64])
)]
fn randomize();

#[device]
fn hash(seed: u64, index: usize) -> u32 {
    let mut h = ((seed << 40) + index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    h = (h ^ (h >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    h = (h ^ (h >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (h >> 40) as u32
}

/// The type of a result.
pub trait Value: Element {
    /// What an output holds before a call, so that an unwritten element is noticed.
    const POISON: Self;
    /// The relative error of rounding to this type, with room to spare.
    const EPSILON: f64;

    fn to_f64(self) -> f64;

    /// What arithmetic in this type makes of an exact result, short of rounding.
    fn wrap(exact: f64) -> f64 {
        exact
    }
}

/// The type of an input: floats are uniform in -1..1, and bytes in 0..=255.
pub trait Random: Value {
    fn random(seed: u64, len: usize) -> Result<Array<Self>>;

    /// Element `index` of `random(seed, _)`.
    fn at(seed: u64, index: usize) -> Self;
}

macro_rules! values {
    ($($type:ty: $poison:expr, $epsilon:expr, |$x:ident| $to_f64:expr $(, $wrap:item)?;)*) => {$(
        impl Value for $type {
            const POISON: Self = $poison;
            const EPSILON: f64 = $epsilon;

            fn to_f64(self) -> f64 {
                let $x = self;
                $to_f64
            }

            $($wrap)?
        }
    )*};
}

values! {
    u8: 0xa5, 0.0, |x| x.into(), fn wrap(exact: f64) -> f64 { exact % 256.0 };
    i32: i32::MIN, 0.0, |x| x.into();
    i64: i64::MIN, 0.0, |x| x as f64;
    f16: f16::NAN, 1e-3, |x| x.to_f64_const();
    bf16: bf16::NAN, 8e-3, |x| x.to_f64_const();
    f32: f32::NAN, 2e-7, |x| x.into();
    f64: f64::NAN, 3e-16, |x| x;
}

macro_rules! random {
    ($($type:ty: |$bits:ident| $value:expr;)*) => {$(
        impl Random for $type {
            fn random(seed: u64, len: usize) -> Result<Array<Self>> {
                let mut array = Array::<Self>::zeros([len])?;
                randomize::into(seed, &mut array)?;
                Ok(array)
            }

            #[inline]
            fn at(seed: u64, index: usize) -> Self {
                let $bits = hash(seed, index);
                $value
            }
        }
    )*};
}

random! {
    u8: |bits| (bits >> 16) as u8;
    f16: |bits| f16::from_f32_const(signed_unit(bits));
    bf16: |bits| bf16::from_f32_const(signed_unit(bits));
    f32: |bits| signed_unit(bits);
    f64: |bits| signed_unit(bits).into();
}

fn signed_unit(bits: u32) -> f32 {
    bits as f32 / (1 << 23) as f32 - 1.0
}

/// Normal data is picked from these, since a GPU's logarithm would not give the host's bits.
static NORMALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..1 << 16).map(|stream| Rng::new(0, stream).normal()).collect());

#[kernel(types(T = [f16, bf16, f32, f64]))]
pub fn pick<T: Float>(table: &[T], seed: u64, at: Position) -> T {
    table[hash(seed, at.linear()) as usize % table.len()]
}

/// Numbers from the standard normal distribution.
pub fn normal<T: Float>(seed: u64, len: usize) -> Result<Array<T>>
where
    pick: Compiled<(T,)>,
{
    let table = Vec::from_iter(NORMALS.iter().copied().map(T::of));
    pick::over([len], &Array::from_slice(&table, [table.len()])?, seed)
}

/// Element `index` of `normal(seed, _)`.
pub fn normal_at<T: Float>(seed: u64, index: usize) -> T {
    T::of(NORMALS[hash(seed, index) as usize % NORMALS.len()])
}
