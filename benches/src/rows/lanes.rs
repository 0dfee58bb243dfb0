//! Softmax and layer norm: bodies of two folds, over rows of every length and layout.

use anyhow::{Result, ensure};
use fastrand::Rng;
use kernsmith::{Array, Lane, f16, kernel};
use rayon::prelude::*;

use super::segmented::Lengths;
use super::{Row, Summary, sweep};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::{PythonMethod, RAYON, Record};
use crate::target::Target;
use crate::timing::{Method, median};
use crate::workload::{Op, Operand, Type, Workload};

kernsmith_kernels::import!(softmax, layer_norm; f16, f32, f64);

/// The body of the ready-made `softmax`.
#[kernel(segmented)]
fn segmented_softmax(x: &Lane<f32>) -> Lane<f32> {
    let top = x.reduce(f32::NEG_INFINITY, f32::max);
    let powers = x.map(|v| ((v - top) * std::f32::consts::LOG2_E).exp2());
    let scale = powers.sum().recip();
    powers.map(|v| v * scale)
}

const LEN: usize = 1 << 28;
const EPS: f64 = 1e-5;
const SWEEP_CASES: u64 = 100;
const MUST_MEDIAN: f64 = 0.80;
const MUST_EACH: f64 = 0.30;

pub fn rows() -> Vec<Row> {
    let row = |op, element, shape: [usize; 2], axis| {
        let workload = Workload::new(op, [Operand::contiguous(&shape)], &[axis]).of(element);
        let name = if op == Op::Softmax { "softmax" } else { "layer-norm" };
        let title = format!("{name}, {element:?}, axis {axis} of {shape:?}").to_lowercase();
        let name = format!("{name}-{element:?}-{}x{}-{axis}", shape[0], shape[1]).to_lowercase();
        Row::new(&name, &title, move |bench| {
            let workload = bench.sized(&workload);
            bench.python(&workload, PythonMethod::Throughput);
            race(bench, &workload)
        })
    };
    let beside_peers = |row: Row, bound| {
        let speed_of = |peer| Target::speed_of(peer).must(bound);
        row.target(speed_of("PyTorch")).target(speed_of("torch.compile"))
    };

    let mut rows = Vec::new();
    for op in [Op::Softmax, Op::LayerNorm] {
        for len in [3, 10, 100, 128, 768, 1000, 4096, 8191, 32_768, 50_257] {
            let (count, must, goal) = match len {
                128 | 4096 => (LEN / len, 0.85, 0.98),
                50_257 => (4096, 0.70, 0.95),
                _ => (LEN / len, 0.75, 0.95),
            };
            let target = Target::of_copy().must(must).goal(goal);
            rows.push(row(op, Type::F32, [count, len], 1).target(target));
        }
        for len in [768, 4096] {
            let half = row(op, Type::F16, [LEN / len, len], 1).target(Target::of_copy().goal(0.92));
            rows.push(beside_peers(half, 0.9));
        }
    }
    for (count, axis) in [(64, 0), (16_384, 0), (4, 1), (1024, 1)] {
        let hard = row(Op::Softmax, Type::F32, [count, LEN / count], axis);
        rows.push(beside_peers(hard.target(Target::of_copy().must(0.4)), 0.8));
    }
    rows.extend(Lengths::ROWS.map(|(name, title, lengths)| {
        let (name, title) = (format!("segments-{name}"), format!("segmented softmax, {title}"));
        Row::new(&name, &title, move |bench| race_segments(bench, lengths))
            .target(Target::of_copy().must(0.35).goal(0.8))
    }));
    rows
}

/// Odd lengths up to a million, of two or three dimensions, in the layouts of the other sweep.
pub fn sweep_rows(seed: u32) -> Vec<Row> {
    let row = |index| {
        let rng = &mut Rng::with_seed(u64::from(seed) * SWEEP_CASES + index);
        let element = [Type::F16, Type::F32, Type::F64][rng.usize(..3)];
        let len = 1e6f64.powf(rng.f64()) as usize | 1;
        let lanes = LEN / element.bytes() / len;
        let outer = (lanes as f64).powf(rng.f64()) as usize;
        let shape = if rng.bool() { vec![lanes, len] } else { vec![outer, lanes / outer, len] };
        let op = [Op::Softmax, Op::LayerNorm][rng.usize(..2)];
        let x = sweep::operand(rng, &shape, element);
        let workload = Workload::new(op, [x], &[shape.len() - 1]).of(element);
        let title = workload.to_string();
        Row::new(&format!("{index:03}"), &title, move |bench| race(bench, &bench.sized(&workload)))
            .target(Target::of_copy().must(MUST_EACH))
    };
    (0..SWEEP_CASES).map(row).collect()
}

pub fn sweep_summary(records: &[&Record]) -> Summary {
    let ratios = Vec::from_iter(records.iter().map(|record| record.of_copy().unwrap_or(0.0)));
    let under = ratios.iter().filter(|&&ratio| ratio < MUST_EACH).count();
    let median = median(ratios);
    let verdict = if median >= MUST_MEDIAN && under == 0 { "pass" } else { "MISS" };
    let (median, must, each) = (100.0 * median, 100.0 * MUST_MEDIAN, 100.0 * MUST_EACH);
    let text = format!(
        "{} cases: the median is {median:.1}% of copy, with {under} under {each:.0}%.\n\
         {}a median of {must:.0}%, and none under {each:.0}%: {verdict}.\n",
        records.len(),
        crate::target::MUST,
    );
    Summary::with_slowest(text, records, 15)
}

/// Rows for the host device.
pub fn host_rows() -> [Row; 2] {
    [(Op::Softmax, "softmax", "softmax"), (Op::LayerNorm, "layer-norm", "layer norm")].map(
        |(op, name, title)| {
            let workload = Workload::new(op, [Operand::contiguous(&[16_384, 1024])], &[1]);
            let run = move |bench: &mut Bench| race_rayon(bench, &bench.sized(&workload));
            super::host::row(name, &format!("{title}, rows of 1024, 2^24"), run)
                .target(Target::time_of(RAYON).must(1.5))
        },
    )
}

fn race_rayon(bench: &mut Bench, workload: &Workload) -> Result<()> {
    let (operand, op) = (&workload.inputs[0], workload.op);
    let (buffer, len) = (f32::random(0, operand.len)?, operand.shape[1]);
    let (x, weight, bias) = (operand.view(&buffer)?, f32::random(1, len)?, f32::random(2, len)?);
    let ours = Contender::ours(|y| match op {
        Op::Softmax => softmax::into(x, 1, y),
        _ => layer_norm::into(x, &weight, &bias, EPS as f32, 1, y),
    });
    let peer = Contender::apart(RAYON, || {
        let (x, weight, bias) = (x.to_vec()?, weight.to_vec()?, bias.to_vec()?);
        let mut y = vec![f32::NAN; x.len()];
        let call = move |y: &mut [f32]| {
            y.par_chunks_mut(len).zip(x.par_chunks(len)).for_each(|(y, x)| match op {
                Op::Softmax => plain_softmax(x, y),
                _ => plain_layer_norm(x, &weight, &bias, y),
            });
        };
        call(&mut y);
        check(workload, &Array::from_slice(&y, &operand.shape)?)?;
        Ok(move || {
            call(&mut y);
            Ok(())
        })
    });
    let mut out = Array::<f32>::zeros(&operand.shape)?;
    bench.race(Method::Wall, &mut out, |y| check(workload, y), vec![ours, peer]);
    Ok(())
}

fn plain_softmax(x: &[f32], y: &mut [f32]) {
    let top = x.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut total = 0.0;
    for (y, x) in y.iter_mut().zip(x) {
        *y = (x - top).exp();
        total += *y;
    }
    let scale = total.recip();
    y.iter_mut().for_each(|y| *y *= scale);
}

fn plain_layer_norm(x: &[f32], weight: &[f32], bias: &[f32], y: &mut [f32]) {
    let mean = x.iter().sum::<f32>() / x.len() as f32;
    let variance = x.iter().map(|v| (v - mean).powi(2)).sum::<f32>() / x.len() as f32;
    let scale = (variance + EPS as f32).sqrt().recip();
    for (((y, x), weight), bias) in y.iter_mut().zip(x).zip(weight).zip(bias) {
        *y = (x - mean) * scale * weight + bias;
    }
}

fn race(bench: &mut Bench, workload: &Workload) -> Result<()> {
    let (operand, axis) = (&workload.inputs[0], workload.axes[0]);
    let len = operand.shape[axis];
    macro_rules! race_as {
        ($T:ty, $eps:expr) => {{
            let (buffer, weight) = (<$T>::random(0, operand.len)?, <$T>::random(1, len)?);
            let (x, bias) = (operand.view(&buffer)?, <$T>::random(2, len)?);
            let ours = Contender::ours(|y| match workload.op {
                Op::Softmax => softmax::into(x, axis, y),
                _ => layer_norm::into(x, &weight, &bias, $eps, axis, y),
            });
            bench.moves(2 * operand.shape.iter().product::<usize>() * size_of::<$T>());
            let mut out = Array::<$T>::zeros(&operand.shape)?;
            bench.race(Method::Throughput, &mut out, |y| check(workload, y), vec![ours]);
            bench.explained(&match workload.op {
                Op::Softmax => softmax::explain(x, axis),
                _ => layer_norm::explain(x, &weight, &bias, $eps, axis),
            }?);
        }};
    }
    match workload.element {
        Type::F16 => race_as!(f16, EPS as f32),
        Type::F64 => race_as!(f64, EPS),
        _ => race_as!(f32, EPS as f32),
    }
    Ok(())
}

/// Compares the last lane, and one in the middle, with the formula.
fn check<T: Random>(workload: &Workload, out: &Array<T>) -> Result<()> {
    let (operand, axis) = (&workload.inputs[0], workload.axes[0]);
    for divisor in [1, 2] {
        let at = Vec::from_iter(operand.shape.iter().map(|extent| (extent - 1) / divisor));
        let others = (0..at.len()).filter(|&other| other != axis);
        let first = operand.offset + others.map(|k| at[k] * operand.strides[k]).sum::<usize>();
        let x = (0..operand.shape[axis]).map(|k| T::at(0, first + k * operand.strides[axis]));
        let entries = (0..at.len()).map(|k| if k == axis { (..).into() } else { at[k].into() });
        let found = out.slice(entries.collect::<Vec<kernsmith::SliceElem>>())?.to_vec()?;
        compare(workload.op, &x.map(T::to_f64).collect::<Vec<_>>(), &found)?;
    }
    Ok(())
}

fn compare<T: Random>(op: Op, x: &[f64], found: &[T]) -> Result<()> {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let variance = x.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / x.len() as f64;
    let total: f64 = x.iter().map(|v| v.exp()).sum();
    for (k, (v, found)) in x.iter().zip(found).enumerate() {
        let (exact, floor) = match op {
            // Below 6e-5, halves have a fixed step.
            Op::Softmax => (v.exp() / total, if size_of::<T>() == 2 { 6e-5 } else { 0.0 }),
            _ => {
                let normal = (v - mean) / (variance + EPS).sqrt();
                (normal * T::at(1, k).to_f64() + T::at(2, k).to_f64(), 1.0)
            }
        };
        let (found, slack) = (found.to_f64(), (T::EPSILON + 1e-4) * (exact.abs() + floor));
        ensure!((found - exact).abs() <= slack, "element {k} of a lane is {found}, not {exact}");
    }
    Ok(())
}

fn race_segments(bench: &mut Bench, lengths: Lengths) -> Result<()> {
    let len = bench.size(1 << 26, 5000);
    let bounds = lengths.offsets(len);
    let (x, offsets) = (f32::random(0, len)?, Array::from_slice(&bounds, [bounds.len()])?);
    let check = |y: &Array<f32>| {
        let found = y.to_vec()?;
        bounds.windows(2).step_by(bounds.len() / 1000 + 1).try_for_each(|ends| {
            let range = ends[0] as usize..ends[1] as usize;
            let x = Vec::from_iter(range.clone().map(|k| f64::from(f32::at(0, k))));
            compare(Op::Softmax, &x, &found[range])
        })
    };
    let ours = Contender::ours(|y| segmented_softmax::into(&x, &offsets, y));
    bench.moves((2 * len + bounds.len()) * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([len])?, check, vec![ours]);
    Ok(())
}
