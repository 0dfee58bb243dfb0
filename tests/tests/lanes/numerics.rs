//! What folds give at the edges of their types, and the ready-made rows.

use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Lane, Number, Result, f16, kernel, s};
use kernsmith_tests::forcing::force;
use kernsmith_tests::samples::{Samples, array, assert_close, vector};

kernsmith_kernels::import!(softmax, log_softmax, layer_norm, rms_norm; f32, f16);

#[kernel(types(T = [u8, f16, f64]))]
fn summary<T: Number>(x: &Lane<T>) -> (T, T, T, f64) {
    (x.sum(), x.min(), x.max(), x.dot(x).cast())
}

#[kernel]
fn two_to(x: f64) -> f64 {
    x.exp2()
}

#[test]
fn halves_accumulate_in_singles() -> Result<()> {
    let (sum, _, _, dot) = summary(&vector(&[f16::ONE; 8192]), 0)?;
    assert_eq!((sum.item()?, dot.item()?), (f16::from_f32(8192.0), 8192.0));
    assert_eq!(summary::body(&Lane::from(vec![f16::ONE; 8192])).0, f16::from_f32(8192.0));
    Ok(())
}

#[test]
fn integers_wrap() -> Result<()> {
    let (sum, min, max, dot) = summary(&vector(&[255u8, 255, 17]), 0)?;
    let found = (sum.item()?, min.item()?, max.item()?, dot.item()?);
    assert_eq!(found, (15, 17, 255, 35.0));
    assert_eq!(found, summary::body(&Lane::from(vec![255, 255, 17])));
    Ok(())
}

#[test]
fn nan_spreads_and_infinities_are_elements() -> Result<()> {
    let (nan, inf) = (f64::NAN, f64::INFINITY);
    let values = [nan, 1.0, 2.0, 1.0, 2.0, nan, -inf, -inf, -inf, inf, inf, inf];
    let (_, min, max, _) = summary(&array::<f64>(&[4, 3], &values), -1)?;
    let (_, half_min, half_max, _) = summary(&array::<f16>(&[4, 3], &values), -1)?;
    [min, max].iter().for_each(|found| assert_close(found, [nan, nan, -inf, inf]));
    [half_min, half_max].iter().for_each(|found| assert_close(found, [nan, nan, -inf, inf]));
    Ok(())
}

#[test]
fn the_ready_made_rows_follow_their_formulas() -> Result<()> {
    let mut samples = Samples::new(1);
    for len in [1, 3, 100, 768, 8191, 50_257] {
        let ((x, xs), (w, ws), (b, bs)) = (
            samples.draw::<f32>(&[3, len], -5.0..5.0),
            samples.draw(&[len], 0.5..2.0),
            samples.draw(&[len], -1.0..1.0),
        );
        let mut expected = [const { Vec::new() }; 4];
        for row in xs.chunks(len) {
            let mean_of =
                |f: &dyn Fn(f64) -> f64| row.iter().map(|&v| f(v)).sum::<f64>() / len as f64;
            let (total, mean, square) =
                (mean_of(&f64::exp) * len as f64, mean_of(&|v| v), mean_of(&|v| v * v));
            let variance = mean_of(&|v| (v - mean).powi(2));
            for (k, v) in row.iter().enumerate() {
                expected[0].push(v.exp() / total);
                expected[1].push(v - total.ln());
                expected[2].push((v - mean) / (variance + 1e-5).sqrt() * ws[k] + bs[k]);
                expected[3].push(v / (square + 1e-5).sqrt() * ws[k]);
            }
        }
        let found = [
            softmax(&x, -1)?,
            log_softmax(&x, -1)?,
            layer_norm(&x, &w, &b, 1e-5, -1)?,
            rms_norm(&x, &w, 1e-5, -1)?,
        ];
        found.iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    }
    Ok(())
}

#[test]
fn softmax_survives_large_and_infinite_scores() -> Result<()> {
    let of = |scores: &[f32]| softmax(&vector(scores), -1)?.to_vec();
    assert_eq!(of(&[1000.0, 1000.0])?, [0.5, 0.5]);
    let masked = [vec![f32::NEG_INFINITY; 4096], vec![0.0; 2]].concat();
    assert_eq!(of(&masked)?, [vec![0.0; 4096], vec![0.5; 2]].concat());
    assert!(of(&[f32::NEG_INFINITY; 2])?.iter().all(|p| p.is_nan()));
    assert_eq!(of(&[-3.0])?, [1.0]);
    for shape in [[0, 5], [5, 0]] {
        assert!(softmax(&Array::<f32>::zeros(shape)?, -1)?.to_vec()?.is_empty());
    }
    Ok(())
}

#[test]
fn softmax_of_halves_sums_more_than_a_half_holds() -> Result<()> {
    let p = softmax(&Array::<f16>::zeros([1 << 17])?, 0)?.to_vec()?;
    assert!(p.iter().all(|&p| p == f16::from_f32(0.5f32.powi(17))));
    Ok(())
}

#[test]
fn layer_norm_keeps_a_small_spread_beside_a_large_mean() -> Result<()> {
    let of = |row: &[f32]| layer_norm(&vector(row), 1.0, 0.25, 1e-5, -1)?.to_vec();
    let (near, far) = (of(&[0.0, 1.0, 2.0, 3.0])?, of(&[10000.0, 10001.0, 10002.0, 10003.0])?);
    assert!(near.iter().zip(&far).all(|(a, b)| (a - b).abs() < 1e-3), "{near:?}, {far:?}");
    for (value, len) in [(7.0, 5), (0.1, 1000), (12345.678, 777)] {
        assert_eq!(of(&vec![value; len])?, vec![0.25; len]);
    }
    Ok(())
}

/// Words with weights are stored singly. The slice leaves two kept axes that do not merge.
#[test]
fn layer_norm_keeps_to_its_formula_on_ragged_rows() {
    let mut samples = Samples::new(2);
    for entry in [Entry::LaneWhole, Entry::LaneRagged] {
        force(entry, 8, |rng| {
            let len = rng.usize(20..1500);
            let ((x, xs), (w, ws)) =
                (samples.draw::<f32>(&[2, 4, len], -5.0..5.0), samples.draw(&[len], 0.5..2.0));
            let rows = xs.chunks(len).enumerate().filter(|(number, _)| number % 4 > 0);
            let expected = rows.flat_map(|(_, row)| {
                let mean = row.iter().sum::<f64>() / len as f64;
                let variance = row.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / len as f64;
                row.iter().zip(&ws).map(move |(v, w)| (v - mean) / (variance + 1e-5).sqrt() * w + w)
            });
            let found = layer_norm(x.slice(s![.., 1.., ..]).unwrap(), &w, &w, 1e-5, -1).unwrap();
            assert_close(&found, expected);
        });
    }
}

#[test]
fn powers_of_two_are_accurate_from_zero_to_infinity() -> Result<()> {
    let edges = [f64::NEG_INFINITY, -1e300, -1075.5, -1074.0, -0.0, 1023.999, 1024.0, 1e300];
    let spread = (-3000..3000).map(|k| f64::from(k) * 0.3701);
    let exponents = Vec::from_iter(spread.chain(edges).chain([f64::INFINITY]));
    for (found, x) in two_to(&vector(&exponents))?.to_vec()?.into_iter().zip(exponents) {
        assert!(found.to_bits().abs_diff(x.exp2().to_bits()) <= 1, "2^{x} is not {found:e}");
    }
    assert!(two_to(&vector(&[f64::NAN]))?.item()?.is_nan());
    Ok(())
}
