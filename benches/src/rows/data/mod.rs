//! Filters, and the ready-made functions for data work.
//!
//! `peers/named_rows.py` has PyTorch's twin of each row, by its name.

mod counting;
mod moving;
mod selecting;

use anyhow::{Result, ensure};
use kernsmith::{Array, device, kernel};

use super::Row;
use crate::bench::Bench;
use crate::data::{Random, Value};
use crate::record::PythonMethod;
use crate::target::{Measure, Target};

const PYTORCH: &str = "PyTorch";

pub fn rows() -> Vec<Row> {
    [selecting::rows(), counting::rows(), moving::rows()].into_iter().flatten().collect()
}

/// A row whose `run` is given the number of elements.
pub(super) fn row(
    name: &str,
    title: &str,
    run: impl Fn(&mut Bench, usize) -> Result<()> + 'static,
) -> Row {
    Row::new(name, title, move |bench| {
        bench.record.python = (!bench.settings.small).then_some(PythonMethod::Named);
        let len = bench.size(1 << 26, 1 << 13);
        run(bench, len)
    })
}

pub(super) fn beside_best(must: f64, goal: f64) -> Target {
    Target::from(Measure::SpeedOfBest).must(must).goal(goal)
}

/// Takes a float of `Random` to an integer less than `bound`.
#[device]
fn scale(x: f32, bound: usize) -> i32 {
    ((((x + 1.0) * 8_388_608.0) as usize * bound) >> 24) as i32
}

#[kernel]
fn scale_all(x: f32, bound: usize) -> i32 {
    scale(x, bound)
}

pub(super) fn integers(seed: u64, len: usize, bound: usize) -> Result<Array<i32>> {
    Ok(scale_all(&f32::random(seed, len)?, bound)?)
}

/// Element `at` of those.
pub(super) fn integer(seed: u64, at: usize, bound: usize) -> usize {
    scale(f32::at(seed, at), bound) as usize
}

/// Checks that `found` starts with `expected`.
fn starts_with<T: Value>(found: &Array<T>, expected: impl Iterator<Item = f64>) -> Result<usize> {
    let (mut found, mut count) = (found.to_vec()?.into_iter().map(T::to_f64), 0);
    for expected in expected {
        let found = found.next();
        ensure!(found == Some(expected), "element {count} is {found:?}, not {expected}");
        count += 1;
    }
    Ok(count)
}

pub(super) fn equals<T: Value>(
    found: &Array<T>,
    expected: impl Iterator<Item = f64>,
) -> Result<()> {
    let count = starts_with(found, expected)?;
    ensure!(count == found.len(), "there are {} elements, not {count}", found.len());
    Ok(())
}
