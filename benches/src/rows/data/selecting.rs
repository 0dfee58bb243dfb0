//! Results whose size or places depend on the data.

use anyhow::{Result, ensure};
use kernsmith::{Array, kernel};
use kernsmith_kernels::Order;
use rayon::prelude::*;

use super::{PYTORCH, Row, equals, integer, row, starts_with};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::peers::{address, cub};
use crate::target::Target;
use crate::timing::Method;

kernsmith_kernels::import!(runs, top_k, unique, unique_counts; f32);

const MEAN_RUN: usize = 16;

#[kernel]
fn below(x: f32, limit: f32) -> Option<f32> {
    (x < limit).then_some(x)
}

pub fn rows() -> Vec<Row> {
    let filter = |percent: u8| {
        let run =
            move |bench: &mut Bench, len| race_filter(bench, len, f32::from(percent) / 50.0 - 1.0);
        row(&format!("filter-{percent}"), &format!("a filter that keeps {percent}%"), run)
            .target(Target::speed_of(cub::NAME).must(0.9))
            .target(Target::of_copy().goal(0.92))
    };
    let torch = |must, goal| Target::speed_of(PYTORCH).must(must).goal(goal);
    let others = [
        row("unique", "`unique`", |bench, len| race_unique(bench, len, false))
            .target(torch(1.2, 2.0)),
        row("unique-counts", "`unique_counts`", |bench, len| race_unique(bench, len, true))
            .target(torch(1.2, 2.0)),
        row("runs", "`runs`, of mean length 16", race_runs)
            .target(Target::speed_of(cub::NAME).must(0.8).goal(1.0)),
        row("top-100", "`top_k`, 100 of one row", |bench, len| race_top(bench, [1, len], 100))
            .target(torch(1.0, 3.0)),
        row("top-50-rows", "`top_k`, 50 of each of 1024 rows", |bench, len| {
            let rows = bench.size(1024, 4);
            race_top(bench, [rows, len / rows], 50)
        })
        .target(torch(1.0, 3.0)),
    ];
    [1, 50, 99].map(filter).into_iter().chain(others).collect()
}

fn race_filter(bench: &mut Bench, len: usize, limit: f32) -> Result<()> {
    let (x, mut ours, theirs) = (f32::random(0, len)?, Array::zeros([])?, Array::<i64>::zeros([])?);
    let kept = || (0..len).map(|at| f32::at(0, at)).filter(|&x| x < limit).map(f64::from);
    let contenders = vec![
        Contender::ours(|out| below::into(&x, limit, out, &mut ours)),
        cub::contender(cub::NAME, "select_below_f32", |out| {
            Ok(vec![
                address(x.view())?,
                out,
                address(theirs.view())?,
                len as u64,
                limit.to_bits().into(),
            ])
        }),
    ];
    let count = kept().count();
    bench.moves((len + count) * size_of::<f32>());
    let check = |out: &Array<f32>| starts_with(out, kept()).map(drop);
    bench.race(Method::Throughput, &mut Array::zeros([len])?, check, contenders);
    bench.explained(&below::explain(&x, limit)?);
    ensure!(ours.item()? == count as i64, "the count is wrong");
    Ok(())
}

fn race_unique(bench: &mut Bench, len: usize, counts: bool) -> Result<()> {
    let x = f32::random(0, len)?;
    let mut sorted = x.to_vec()?;
    sorted.par_sort_unstable_by(f32::total_cmp);
    let groups = || sorted.chunk_by(|a, b| a == b);
    if counts {
        let ours = Contender::allocating(|| Ok(unique_counts(&x)?.1));
        let check = |out: &Array<i64>| equals(out, groups().map(|run| run.len() as f64));
        bench.race(Method::Throughput, &mut Array::zeros([])?, check, vec![ours]);
    } else {
        let check = |out: &Array<f32>| equals(out, groups().map(|run| run[0].into()));
        bench.race(
            Method::Throughput,
            &mut Array::zeros([])?,
            check,
            vec![Contender::allocating(|| unique(&x))],
        );
    }
    Ok(())
}

fn race_runs(bench: &mut Bench, len: usize) -> Result<()> {
    let step = |key: &mut i32, at| {
        *key += i32::from(integer(0, at, MEAN_RUN) == 0);
        Some(*key)
    };
    let data = Vec::from_iter((0..len).scan(0, step));
    let (keys, lengths) = (Array::from_slice(&data, [len])?, Array::<i32>::zeros([len])?);
    let count = Array::<i64>::zeros([])?;
    let contenders = vec![
        Contender::allocating(|| Ok(runs(&keys)?.0)),
        cub::contender(cub::NAME, "run_lengths_i32", |out| {
            Ok(vec![
                address(keys.view())?,
                out,
                address(lengths.view())?,
                address(count.view())?,
                len as u64,
            ])
        }),
    ];
    let check =
        |out: &Array<i32>| starts_with(out, (data[0]..=data[len - 1]).map(f64::from)).map(drop);
    bench.race(Method::Throughput, &mut Array::zeros([len])?, check, contenders);
    Ok(())
}

fn race_top(bench: &mut Bench, shape: [usize; 2], k: usize) -> Result<()> {
    let x = f32::random(0, shape[0] * shape[1])?.into_shape(shape)?;
    let best = |row: &[f32]| {
        let before = |&a: &usize, &b: &usize| row[b].total_cmp(&row[a]).then(a.cmp(&b));
        let mut positions = Vec::from_iter(0..row.len());
        positions.select_nth_unstable_by(k, before);
        positions.truncate(k);
        positions.sort_by(before);
        positions
    };
    let expected: Vec<_> = x.to_vec()?.par_chunks(shape[1]).flat_map_iter(best).collect();
    let ours = Contender::allocating(|| Ok(top_k(&x, k, 1, Order::Descending)?.1));
    let check = |out: &Array<i64>| equals(out, expected.iter().map(|&at| at as f64));
    bench.moves(x.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([])?, check, vec![ours]);
    Ok(())
}
