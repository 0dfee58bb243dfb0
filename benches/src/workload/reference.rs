//! A sample of a workload's outputs, computed on the host in f64 without the library.

use anyhow::{Result, ensure};
use kernsmith::{Array, s};
use rayon::prelude::*;

use super::{Op, Workload};
use crate::data::Value;

/// About how many terms the reference computes, unless a single output has more.
const TERMS: usize = 1 << 22;
const WINDOWS: usize = 16;
const WINDOW_LEN: usize = 300;
const TERMS_PER_TASK: usize = 1 << 16;

/// Runs of neighbouring outputs: the last ones, the first, and others at random.
pub struct Expected {
    windows: Vec<(usize, Vec<Estimate>)>,
}

/// Takes the number of an input, and a place in its allocation.
pub trait Data<T>: Fn(u64, usize) -> T + Sync {}

impl<T, F: Fn(u64, usize) -> T + Sync> Data<T> for F {}

#[derive(Clone, Copy)]
struct Estimate {
    exact: f64,
    /// How far adding in another order, and in the accumulator's precision, may move it.
    slack: f64,
}

impl Expected {
    /// Input `k` is taken to hold `data(k, _)`.
    pub fn of<T: Value>(workload: &Workload, data: &impl Data<T>) -> Self {
        let outputs: usize = workload.output_shape().iter().product();
        let terms = workload.shape().iter().product::<usize>() / outputs;
        let affordable = (TERMS / terms).max(1);
        let len = (affordable / WINDOWS).clamp(1, WINDOW_LEN).min(outputs);
        let mut rng = fastrand::Rng::with_seed(outputs as u64);
        let mut starts = vec![outputs - len, 0];
        starts.resize_with(WINDOWS, || rng.usize(..=outputs - len));
        starts.truncate(affordable);
        starts.sort_unstable();
        starts.dedup();

        let reference = Reference::new(workload);
        let window =
            |start| (start..start + len).into_par_iter().map(|k| reference.output(data, k));
        let windows =
            starts.into_par_iter().map(|k| (workload.output_offset + k, window(k).collect()));
        Self { windows: windows.collect() }
    }

    /// The outputs after `finish`, which gets each one's position, with `times` the slack.
    pub fn then(mut self, times: f64, finish: impl Fn(usize, f64) -> f64) -> Self {
        for (start, estimates) in &mut self.windows {
            for (at, it) in (*start..).zip(estimates) {
                *it = Estimate { exact: finish(at, it.exact), slack: it.slack * times };
            }
        }
        self
    }

    pub fn check<U: Value>(&self, out: &Array<U>) -> Result<()> {
        for (start, expected) in &self.windows {
            let got =
                out.reshape([out.len()])?.slice(s![*start..start + expected.len()])?.to_vec()?;
            for (at, (got, &Estimate { exact, slack })) in (*start..).zip(got.iter().zip(expected))
            {
                let (got, exact) = (got.to_f64(), U::wrap(exact));
                // The smallest numbers of a type are spaced evenly, not in proportion.
                let tolerance = slack + U::EPSILON * (exact.abs() + 1e-4);
                ensure!((got - exact).abs() <= tolerance, "output {at} is {got}, not {exact}");
            }
        }
        Ok(())
    }
}

/// An extent, and each input's stride along it.
type Axis = (usize, [usize; 2]);

struct Reference {
    op: Op,
    offsets: [usize; 2],
    kept: Vec<Axis>,
    reduced: Vec<Axis>,
}

/// A fold of some terms, in every way that an [`Op`] may ask for.
#[derive(Clone, Copy)]
struct Fold {
    sum: f64,
    squares: f64,
    least: f64,
    least_at: usize,
}

impl Fold {
    const EMPTY: Self = Self { sum: 0.0, squares: 0.0, least: f64::INFINITY, least_at: 0 };

    #[inline]
    fn then(self, next: Self) -> Self {
        let least = if next.least < self.least { next } else { self };
        Self { sum: self.sum + next.sum, squares: self.squares + next.squares, ..least }
    }
}

impl Reference {
    fn new(workload: &Workload) -> Self {
        let shape = workload.shape();
        let inputs = [&workload.inputs[0], &workload.inputs[workload.inputs.len() - 1]];
        let axes = |axes: &[usize]| -> Vec<Axis> {
            axes.iter().map(|&axis| (shape[axis], inputs.map(|x| x.strides[axis]))).collect()
        };
        Self {
            op: workload.op,
            offsets: inputs.map(|x| x.offset),
            kept: axes(&workload.kept_axes()),
            reduced: axes(&workload.axes),
        }
    }

    fn output<T: Value>(&self, data: &impl Data<T>, output: usize) -> Estimate {
        let origin = advance(self.offsets, &self.kept, output);
        let terms: usize = self.reduced.iter().map(|axis| axis.0).product();
        let fold = (0..terms.div_ceil(TERMS_PER_TASK))
            .into_par_iter()
            .map(|task| task * TERMS_PER_TASK)
            .map(|start| self.fold(data, origin, start, terms.min(start + TERMS_PER_TASK)))
            .reduce(|| Fold::EMPTY, Fold::then);
        match self.op {
            Op::Argmax => Estimate { exact: fold.least_at as f64, slack: 0.0 },
            Op::MinPlus => Estimate { exact: fold.least, slack: 0.0 },
            Op::Add => Estimate { exact: fold.sum, slack: 0.0 },
            // Rounding errors add up like the terms themselves, as the root of a sum of squares.
            // So ten terms left out of a quarter of a billion are likely to be noticed.
            _ => {
                let accumulator_epsilon = T::EPSILON.min(f32::EPSILON.into());
                Estimate { exact: fold.sum, slack: 1e3 * accumulator_epsilon * fold.squares.sqrt() }
            }
        }
    }

    fn fold<T: Value>(
        &self,
        data: &impl Data<T>,
        origin: [usize; 2],
        start: usize,
        end: usize,
    ) -> Fold {
        let (extent, steps) = self.reduced.last().copied().unwrap_or((1, [0; 2]));
        let (mut fold, mut index) = (Fold::EMPTY, start);
        while index < end {
            let mut at = advance(origin, &self.reduced, index);
            let run_end = end.min((index / extent + 1) * extent);
            for index in index..run_end {
                let (x, y) = (data(0, at[0]).to_f64(), || data(1, at[1]).to_f64());
                let term = match self.op {
                    Op::Argmax => -x,
                    Op::Add | Op::MinPlus => x + y(),
                    Op::MulSum => x * y(),
                    Op::L1Distance => (x - y()).abs(),
                    _ => x,
                };
                fold = fold.then(Fold {
                    sum: term,
                    squares: term * term,
                    least: term,
                    least_at: index,
                });
                at = [at[0] + steps[0], at[1] + steps[1]];
            }
            index = run_end;
        }
        fold
    }
}

/// The inputs' positions at `index`, counted in C order along `axes` from `origin`.
fn advance(origin: [usize; 2], axes: &[Axis], mut index: usize) -> [usize; 2] {
    axes.iter().rev().fold(origin, |at, &(extent, strides)| {
        let coordinate = index % extent;
        index /= extent;
        [at[0] + coordinate * strides[0], at[1] + coordinate * strides[1]]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Random;

    #[test]
    fn a_sum_that_lacks_one_term_or_was_never_written_is_refused() {
        let expected = Expected::of(&Workload::sum(&[2, 5000], &[1]), &f32::at);
        let total = |range: std::ops::Range<usize>| range.map(|k| f32::at(0, k)).sum::<f32>();
        let check =
            |last| expected.check(&Array::from_slice(&[total(0..5000), last], [2]).unwrap());
        check(total(5000..10_000)).unwrap();
        assert!(check(total(5000..9999)).is_err());
        assert!(check(f32::POISON).is_err());
    }
}
