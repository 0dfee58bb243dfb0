//! Bodies that are more than an addition: loops, windows, gathers and scatters.
//!
//! `peers/pattern_rows.py` has the twins in CuPy and PyTorch, by the rows' names.

mod gathers;
mod loops;
mod scatters;
mod stencils;

use anyhow::{Result, ensure};
use kernsmith::Array;

pub use self::stencils::host_row;
use super::Row;
use crate::bench::Bench;
use crate::data::Value;
use crate::record::PythonMethod;
use crate::target::{Measure, Target};

pub fn rows() -> Vec<Row> {
    [loops::rows(), stencils::rows(), gathers::rows(), scatters::rows()]
        .into_iter()
        .flatten()
        .collect()
}

/// A row that has twins, the fastest of which it is to reach so many times.
fn beside_best(
    name: &str,
    title: &str,
    [must, goal]: [f64; 2],
    run: impl Fn(&mut Bench) -> Result<()> + 'static,
) -> Row {
    let row = Row::new(name, title, move |bench| {
        bench.record.python = (!bench.settings.small).then_some(PythonMethod::Named);
        run(bench)
    });
    row.target(Target::from(Measure::SpeedOfBest).must(must).goal(goal))
}

/// Compares a thousand elements of `y` with `exact` of their positions.
pub fn check<T: Value>(y: &Array<T>, exact: impl Fn(usize) -> Option<T>) -> Result<()> {
    let flat = y.reshape([y.len()])?;
    let step = (y.len() / 1000) | 1;
    let sample = flat.slice(kernsmith::s![..;step as isize])?.to_vec()?;
    for (k, found) in (0..).step_by(step).zip(sample) {
        let (found, exact) = (found.to_f64(), exact(k).unwrap_or(found).to_f64());
        let slack = (1e-4 + T::EPSILON) * exact.abs().max(1.0);
        ensure!((found - exact).abs() <= slack, "element {k} is {found}, not {exact}");
    }
    Ok(())
}
