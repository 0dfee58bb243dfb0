//! Bodies as statisticians write them, against plain formulas.

use kernsmith::{Complex, Lane, Result, kernel};
use kernsmith_tests::samples::vector;

#[kernel]
fn peaks(x: &Lane<i32>, y: &Lane<i32>) -> (u32, u32, i32, Complex<f32>) {
    let top = x.max();
    let count = x.map(|v| usize::from(v == top)).sum();
    let first = x.enumerate().map(|(k, v)| if v == top { k } else { usize::MAX }).min();
    let mean = |lane: &Lane<i32>| lane.sum() / lane.len() as i32;
    let covariance = mean(&x.zip(y).map(|(a, b)| a * b)) - mean(x) * mean(y);
    let resultant = x.zip(y).map(|(re, im)| Complex::new(re as f32, im as f32)).sum();
    (count as u32, first as u32, covariance, resultant)
}

#[test]
fn sizes_and_complex_numbers_fold_and_one_closure_takes_any_lane() -> Result<()> {
    let (x, y) = ([1, 7, 1, 7].repeat(50), [0, 4, 0, 4].repeat(50));
    let (count, first, covariance, resultant) = peaks(&vector(&x), &vector(&y), 0)?;
    let found = (count.item()?, first.item()?, covariance.item()?, resultant.item()?);
    assert_eq!(found, (100, 1, 6, Complex::new(800.0, 400.0)));
    assert_eq!(found, peaks::body(&x.into(), &y.into()));
    Ok(())
}
