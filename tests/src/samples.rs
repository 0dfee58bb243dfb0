//! Seeded arrays, and their comparison with references computed in `f64`.

use std::ops::Range;

use kernsmith::{Array, Element, bf16, f16};

/// A real element type.
pub trait Real: Element {
    /// The error allowed in a result, as a share of its size or of 1, whichever is greater.
    const TOLERANCE: f64;
    /// Converts as `as` does.
    fn from_f64(value: f64) -> Self;
    /// Converts as `as` does.
    fn to_f64(self) -> f64;
}

macro_rules! real {
    ($($ty:ty),*: $tolerance:literal, $from:expr, $to:expr) => {$(
        impl Real for $ty {
            const TOLERANCE: f64 = $tolerance;
            fn from_f64(value: f64) -> Self {
                $from(value)
            }
            fn to_f64(self) -> f64 {
                $to(self)
            }
        }
    )*};
}
real!(i8, i16, i32, i64, u8, u16, u32, u64: 0.0, |x| x as Self, |x| x as f64);
real!(bool: 0.0, |x| x != 0.0, f64::from);
real!(f16: 2e-3, f16::from_f64, f64::from);
real!(bf16: 2e-2, bf16::from_f64, f64::from);
real!(f32: 1e-5, |x| x as f32, f64::from);
real!(f64: 1e-12, f64::from, f64::from);

/// A source of arrays that are the same on every run.
pub struct Samples(fastrand::Rng);

impl Samples {
    /// Starts from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// An array of values drawn evenly from `range`, and what it holds.
    pub fn draw<T: Real>(&mut self, shape: &[usize], range: Range<f64>) -> (Array<T>, Vec<f64>) {
        let draw = |_| range.start + self.0.f64() * (range.end - range.start);
        let drawn: Vec<_> = (0..shape.iter().product()).map(draw).collect();
        let array = array(shape, &drawn);
        (array, drawn.into_iter().map(|value| T::from_f64(value).to_f64()).collect())
    }
}

/// An array of `values`, converted.
pub fn array<T: Real>(shape: &[usize], values: &[f64]) -> Array<T> {
    let values: Vec<_> = values.iter().map(|&value| T::from_f64(value)).collect();
    Array::from_slice(&values, shape).unwrap()
}

/// An array of one dimension.
pub fn vector<T: Element>(values: &[T]) -> Array<T> {
    Array::from_slice(values, [values.len()]).unwrap()
}

/// Checks each element against the reference. NaN matches NaN.
#[track_caller]
pub fn assert_close<T: Real>(found: &Array<T>, expected: impl IntoIterator<Item = f64>) {
    let (found, expected) = (found.to_vec().unwrap(), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (at, (found, expected)) in found.into_iter().map(T::to_f64).zip(expected).enumerate() {
        let close = match expected {
            _ if expected.is_nan() => found.is_nan(),
            _ if expected.is_infinite() => found == expected,
            _ => (found - expected).abs() <= T::TOLERANCE * expected.abs().max(1.0),
        };
        assert!(close, "element {at} is {found}, not {expected}");
    }
}

/// Every coordinate of `shape`, in C order.
pub fn coordinates<const N: usize>(shape: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..shape.iter().product()).map(move |mut position: usize| {
        let mut coordinate = [0; N];
        for axis in (0..N).rev() {
            (position, coordinate[axis]) = (position / shape[axis], position % shape[axis]);
        }
        coordinate
    })
}
