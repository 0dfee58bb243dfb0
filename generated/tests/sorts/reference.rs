//! What a sort must give, worked out from the keys' own comparisons.

use std::cmp::Ordering;
use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Element, Result, bf16, f16};
use kernsmith_kernels::{Order, SortKey, segmented_argsort, segmented_sort, segmented_sort_by_key};

pub const ORDERS: [Order; 2] = [Order::Ascending, Order::Descending];

pub trait Key: SortKey + PartialOrd + Debug {
    fn with_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! keys {
    ($($key:ty),*; $($float:ty),*) => {
        $(impl Key for $key {
            fn with_bits(bits: u64) -> Self {
                bits as Self
            }
            fn bits(self) -> u64 {
                self as u64
            }
        })*
        $(impl Key for $float {
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        })*
    };
}

keys!(i8, i16, i32, i64, u8, u16, u32, u64; f16, bf16, f32, f64);

impl Key for bool {
    fn with_bits(bits: u64) -> Self {
        bits & 1 == 1
    }
    fn bits(self) -> u64 {
        self.into()
    }
}

pub fn vector<T: Element>(data: &[T]) -> Result<Array<T>> {
    Array::from_slice(data, [data.len()])
}

/// Finite and non-zero, with repeats.
pub fn numbers(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| (rng.i32(-20_000..20_000) as f32 + 0.5) / 3.0).collect()
}

/// The offsets of segments of these lengths.
pub fn offsets_of(lengths: impl IntoIterator<Item = usize>) -> Vec<i32> {
    let ends = lengths.into_iter().scan(0, |end, length| {
        *end += length as i32;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

pub fn stable_order<T: Key>(keys: &[T], order: Order) -> Vec<usize> {
    let is_nan = |key: T| key.partial_cmp(&key).is_none();
    let compare = |a: T, b: T| -> Ordering {
        match a.partial_cmp(&b) {
            Some(ordering) if order == Order::Descending => ordering.reverse(),
            Some(ordering) => ordering,
            None => is_nan(a).cmp(&is_nan(b)),
        }
    };
    let mut positions = Vec::from_iter(0..keys.len());
    positions.sort_by(|&a, &b| compare(keys[a], keys[b]));
    positions
}

/// For each place: where its key comes from, in the array and in its segment.
pub fn sources<T: Key>(keys: &[T], offsets: &[i32], order: Order) -> Vec<(usize, i64)> {
    let mut sources = Vec::from_iter((0..keys.len()).map(|at| (at, 0)));
    for bounds in offsets.windows(2) {
        let (begin, end) = (bounds[0] as usize, bounds[1] as usize);
        for (place, from) in stable_order(&keys[begin..end], order).into_iter().enumerate() {
            sources[begin + place] = (begin + from, from as i64);
        }
    }
    sources
}

#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(
    what: &str,
    found: impl IntoIterator<Item = T>,
    expected: impl IntoIterator<Item = T>,
) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len(), "{what}");
    if let Some(at) = found.iter().zip(&expected).position(|(a, b)| a != b) {
        panic!(
            "{what}: element {at} of {} is {:?}, not {:?}",
            found.len(),
            found[at],
            expected[at]
        );
    }
}

pub fn bits_of<T: Key>(keys: &Array<T>) -> Result<Vec<u64>> {
    Ok(keys.to_vec()?.into_iter().map(T::bits).collect())
}

/// Checks the keys, the positions and the pairs, bit for bit.
pub fn check_segments<T: Key>(keys: &[T], offsets: &[i32], order: Order) -> Result<()> {
    let case =
        format!("{} {order:?} {:?}", std::any::type_name::<T>(), &offsets[..offsets.len().min(8)]);
    let sources = sources(keys, offsets, order);
    let sorted = || sources.iter().map(|&(from, _)| keys[from].bits());
    let x = vector(keys)?;
    let wide_offsets = vector(&Vec::from_iter(offsets.iter().map(|&offset| i64::from(offset))))?;
    let offsets = vector(offsets)?;

    assert_same(
        &format!("keys, {case}"),
        bits_of(&segmented_sort(&x, &offsets, order)?)?,
        sorted(),
    );

    let positions = segmented_argsort(&x, &wide_offsets, order)?.to_vec()?;
    assert_same(&format!("positions, {case}"), positions, sources.iter().map(|&(_, from)| from));

    let value = |at: usize| -0x1_0000_0001 * at as i64;
    let values = vector(&Vec::from_iter((0..keys.len()).map(value)))?;
    let (paired, values) = segmented_sort_by_key(&x, &values, &offsets, order)?;
    assert_same(&format!("paired keys, {case}"), bits_of(&paired)?, sorted());
    assert_same(
        &format!("values, {case}"),
        values.to_vec()?,
        sources.iter().map(|&(from, _)| value(from)),
    );
    Ok(())
}
