//! Sorts of one long array, and of segments from tiny to giant.

use anyhow::{Result, ensure};
use kernsmith::Array;
use kernsmith_kernels::Order::Ascending;
use kernsmith_kernels::{argsort, segmented_sort, sort};
use rayon::prelude::*;

use super::segmented::Lengths;
use super::{Row, Summary};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::peers::{address, cub, floor};
use crate::record::Record;
use crate::target::{MUST, Target};
use crate::timing::Method;

const KEYS: usize = 1 << 26;
const SMALL_KEYS: usize = 10_000;
const CUB_FLAT: &str = "CUB flat";
const MUST_MEAN: f64 = 1.3;

pub fn segmented_rows() -> Vec<Row> {
    let row = |(name, title, lengths)| {
        let run = move |bench: &mut Bench| {
            segments(bench, lengths, bench.size(KEYS, SMALL_KEYS), Method::Throughput)
        };
        Row::new(name, title, run).target(match lengths {
            Lengths::Each(_) => Target::time_of(CUB_FLAT).must(1.6).goal(1.0),
            _ => Target::speed_of(cub::NAME).must(0.7).goal(1.0),
        })
    };
    Lengths::ROWS.map(row).into()
}

/// The geometric mean of our speed over CUB's, where there are many segments.
pub fn summary(records: &[&Record]) -> Summary {
    let many = records.iter().filter(|record| !record.name.ends_with("/one"));
    let speeds: Vec<_> =
        many.filter_map(|record| Target::speed_of(cub::NAME).value(record)).collect();
    let mut text = String::new();
    if speeds.len() == Lengths::ROWS.len() - 1 {
        let mean = speeds.iter().product::<f64>().powf(1.0 / speeds.len() as f64);
        let verdict = if mean >= MUST_MEAN { "pass" } else { "MISS" };
        text = format!(
            "On the rows with many segments, the geometric mean is {mean:.2} × CUB's speed.\n\
             {MUST}{MUST_MEAN}: {verdict}."
        );
    }
    Summary { text, shown: (0..records.len()).collect() }
}

pub fn rows() -> Vec<Row> {
    let flat = |name, title, len| Row::new(name, title, move |bench| rows_of(bench, len, len));
    let matrix = |name, title, row| Row::new(name, title, move |bench| rows_of(bench, KEYS, row));
    vec![
        flat("flat", "2^26", KEYS).target(Target::speed_of(cub::NAME).must(0.7).goal(1.1)),
        flat("flat-2e20", "2^20", 1 << 20).target(Target::speed_of(cub::NAME)),
        flat("flat-2e16", "2^16", 1 << 16).target(Target::speed_of(cub::NAME)),
        flat("flat-2e12", "2^12", 1 << 12).target(Target::speed_of(cub::NAME)),
        matrix("rows-128", "(2^19, 128), axis 1", 128).target(Target::speed_of(cub::NAME)),
        matrix("rows-4096", "(2^14, 4096), axis 1", 4096).target(Target::speed_of(cub::NAME)),
        matrix("rows-8192", "8192², axis 1", 8192).target(Target::speed_of(cub::NAME)),
        Row::new("argsort", "argsort, 2^26", positions),
    ]
}

/// A row for the table of calls' costs.
pub fn call() -> Row {
    let run = |bench: &mut Bench| {
        segments(bench, Lengths::Each(floor::LEN / 64), floor::LEN, Method::CallCost)
    };
    Row::new("segmented-sort", "segmented sort, 64 segments", run)
        .target(Target::time_of(cub::NAME).must(1.0))
        .target(Target::time_of(floor::LAUNCH).goal(1.05))
}

fn segments(bench: &mut Bench, lengths: Lengths, len: usize, method: Method) -> Result<()> {
    let bounds = lengths.offsets(len);
    let (x, offsets) = (f32::random(0, len)?, Array::from_slice(&bounds, [bounds.len()])?);
    let mut all = vec![
        Contender::ours(|out| segmented_sort::into(&x, &offsets, Ascending, out)),
        cub_segmented(&x, &offsets),
    ];
    if method == Method::CallCost {
        all.push(floor::launch());
    } else if bounds.len() == 2 {
        all.push(cub_flat(CUB_FLAT, &x));
    }
    bench.race(method, &mut Array::zeros([len])?, checker(&bounds), all);
    Ok(())
}

fn rows_of(bench: &mut Bench, len: usize, row: usize) -> Result<()> {
    let (shape, len) = {
        let shape =
            [bench.size(len / row, (len / row).min(2)), bench.size(row, row.min(SMALL_KEYS))];
        (shape, shape[0] * shape[1])
    };
    let bounds = Lengths::Each(shape[1]).offsets(len);
    let x = f32::random(0, len)?.into_shape(shape)?;
    let offsets = Array::from_slice(&bounds, [bounds.len()])?;
    let peer = if shape[0] == 1 { cub_flat(cub::NAME, &x) } else { cub_segmented(&x, &offsets) };
    let all = vec![Contender::ours(|out| sort::into(&x, 1, Ascending, out)), peer];
    bench.race(Method::Throughput, &mut Array::zeros(shape)?, checker(&bounds), all);
    Ok(())
}

fn positions(bench: &mut Bench) -> Result<()> {
    let len = bench.size(KEYS, SMALL_KEYS);
    let x = f32::random(0, len)?;
    let check = |out: &Array<i64>| {
        let found = out.to_vec()?;
        ensure!(
            found.par_iter().all(|at| (0..len as i64).contains(at)),
            "a position is out of range"
        );
        let pair = |at: i64| (f32::at(0, at as usize), at);
        ensure!(found.par_windows(2).all(|two| pair(two[0]) < pair(two[1])), "not in stable order");
        Ok(())
    };
    let ours = Contender::ours(|out| argsort::into(&x, 0, Ascending, out));
    bench.race(Method::Throughput, &mut Array::zeros([len])?, check, vec![ours]);
    Ok(())
}

fn cub_flat<'a>(name: &'static str, x: &'a Array<f32>) -> Contender<'a, f32> {
    cub::contender(name, "radix_sort_f32", |out| Ok(vec![address(x.view())?, out, x.len() as u64]))
}

fn cub_segmented<'a>(x: &'a Array<f32>, offsets: &'a Array<i32>) -> Contender<'a, f32> {
    cub::contender(cub::NAME, "segmented_sort_f32", |out| {
        let (len, segments) = (x.len() as u64, offsets.len() as u64 - 1);
        Ok(vec![address(x.view())?, out, len, address(offsets.view())?, segments])
    })
}

/// Checks that each segment ascends, and has the keys that it had: by a sum of their hashes.
fn checker(bounds: &[i32]) -> impl Fn(&Array<f32>) -> Result<()> {
    let hash = |key: f32| {
        let bits = u64::from(key.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        u128::from(bits ^ bits >> 32)
    };
    move |out| {
        let found = out.to_vec()?;
        let is_wrong = |ends: &[i32]| {
            let range = ends[0] as usize..ends[1] as usize;
            let had: u128 = range.clone().map(|at| hash(f32::at(0, at))).sum();
            let keys = &found[range];
            !keys.is_sorted() || keys.iter().copied().map(hash).sum::<u128>() != had
        };
        let wrong = bounds.par_windows(2).position_first(is_wrong);
        ensure!(wrong.is_none(), "segment {wrong:?} is not its keys, sorted");
        Ok(())
    }
}
