//! Running sums along long and short, inner, outer and transposed axes.

use anyhow::{Context, Result, ensure};
use kernsmith::{Array, Float, Lane, SliceElem, View, f16, kernel, s, scan};
use rayon::prelude::*;

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::peers::{address, cub};
use crate::record::{PythonMethod, STRING};
use crate::target::Target;
use crate::timing::Method;
use crate::workload::{Op, Operand, Type, Workload};

scan! {
    fn cumsum("T x -> T y", reduce = "a + b", identity = "0", types(T = [f16, f32, f64]));
}

#[kernel(types((T, W) = [(f16, f32), (f32, f32), (f64, f64)]))]
fn lane_cumsum<T: Float, W: Float>(x: &Lane<T>) -> Lane<T> {
    x.map(T::cast::<W>).scan(|a, b| a + b).map(W::cast::<T>)
}

type Call<T> = fn(View<'_, T>, isize, &mut Array<T>) -> kernsmith::Result<()>;

/// A type's kernel as a string, and in Rust.
macro_rules! twins {
    () => {
        [|x, k, y| cumsum::into(x, k, y), |x, k, y| lane_cumsum::into(x, k, y)]
    };
}

/// The lines that are checked, to their last elements.
const CHECKED_LINES: usize = 8;
const CHECKED_RUNS: usize = 16;
const RUN_LEN: usize = 1 << 16;

pub fn rows() -> Vec<Row> {
    let row = |name, title, shape: &[usize], axis| {
        let workload = along(Operand::contiguous(shape), axis);
        Row::new(name, title, move |bench| {
            bench.python(&bench.sized(&workload), PythonMethod::Throughput);
            throughput(bench, &workload)
        })
    };
    let other = |name, title, workload: Workload| {
        Row::new(name, title, move |bench| throughput(bench, &workload)).target(Target::of_copy())
    };
    let dense = |shape: &[usize], axis| along(Operand::contiguous(shape), axis);
    let across = || Target::of_copy().must(0.55).goal(0.85);
    let transposed = || Operand::permuted(&[16384, 16384], &[1, 0]);
    vec![
        row("flat", "2^28", &[1 << 28], 0)
            .target(Target::speed_of(cub::NAME).must(0.9))
            .target(Target::of_copy().goal(0.92)),
        row("square-1", "16384², axis 1", &[16384, 16384], 1)
            .target(Target::of_copy().must(0.7).goal(0.92)),
        row("square-0", "16384², axis 0", &[16384, 16384], 0).target(across()),
        // No Python peers: one that gives each column to a thread would need many seconds a call.
        Row::new("tall2-0", "(2^26, 2), axis 0", move |bench| {
            throughput(bench, &dense(&[1 << 26, 2], 0))
        })
        .target(across()),
        other("f16", "2^28 f16", dense(&[1 << 28], 0).of(Type::F16)),
        other("f64", "2^27 f64", dense(&[1 << 27], 0).of(Type::F64)),
        other(
            "shifted",
            "2^28, from element 1",
            along(Operand::contiguous(&[1 << 28]).starting_at(1), 0),
        ),
        other("odd-0", "16383², axis 0", dense(&[16383, 16383], 0)),
        other("tall4-1", "(2^26, 4), axis 1", dense(&[1 << 26, 4], 1)),
        other("tall100-0", "(2^21, 100), axis 0", dense(&[1 << 21, 100], 0)),
        other("wide4-0", "(4, 2^26), axis 0", dense(&[4, 1 << 26], 0)),
        other("middle", "(256, 1024, 1024), axis 1", dense(&[256, 1024, 1024], 1)),
        other("transposed", "16384² transposed, axis 1", along(transposed(), 1)),
    ]
}

/// A row for the table of calls' costs.
pub fn call() -> Row {
    let run = |bench: &mut Bench| {
        let workload = along(Operand::contiguous(&[2048]), 0);
        bench.python(&workload, PythonMethod::CallCost);
        race::<f32>(bench, &workload, Method::CallCost, twins!())
    };
    Row::new("scan", "scan", run).target(Target::time_of(cub::NAME).must(0.6).goal(0.4))
}

fn along(x: Operand, axis: usize) -> Workload {
    Workload::new(Op::Cumsum, [x], &[axis])
}

fn throughput(bench: &mut Bench, workload: &Workload) -> Result<()> {
    let (workload, method) = (&bench.sized(workload), Method::Throughput);
    bench.moves(2 * workload.shape().iter().product::<usize>() * workload.element.bytes());
    match workload.element {
        Type::F16 => race::<f16>(bench, workload, method, twins!()),
        Type::F64 => race::<f64>(bench, workload, method, twins!()),
        _ => race::<f32>(bench, workload, method, twins!()),
    }
}

fn race<T: Random>(
    bench: &mut Bench,
    workload: &Workload,
    method: Method,
    [string, lane]: [Call<T>; 2],
) -> Result<()> {
    let (operand, axis) = (&workload.inputs[0], workload.axes[0]);
    let buffer = T::random(0, operand.len)?;
    let x = operand.view(&buffer)?;
    let contender = |call: Call<T>| Contender::ours(move |y| call(x, axis as isize, y));
    let mut all = match bench.in_lanes {
        true => vec![contender(lane), Contender { name: STRING, ..contender(string) }],
        false => vec![contender(string)],
    };
    if x.shape().len() == 1 && workload.element == Type::F32 && !bench.in_lanes {
        let args = |y| Ok(vec![address(x)?, y, x.len() as u64]);
        all.push(cub::contender(cub::NAME, "inclusive_sum_f32", args));
    }
    bench.race(method, &mut Array::zeros(x.shape())?, |y| check::<T>(operand, axis, y), all);
    Ok(())
}

fn check<T: Random>(x: &Operand, axis: usize, y: &Array<T>) -> Result<()> {
    let shape = y.shape();
    let lines = y.len() / shape[axis];
    for line in (0..lines).rev().step_by(lines.div_ceil(CHECKED_LINES)) {
        let (mut entries, mut rest, mut first) =
            (vec![SliceElem::from(..); shape.len()], line, x.offset);
        for other in (0..shape.len()).rev().filter(|&other| other != axis) {
            let at = rest % shape[other];
            entries[other] = at.into();
            (rest, first) = (rest / shape[other], first + at * x.strides[other]);
        }
        let term = |k: usize| T::at(0, first + k * x.strides[axis]).to_f64();
        check_line(y.slice(entries)?, &term).with_context(|| format!("line {line}"))?;
    }
    Ok(())
}

/// Adds up all the terms, in parallel, but downloads only some runs of the line, and its last.
fn check_line<T: Random>(line: View<'_, T>, term: &(impl Fn(usize) -> f64 + Sync)) -> Result<()> {
    let runs = line.len().div_ceil(RUN_LEN);
    let run = |number: usize| number * RUN_LEN..line.len().min((number + 1) * RUN_LEN);
    let totals: Vec<f64> = (0..runs).into_par_iter().map(|k| run(k).map(term).sum()).collect();
    let (mut before, mut largest) = (0.0, 1.0f64);
    for (number, total) in totals.into_iter().enumerate() {
        if (runs - 1 - number).is_multiple_of(runs.div_ceil(CHECKED_RUNS)) {
            let mut exact = before;
            for (k, found) in run(number).zip(line.slice(s![run(number)])?.to_vec()?) {
                exact += term(k);
                largest = largest.max(exact.abs());
                let (found, slack) = (Value::to_f64(found), largest * (T::EPSILON + 1e-4));
                ensure!((found - exact).abs() <= slack, "{found} for {exact} at {k}");
            }
        }
        before += total;
        largest = largest.max(before.abs());
    }
    Ok(())
}
