/// `exp(x)` over its sum along `axes`, without overflow on the way. Halves compute in `f32`.
#[kernsmith::kernel(types((T, W) = [$widened]))]
pub fn softmax<T: kernsmith::Float, W: kernsmith::Float>(x: &kernsmith::Lane<T>) -> kernsmith::Lane<T> {
    let x = x.map(T::cast::<W>);
    let top = x.reduce(W::NEG_INFINITY, W::max);
    let powers = x.map(|v| ((v - top) * W::of(core::f64::consts::LOG2_E)).exp2());
    let scale = powers.sum().recip();
    powers.map(|v| (v * scale).cast())
}

/// The logarithm of [`softmax()`], accurate also where that is zero.
#[kernsmith::kernel(types((T, W) = [$widened]))]
pub fn log_softmax<T: kernsmith::Float, W: kernsmith::Float>(x: &kernsmith::Lane<T>) -> kernsmith::Lane<T> {
    let x = x.map(T::cast::<W>);
    let top = x.reduce(W::NEG_INFINITY, W::max);
    let log = x.map(|v| (v - top).exp()).sum().ln();
    x.map(|v| (v - top - log).cast())
}

/// `(x - mean) / sqrt(variance + eps) * weight + bias`, with the mean and variance along `axes`.
///
/// `weight` and `bias` broadcast with `x`. Halves compute in `f32`, which is their `eps`'s type.
#[kernsmith::kernel(types((T, W) = [$widened]))]
pub fn layer_norm<T: kernsmith::Float, W: kernsmith::Float>(
    x: &kernsmith::Lane<T>,
    weight: &kernsmith::Lane<T>,
    bias: &kernsmith::Lane<T>,
    eps: W,
) -> kernsmith::Lane<T> {
    let (x, len) = (x.map(T::cast::<W>), kernsmith::Number::cast::<W>(x.len() as u64));
    let share = len.recip();
    let rough = x.sum() * share;
    // The second pass also finds what rounding has left in the mean.
    let gaps = x.map(|v| (v - rough, (v - rough) * (v - rough)));
    let (rest, squares) = gaps.reduce((W::ZERO, W::ZERO), |a, b| (a.0 + b.0, a.1 + b.1));
    // A product and its correction are exact for a constant row, and quicker than a division.
    let rest = (rest * share).mul_add(-len, rest).mul_add(share, rest * share);
    let scale = ((squares * share - rest * rest).abs() + eps).rsqrt();
    let normal = x.map(|v| (v - rough - rest) * scale);
    normal.zip(weight).zip(bias).map(|((v, w), b)| (v * w.cast::<W>() + b.cast::<W>()).cast())
}

/// `x / sqrt(mean(x * x) + eps) * weight`, with the mean along `axes`.
///
/// `weight` broadcasts with `x`. Halves compute in `f32`, which is their `eps`'s type.
#[kernsmith::kernel(types((T, W) = [$widened]))]
pub fn rms_norm<T: kernsmith::Float, W: kernsmith::Float>(
    x: &kernsmith::Lane<T>,
    weight: &kernsmith::Lane<T>,
    eps: W,
) -> kernsmith::Lane<T> {
    let x = x.map(T::cast::<W>);
    let scale = (x.map(|v| v * v).sum() / kernsmith::Number::cast::<W>(x.len() as u64) + eps).rsqrt();
    x.zip(weight).map(|(v, w)| (v * scale * w.cast::<W>()).cast())
}
