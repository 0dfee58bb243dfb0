use std::f64::consts::PI;

use kernsmith::{Array, elementwise, f16};
use kernsmith_tests::samples::{Samples, assert_close, coordinates};

const SOURCE: &str = include_str!("networks.rs");

#[elementwise("T y, T gy, float32 slope -> T gx", "gx = y >= 0 ? gy : (T)(slope * gy)", types(T = [f16]))]
fn leaky_relu_backward();

#[test]
fn leaky_relu_gradient_in_half_precision() {
    let mut samples = Samples::new(1);
    let ((y, ys), (gy, gys)) =
        (samples.draw::<f16>(&[99], -1.0..1.0), samples.draw::<f16>(&[99], -9.0..9.0));
    let mut gx = Array::zeros([99]).unwrap();
    call!(leaky_relu_backward(&y, &gy, 0.2f32) -> (gx));
    assert_close(&gx, ys.iter().zip(gys).map(|(&y, gy)| if y < 0.0 { 0.2 * gy } else { gy }));
}

#[elementwise("T x -> T y", "y = 0.5 * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * pow(x, 3))))",
    types(T = [f32]))]
fn gelu();

#[test]
fn gelu_activation() {
    let (x, xs) = Samples::new(2).draw::<f32>(&[99], -4.0..4.0);
    let mut y = Array::zeros([99]).unwrap();
    call!(gelu(&x) -> (y));
    let gate = |x: f64| sigmoid((8.0 / PI).sqrt() * (x + 0.044715 * x * x * x));
    assert_close(&y, xs.iter().map(|&x| x * gate(x)));
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[elementwise("T c_prev, T a, T i_, T f, T o -> T c, T h", "
    GATES;
    c = candidate * admit + keep * c_prev;
    h = sigmoid(o) * tanh(c);",
    preamble = "
        template <typename T> __device__ T sigmoid(T x) {
            const T half = 0.5;
            return tanh(x * half) * half + half;
        }
        #define GATES T candidate = tanh(a), admit = sigmoid(i_), keep = sigmoid(f)",
    types(T = [f32]))]
fn lstm_cell();

#[test]
fn one_step_of_an_lstm() {
    let mut samples = Samples::new(3);
    let [old, a, i, f, o] = [(); 5].map(|()| samples.draw::<f32>(&[4, 9], -2.0..2.0));
    let (mut c, mut h) = (Array::zeros([4, 9]).unwrap(), Array::zeros([4, 9]).unwrap());
    call!(lstm_cell(&old.0, &a.0, &i.0, &f.0, &o.0) -> (c, h));
    let cell = |k: usize| a.1[k].tanh() * sigmoid(i.1[k]) + sigmoid(f.1[k]) * old.1[k];
    assert_close(&c, (0..36).map(cell));
    assert_close(&h, (0..36).map(|k| sigmoid(o.1[k]) * cell(k).tanh()));
}

#[elementwise("T x, U mean, U var, U gamma, U beta, U eps -> T y",
    "y = gamma * (x - mean) * rsqrt(var + eps) + beta", types(T = [f16], U = [f32]))]
fn batch_norm();

#[test]
fn batch_normalisation_with_wider_statistics() {
    let mut samples = Samples::new(4);
    let (x, xs) = samples.draw::<f16>(&[2, 3, 10], -2.0..2.0);
    let [mean, var, gamma, beta] = [(); 4].map(|()| samples.draw::<f32>(&[3, 1], 0.5..1.5));
    let mut y = Array::zeros([2, 3, 10]).unwrap();
    call!(batch_norm(&x, &mean.0, &var.0, &gamma.0, &beta.0, 1e-3f32) -> (y));
    let expected = coordinates([2, 3, 10])
        .zip(xs)
        .map(|([_, c, _], x)| gamma.1[c] * (x - mean.1[c]) / (var.1[c] + 1e-3).sqrt() + beta.1[c]);
    assert_close(&y, expected);
}

#[elementwise("T x, uint32 seed, float32 ratio -> T y, bool mask", "
    unsigned int state = seed ^ (unsigned int)i * 0x9e3779b9u;
    state = (state ^ state >> 15) * 0x2c1b3c6du;
    mask = (state >> 8) * 0x1p-24f >= ratio;
    y = mask * x / (1 - ratio);", types(T = [f32]))]
fn dropout();

#[test]
fn dropout_from_a_hash_of_the_index() {
    let (x, xs) = Samples::new(5).draw::<f32>(&[200], -1.0..1.0);
    let (mut y, mut mask) = (Array::zeros([200]).unwrap(), Array::zeros([200]).unwrap());
    call!(dropout(&x, 77u32, 0.25f32) -> (y, mask));
    let kept = |k: u32| {
        let state = 77 ^ k.wrapping_mul(0x9e37_79b9);
        f64::from((state ^ state >> 15).wrapping_mul(0x2c1b_3c6d) >= 1 << 30)
    };
    assert_close(&mask, (0..200).map(kept));
    assert_close(&y, (0..200).zip(xs).map(|(k, x)| kept(k) * x / 0.75));
}

#[elementwise("S label, int32 classes -> raw T hot", "hot[i * classes + label] = 1",
    types(S = [i64], T = [f32]))]
fn one_hot();

#[test]
fn one_hot_encoding() {
    let (label, labels) = Samples::new(6).draw::<i64>(&[20], 0.0..6.0);
    let mut hot = Array::<f32>::zeros([20, 6]).unwrap();
    call!(one_hot(&label, 6) -> (hot));
    assert_close(
        &hot,
        coordinates([20, 6]).map(|[row, class]| f64::from(labels[row] == class as f64)),
    );
}

#[elementwise("raw T x, T base, int32 width -> raw T y", "
    const T angle = i / (width / 2) * pow(base, T(-2) * (i % (width / 2)) / width);
    T s, c;
    sincos(angle, &s, &c);
    y[2 * i] = x[2 * i] * c - x[2 * i + 1] * s;
    y[2 * i + 1] = x[2 * i] * s + x[2 * i + 1] * c;", types(T = [f64]))]
fn rotary_embedding();

#[test]
fn rotary_position_embedding() {
    let (x, xs) = Samples::new(7).draw::<f64>(&[5, 8], -1.0..1.0);
    let mut y = Array::zeros([5, 8]).unwrap();
    call!(rotary_embedding(&x, 100.0f64, 8) -> (y), size = 20);
    let expected = coordinates([5, 4]).zip(xs.chunks(2)).flat_map(|([position, pair], x)| {
        let (sine, cosine) = (position as f64 / 100f64.powf(pair as f64 / 4.0)).sin_cos();
        [x[0] * cosine - x[1] * sine, x[0] * sine + x[1] * cosine]
    });
    assert_close(&y, expected);
}
