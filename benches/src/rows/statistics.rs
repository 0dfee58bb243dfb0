//! The ready-made reductions whose operator costs more than an addition.

use anyhow::{Result, ensure};
use kernsmith::{Array, Element};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::PythonMethod;
use crate::target::{Measure, Target};
use crate::timing::Method;
use crate::workload::{Op, Operand, Workload};

kernsmith_kernels::import!(var, argmax, logsumexp; f32);

const LEN: usize = 1 << 28;

pub fn rows() -> Vec<Row> {
    let row = |op, len: usize, axis| {
        let shape = [LEN / len, len];
        let workload = Workload::new(op, [Operand::contiguous(&shape)], &[axis]);
        let name = format!("{op:?}-{len}-{axis}").to_lowercase();
        let title = format!("{op:?}, ({}, {len}), axis {axis}", shape[0]).to_lowercase();
        Row::new(&name, &title, move |bench| race(bench, &bench.sized(&workload)))
            .target(Target::of_copy().must(0.75).goal(0.95))
    };
    let beside_peers = |row: Row| row.target(Target::from(Measure::SpeedOfBest).must(0.95));
    [Op::Var, Op::Argmax, Op::Logsumexp]
        .into_iter()
        .flat_map(|op| [row(op, 128, 1), row(op, 1001, 1), beside_peers(row(op, 4096, 1))])
        .chain([beside_peers(row(Op::Var, 16_384, 0))])
        .collect()
}

fn race(bench: &mut Bench, workload: &Workload) -> Result<()> {
    bench.python(workload, PythonMethod::Throughput);
    bench.moves(workload.least_bytes());
    let (operand, axis) = (&workload.inputs[0], workload.axes[0]);
    let buffer = f32::random(0, operand.len)?;
    let x = operand.view(&buffer)?;
    macro_rules! race_with {
        ($kernel:ident, $Out:ty, $to_f64:expr) => {{
            let ours = Contender::ours(|out| $kernel::into(x, axis, out));
            let mut out = Array::<$Out>::zeros(workload.output_shape())?;
            bench.race(
                Method::Throughput,
                &mut out,
                |out| check(workload, out, $to_f64),
                vec![ours],
            );
            bench.explained(&$kernel::explain(x, axis)?);
        }};
    }
    match workload.op {
        Op::Var => race_with!(var, f32, f64::from),
        Op::Argmax => race_with!(argmax, i64, |at| at as f64),
        _ => race_with!(logsumexp, f32, f64::from),
    }
    Ok(())
}

/// Compares some results with the formula.
fn check<T: Element>(workload: &Workload, out: &Array<T>, to_f64: fn(T) -> f64) -> Result<()> {
    let (operand, axis, found) = (&workload.inputs[0], workload.axes[0], out.to_vec()?);
    for result in (0..found.len()).rev().step_by(found.len() / 50 + 1) {
        let at = |k| result * operand.strides[1 - axis] + k * operand.strides[axis];
        let x = Vec::from_iter((0..operand.shape[axis]).map(|k| f64::from(f32::at(0, at(k)))));
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        let exact = match workload.op {
            Op::Var => x.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / x.len() as f64,
            Op::Argmax => {
                (0..x.len()).fold(0, |best, k| if x[k] > x[best] { k } else { best }) as f64
            }
            _ => x.iter().map(|v| v.exp()).sum::<f64>().ln(),
        };
        let found = to_f64(found[result]);
        ensure!(
            (found - exact).abs() <= 1e-5 * exact.abs(),
            "result {result} is {found}, not {exact}"
        );
    }
    Ok(())
}
