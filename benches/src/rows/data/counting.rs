//! `bincount` and `histogram`. CUB counts in 32 bits, and we in 64.

use anyhow::Result;
use kernsmith::{Array, Element};

use super::{Row, beside_best, equals, integer, integers, row};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::peers::{address, cub};
use crate::timing::Method;

kernsmith_kernels::import!(bincount; i32);
kernsmith_kernels::import!(histogram; f32);

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for name in ["bincount", "histogram"] {
        for (bins, kind) in
            [256, 65_536].into_iter().flat_map(|bins| [(bins, "uniform"), (bins, "equal")])
        {
            let run = move |bench: &mut Bench, len| {
                race(bench, len, bins, name == "bincount", kind == "equal")
            };
            let title = format!("`{name}`, {bins} bins, {kind}");
            rows.push(
                row(&format!("{name}-{bins}-{kind}"), &title, run).target(beside_best(0.8, 1.1)),
            );
        }
    }
    rows
}

fn race(
    bench: &mut Bench,
    len: usize,
    bins: usize,
    of_integers: bool,
    are_zero: bool,
) -> Result<()> {
    let mut expected = vec![0.0; bins];
    let bin_of_zero = if of_integers { 0 } else { bins / 2 };
    (0..len)
        .for_each(|at| expected[if are_zero { bin_of_zero } else { integer(0, at, bins) }] += 1.0);
    bench.moves(len * size_of::<f32>());
    if of_integers {
        let x = if are_zero { Array::zeros([len])? } else { integers(0, len, bins)? };
        race_both(bench, &x, &expected, "bincount_i32", || bincount(&x, bins))
    } else {
        let x = if are_zero { Array::zeros([len])? } else { f32::random(0, len)? };
        race_both(bench, &x, &expected, "histogram_f32", || histogram(&x, bins, -1.0, 1.0))
    }
}

fn race_both<T: Element>(
    bench: &mut Bench,
    x: &Array<T>,
    expected: &[f64],
    symbol: &'static str,
    ours: impl FnMut() -> kernsmith::Result<Array<i64>>,
) -> Result<()> {
    let check = |out: &Array<i64>| equals(out, expected.iter().copied());
    bench.race(
        Method::Throughput,
        &mut Array::zeros([])?,
        check,
        vec![Contender::allocating(ours)],
    );
    let theirs = cub::contender(cub::NAME, symbol, |out| {
        Ok(vec![address(x.view())?, out, x.len() as u64, expected.len() as u64])
    });
    let check = |out: &Array<i32>| equals(out, expected.iter().copied());
    bench.race(Method::Throughput, &mut Array::zeros([expected.len()])?, check, vec![theirs]);
    Ok(())
}
