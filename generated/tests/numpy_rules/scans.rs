use kernsmith::{Array, Error, Result, Stream};
use kernsmith_kernels::{cummax, cummin, cumsum, segmented_max, segmented_min, segmented_sum};
use kernsmith_tests::samples::{Real, Samples, array, assert_close, vector};

fn least(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { a.min(b) }
}

fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

/// The scan of C-order `values` along an axis with this step and length.
fn running(values: &[f64], step: usize, length: usize, op: fn(f64, f64) -> f64) -> Vec<f64> {
    let mut results = values.to_vec();
    for at in (0..values.len()).filter(|at| !(at / step).is_multiple_of(length)) {
        results[at] = op(results[at - step], values[at]);
    }
    results
}

#[test]
fn every_scan_on_each_axis() -> Result<()> {
    for_types!(reals, {
        for shape in [[6, 5], [40, 300], [3, 0]] {
            let (_, values) = Samples::new(1).draw::<i8>(&shape, -1.9..1.9);
            let x = array::<T>(&shape, &values);
            let values: Vec<_> = x.to_vec()?.into_iter().map(Real::to_f64).collect();
            for (axis, step) in [(0, shape[1]), (1, 1)] {
                let expected = |op| running(&values, step, shape[axis as usize], op);
                assert_close(&call!(cumsum(&x), axis = axis)?, expected(|a, b| a + b));
                assert_close(&call!(cumprod(&x), axis = axis)?, expected(|a, b| a * b));
                assert_close(&call!(cummin(&x), axis = axis)?, expected(least));
                assert_close(&call!(cummax(&x), axis = axis)?, expected(greatest));
            }
        }
    });
    Ok(())
}

#[test]
fn nan_spreads_from_each_side_of_every_edge() -> Result<()> {
    let y = cummax(&vector(&[1.0, f32::NAN, 3.0, f32::NAN]), 0)?;
    assert_close(&y, [1.0, f64::NAN, f64::NAN, f64::NAN]);

    for at in [8, 9, 31, 32, 287, 288, 2047, 2048, 8191, 8192] {
        let mut values: Vec<_> = (0..10_000).map(|k| f64::from(k % 100)).collect();
        values[at] = f64::NAN;
        let x = array::<f32>(&[10_000], &values);
        assert_close(&cummax(&x, 0)?, running(&values, 1, 10_000, greatest));
        assert_close(&cummin(&x, 0)?, running(&values, 1, 10_000, least));
        let offsets = vector(&[0, 3, 9000, 10_000]);
        assert_close(&segmented_max(&x, &offsets)?, [2.0, f64::NAN, 99.0]);
        assert_close(&segmented_min(&x, &offsets)?, [0.0, f64::NAN, 0.0]);
    }
    Ok(())
}

#[test]
fn a_running_sum_keeps_the_sign_of_zero_and_counts_booleans() -> Result<()> {
    let zeros = cumsum(&Array::full([9000], -0.0f32)?, 0)?.to_vec()?;
    assert!(zeros.iter().all(|zero| zero.to_bits() == (-0.0f32).to_bits()));
    assert_eq!(cumsum::exclusive(&vector(&[true, false, true, true]), 0)?.to_vec()?, [0, 1, 1, 2]);
    assert_eq!(cumsum(&vector(&[i32::MAX, 1]), 0)?.to_vec()?, [(1 << 31) - 1, 1 << 31]);
    Ok(())
}

#[test]
fn every_segmented_reduction() -> Result<()> {
    let bounds = [1, 2, 40, 41, 9000, 9007];
    for_types!(reals, {
        let (x, values) = Samples::new(2).draw::<T>(&[9010], -3.0..3.0);
        let segments = || bounds.windows(2).map(|ends| &values[ends[0] as usize..ends[1] as usize]);
        let expected = |op: fn(f64, f64) -> f64| {
            segments().map(move |segment| segment.iter().copied().reduce(op).unwrap())
        };
        let offsets = vector::<i64>(&bounds);
        assert_close(&segmented_sum(&x, &offsets)?, expected(|a, b| a + b));
        assert_close(&segmented_min(&x, &offsets)?, expected(least));
        assert_close(&segmented_max(&x, &offsets)?, expected(greatest));
    });
    Ok(())
}

#[test]
fn an_empty_segment_has_a_sum_and_no_extreme() -> Result<()> {
    let (x, offsets) = (vector(&[5i32, 6]), vector(&[0, 2, 2]));
    assert_eq!(segmented_sum(&x, &offsets)?.to_vec()?, [11i64, 0]);
    let error = Error::EmptySegment { operation: "segmented_max", segment: 1 };
    assert_eq!(segmented_max(&x, &offsets)?.to_vec(), Err(error.clone()));
    assert_eq!(Stream::current()?.synchronize(), Err(error));
    Ok(())
}
