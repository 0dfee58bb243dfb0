//! What `examples/table_query.rs` and `examples/monte_carlo.rs` compute.

use anyhow::{Result, ensure};
use kernsmith::{Array, Lane, Rng, Scatter, kernel};
use kernsmith_kernels::Order;

use super::{Row, beside_best, equals, integer, integers, row};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::timing::Method;

kernsmith_kernels::import!(top_k; i64);

const PRODUCTS: usize = 100_000;
const PRICES: usize = 10_000;
/// The formula of Black and Scholes for `call_price`.
const EXACT_PRICE: f64 = 8.021352;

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
    vec![
        row("query", "filter, group by key, sum, top ten", race_query)
            .target(beside_best(1.2, 3.0)),
        row("price", "a Monte Carlo price", race_price),
    ]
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
