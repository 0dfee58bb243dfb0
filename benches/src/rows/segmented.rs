//! Segmented sums, over lengths from nothing to the whole array.

use anyhow::{Result, ensure};
use kernsmith::{Array, segmented_reduction};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::peers::{address, cub, floor};
use crate::target::Target;
use crate::timing::Method;

segmented_reduction! {
    fn segmented_sum("float32 x -> float32 total", reduce = "a + b", identity = "0");
}

/// How the lengths of segments are drawn.
#[derive(Clone, Copy)]
pub enum Lengths {
    /// Uniform in `0..=2 * mean`.
    Mean(usize),
    /// All the same.
    Each(usize),
    /// `⌊1/u⌋` for uniform `u`.
    HeavyTail,
    /// One in this many has one element, and the others none.
    Sparse(usize),
}

impl Lengths {
    /// The names, titles and lengths that the sums and the sorts share.
    pub const ROWS: [(&str, &str, Self); 6] = [
        ("mean-4", "mean 4", Self::Mean(4)),
        ("mean-32", "mean 32", Self::Mean(32)),
        ("mean-1e3", "mean 1000", Self::Mean(1000)),
        ("mean-1e5", "mean 100,000", Self::Mean(100_000)),
        ("one", "one segment", Self::Each(usize::MAX)),
        ("heavy-tail", "heavy tail", Self::HeavyTail),
    ];

    /// The offsets of segments that cover `len` elements.
    pub fn offsets(self, len: usize) -> Vec<i32> {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut offsets, mut end) = (vec![0], 0);
        while end < len {
            let length = match self {
                Self::Mean(mean) => rng.usize(..=2 * mean),
                Self::Each(length) => length,
                Self::HeavyTail => (1.0 / rng.f64()) as usize,
                Self::Sparse(gap) => usize::from(rng.usize(..gap) == 0),
            };
            end += length.min(len - end);
            offsets.push(end as i32);
        }
        offsets
    }
}

pub fn rows() -> Vec<Row> {
    let row = |name, title, lengths, len| {
        Row::new(name, title, move |bench| {
            race(bench, lengths, bench.size(len, 5000), Method::Throughput)
        })
    };
    let with_targets = |(name, title, lengths)| {
        row(name, title, lengths, 1 << 26)
            .target(Target::of_copy().must(0.5).goal(0.85))
            .target(Target::speed_of(cub::NAME).must(0.9))
    };
    let empty = row("empty", "2^22 elements, 3 in 4 segments empty", Lengths::Sparse(4), 1 << 22);
    Lengths::ROWS.into_iter().map(with_targets).chain([empty.target(Target::of_copy())]).collect()
}

/// A row for the table of calls' costs.
pub fn call() -> Row {
    let run = |bench: &mut Bench| {
        race(bench, Lengths::Each(floor::LEN / 64), floor::LEN, Method::CallCost)
    };
    Row::new("segmented-sum", "segmented sum, 64 segments", run)
        .target(Target::time_of(floor::LAUNCH).must(1.15).goal(1.05))
}

fn race(bench: &mut Bench, lengths: Lengths, len: usize, method: Method) -> Result<()> {
    let bounds = lengths.offsets(len);
    let segments = bounds.len() - 1;
    let (x, offsets) = (f32::random(0, len)?, Array::from_slice(&bounds, [bounds.len()])?);
    let args =
        |totals| Ok(vec![address(x.view())?, totals, address(offsets.view())?, segments as u64]);
    let mut all = vec![
        Contender::ours(|totals| segmented_sum::into(&x, &offsets, totals)),
        cub::contender(cub::NAME, "segmented_sum_f32", args),
    ];
    if method == Method::CallCost {
        all.push(floor::launch());
    } else {
        bench.moves((len + 2 * segments + 1) * size_of::<f32>());
    }

    let sum = |ends: &[i32]| (ends[0]..ends[1]).map(|k| f64::from(f32::at(0, k as usize))).sum();
    let exact: Vec<f64> = bounds.windows(2).map(sum).collect();
    let check = |totals: &Array<f32>| {
        for (k, found) in totals.to_vec()?.into_iter().enumerate() {
            let slack = 1e-4 * f64::from(bounds[k + 1] - bounds[k]).sqrt();
            let exact = exact[k];
            ensure!(
                (f64::from(found) - exact).abs() <= slack,
                "segment {k} has {found} for {exact}"
            );
        }
        Ok(())
    };
    bench.race(method, &mut Array::zeros([segments])?, check, all);
    Ok(())
}
