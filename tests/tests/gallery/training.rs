use kernsmith::{Array, elementwise, f16};
use kernsmith_tests::samples::{Samples, assert_close, coordinates};

const SOURCE: &str = include_str!("training.rs");

#[elementwise("P grad, T lr, T beta1, T beta2, T eps, T decay -> P param, T m, T v", "
    const T g = static_cast<T>(grad);
    m += (1 - beta1) * (g - m);
    v += (1 - beta2) * (g * g - v);
    param -= lr * (m / (sqrt(v) + eps) + decay * param);", types(P = [f16], T = [f32]))]
fn adam();

#[test]
fn adam_step_with_half_storage() {
    let mut samples = Samples::new(1);
    let [(grad, g), (mut param, p)] = [(); 2].map(|()| samples.draw::<f16>(&[70], -1.0..1.0));
    let [(mut m, ms), (mut v, vs)] = [(); 2].map(|()| samples.draw::<f32>(&[70], 0.1..1.0));
    call!(adam(&grad, 0.1f32, 0.9f32, 0.99f32, 1e-4f32, 0.5f32) -> (param, m, v));
    let (first, second) =
        (|k: usize| 0.9 * ms[k] + 0.1 * g[k], |k: usize| 0.99 * vs[k] + 0.01 * g[k] * g[k]);
    assert_close(&m, (0..70).map(first));
    assert_close(&v, (0..70).map(second));
    assert_close(&param, (0..70).map(|k| 0.95 * p[k] - 0.1 * first(k) / (second(k).sqrt() + 1e-4)));
}

#[elementwise("T grad, T lr, T momentum, T limit -> T param, T v",
    "v = momentum * v - lr * max(-limit, min(grad, limit)); param += v;", types(T = [f64]))]
fn clipped_momentum();

#[test]
fn momentum_step_with_clipping() {
    let mut samples = Samples::new(2);
    let [(grad, g), (mut param, p), (mut v, vs)] =
        [(); 3].map(|()| samples.draw::<f64>(&[70], -2.0..2.0));
    call!(clipped_momentum(&grad, 0.1f64, 0.9f64, 1.0f64) -> (param, v));
    let step = |k: usize| 0.9 * vs[k] - 0.1 * g[k].clamp(-1.0, 1.0);
    assert_close(&v, (0..70).map(step));
    assert_close(&param, (0..70).map(|k| p[k] + step(k)));
}

#[elementwise("raw T logits, S t, S ignore -> T loss", "
    if (t == ignore) { loss = 0; continue; }
    const int n = logits.size() / _ind.size();
    T top = -CUDART_INF_F, sum = 0;
    for (int k = 0; k < n; ++k) top = max(top, logits[i * n + k]);
    for (int k = 0; k < n; ++k) sum += __expf(logits[i * n + k] - top);
    loss = top + log(sum) - logits[i * n + t];",
    preamble = "#include <cupy/math_constants.h>", types(T = [f32], S = [i32]))]
fn cross_entropy();

#[elementwise("T p, S t, raw T scale, int32 classes -> T gx",
    "gx = t < 0 ? 0 : scale[0] * (p - (i % classes == t))", types(T = [f32], S = [i32]))]
fn cross_entropy_backward();

#[test]
fn cross_entropy_with_an_ignored_label() {
    let mut samples = Samples::new(3);
    let (logits, rows) = samples.draw::<f32>(&[30, 5], -3.0..3.0);
    let (t, labels) = samples.draw::<i32>(&[30, 1], -1.9..5.0);
    let mut loss = Array::zeros([30, 1]).unwrap();
    call!(cross_entropy(&logits, &t, -1) -> (loss));
    let expected = rows.chunks(5).zip(&labels).map(|(row, &label)| match label {
        -1.0 => 0.0,
        _ => row.iter().map(|x| x.exp()).sum::<f64>().ln() - row[label as usize],
    });
    assert_close(&loss, expected);

    let ((p, ps), (scale, factor)) =
        (samples.draw::<f32>(&[30, 5], 0.0..1.0), samples.draw::<f32>(&[], 1.0..2.0));
    let mut gx = Array::zeros([30, 5]).unwrap();
    call!(cross_entropy_backward(&p, &t, &scale, 5) -> (gx));
    let expected = coordinates([30, 5]).zip(ps).map(|([row, class], p)| match labels[row] {
        -1.0 => 0.0,
        label => factor[0] * (p - f64::from(label == class as f64)),
    });
    assert_close(&gx, expected);
}

#[elementwise("T gy, S word, int32 width -> raw T table",
    "ptrdiff_t at[] = {word, i % width}; atomicAdd(&table[at], gy)", types(T = [f32], S = [i32]))]
fn embedding_backward();

#[test]
fn embedding_gradient() {
    let mut samples = Samples::new(4);
    let ((gy, gys), (word, words)) =
        (samples.draw::<f32>(&[40, 6], -1.0..1.0), samples.draw::<i32>(&[40, 1], 0.0..9.0));
    let mut table = Array::zeros([9, 6]).unwrap();
    call!(embedding_backward(&gy, &word, 6) -> (table));
    let total = |[word, column]: [usize; 2]| {
        (0..40).filter(|&row| words[row] == word as f64).map(|row| gys[row * 6 + column]).sum()
    };
    assert_close(&table, coordinates([9, 6]).map(total));
}
