//! Indexing, joining and random numbers.

use anyhow::{Result, ensure};
use kernsmith::Array;
use kernsmith_kernels::Side;

use super::{Row, beside_best, equals, integer, integers, row};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::timing::Method;

kernsmith_kernels::import!(add_at, concatenate, normal, searchsorted, take, uniform; f32);

/// A table has one element for so many of the others.
const TABLE_SHARE: usize = 64;
const ROW: usize = 128;

pub fn rows() -> Vec<Row> {
    let rows = [
        row("take", "`take` from 2^20", |bench, len| race_take(bench, [len / TABLE_SHARE, 1], len)),
        row("take-rows", "`take`, rows of 128", |bench, len| {
            race_take(bench, [len / ROW, ROW], len / ROW)
        }),
        row("searchsorted", "`searchsorted` in 2^20", race_search),
        row("concatenate", "`concatenate`, two halves", |bench, len| {
            let (a, b) = (f32::random(0, len / 2)?, f32::random(1, len / 2)?);
            let expected =
                || (0..len).map(|at| f32::at((at / a.len()) as u64, at % a.len()).into());
            bench.moves(2 * len * size_of::<f32>());
            race(bench, || concatenate(&[a.view(), b.view()], 0), |out| equals(out, expected()))
        }),
        row("add-at", "`add_at` into 2^20", race_add_at),
        row("uniform", "`uniform`", |bench, len| {
            bench.moves(len * size_of::<f32>());
            race(bench, || uniform([len], 1), |out| check_moments(out, 0.5, 1.0 / 3.0))
        }),
        row("normal", "`normal`", |bench, len| {
            bench.moves(len * size_of::<f32>());
            race(bench, || normal([len], 1), |out| check_moments(out, 0.0, 1.0))
        }),
    ];
    rows.map(|row| row.target(beside_best(0.9, 1.1))).into()
}

fn race<U: Value>(
    bench: &mut Bench,
    ours: impl FnMut() -> kernsmith::Result<Array<U>>,
    check: impl Fn(&Array<U>) -> Result<()>,
) -> Result<()> {
    bench.race(
        Method::Throughput,
        &mut Array::zeros([])?,
        check,
        vec![Contender::allocating(ours)],
    );
    Ok(())
}

fn race_take(bench: &mut Bench, [rows, row]: [usize; 2], count: usize) -> Result<()> {
    let (x, indices) =
        (f32::random(0, rows * row)?.into_shape([rows, row])?, integers(1, count, rows)?);
    let expected = |at| f32::at(0, integer(1, at / row, rows) * row + at % row).into();
    bench.moves((x.len() + count + count * row) * size_of::<f32>());
    race(bench, || take(&x, &indices, 0), |out| equals(out, (0..count * row).map(expected)))
}

fn race_search(bench: &mut Bench, len: usize) -> Result<()> {
    let mut table = f32::random(0, len / TABLE_SHARE)?.to_vec()?;
    table.sort_by(f32::total_cmp);
    let (sorted, values) = (Array::from_slice(&table, [table.len()])?, f32::random(1, len)?);
    let check = |out: &Array<i64>| {
        let place = |at| table.partition_point(|&it| it < f32::at(1, at)) as f64;
        equals(&out.slice(kernsmith::s![..;101])?.to_owned()?, (0..len).step_by(101).map(place))
    };
    race(bench, || searchsorted(&sorted, &values, Side::Left), check)
}

fn race_add_at(bench: &mut Bench, len: usize) -> Result<()> {
    let cells = len / TABLE_SHARE;
    let (indices, values, mut exact) =
        (integers(0, len, cells)?, f32::random(1, len)?, vec![0.0; cells]);
    (0..len).for_each(|at| exact[integer(0, at, cells)] += f64::from(f32::at(1, at)));
    let check = |out: &Array<f32>| {
        let is_close = |(&found, exact): (&f32, &f64)| (f64::from(found) - exact).abs() < 1e-4;
        ensure!(out.to_vec()?.iter().zip(&exact).all(is_close), "a sum is wrong");
        Ok(())
    };
    let ours = || {
        let mut sums = Array::zeros([cells])?;
        add_at(&mut sums, &indices, &values).map(|()| sums)
    };
    race(bench, ours, check)
}

fn check_moments(x: &Array<f32>, mean: f64, mean_square: f64) -> Result<()> {
    let (values, len) = (x.to_vec()?, x.len() as f64);
    for (power, expected) in [(1, mean), (2, mean_square)] {
        let found = values.iter().map(|&it| f64::from(it).powi(power)).sum::<f64>() / len;
        ensure!((found - expected).abs() < 7.0 / len.sqrt(), "moment {power} is {found}");
    }
    Ok(())
}
