use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use kernsmith::{Array, Compiled, Complex, Element, Result, elementwise};
use kernsmith_tests::samples::{Real, vector};

use crate::measure::{Float, column, complex_column, complex_ulps, ulps};

kernsmith_kernels::import!(divide, abs, hypot; f32, f64, Complex<f32>, Complex<f64>);

const MOST_ULPS: f64 = 8.0;
const NAMES: [&str; 20] = [
    "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh",
    "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "abs",
];

#[elementwise("C z -> raw C results", "
    const C all[] = {sqrt(z), exp(z), expm1(z), log(z), log1p(z), log2(z), log10(z), sin(z), cos(z),
                     tan(z), sinh(z), cosh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z),
                     acosh(z), atanh(z), abs(z)};
    for (int k = 0; k < 20; ++k) results[20 * i + k] = all[k];", types(C = [complexes]))]
fn every_function();

/// For each of `z`, the results in the order of `NAMES`.
fn evaluate<C: Element>(z: &Array<C>) -> Result<Vec<[C; NAMES.len()]>>
where
    every_function: Compiled<(C,)>,
{
    let mut results = Array::zeros([z.shape()[0], NAMES.len()])?;
    every_function::into(z, &mut results)?;
    Ok(results.to_vec()?.as_chunks().0.to_vec())
}

#[test]
fn each_part_of_each_function_is_accurate_over_the_whole_plane() -> Result<()> {
    let mut misses = Vec::new();
    for_floats!({
        let rows: Vec<[f64; 2 + 2 * NAMES.len()]> = table!("complex_functions");
        for (row, results) in rows.iter().zip(evaluate(&complex_column::<T>(&rows, 0))?) {
            let (x, y) = (row[0], row[1]);
            for ((name, found), expected) in NAMES.into_iter().zip(results).zip(row[2..].chunks(2))
            {
                let (mut re, mut im) = (expected[0], expected[1]);
                // Annex G leaves open the sign of an infinity beside a NaN.
                if ["sin", "sinh", "acos"].contains(&name) && (re.is_nan() || im.is_nan()) {
                    (re, im) = (re.copysign(found.re.to_f64()), im.copysign(found.im.to_f64()));
                }
                // The real part of `expm1` is the difference of two terms of about this size.
                let terms = if name == "expm1" { x.abs().min(y * y).min(1.0) } else { 0.0 };
                let error = ulps(found.re, re, re.abs().max(terms)).max(ulps(found.im, im, im));
                // Beside a NaN, and between two infinities, it leaves open the signs of zeros.
                let has_signs = !([x, y, re, im].iter().any(|part| part.is_nan())
                    || x.is_infinite() && y.is_infinite());
                let zero_flipped = |found: T, expected: f64| {
                    expected == 0.0 && found.is_sign_negative() != expected.is_sign_negative()
                };
                let flipped =
                    zero_flipped(found.im, im) || name != "expm1" && zero_flipped(found.re, re);
                if error > MOST_ULPS || has_signs && flipped {
                    misses.push(format!("{name}({x:e}, {y:e}) is {found:?}, not ({re:e}, {im:e})"));
                }
            }
        }
    });
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    Ok(())
}

#[track_caller]
fn check<T: Float>(name: &str, [x, y]: [T; 2], [re, im]: [f64; 2])
where
    Complex<T>: Element,
    every_function: Compiled<(Complex<T>,)>,
{
    let at = NAMES.iter().position(|known| *known == name).unwrap();
    let found = evaluate(&vector(&[Complex::new(x, y)])).unwrap()[0][at];
    let error = ulps(found.re, re, re).max(ulps(found.im, im, im));
    assert!(error <= MOST_ULPS, "{name} gives ({:e}, {:e})", found.re.to_f64(), found.im.to_f64());
}

#[test]
fn nothing_overflows_on_the_way_to_a_finite_result() -> Result<()> {
    check::<f32>("exp", [88.9, 0.8], [2.8302844897597527e38, 2.9141701075871246e38]);
    check::<f32>("sin", [0.8, 89.6], [2.9342000176100604e38, 2.8497378303597413e38]);
    check::<f32>("cos", [0.8, 89.6], [2.8497378303597413e38, -2.9342000176100604e38]);
    check::<f32>("log", [3e38, 3e38], [88.9434194145544, FRAC_PI_4]);
    check::<f32>("tanh", [30.0, 2e38], [1.0, -9.734494975478507e-27]);
    let z = vector(&[Complex::new(1.0, f32::MAX), Complex::new(f32::MAX, f32::MAX)]);
    assert_eq!(abs(&z)?.to_vec()?, [f32::MAX, f32::INFINITY]);
    assert_eq!(hypot(&vector(&[1.0]), f32::MAX)?.item()?, f32::MAX);
    assert_eq!(divide(&z, &z)?.to_vec()?, [Complex::ONE; 2]);
    Ok(())
}

#[test]
fn a_small_part_is_not_lost_beside_a_large_one() {
    check::<f32>("log", [1.0, 1e-4], [4.999999722378758e-09, 9.999999714045421e-05]);
    check::<f32>("atan", [0.7, 1e-8], [0.6107259563885852, 6.7114094303584015e-09]);
    check::<f64>("atan", [0.0, -1.1e292], [FRAC_PI_2, -9.090909090909092e-293]);
}

#[test]
fn inverse_functions_have_their_limits_at_infinity() {
    check("asin", [f32::INFINITY, 0.0], [FRAC_PI_2, f64::INFINITY]);
    check("atan", [f32::INFINITY, 0.0], [FRAC_PI_2, 0.0]);
    check("atan", [0.0, f64::NEG_INFINITY], [FRAC_PI_2, 0.0]);
}

#[test]
fn the_real_hypot_is_accurate_over_the_whole_plane() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 2 + 2 * NAMES.len()]> = table!("complex_functions");
        let found = hypot(&column::<T>(&rows, 0), &column::<T>(&rows, 1))?.to_vec()?;
        for (found, [x, y, .., length, _]) in found.into_iter().zip(rows) {
            assert!(ulps(found, length, length) <= 1.0, "hypot({x:e}, {y:e}) is {found:e}");
        }
    });
    Ok(())
}

#[test]
fn quotients_are_accurate_at_both_ends_of_the_range() -> Result<()> {
    for_floats!({
        let rows: Vec<[f64; 6]> = table!("quotients");
        let (z, w) = (complex_column::<T>(&rows, 0), complex_column::<T>(&rows, 2));
        for (found, row) in divide(&z, &w)?.to_vec()?.into_iter().zip(rows) {
            assert!(complex_ulps(found, row[4], row[5]) <= 4.0, "{found:?} for {row:?}");
        }
    });
    Ok(())
}
