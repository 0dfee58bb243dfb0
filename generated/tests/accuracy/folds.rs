use kernsmith::{Array, Complex, Result};
use kernsmith_tests::samples::{Real, array, vector};

use crate::measure::ulps;

kernsmith_kernels::import!(prod, cumprod; f32, f64, Complex<f32>);
kernsmith_kernels::import!(logsumexp, var; f32, f64);

#[test]
fn products_are_accurate_wherever_their_prefixes_stray() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 24]> = table!("products");
        let factors = Vec::from_iter(rows.iter().flat_map(|row| &row[..12]).copied());
        let x = array::<T>(&[rows.len(), 12], &factors);
        let prefixes = rows.iter().flat_map(|row| &row[12..]);
        for (found, &expected) in cumprod(&x, 1)?.to_vec()?.into_iter().zip(prefixes) {
            assert!(ulps(found, expected, expected) <= 1.0, "{found:e} is not {expected:e}");
        }
        for (found, row) in prod(&x, 1)?.to_vec()?.into_iter().zip(&rows) {
            assert!(ulps(found, row[23], row[23]) <= 1.0, "{found:e} for {row:?}");
        }
    });
    Ok(())
}

#[test]
fn a_zero_is_not_met_by_the_overflow_of_later_factors() -> Result<()> {
    let mut factors = [3.0; 5000];
    factors[0] = 0.0;
    for_floats!({
        let x = array::<T>(&[5000], &factors);
        assert_eq!(prod(&x, 0)?.item()?, 0.0);
        assert_eq!(cumprod(&x, 0)?.to_vec()?, [0.0; 5000]);
    });
    let z = vector(&factors.map(|x| Complex::new(x as f32, x as f32)));
    assert_eq!(prod(&z, 0)?.item()?, Complex::ZERO);
    assert_eq!(cumprod(&z, 0)?.to_vec()?, [Complex::ZERO; 5000]);
    Ok(())
}

#[test]
fn products_keep_zeros_infinities_and_nans() -> Result<()> {
    let inf = f64::INFINITY;
    for_floats!({
        let x = array::<T>(&[5, 2], &[-0.0, 2.0, inf, -2.0, inf, 0.0, f64::NAN, 1.0, -0.0, -0.0]);
        assert_eq!(format!("{:?}", prod(&x, 1)?.to_vec()?), "[-0.0, -inf, NaN, NaN, 0.0]");
    });
    Ok(())
}

#[test]
fn large_and_small_factors_in_turn_do_not_overflow() -> Result<()> {
    for_floats!({
        let pair = [1e4 as T, 1e-4];
        let x = vector(&pair.repeat(500));
        let excess = pair[0].to_f64().mul_add(pair[1].to_f64(), -1.0);
        let expected = (500.0 * excess.ln_1p()).exp();
        for found in [prod(&x, 0)?.item()?, cumprod(&x, 0)?.to_vec()?[999]] {
            assert!(ulps(found, expected, expected) <= 2.0, "{found} is not {expected}");
        }
    });
    Ok(())
}

#[test]
fn a_million_factors_near_one_gather_no_bias() -> Result<()> {
    for_floats!({
        let (mut random, spread) = (fastrand::Rng::with_seed(1), T::EPSILON.sqrt().to_f64());
        let factors = (0..1_000_000).map(|_| T::from_f64(1.0 + spread * (random.f64() - 0.5)));
        let factors = Vec::from_iter(factors);
        let x = vector(&factors);
        let mut logarithm = 0.0f64;
        for (factor, found) in factors.iter().zip(cumprod(&x, 0)?.to_vec()?) {
            logarithm += (factor.to_f64() - 1.0).ln_1p();
            assert!(ulps(found, logarithm.exp(), logarithm.exp()) <= 1.0, "{found}");
        }
        assert!(ulps(prod(&x, 0)?.item()?, logarithm.exp(), logarithm.exp()) <= 1.0);
    });
    Ok(())
}

#[test]
fn logsumexp_is_accurate_over_the_whole_range() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 7]> = table!("logsumexps");
        let terms = Vec::from_iter(rows.iter().flat_map(|row| &row[..6]).copied());
        let found = logsumexp(&array::<T>(&[rows.len(), 6], &terms), 1)?.to_vec()?;
        for (found, [terms @ .., expected]) in found.into_iter().zip(rows) {
            let top = terms.into_iter().fold(f64::MIN, f64::max);
            let size = expected.abs().max(top.abs());
            assert!(ulps(found, expected, size) <= 8.0, "{found:e} for {terms:?}");
        }
    });
    Ok(())
}

#[test]
fn logsumexp_keeps_small_terms_and_infinities() -> Result<()> {
    let (inf, small) = (f64::INFINITY, 4.248354255291589e-18);
    assert!(ulps(logsumexp(&vector(&[0.0f64, -40.0]), 0)?.item()?, small, small) <= 2.0);
    let x = Array::from_slice(&[-inf, -inf, inf, inf, -inf, 2.0, inf, f64::NAN], [4, 2])?;
    assert_eq!(format!("{:?}", logsumexp(&x, 1)?.to_vec()?), "[-inf, inf, 2.0, NaN]");
    Ok(())
}

#[test]
fn a_variance_that_overflows_is_infinite() -> Result<()> {
    assert_eq!(var(&vector(&[1e308, -1e308, 1e308, -1e308]), 0)?.item()?, f64::INFINITY);
    for_floats!({
        let mut values = [T::MAX, T::MIN, T::MAX / 2.0].repeat(3000);
        assert_eq!(var(&vector(&values), 0)?.item()?, T::INFINITY);
        assert_eq!(var(&vector(&[T::MAX; 9000]), 0)?.item()?, 0.0);
        values[4000] = T::INFINITY;
        assert!(var(&vector(&values), 0)?.item()?.is_nan());
    });
    Ok(())
}
