//! A query over a table of sales, in two ways:
//!
//! ```sql
//! SELECT product, SUM(-price * sold) AS refund FROM sales WHERE sold < 0
//! GROUP BY product ORDER BY refund DESC LIMIT 10
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::ensure;
use kernsmith::{Array, Device, Position, Result, Rng, Scatter, kernel};
use kernsmith_kernels::{Order, sort_by_key};

kernsmith_kernels::import!(add_reduceat, runs, take, top_k; i64);

const PRODUCTS: usize = 100_000;

struct Sales {
    product: Array<i32>,
    /// In cents.
    price: Array<i32>,
    sold: Array<i32>,
}

/// Products and their refunds, the greatest first.
type Answer = Vec<(i64, i64)>;

#[kernel]
fn invent_sale(at: Position) -> (i32, i32, i32) {
    let mut rng = Rng::new(1, at.linear() as u64);
    (rng.below(PRODUCTS as u64) as i32, rng.below(10_000) as i32, rng.below(20) as i32 - 2)
}

#[kernel]
fn refunds(product: i32, price: i32, sold: i32) -> Option<(i32, i64)> {
    (sold < 0).then(|| (product, -i64::from(price) * i64::from(sold)))
}

/// For keys of any kind: filter, sort, and sum each run.
fn by_sorting(sales: &Sales) -> Result<Answer> {
    let (product, refund) = refunds(&sales.product, &sales.price, &sales.sold)?;
    let (product, refund) = sort_by_key(&product, &refund, 0, Order::Ascending)?;
    let (products, offsets) = runs(&product)?;
    let (totals, places) = top_k(&add_reduceat(&refund, &offsets)?, 10, 0, Order::Descending)?;
    let products = take(&products, &places, 0)?.to_vec()?;
    Ok(products.into_iter().map(i64::from).zip(totals.to_vec()?).collect())
}

#[kernel]
fn add_refund(product: i32, price: i32, sold: i32, totals: &Scatter<i64>) {
    if let Some((product, refund)) = refunds::body(product, price, sold) {
        totals.add(product as usize, refund);
    }
}

/// Where the keys are small numbers, one kernel filters, groups and sums.
fn by_scattering(sales: &Sales) -> Result<Answer> {
    let mut totals = Array::zeros([PRODUCTS])?;
    add_refund(&sales.product, &sales.price, &sales.sold, &mut totals)?;
    let (totals, products) = top_k(&totals, 10, 0, Order::Descending)?;
    Ok(products.to_vec()?.into_iter().zip(totals.to_vec()?).collect())
}

fn in_plain_rust(sales: &Sales) -> Result<Answer> {
    let rows = sales.product.to_vec()?.into_iter().zip(sales.price.to_vec()?);
    let mut totals = BTreeMap::new();
    for ((product, price), sold) in rows.zip(sales.sold.to_vec()?).filter(|row| row.1 < 0) {
        *totals.entry(i64::from(product)).or_insert(0) -= i64::from(price * sold);
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|&(_, total)| Reverse(total));
    totals.truncate(10);
    Ok(totals)
}

fn main() -> anyhow::Result<()> {
    let device = Device::current()?;
    let rows = if device.is_cuda() { 1 << 26 } else { 1 << 20 };
    let (product, price, sold) = invent_sale::over([rows])?;
    let sales = Sales { product, price, sold };
    let expected = in_plain_rust(&sales)?;

    println!("{rows} rows on {}", device.name());
    for (name, query) in [("sorting", by_sorting as fn(&_) -> _), ("scattering", by_scattering)] {
        ensure!(query(&sales)? == expected, "{name} gives another answer than plain Rust");
        let start = Instant::now();
        query(&sales)?;
        println!("by {name}: {:.2?}", start.elapsed());
    }
    for (product, refund) in expected {
        println!("product {product:5}: {:9.2} refunded", refund as f64 / 100.0);
    }
    Ok(())
}
