use kernsmith::{Complex, Result, elementwise, f16};
use kernsmith_tests::samples::{Real, vector};

use crate::measure::{Float, column, complex_column, complex_ulps, ulps};

kernsmith_kernels::import!(power; f16, f32, f64, i32, i64, u16, Complex<f32>, Complex<f64>);

/// The code that `power` runs on a GPU. On the host it leaves floats to the C library.
#[elementwise("T x, T y -> T z", "z = ks::numeric::float_power(x, y)")]
fn gpu_power();

#[test]
fn real_powers_are_accurate_over_the_whole_range() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 3]> = table!("powers");
        let (x, y) = (column::<T>(&rows, 0), column::<T>(&rows, 1));
        for results in [power(&x, &y)?, gpu_power(&x, &y)?] {
            for (found, &[x, y, z]) in results.to_vec()?.into_iter().zip(&rows) {
                let most = if size_of::<T>() == 4 && y.abs() > 16.0 { 3.0 } else { 1.0 };
                let has_sign = z.is_nan() || found.is_sign_negative() == z.is_sign_negative();
                assert!(
                    ulps(found, z, z) <= most && has_sign,
                    "{x:e}^{y:e} is {found:e}, not {z:e}"
                );
            }
        }
    });
    Ok(())
}

/// Rows of `b^d`, `n / d` and `b^n`, for bases `b` that are an odd number times a power of two.
fn exact_cases<T: Float>() -> Vec<[f64; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    let large = Vec::from_iter((0..2000).map(|k| random.u64(..1 << (k % T::DIGITS + 1)) | 1));
    let mut cases = Vec::new();
    for odd in (1..200).step_by(2).chain(large) {
        let raised = |n: u32, exponent: i32| {
            let digits = odd.checked_pow(n).filter(|digits| digits >> T::DIGITS == 0)? as f64;
            let (low, high) =
                (exponent * n as i32 / 2, exponent * n as i32 - exponent * n as i32 / 2);
            let value = digits * 2f64.powi(low) * 2f64.powi(high);
            let is_held = T::from_f64(value).to_f64() / 2f64.powi(high) / 2f64.powi(low) == digits;
            is_held.then_some(value)
        };
        for (d, n) in [1, 2, 4, 8].into_iter().flat_map(|d| (1..35).map(move |n| (d, n))) {
            let reach = -T::LEAST.log2() as i32 / n.max(d) as i32;
            for exponent in [0, random.i32(-reach..=reach), -reach] {
                if let (Some(x), Some(z)) = (raised(d, exponent), raised(n, exponent)) {
                    cases.push([x, f64::from(n) / f64::from(d), z]);
                }
            }
        }
    }
    cases
}

#[test]
fn a_power_that_can_be_represented_is_exact() -> Result<()> {
    for_floats!({
        let mut rows = exact_cases::<T>();
        assert!(rows.len() > 10_000);
        rows.extend([[3.0, 1.0, 3.0], [2.0, 11.0, 2048.0], [-3.0, 3.0, -27.0], [4.0, -1.5, 0.125]]);
        let (x, y) = (column::<T>(&rows, 0), column::<T>(&rows, 1));
        for results in [power(&x, &y)?, gpu_power(&x, &y)?] {
            for (found, [x, y, z]) in results.to_vec()?.into_iter().zip(&rows) {
                assert_eq!(found.to_f64(), *z, "{x:e}^{y}");
            }
        }
    });
    assert_eq!(power(&vector(&[f16::from(3u8)]), f16::from(5u8))?.item()?, f16::from(243u8));
    Ok(())
}

#[test]
fn integer_powers_wrap_and_round_toward_zero() -> Result<()> {
    let bases = [0, 1, -1, 2, -3, 7, i32::MAX, i32::MIN];
    for n in [0, 1, 2, 11, 31, 40, i32::MAX] {
        let expected = bases.map(|base| base.wrapping_pow(n as u32));
        assert_eq!(power(&vector(&bases), n)?.to_vec()?, expected);
        let expected = bases.map(|base| i64::from(base).wrapping_pow(n as u32));
        assert_eq!(power(&vector(&bases.map(i64::from)), i64::from(n))?.to_vec()?, expected);
    }
    assert_eq!(power(&vector(&bases), -3)?.to_vec()?, [0, 1, -1, 0, 0, 0, 0, 0]);
    assert_eq!(power(&vector(&bases), i32::MIN)?.to_vec()?, [0, 1, 1, 0, 0, 0, 0, 0]);
    assert_eq!(power(&vector(&[u16::MAX]), 3)?.item()?, u16::MAX);
    Ok(())
}

#[test]
fn the_error_of_a_complex_power_grows_only_with_its_condition() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 6]> = table!("complex_powers");
        let (z, w) = (complex_column::<T>(&rows, 0), complex_column::<T>(&rows, 2));
        for (found, row) in power(&z, &w)?.to_vec()?.into_iter().zip(rows) {
            let (z, w) = (Complex::new(row[0], row[1]), Complex::new(row[2], row[3]));
            let most = 4.0 * (1.0 + w.norm() * (1.0 + z.ln().norm()));
            assert!(complex_ulps(found, row[4], row[5]) <= most, "{found:?} for {row:?}");
        }
    });
    Ok(())
}

#[test]
fn complex_powers_of_zero_and_whole_ones_are_numpys() -> Result<()> {
    let z = vector(&[Complex::new(0.0f32, 0.0), Complex::new(1.0, 2.0)]);
    let to = |w: f32| power(&z, Complex::from(w))?.to_vec();
    assert_eq!(to(0.0)?, [Complex::ONE; 2]);
    assert_eq!(to(3.0)?, [Complex::ZERO, Complex::new(-11.0, -2.0)]);
    assert!(to(-1.0)?[0].is_nan());
    Ok(())
}
