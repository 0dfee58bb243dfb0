//! Subscripts: an embedding, and the kinds of string kernel with a raw input that are common in CuPy.

use anyhow::Result;
use kernsmith::{Array, Position, Raw, elementwise, kernel, s};

use super::{Row, beside_best, check};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::timing::Method;

const TOKENS: usize = 50_257;
const WIDTH: usize = 1024;
const TAPS: usize = 9;

#[kernel]
fn embed(table: &Raw<f32, 2>, token: i32, at: Position) -> f32 {
    table[[token as usize, at.axis(1)]]
}

#[kernel]
fn token(x: f32, tokens: usize) -> i32 {
    ((x + 1.0) * 0.5 * (tokens - 1) as f32) as i32
}

#[elementwise(
    "raw float32 x, int32 a, int32 b, int32 c, int32 d, int32 e, int32 f, int32 j -> float32 y",
    "y = x[i / a % b + i / c % d + i / e % f + j]"
)]
fn divisions();

#[elementwise(
    "raw float32 x, raw float32 w, int32 taps -> float32 y",
    "float sum = 0; for (int k = 0; k < taps; ++k) sum += w[k] * x[i + k]; y = sum"
)]
fn convolution();

#[elementwise(
    "raw float32 x, int32 n -> float32 y",
    "const int w = i % n, h = i / n % n, c = i / n / n % n, b = i / n / n / n;
     const int at[] = {b, n - 1 - c, h, n - 1 - w}; y = x[at]"
)]
fn four_coordinates();

#[elementwise(
    "float32 g, raw float32 unused, float32 rate, float32 beta1, float32 beta2, float32 keep1, \
     float32 keep2, float32 eps, float32 eta, float32 decay, float32 fix1, float32 fix2, \
     float32 low, float32 high -> float32 p, float32 m, float32 v",
    "m = beta1 * m + keep1 * g; v = beta2 * v + keep2 * g * g;
     const float step = min(max(rate / (sqrt(v * fix2) + eps), low), high);
     p -= eta * (step * m * fix1 + decay * p)"
)]
fn adam();

#[elementwise(
    "raw float32 x -> float32 y",
    "const auto& at = _ind.get(); y = x[at] * (at[0] + at[2])"
)]
fn indexer();

pub fn rows() -> Vec<Row> {
    let kind = |name, title, race: fn(&mut Bench, &Array<f32>, usize) -> Result<()>| {
        beside_best(name, title, [0.9, 1.2], move |bench| {
            let side = bench.size(64, 6);
            race(bench, &f32::random(0, side.pow(4) + TAPS)?, side)
        })
    };
    vec![
        beside_best("embedding", "rows of a table, gathered by index", [0.85, 1.0], race_embedding),
        kind("raw-divisions", "`raw`: six divisions of `i`, 2^24", |bench, x, n| {
            let [a, b, c, d, e, f, j] = [1, n, n, n * n, 7, n * n * n, 3].map(|it| it as i32);
            let exact = |i: usize| f32::at(0, i % n + i / n % (n * n) + i / 7 % (n * n * n) + 3);
            race(bench, &[n.pow(4)], exact, |y| divisions::into(x, a, b, c, d, e, f, j, y))
        }),
        kind("raw-convolution", "`raw`: a loop over 9 taps", |bench, x, n| {
            let w = f32::random(1, TAPS)?;
            let exact = |i: usize| (0..TAPS).map(|k| f32::at(1, k) * f32::at(0, i + k)).sum();
            race(bench, &[n.pow(4)], exact, |y| convolution::into(x, &w, TAPS as i32, y))
        }),
        kind("raw-coordinates", "`raw`: four coordinates", |bench, x, n| {
            let x = x.slice(s![..n.pow(4)])?.reshape([n; 4])?;
            let exact = |i: usize| {
                let (w, h, c, b) = (i % n, i / n % n, i / n / n % n, i / n / n / n);
                f32::at(0, ((b * n + n - 1 - c) * n + h) * n + n - 1 - w)
            };
            race(bench, &[n; 4], exact, |y| four_coordinates::into(x, n as i32, y))
        }),
        kind("raw-indexer", "`raw`: `_ind.get()`", |bench, x, n| {
            let x = x.slice(s![..n.pow(4)])?.reshape([n; 4])?;
            let exact = |i: usize| f32::at(0, i) * (i / n / n / n + i / n % n) as f32;
            race(bench, &[n; 4], exact, |y| indexer::into(x, y))
        }),
        kind("raw-adam", "`raw`: an Adam step with a dozen scalars", race_adam),
    ]
}

fn race(
    bench: &mut Bench,
    shape: &[usize],
    exact: impl Fn(usize) -> f32,
    call: impl FnMut(&mut Array<f32>) -> kernsmith::Result<()>,
) -> Result<()> {
    let check = |y: &Array<f32>| check(y, |k| Some(exact(k)));
    bench.race(Method::Throughput, &mut Array::zeros(shape)?, check, vec![Contender::ours(call)]);
    Ok(())
}

fn race_embedding(bench: &mut Bench) -> Result<()> {
    let (rows, tokens, width) =
        (bench.size(1 << 18, 40), bench.size(TOKENS, 9), bench.size(WIDTH, 70));
    let table = f32::random(0, tokens * width)?.into_shape([tokens, width])?;
    let chosen = token(&f32::random(1, rows)?, tokens)?.into_shape([rows, 1])?;
    let exact = |k: usize| {
        f32::at(0, token::body(f32::at(1, k / width), tokens) as usize * width + k % width)
    };
    bench.moves((rows + tokens) * width * size_of::<f32>());
    race(bench, &[rows, width], exact, |y| embed::into(&table, &chosen, y))
}

/// The check is of the first step, from weights and moments of zero.
fn race_adam(bench: &mut Bench, x: &Array<f32>, side: usize) -> Result<()> {
    let g = x.slice(s![..side.pow(4)])?;
    let zeros = || Array::<f32>::zeros([g.len()]);
    let (mut p, mut m, mut v) = (zeros()?, zeros()?, zeros()?);
    let mut step = |p: &mut Array<f32>| {
        adam::into(
            g, x, 0.1, 0.9, 0.99, 0.1, 0.01, 0.1, 1.0, 0.01, 10.0, 100.0, 0.0, 0.5, p, &mut m,
            &mut v,
        )
    };
    step(&mut p)?;
    check(&p, |k| Some(-f32::at(0, k) * (0.1 / (f32::at(0, k).abs() + 0.1)).min(0.5)))?;
    let ours = Contender { writes_output: false, ..Contender::ours(step) };
    bench.moves(7 * g.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut p, |_| Ok(()), vec![ours]);
    Ok(())
}
