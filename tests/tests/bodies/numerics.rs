//! Solvers, integrators and formulas over floats.

use std::array;
use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};
use std::ops::{Add, Mul, Neg};

use kernsmith::{Array, Complex, Element, Float, Position, Raw, Result, bf16, device, f16, kernel};
use kernsmith_tests::samples::{Samples, assert_close, vector};

use crate::support::{assert_same, drawn, listed};

#[device]
fn runge_kutta<const N: usize>(y: [f64; N], h: f64, f: impl Fn([f64; N]) -> [f64; N]) -> [f64; N] {
    let ahead = |slope: [f64; N], step: f64| array::from_fn(|i| y[i] + step * slope[i]);
    let k1 = f(y);
    let k2 = f(ahead(k1, h / 2.0));
    let k3 = f(ahead(k2, h / 2.0));
    let k4 = f(ahead(k3, h));
    array::from_fn(|i| y[i] + h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]))
}

#[kernel]
fn oscillate(omega: f64, time: f64, steps: usize, x: &mut f64, v: &mut f64) {
    let mut state = [*x, *v];
    for _ in 0..steps {
        state = runge_kutta(state, time / steps as f64, |[x, v]| [v, -omega * omega * x]);
    }
    [*x, *v] = state;
}

#[test]
fn an_integrator_takes_its_equation_as_a_closure() -> Result<()> {
    let (omega, values) = Samples::new(1).draw::<f64>(&[50], 0.1..1.0);
    let (mut x, mut v) = (Array::full([50], 1.0)?, Array::zeros([50])?);
    oscillate(&omega, 1.0, 1000, &mut x, &mut v)?;
    assert_close(&x, values.iter().map(|omega| omega.cos()));
    assert_close(&v, values.iter().map(|omega| -omega * omega.sin()));
    Ok(())
}

#[device]
fn normal_cdf<T: Float>(x: T) -> T {
    T::of(0.5) * (T::ONE + (x * T::of(FRAC_1_SQRT_2)).erf())
}

#[kernel(types(T = [f32, f64]))]
fn black_scholes<T: Float>(spot: T, strike: T, years: T, rate: T, volatility: T) -> (T, T) {
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + (rate + volatility.powi(2) / T::of(2.0)) * years) / spread;
    let d2 = d1 - spread;
    let discounted = strike * (-rate * years).exp();
    let call = spot * normal_cdf(d1) - discounted * normal_cdf(d2);
    (call, call - spot + discounted)
}

#[test]
fn options_get_their_textbook_prices() -> Result<()> {
    let (call, put) = black_scholes(100.0f64, 100.0, 1.0, 0.05, 0.2)?;
    assert_close(&call, [10.450_583_572_185_565]);
    assert_close(&put, [5.573_526_022_256_971]);
    assert_close(&black_scholes(100.0f32, 100.0, 1.0, 0.05, 0.2)?.0, [10.450_583_572_185_565]);
    Ok(())
}

/// Kepler's equation, by Newton's method.
#[kernel]
fn eccentric_anomaly(mean: f64, eccentricity: f64) -> f64 {
    let mut angle = if eccentricity > 0.8 { PI } else { mean };
    let mut turns = 0;
    loop {
        let (sin, cos) = angle.sin_cos();
        let step = (angle - eccentricity * sin - mean) / (1. - eccentricity * cos);
        angle -= step;
        turns += 1;
        if step.abs() < 1e-14 || turns == 50 {
            break angle;
        }
    }
}

#[test]
fn newtons_method_inverts_a_function() -> Result<()> {
    let (eccentricity, e) = Samples::new(2).draw::<f64>(&[300], 0.0..0.95);
    let (_, angles) = Samples::new(3).draw::<f64>(&[300], 0.0..TAU);
    let (mean, _) = listed(angles.iter().zip(&e).map(|(angle, e)| angle - e * angle.sin()));
    assert_close(&eccentric_anomaly(&mean, &eccentricity)?, angles);
    Ok(())
}

#[device]
#[allow(clippy::needless_range_loop)]
fn eliminate(mut a: [[f64; 3]; 3], mut b: [f64; 3]) -> Option<[f64; 3]> {
    for k in 0..3 {
        let pivot = (k..3).max_by(|&i, &j| a[i][k].abs().total_cmp(&a[j][k].abs()))?;
        if a[pivot][k].abs() < f64::EPSILON {
            return None;
        }
        a.swap(k, pivot);
        b.swap(k, pivot);
        for i in k + 1..3 {
            let factor = a[i][k] / a[k][k];
            for j in k..3 {
                a[i][j] -= factor * a[k][j];
            }
            b[i] -= factor * b[k];
        }
    }
    let mut x = [0.0; 3];
    for i in (0..3).rev() {
        x[i] = (b[i] - (i + 1..3).map(|j| a[i][j] * x[j]).sum::<f64>()) / a[i][i];
    }
    Some(x)
}

#[kernel]
fn solve(systems: &Raw<f64, 3>, at: Position) -> (f64, f64, f64) {
    let entry = |row, column| systems[[at.linear(), row, column]];
    let a = array::from_fn(|row| array::from_fn(|column| entry(row, column)));
    let Some([x, y, z]) = eliminate(a, [0, 1, 2].map(|row| entry(row, 3))) else {
        return (f64::NAN, f64::NAN, f64::NAN);
    };
    (x, y, z)
}

#[test]
fn small_systems_are_solved_with_pivoting() -> Result<()> {
    let regular = [0.0, 2.0, 1.0, 7.0, 1.0, 1.0, 1.0, 6.0, 4.0, -1.0, 2.0, 8.0];
    let singular = [1.0, 2.0, 3.0, 1.0, 2.0, 4.0, 6.0, 2.0, 0.0, 0.0, 0.0, 3.0];
    let (x, y, z) =
        solve::over([2], &Array::from_slice(&[regular, singular].concat(), [2, 3, 4])?)?;
    assert_close(&x, [1.0, f64::NAN]);
    assert_close(&y, [2.0, f64::NAN]);
    assert_close(&z, [3.0, f64::NAN]);
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
struct Quaternion {
    w: f32,
    x: f32,
    y: f32,
    z: f32,
}

#[device]
impl Mul for Quaternion {
    type Output = Self;

    fn mul(self, q: Self) -> Self::Output {
        let Self { w, x, y, z } = self;
        Self {
            w: w * q.w - x * q.x - y * q.y - z * q.z,
            x: w * q.x + x * q.w + y * q.z - z * q.y,
            y: w * q.y - x * q.z + y * q.w + z * q.x,
            z: w * q.z + x * q.y - y * q.x + z * q.w,
        }
    }
}

#[device]
impl Quaternion {
    fn about_z(angle: f32) -> Self {
        let (z, w) = (0.5 * angle).sin_cos();
        Quaternion { w, z, ..Default::default() }
    }

    fn conjugate(&self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z, ..*self }
    }
}

#[kernel]
fn turn(point: Quaternion, degrees: f32) -> Quaternion {
    let rotation = Quaternion::about_z(degrees.to_radians());
    rotation * point * rotation.conjugate()
}

#[test]
fn quaternions_rotate() -> Result<()> {
    let (degrees, values) = listed((0..360).map(|k| k as f32));
    let turned = turn(Quaternion { w: 0.0, x: 1.0, y: 0.0, z: 2.0 }, &degrees)?.to_vec()?;
    let parts = Vec::from_iter(turned.iter().flat_map(|q| [q.w, q.x, q.y, q.z]));
    let angles = values.iter().map(|&degrees| f64::from(degrees).to_radians());
    assert_close(&vector(&parts), angles.flat_map(|angle| [0.0, angle.cos(), angle.sin(), 2.0]));
    Ok(())
}

/// A value and its derivative.
#[device]
#[derive(Clone, Copy)]
struct Dual<T>(T, T);

#[device]
impl<T: Float> Add for Dual<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Dual(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
impl<T: Float> Mul for Dual<T> {
    type Output = Self;

    fn mul(self, Dual(value, slope): Self) -> Self {
        Self(self.0 * value, self.0 * slope + self.1 * value)
    }
}

#[device]
impl<T: Float> Neg for Dual<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

#[device]
impl<T: Float> Dual<T> {
    fn exp(self) -> Self {
        let value = self.0.exp();
        Self(value, value * self.1)
    }
}

#[device]
fn simpson<F>(f: F, (from, to): (f64, f64), panels: u32) -> f64
where
    F: Fn(f64) -> f64,
{
    let h = (to - from) / f64::from(2 * panels);
    let at = |k: u32| f(from + h * k as f64);
    let odd: f64 = (1..2 * panels).step_by(2).map(at).sum();
    let even: f64 = (2..2 * panels).step_by(2).map(at).sum();
    h / 3.0 * (f(from) + 4.0 * odd + 2.0 * even + f(to))
}

#[kernel]
fn integral_of_derivative(end: f64) -> f64 {
    let slope = |x| {
        let x = Dual(x, 1.0);
        (x + (-(x * x)).exp()).1
    };
    simpson(slope, (0.0, end), 1000)
}

#[test]
fn integrating_a_dual_number_gives_the_function_back() -> Result<()> {
    let (ends, values) = Samples::new(4).draw::<f64>(&[20], -1.0..1.0);
    assert_close(&integral_of_derivative(&ends)?, values.iter().map(|x| x + (-x * x).exp() - 1.0));
    Ok(())
}

const LANCZOS: &[f64] = &[
    0.999_999_999_999_809_9,
    676.520_368_121_885_1,
    -1_259.139_216_722_402_8,
    771.323_428_777_653_1,
    -176.615_029_162_140_6,
    12.507_343_278_686_905,
    -0.138_571_095_265_720_12,
    9.984_369_578_019_572e-6,
    1.505_632_735_149_311_6e-7,
];

#[kernel]
fn gamma(x: f64) -> f64 {
    let x = x - 1.0;
    let mut series = LANCZOS[0];
    for (k, c) in LANCZOS.iter().enumerate().skip(1) {
        series += c / (x + k as f64);
    }
    let t = x + 7.5;
    f64::sqrt(TAU) * t.powf(x + 0.5) * f64::exp(-t) * series
}

#[test]
fn a_series_reads_its_constants_from_a_slice() -> Result<()> {
    assert_close(&gamma(&vector(&[0.5, 1.0, 5.0, 11.0]))?, [PI.sqrt(), 1.0, 24.0, 3_628_800.0]);
    Ok(())
}

#[kernel(strict)]
fn mandelbrot(c: Complex<f32>, limit: u32) -> u32 {
    let mut z = Complex::new(0.0, 0.0);
    (0..limit)
        .find(|_| {
            z = z * z + c;
            z.norm_sqr() > 4.0
        })
        .unwrap_or(limit)
}

#[test]
fn a_chaotic_iteration_escapes_when_its_body_does() -> Result<()> {
    let (points, values) = drawn(5, 2000, |rng| Complex::new(rng.f32() * 3.0 - 2.0, rng.f32()));
    assert_same(&mandelbrot(&points, 200)?, values.iter().map(|&c| mandelbrot::body(c, 200)));
    Ok(())
}

#[kernel]
fn fourier(signal: &[f64], at: Position) -> Complex<f64> {
    let step = -TAU * at.linear() as f64 / at.len() as f64;
    signal.iter().enumerate().map(|(t, &x)| x * Complex::from_polar(1.0, step * t as f64)).sum()
}

#[test]
fn a_tone_has_two_frequencies() -> Result<()> {
    let (tone, _) = listed((0..16).map(|t| (TAU * 3.0 * f64::from(t) / 16.0).sin()));
    let spectrum = fourier::over([16], &tone)?.to_vec()?;
    let parts = Vec::from_iter(spectrum.iter().flat_map(|z| [z.re, z.im]));
    let expected = |k| [0.0, 8.0 * (f64::from(k == 13) - f64::from(k == 3))];
    assert_close(&vector(&parts), (0..16).flat_map(expected));
    Ok(())
}

#[kernel]
fn gated_gelu(x: f16, gate: bf16) -> f16 {
    let v = x.to_f32();
    let inner = (2.0 / std::f32::consts::PI).sqrt() * 0.044715f32.mul_add(v.powi(3), v);
    f16::from_f32(0.5 * v * (1.0 + inner.tanh())) * f16::from_f32(f32::from(gate + bf16::ONE))
}

#[test]
fn halves_mix_with_singles() -> Result<()> {
    let (x, xs) = drawn(6, 1000, |rng| f16::from_f32(rng.f32() * 8.0 - 4.0));
    let (gate, gates) = drawn(7, 1000, |rng| bf16::from_f32(rng.f32()));
    let expected = xs.iter().zip(&gates).map(|(&x, &gate)| gated_gelu::body(x, gate).to_f64());
    assert_close(&gated_gelu(&x, &gate)?, expected);
    Ok(())
}

#[kernel]
fn interpolate(x: f32, knots: &[f32], values: &[f32]) -> f32 {
    match knots.partition_point(|&knot| knot <= x) {
        0 => values[0],
        k if k == knots.len() => *values.last().unwrap(),
        k => {
            let t = (x - knots[k - 1]) / (knots[k] - knots[k - 1]);
            values[k - 1] + t * (values[k] - values[k - 1])
        }
    }
}

#[test]
fn a_table_is_interpolated_and_clamped() -> Result<()> {
    let (knots, values) = (vector(&[0.0, 1.0, 3.0]), vector(&[10.0, 20.0, 0.0]));
    let found = interpolate(&vector(&[-1.0, 0.0, 0.25, 2.0, 3.0, 9.0]), &knots, &values)?;
    assert_close(&found, [10.0, 10.0, 12.5, 10.0, 0.0, 0.0]);
    Ok(())
}

#[kernel]
fn sparse_product(
    starts: &[u32],
    columns: &[u32],
    entries: &[f32],
    x: &[f32],
    at: Position,
) -> f32 {
    let row = starts[at.linear()] as usize..starts[at.linear() + 1] as usize;
    entries[row.clone()].iter().zip(&columns[row]).map(|(a, &j)| a * x[j as usize]).sum()
}

#[test]
fn a_sparse_row_is_a_pair_of_sub_slices() -> Result<()> {
    let (starts, columns) = (vector(&[0, 2, 2, 3]), vector(&[0, 2, 1]));
    let (entries, x) = (vector(&[1.0, 2.0, 3.0]), vector(&[10.0, 20.0, 30.0]));
    assert_close(&sparse_product::over([3], &starts, &columns, &entries, &x)?, [70.0, 0.0, 60.0]);
    Ok(())
}
