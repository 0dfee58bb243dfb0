use kernsmith::{Array, Result};
use kernsmith_kernels::{argmax, logsumexp, sum, var};
use kernsmith_tests::samples::{Real, Samples, array, assert_close, vector};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// A matrix with many ties. Where `T` can hold them, some rows have NaNs and infinities.
fn matrix<T: Real>([rows, columns]: [usize; 2]) -> (Array<T>, Vec<f64>) {
    let (_, mut values) = Samples::new(1).draw::<i8>(&[rows, columns], -3.0..4.0);
    if T::from_f64(NAN).to_f64().is_nan() && rows * columns > 0 {
        for (row, column, value) in
            [(0, 1, NAN), (0, 4, NAN), (1, 2, INF), (2, 0, -INF), (2, 3, INF)]
        {
            values[row * columns + column] = value;
        }
        values[3 * columns..4 * columns].fill(-INF);
    }
    (
        array(&[rows, columns], &values),
        values.into_iter().map(|x| T::from_f64(x).to_f64()).collect(),
    )
}

/// Compares each kernel on each axis.
macro_rules! check {
    ($class:ident, $shapes:expr, $($f:ident => $reference:expr,)*) => {
        for_types!($class, {
            for shape in $shapes {
                let (x, xs) = matrix::<T>(shape);
                for axis in [0, 1] {
                    let at = |lane: usize, k: usize| xs[[k, lane][axis] * shape[1] + [lane, k][axis]];
                    let lanes = || (0..shape[1 - axis]).map(|lane| Vec::from_iter((0..shape[axis]).map(|k| at(lane, k))));
                    $(
                        let reference: fn(&[f64]) -> f64 = $reference;
                        let result = call!($f(&x), axis = axis as isize)?;
                        assert_close(&result, lanes().map(|lane| reference(&lane)));
                    )*
                }
            }
        })
    };
}

fn first_greatest(xs: &[f64], sign: f64) -> usize {
    let greatest = xs.iter().map(|x| sign * x).fold(-INF, f64::max);
    xs.iter().position(|x| x.is_nan()).or(xs.iter().position(|x| sign * x == greatest)).unwrap()
}

fn mean(xs: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = xs.len() as f64;
    xs.sum::<f64>() / count
}

fn variance(xs: &[f64]) -> f64 {
    let centre = mean(xs.iter().copied());
    mean(xs.iter().map(|x| (x - centre).powi(2)))
}

#[test]
fn every_reduction_on_each_axis() -> Result<()> {
    check! { reals, [[6, 5], [40, 300]],
        min => |xs| xs[first_greatest(xs, -1.0)],
        max => |xs| xs[first_greatest(xs, 1.0)],
        argmin => |xs| first_greatest(xs, -1.0) as f64,
        argmax => |xs| first_greatest(xs, 1.0) as f64,
    }
    check! { reals, [[6, 5], [40, 300], [3, 0]],
        sum => |xs| xs.iter().sum(),
        mean => |xs| mean(xs.iter().copied()),
        var => |xs| variance(xs),
        any => |xs| f64::from(xs.iter().any(|&x| x != 0.0)),
        all => |xs| f64::from(xs.iter().all(|&x| x != 0.0)),
        count_nonzero => |xs| xs.iter().filter(|&&x| x != 0.0).count() as f64,
    }
    check! { reals, [[9, 5], [3, 0]], prod => |xs| xs.iter().product(), }
    check! { floats, [[6, 5], [40, 300], [3, 0]],
        norm => |xs| xs.iter().map(|x| x * x).sum::<f64>().sqrt(),
        logsumexp => |xs| xs.iter().map(|x| x.exp()).sum::<f64>().ln(),
    }
    Ok(())
}

#[test]
fn extremes_of_nothing_are_errors() -> Result<()> {
    let x = Array::<f32>::zeros([3, 0])?;
    assert!(call!(min(&x), axis = 1).is_err() && call!(max(&x), axis = 1).is_err());
    assert!(call!(argmin(&x), axis = 1).is_err() && call!(argmax(&x), axis = 1).is_err());
    assert_eq!(call!(max(&x), axis = 0)?.shape(), [0]);
    Ok(())
}

#[test]
fn integer_sums_are_wide() -> Result<()> {
    assert_eq!(call!(sum(&vector(&[i32::MAX; 4])), axis = 0)?.item()?, 4 * i64::from(i32::MAX));
    assert_eq!(sum(&vector(&[true, false, true]), ..)?.item()?, 2);
    Ok(())
}

#[test]
fn integer_folds_wrap() -> Result<()> {
    let x = vector(&[i64::MAX; 1001]);
    let (total, product) = (i64::MAX.wrapping_mul(1001), i64::MAX.wrapping_pow(1001));
    assert_eq!(call!(sum(&x), axis = 0)?.item()?, total);
    assert_eq!(call!(prod(&x), axis = 0)?.item()?, product);
    assert_eq!(call!(cumsum(&x), axis = 0)?.to_vec()?[1000], total);
    assert_eq!(call!(cumprod(&x), axis = 0)?.to_vec()?[1000], product);
    assert_eq!(kernsmith_kernels::segmented_sum(&x, &vector(&[0, 1001]))?.item()?, total);
    assert_eq!(call!(dot(&x, &x))?.item()?, i64::MAX.wrapping_pow(2).wrapping_mul(1001));
    Ok(())
}

#[test]
fn the_first_nan_wins_wherever_it_lies() -> Result<()> {
    for at in [0, 31, 32, 1023, 1024, 4096, 70_000] {
        let mut xs = vec![f32::INFINITY; 70_002];
        (xs[at], xs[70_001]) = (f32::NAN, f32::NAN);
        assert_eq!(argmax(&vector(&xs), ..)?.item()?, at as i64);
        assert!(kernsmith_kernels::max(&vector(&xs), ..)?.item()?.is_nan());
    }
    Ok(())
}

#[test]
fn variance_survives_a_large_mean_and_an_outlier() -> Result<()> {
    let (x, mut xs) = Samples::new(2).draw::<f32>(&[200_000], 1e6 - 2.0..1e6 + 2.0);
    assert_close(&var(&x, 0)?, [variance(&xs)]);
    xs[0] = 0.0;
    let found = var(&array::<f32>(&[200_000], &xs), 0)?.item()?;
    assert!((f64::from(found) / variance(&xs) - 1.0).abs() < 1e-3, "{found}");
    Ok(())
}

#[test]
fn logsumexp_neither_overflows_nor_underflows() -> Result<()> {
    let x = array::<f32>(&[2, 2], &[1e3, 1e3, -1e3, -1e3]);
    assert_close(&logsumexp(&x, 1)?, [1e3 + 2f64.ln(), -1e3 + 2f64.ln()]);
    Ok(())
}
