//! Bodies with a loop or a costly function.

use anyhow::Result;
use kernsmith::{Array, elementwise, kernel};

use super::{Row, beside_best, check};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::timing::Method;

kernsmith_kernels::import!(power; f32);

const TERMS: i32 = 8;

#[elementwise(
    "float32 x, int32 n -> float32 y",
    "y = 1; for (int k = 0; k < n; ++k) y = y * x + 0.5f"
)]
fn horner();

#[kernel]
fn positive(x: f32) -> f32 {
    x + 1.5
}

pub fn rows() -> Vec<Row> {
    vec![
        beside_best("horner", "Horner's rule in a loop", [0.9, 1.0], |bench| {
            race_horner(bench, false)
        }),
        beside_best("horner-t", "the same, transposed", [0.9, 1.0], |bench| {
            race_horner(bench, true)
        }),
        beside_best("power", "ready-made `power`", [1.0, 1.0], race_power),
    ]
}

fn race_horner(bench: &mut Bench, is_transposed: bool) -> Result<()> {
    let side = bench.size(16_384, 70);
    let buffer = f32::random(0, side * side)?;
    let x = buffer.reshape([side; 2])?;
    let x = if is_transposed { x.t() } else { x };
    let exact = |k: usize| {
        let x = f32::at(0, if is_transposed { k % side * side + k / side } else { k });
        Some((0..TERMS).fold(1.0, |y, _| y * x + 0.5))
    };
    let ours = Contender::ours(|y| horner::into(x, TERMS, y));
    bench.moves(2 * x.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([side; 2])?, |y| check(y, exact), vec![ours]);
    bench.explained(&horner::explain(x, TERMS)?);
    Ok(())
}

fn race_power(bench: &mut Bench) -> Result<()> {
    let len = bench.size(1 << 28, 5000);
    let (x, y) = (positive(&f32::random(0, len)?)?, f32::random(1, len)?);
    let exact = |k| Some(positive::body(f32::at(0, k)).powf(f32::at(1, k)));
    let ours = Contender::ours(|z| power::into(&x, &y, z));
    bench.moves(3 * len * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([len])?, |z| check(z, exact), vec![ours]);
    bench.explained(&power::explain(&x, &y)?);
    Ok(())
}
