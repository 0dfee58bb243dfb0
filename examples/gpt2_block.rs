//! The forward pass of one block of GPT-2, in `f16` and in `f32`.
//!
//! Biases, GELU and the residuals are the epilogues of the products, and heads are views.

use std::f32::consts::LOG2_E;
use std::time::Instant;

use anyhow::ensure;
use kernsmith::{
    Array, Compiled, Device, Float, Lane, NewAxis, Number, Position, Result, Rng, Stream, f16,
    kernel, s,
};

pub(crate) const HEAD_WIDTH: usize = 64;
/// Attention takes so many queries at a time, and skips the keys that come after all of them.
const QUERIES: usize = 256;

#[kernel(types(T = [f16, f32]))]
fn layer_norm<T: Float>(x: &Lane<T>, weight: &Lane<T>, bias: &Lane<T>) -> Lane<T> {
    let (x, len) = (x.map(T::cast::<f32>), x.len() as f32);
    let mean = x.sum() / len;
    let scale = (x.map(|v| (v - mean).powi(2)).sum() / len + 1e-5).rsqrt();
    x.zip(weight).zip(bias).map(|((v, w), b)| ((v - mean) * scale).cast::<T>().mul_add(w, b))
}

#[kernel(types(T = [f16, f32]))]
fn dot<T: Float>(x: &Lane<T>, y: &Lane<T>) -> T {
    x.dot(y).cast()
}

#[kernel(types(T = [f16, f32]))]
fn linear<T: Float>(x: &Lane<T>, weight: &Lane<T>, bias: T, residual: T) -> T {
    (x.dot(weight).cast::<f32>() + bias.cast::<f32>() + residual.cast::<f32>()).cast()
}

/// `(1 + tanh(u)) / 2` is the logistic function of `2 * u`.
#[kernel(fast_math, types(T = [f16, f32]))]
fn linear_gelu<T: Float>(x: &Lane<T>, weight: &Lane<T>, bias: T) -> T {
    let v = x.dot(weight).cast::<f32>() + bias.cast::<f32>();
    let u = 0.797_884_6 * (v + 0.044_715 * v * v * v);
    (v / (1.0 + (-2.0 * u).exp())).cast()
}

/// Of scores `(batch, head, query, key)`, whose queries start at token `first`.
#[kernel(fast_math, types(T = [f16, f32]))]
fn causal_softmax<T: Float>(scores: &Lane<T>, first: usize, at: Position) -> Lane<T> {
    let (query, scale) = ((first + at.axis(2)) as u32, LOG2_E / (HEAD_WIDTH as f32).sqrt());
    let scores = scores.enumerate().map(|(key, score)| match key as u32 <= query {
        true => score.cast::<f32>(),
        false => f32::NEG_INFINITY,
    });
    let top = scores.max();
    let powers = scores.map(|score| ((score - top) * scale).exp2());
    let share = powers.sum().recip();
    powers.map(|power| (power * share).cast())
}

#[kernel(types(T = [f16, f32]))]
pub(crate) fn normal<T: Float>(seed: u64, mean: f32, deviation: f32, at: Position) -> T {
    (mean + deviation * Rng::new(seed, at.linear() as u64).normal::<f32>()).cast()
}

pub(crate) struct Layer<T: Float> {
    pub(crate) weight: Array<T>,
    pub(crate) bias: Array<T>,
}

pub(crate) struct Block<T: Float> {
    pub(crate) norms: [Layer<T>; 2],
    pub(crate) qkv: Layer<T>,
    pub(crate) project: Layer<T>,
    pub(crate) up: Layer<T>,
    pub(crate) down: Layer<T>,
}

impl<T: Float> Block<T>
where
    normal: Compiled<(T,)>,
    layer_norm: Compiled<(T,)>,
    dot: Compiled<(T,)>,
    linear: Compiled<(T,)>,
    linear_gelu: Compiled<(T,)>,
    causal_softmax: Compiled<(T,)>,
{
    pub(crate) fn random(width: usize) -> Result<Self> {
        let layer = |seed: u64, shape: &[usize], mean: f32| -> Result<Layer<T>> {
            let weight = normal::over(shape, seed, mean, (width as f32).rsqrt())?;
            Ok(Layer { weight, bias: normal::over([shape[0]], seed + 1, 0.0, 0.1)? })
        };
        Ok(Self {
            norms: [layer(10, &[width], 1.0)?, layer(20, &[width], 1.0)?],
            qkv: layer(30, &[3 * width, width], 0.0)?,
            project: layer(40, &[width, width], 0.0)?,
            up: layer(50, &[4 * width, width], 0.0)?,
            down: layer(60, &[width, 4 * width], 0.0)?,
        })
    }

    /// Takes and gives `(batch, token, width)`. With an axis inserted, the lanes of
    /// `(batch, token, 1, in)` and `(out, in)` broadcast like a product of matrices.
    pub(crate) fn forward(&self, x: &Array<T>) -> Result<Array<T>> {
        let Self { norms, qkv, project, up, down } = self;
        let h = layer_norm(x, &norms[0].weight, &norms[0].bias, -1)?;
        let h = Self::attend(&linear(h.insert_axis(2)?, &qkv.weight, &qkv.bias, T::ZERO, -1)?)?;
        let x = linear(h.insert_axis(2)?, &project.weight, &project.bias, x, -1)?;

        let h = layer_norm(&x, &norms[1].weight, &norms[1].bias, -1)?;
        let h = linear_gelu(h.insert_axis(2)?, &up.weight, &up.bias, -1)?;
        linear(h.insert_axis(2)?, &down.weight, &down.bias, &x, -1)
    }

    fn attend(qkv: &Array<T>) -> Result<Array<T>> {
        let [batch, tokens, width] = [qkv.shape()[0], qkv.shape()[1], qkv.shape()[2] / 3];
        let heads = width / HEAD_WIDTH;
        let qkv = qkv.reshape([batch, tokens, 3, heads, HEAD_WIDTH])?;
        let qkv = qkv.permuted_axes([2, 0, 3, 1, 4])?;
        let mut mixed = Array::zeros([batch, tokens, heads, HEAD_WIDTH])?;
        for first in (0..tokens).step_by(QUERIES) {
            let end = tokens.min(first + QUERIES);
            // Each is `(batch, head, query, key, feature)`, with one of those to broadcast.
            let q = qkv.slice(s![0, .., .., first..end, NewAxis, ..])?;
            let k = qkv.slice(s![1, .., .., NewAxis, ..end, ..])?;
            let v = qkv.slice(s![2, .., .., NewAxis, ..end, ..])?;
            let shares = causal_softmax(&dot(q, k, 4)?, first, 3)?;
            let out = mixed.slice_mut(s![.., first..end, .., ..])?.permuted_axes([0, 2, 1, 3])?;
            dot::into(shares.insert_axis(4)?, v, 3, out)?;
        }
        mixed.into_shape([batch, tokens, width])
    }
}

/// The result of a second call, since the first loads the kernels.
fn timed<T>(name: &str, call: impl Fn() -> Result<T>) -> Result<T> {
    let stream = Stream::current()?;
    call().and_then(|_| stream.synchronize())?;
    let start = Instant::now();
    let result = call()?;
    stream.synchronize()?;
    println!("{name}: {:.2?}", start.elapsed());
    Ok(result)
}

fn main() -> anyhow::Result<()> {
    let device = Device::current()?;
    let shape @ [.., width] = if device.is_cuda() { [8, 1024, 768] } else { [2, 300, 128] };
    println!("{shape:?} on {}", device.name());

    let (block, x) = (Block::<f16>::random(width)?, normal::over(shape, 0, 0.0, 1.0)?);
    let half = timed("f16", || block.forward(&x))?;
    let (block, x) = (Block::<f32>::random(width)?, normal::over(shape, 0, 0.0, 1.0)?);
    let single = timed("f32", || block.forward(&x))?;

    let mut pairs = half.to_vec()?.into_iter().zip(single.to_vec()?);
    ensure!(pairs.all(|(a, b)| (a.to_f32() - b).abs() < 0.05), "the two precisions disagree");
    println!("the last sequence:\n{}", single.slice(s![-1, .., ..])?);
    Ok(())
}
