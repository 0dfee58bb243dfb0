use std::f64::consts::{PI, TAU};

use kernsmith::{Array, Complex, elementwise};
use kernsmith_tests::samples::{Samples, assert_close, vector};

const SOURCE: &str = include_str!("signals.rs");

#[elementwise(
    "-> float64 w",
    "w = 0.42 - 0.5 * cos(step * i) + 0.08 * cos(2 * step * i)",
    loop_prep = "const double step { 2 * M_PI / (_ind.size() - 1) };"
)]
fn blackman();

#[elementwise(
    "float64 beta -> float64 w",
    "
    const double t { i / middle - 1 };
    w = cyl_bessel_i0(beta * sqrt(1 - t * t)) / peak;",
    loop_prep = "const double middle { 0.5 * (_ind.size() - 1) }, peak { cyl_bessel_i0(beta) };"
)]
fn kaiser();

#[elementwise(
    "float32 alpha -> float32 w",
    "
    const float edge = min(i, _ind.size() - 1 - i) / (alpha * (_ind.size() - 1) / 2);
    if (edge >= 1) { w = 1; continue; }
    w = 0.5f - 0.5f * cospif(edge);"
)]
fn tukey();

#[test]
fn window_functions() {
    let positions = || (0..33).map(|k| f64::from(k) / 32.0);
    let mut w = Array::zeros([33]).unwrap();
    call!(blackman() -> (w));
    assert_close(
        &w,
        positions().map(|t| 0.42 - 0.5 * (TAU * t).cos() + 0.08 * (2.0 * TAU * t).cos()),
    );

    call!(kaiser(8.6f64) -> (w));
    let bessel =
        |x: f64| (0..64).map(|k| (x * (TAU * f64::from(k) / 64.0).cos()).exp()).sum::<f64>();
    assert_close(&w, positions().map(|t| bessel(17.2 * (t - t * t).sqrt()) / bessel(8.6)));

    let mut w = Array::zeros([33]).unwrap();
    call!(tukey(0.5f32) -> (w));
    assert_close(&w, positions().map(|t| (TAU * t.min(1.0 - t).min(0.25)).sin().powi(2)));
}

#[track_caller]
fn assert_near(found: &[Complex<f64>], expected: impl Iterator<Item = Complex<f64>>, error: f64) {
    let expected: Vec<_> = expected.collect();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).norm() <= error, "{found} is not {expected}");
    }
}

#[elementwise(
    "float64 t, float64 f0, float64 rate -> complex128 z",
    "z = exp(thrust::complex<double>(0, 2 * M_PI * (f0 + 0.5 * rate * t) * t))"
)]
fn chirp();

#[elementwise("raw C x -> C y", "
    C sum = 0;
    for (int k = 0; k < x.size(); k++) sum += x[k] * thrust::polar(1.0, turn * i * k);
    y = sum;",
    loop_prep = "const double turn = -2 * M_PI / x.size()", types(C = [Complex<f64>]))]
fn fourier();

#[elementwise("C x, C y -> C z, float64 lag", "
    const C cross = x * conj(y);
    z = cross / max(abs(cross), 1e-9);
    lag = arg(cross);", types(C = [Complex<f64>]))]
fn phase_correlation();

#[test]
fn complex_signals() {
    let (t, times) = Samples::new(1).draw::<f64>(&[24], 0.0..1.0);
    let [mut x, mut y, mut z] = [(); 3].map(|()| Array::zeros([24]).unwrap());
    call!(chirp(&t, 2.0f64, 5.0f64) -> (x));
    let xs = x.to_vec().unwrap();
    assert_near(&xs, times.iter().map(|t| Complex::cis(PI * t * (4.0 + 5.0 * t))), 1e-13);

    call!(fourier(&x) -> (y));
    let ys = y.to_vec().unwrap();
    let bin = |j| (0..24).map(|k| xs[k] * Complex::cis(-TAU * (j * k) as f64 / 24.0)).sum();
    assert_near(&ys, (0..24).map(bin), 1e-12);

    let mut lag = Array::zeros([24]).unwrap();
    call!(phase_correlation(&x, &y) -> (z, lag));
    let lags = || xs.iter().zip(&ys).map(|(x, y)| (x / y).arg());
    assert_close(&lag, lags());
    assert_near(&z.to_vec().unwrap(), lags().map(Complex::cis), 1e-13);
}

#[elementwise("raw T x, raw T taps, int32 down -> T y", "
    typedef decltype(x)::index_t index_t;
    const index_t newest = i * down;
    T sum {};
    for (index_t k = max(index_t(0), index_t(newest - x.size() + 1)); k < taps.size() && k <= newest; k++)
        sum = fma(taps[k], x[newest - k], sum);
    y = sum;", types(T = [f32]))]
fn decimate();

#[test]
fn filtering_and_decimation() {
    let mut samples = Samples::new(2);
    let ((x, xs), (taps, weights)) =
        (samples.draw::<f32>(&[50], -1.0..1.0), samples.draw::<f32>(&[7], -1.0..1.0));
    let mut y = Array::zeros([19]).unwrap();
    call!(decimate(&x, &taps, 3) -> (y));
    let mut full = vec![0.0; 56];
    (0..350).for_each(|k| full[k / 7 + k % 7] += xs[k / 7] * weights[k % 7]);
    assert_close(&y, full.into_iter().step_by(3));
}

#[elementwise("V v, raw V knots, raw V V_, int32 n -> V out", "
    int low = 0, high = n - 1;
    if (v <= knots[low] || v >= knots[high]) { out = V_[v <= knots[low] ? low : high]; continue; }
    while (high - low > 1) {
        const int middle = (low + high) >> 1;
        (knots[middle] <= v ? low : high) = middle;
    }
    out = V_[low] + (V_[high] - V_[low]) * (v - knots[low]) / (knots[high] - knots[low]);",
    types(V = [f64]))]
fn interpolate();

#[test]
fn piecewise_linear_interpolation() {
    let (knots, heights) = ([0.0, 1.0, 3.0, 3.5, 7.0], [2.0, -1.0, 4.0, 4.5, 0.0]);
    let (v, vs) = Samples::new(3).draw::<f64>(&[60], -1.0..8.0);
    let mut out = Array::zeros([60]).unwrap();
    call!(interpolate(&v, &vector(&knots), &vector(&heights), 5) -> (out));
    let rise = |v: f64, k: usize| {
        (heights[k + 1] - heights[k]) * ((v - knots[k]) / (knots[k + 1] - knots[k])).clamp(0.0, 1.0)
    };
    assert_close(&out, vs.iter().map(|&v| 2.0 + (0..4).map(|k| rise(v, k)).sum::<f64>()));
}

#[elementwise("T x, T mu -> T y", "y = copysign(log1p(mu * fabs(x)) / log1p(mu), x)", types(T = [f32]))]
fn mu_law();

#[test]
fn companding() {
    let (x, xs) = Samples::new(4).draw::<f32>(&[60], -1.0..1.0);
    let mut y = Array::zeros([60]).unwrap();
    call!(mu_law(&x, 255.0f32) -> (y));
    assert_close(&y, xs.iter().map(|x| x.signum() * (1.0 + 255.0 * x.abs()).log(256.0)));
}
