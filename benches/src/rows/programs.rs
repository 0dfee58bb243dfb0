//! What the examples `gpt2_block`, `heat`, `table_query` and `monte_carlo` compute.
//!
//! `peers/programs.py` has PyTorch's twin of each row, by its name.

#[path = "../../../examples/gpt2_block.rs"]
#[expect(dead_code, private_bounds, reason = "it is a program, with kernels of its own")]
mod gpt2_block;
mod gpt2_reference;

use anyhow::{Result, ensure};
use kernsmith::{Array, Border, Float, Lane, Rng, Scatter, Window, f16, kernel, s};
use kernsmith_kernels::Order;

use super::Row;
use super::data::{beside_best, equals, integer, integers, row};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::timing::Method;
use gpt2_block::{Block, normal};

kernsmith_kernels::import!(top_k; i64);

const DIFFUSIVITY: f32 = 0.2;
const PRODUCTS: usize = 100_000;
const PRICES: usize = 10_000;
/// The formula of Black and Scholes for `call_price`.
const EXACT_PRICE: f64 = 8.021352;

#[kernel]
fn heat(u: &Window<f32, 2>, k: f32) -> f32 {
    u[[0, 0]] + k * (u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]] - 4.0 * u[[0, 0]])
}

/// One row in ten has a `sold` of less than two, which stands for a return.
#[kernel]
fn add_refund(product: i32, price: i32, sold: i32, totals: &Scatter<i64>) {
    if sold < 2 {
        totals.add(product as usize, i64::from(price) * i64::from(2 - sold));
    }
}

/// Each element of the lane stands for four paths.
#[kernel]
fn call_price(seed: &Lane<u64>) -> f32 {
    let payoffs = seed.enumerate().map(|(stream, seed)| {
        let mut rng = Rng::new(seed, stream as u64);
        let ((a, b), (c, d)) = (rng.normal_pair::<f32>(), rng.normal_pair::<f32>());
        [a, b, c, d].iter().map(|z| (100.0 * (0.03 + 0.2 * z).exp() - 105.0).max(0.0)).sum::<f32>()
    });
    (-0.05f32).exp() * payoffs.sum() / (4 * seed.len()) as f32
}

pub fn rows() -> Vec<Row> {
    macro_rules! block {
        ($T:ty, $tolerance:expr) => {
            |bench, _| {
                let shape @ [.., width] =
                    [(8, 2), (1024, 260), (768, 64)].map(|(full, small)| bench.size(full, small));
                let (block, x) = (Block::<$T>::random(width)?, normal::over(shape, 0, 0.0, 1.0)?);
                race_block(bench, &block, &x, $tolerance, || block.forward(&x))
            }
        };
    }
    vec![
        row("gpt2-f16", "a GPT-2 block, 8 × 1024 tokens, f16", block!(f16, 2e-2))
            .target(beside_best(0.55, 1.0)),
        row("gpt2-f32", "the same in f32", block!(f32, 1e-4)).target(beside_best(0.95, 1.1)),
        row("heat", "a step of the heat equation, 8192²", race_heat).target(beside_best(1.0, 1.3)),
        row("query", "filter, group by key, sum, top ten, 2^26 rows", race_query)
            .target(beside_best(1.2, 3.0)),
        row("price", "a Monte Carlo price, 2^26 paths", race_price),
    ]
}

/// Checks some tokens of the last sequence.
fn race_block<T: Float + Value>(
    bench: &mut Bench,
    block: &Block<T>,
    x: &Array<T>,
    tolerance: f64,
    forward: impl FnMut() -> kernsmith::Result<Array<T>>,
) -> Result<()> {
    let length = x.shape()[1];
    let tokens = [0, length / 3, length - 1];
    let exact = gpt2_reference::forward(block, x.slice(s![-1, .., ..])?, &tokens)?;
    let check = |y: &Array<T>| {
        for (&token, exact) in tokens.iter().zip(&exact) {
            for (found, exact) in y.slice(s![-1, token, ..])?.to_vec()?.into_iter().zip(exact) {
                let found = found.to_f64();
                ensure!(
                    (found - exact).abs() < tolerance,
                    "token {token} has {found}, not {exact}"
                );
            }
        }
        Ok(())
    };
    let ours = Contender::allocating(forward);
    bench.race(Method::Throughput, &mut Array::zeros([])?, check, vec![ours]);
    Ok(())
}

/// Checks both edges and some rows between.
fn race_heat(bench: &mut Bench, len: usize) -> Result<()> {
    let side = len.isqrt();
    let plate = f32::random(0, side * side)?.into_shape([side, side])?;
    let check = |next: &Array<f32>| {
        for row in [0, 1, side / 3, side - 1] {
            for (column, found) in next.slice(s![row, ..])?.to_vec()?.into_iter().enumerate() {
                let near = |at: usize, step| at.saturating_add_signed(step).min(side - 1);
                let u = Window::from_fn(|[i, j]| f32::at(0, near(row, i) * side + near(column, j)));
                let exact = heat::body(&u, DIFFUSIVITY);
                ensure!((found - exact).abs() < 1e-6, "({row}, {column}) is {found}, not {exact}");
            }
        }
        Ok(())
    };
    let ours = Contender::ours(|next| heat::into(plate.window(Border::Nearest), DIFFUSIVITY, next));
    bench.moves(2 * plate.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([side, side])?, check, vec![ours]);
    Ok(())
}

fn race_query(bench: &mut Bench, len: usize) -> Result<()> {
    let (product, price, sold) =
        (integers(0, len, PRODUCTS)?, integers(1, len, PRICES)?, integers(2, len, 20)?);
    let mut exact = vec![0; PRODUCTS];
    for at in 0..len {
        exact[integer(0, at, PRODUCTS)] +=
            integer(1, at, PRICES) * 2usize.saturating_sub(integer(2, at, 20));
    }
    exact.sort_unstable_by(|a, b| b.cmp(a));
    let ours = Contender::allocating(|| {
        let mut totals = Array::zeros([PRODUCTS])?;
        add_refund(&product, &price, &sold, &mut totals)?;
        Ok(top_k(&totals, 10, 0, Order::Descending)?.0)
    });
    let check = |out: &Array<i64>| equals(out, exact[..10].iter().map(|&total| total as f64));
    bench.moves(3 * len * size_of::<i32>());
    bench.race(Method::Throughput, &mut Array::zeros([])?, check, vec![ours]);
    Ok(())
}

fn race_price(bench: &mut Bench, len: usize) -> Result<()> {
    let check = |out: &Array<f32>| {
        let found = f64::from(out.item()?);
        ensure!((found - EXACT_PRICE).abs() < 70.0 / (len as f64).sqrt(), "the price is {found}");
        Ok(())
    };
    let ours = Contender::allocating(|| call_price::over([len / 4], 1, 0));
    bench.race(Method::Throughput, &mut Array::zeros([])?, check, vec![ours]);
    Ok(())
}
