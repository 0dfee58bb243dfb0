//! Errors in units in the last place.

use std::ops::Index;

use kernsmith::{Array, Complex, Element};
use kernsmith_tests::samples::{Real, vector};

pub trait Float: Real {
    const DIGITS: i32;
    /// The least positive value.
    const LEAST: f64;
}

impl Float for f32 {
    const DIGITS: i32 = 24;
    const LEAST: f64 = f32::from_bits(1) as f64;
}

impl Float for f64 {
    const DIGITS: i32 = 53;
    const LEAST: f64 = f64::from_bits(1);
}

/// Decodes `T`'s table, given those of `f32` and of `f64`.
pub fn numbers<T: Float>([single, double]: [&[u8]; 2]) -> Vec<f64> {
    match size_of::<T>() {
        4 => single.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect(),
        _ => double.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
    }
}

pub fn rows<const N: usize>(numbers: Vec<f64>) -> Vec<[f64; N]> {
    let (rows, rest) = numbers.as_chunks();
    assert!(!rows.is_empty() && rest.is_empty(), "the table does not have rows of {N}");
    rows.to_vec()
}

pub fn column<T: Float>(rows: &[impl Index<usize, Output = f64>], at: usize) -> Array<T> {
    vector(&Vec::from_iter(rows.iter().map(|row| T::from_f64(row[at]))))
}

/// The complex numbers that columns `at` and `at + 1` make.
pub fn complex_column<T: Float>(
    rows: &[impl Index<usize, Output = f64>],
    at: usize,
) -> Array<Complex<T>>
where
    Complex<T>: Element,
{
    let parts = rows.iter().map(|row| [row[at], row[at + 1]].map(T::from_f64));
    vector(&Vec::from_iter(parts.map(|[re, im]| Complex::new(re, im))))
}

/// The distance in units in the last place of `size`. What is not finite must be the same.
pub fn ulps<T: Float>(found: T, expected: f64, size: f64) -> f64 {
    let found = found.to_f64();
    if found == expected || found.is_nan() && expected.is_nan() {
        return 0.0;
    }
    if !(found.is_finite() && expected.is_finite()) {
        return f64::INFINITY;
    }
    let first_place = f64::from_bits(size.abs().min(f64::MAX).to_bits() >> 52 << 52);
    (found - expected).abs() / (first_place * 0.5f64.powi(T::DIGITS - 1)).max(T::LEAST)
}

/// The distance in units in the last place of the larger part. An overflow need only be one.
pub fn complex_ulps<T: Float>(found: Complex<T>, re: f64, im: f64) -> f64 {
    let size = re.abs().max(im.abs());
    if size.is_infinite() && [found.re, found.im].iter().any(|part| part.to_f64().is_infinite()) {
        return 0.0;
    }
    ulps(found.re, re, size).max(ulps(found.im, im, size))
}
