//! Seeded random cases, to find the cliffs that no table shows.

use anyhow::{Context, Result};
use fastrand::Rng;

use super::{Row, Summary};
use crate::record::Record;
use crate::target::{MUST, Target};
use crate::timing::median;
use crate::workload::{Op, Operand, Type, Workload};

const CASES: u64 = 240;
pub const LEAST_BYTES: usize = 1 << 28;
const MUST_MEDIAN: f64 = 0.90;
const MUST_EACH: f64 = 0.60;
const WORST_SHOWN: usize = 15;

/// Another seed gives cases that nothing was tuned on.
pub fn seed() -> Result<u32> {
    let Some(text) = std::env::var_os("KERNSMITH_SWEEP_SEED") else { return Ok(0) };
    let seed = text.to_str().and_then(|text| text.parse().ok());
    seed.with_context(|| format!("KERNSMITH_SWEEP_SEED is {text:?}, not a 32-bit whole number"))
}

pub fn rows(seed: u32) -> Vec<Row> {
    let row = |index| {
        let workload = case(&mut Rng::with_seed(u64::from(seed) * CASES + index));
        Row::native(&format!("{index:03}"), &workload.to_string(), workload)
            .target(Target::of_copy().must(MUST_EACH))
    };
    (0..CASES).map(row).collect()
}

/// An addition or a sum that must move between 256 MiB and about 1 GiB.
fn case(rng: &mut Rng) -> Workload {
    let element = [Type::U8, Type::F16, Type::F32, Type::F64][rng.usize(..4)];
    let rank = rng.usize(1..=5);
    let bytes = (LEAST_BYTES as f64 * 4f64.powf(rng.f64())) as usize;
    let (mut shape, long_axis) = shape(rng, rank, bytes / (3 * element.bytes() + 8));
    let is_sum = rng.bool();
    let subset = rng.usize(1..1 << rank);
    let some_axes: Vec<_> = (0..rank).filter(|axis| subset >> axis & 1 != 0).collect();
    let broadcasts = rng.usize(..3) == 0;
    let layouts = rng.fork();

    let build = |shape: &[usize]| {
        let mut rng = layouts.clone();
        let mut lay_out = |shape: &[usize]| operand(&mut rng.fork(), shape, element);
        if is_sum {
            return Workload::new(Op::Sum, [lay_out(shape)], &some_axes).of(element);
        }
        let mut second = shape.to_vec();
        some_axes.iter().filter(|_| broadcasts).for_each(|&axis| second[axis] = 1);
        let (x, y) = (lay_out(shape), lay_out(&second));
        let output_offset = if rng.usize(..4) == 0 { rng.usize(1..16) } else { 0 };
        Workload { output_offset, ..Workload::add(x, y).of(element) }
    };
    loop {
        let workload = build(&shape);
        let short_by = bytes as f64 / workload.least_bytes() as f64;
        if short_by <= 1.0 {
            return workload;
        }
        shape[long_axis] = (shape[long_axis] as f64 * short_by).ceil() as usize;
    }
}

/// A shape of about `len` elements, in which a quarter of the axes are tiny, and a long axis of it.
pub fn shape(rng: &mut Rng, rank: usize, len: usize) -> (Vec<usize>, usize) {
    let long_axis = rng.usize(..rank);
    let mut shape = vec![1; rank];
    let mut weights = vec![0.0; rank];
    for axis in 0..rank {
        if axis != long_axis && rng.usize(..4) == 0 {
            shape[axis] = rng.usize(2..=9);
        } else {
            weights[axis] = 0.15 + rng.f64();
        }
    }
    let left = len as f64 / shape.iter().product::<usize>() as f64;
    let total: f64 = weights.iter().sum();
    for (extent, weight) in shape.iter_mut().zip(weights).filter(|(_, weight)| *weight > 0.0) {
        *extent = (left.powf(weight / total) as usize).max(2);
    }
    (shape, long_axis)
}

/// Half are permuted, half start off alignment, and a third are windows of a larger array.
pub fn operand(rng: &mut Rng, shape: &[usize], element: Type) -> Operand {
    let mut order = Vec::from_iter(0..shape.len());
    if rng.bool() {
        rng.shuffle(&mut order);
    }
    let offset = if rng.bool() { rng.usize(1..16) } else { 0 };
    let mut padding = vec![0; shape.len()];
    if rng.usize(..3) == 0 {
        let mut run_bytes = element.bytes();
        for &axis in order.iter().rev() {
            run_bytes *= shape[axis];
            // Memory is read in whole sectors, so gaps between short runs would count against any
            // kernel. Gaps on a short axis would multiply the allocation.
            let gap = rng.usize(..8);
            padding[axis] = if run_bytes >= 1024 && shape[axis] >= 32 { gap } else { 0 };
        }
    }
    Operand::new(shape, &order, &padding, offset)
}

pub fn summary(records: &[&Record]) -> Summary {
    let ratio = |record: &Record| record.of_copy().unwrap_or(0.0);
    let median_of = |keep: &dyn Fn(&Workload) -> bool| {
        let kept = records.iter().filter(|record| record.workload.as_ref().is_none_or(keep));
        100.0 * median(kept.map(|record| ratio(record)).collect())
    };
    let under = records.iter().filter(|record| ratio(record) < MUST_EACH).count();
    let overall = median_of(&|_| true);
    let verdict = if overall >= 100.0 * MUST_MEDIAN && under == 0 { "pass" } else { "MISS" };
    let mut text = format!(
        "{} cases: the median is {overall:.1}% of copy, with {under} under {:.0}%.\n\
         {MUST}{:.0}%, and none: {verdict}.\n\n| Median | u8 | f16 | f32 | f64 |\n|---|--:|--:|--:|--:|\n",
        records.len(),
        100.0 * MUST_EACH,
        100.0 * MUST_MEDIAN,
    );
    for (op, title) in [(Op::Add, "x + y"), (Op::Sum, "sum")] {
        let cells = [Type::U8, Type::F16, Type::F32, Type::F64].map(|element| {
            format!("{:.0}%", median_of(&|case| case.op == op && case.element == element))
        });
        text += &format!("| {title} | {} |\n", cells.join(" | "));
    }
    Summary::with_slowest(text, records, WORST_SHOWN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_is_large_and_fits_a_small_card() {
        for seed in 0..2000 {
            let case = case(&mut Rng::with_seed(seed));
            assert!((LEAST_BYTES..5 * LEAST_BYTES).contains(&case.least_bytes()), "{case}");
            assert!(case.inputs.iter().all(|x| x.len * case.element.bytes() < 1 << 31), "{case}");
            assert!(case.inputs[0].strides.contains(&1), "{case}");
        }
    }
}
