//! The host device, beside ndarray with rayon on the same cores.

use std::hint::black_box;

use anyhow::{Result, ensure};
use kernsmith::{Device, Stream};
use ndarray::parallel::prelude::*;
use ndarray::{Array1, Axis, Zip};

use super::{Row, bodies, contraction, lanes, patterns};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::kernels::{add, sum};
use crate::problem::{self, Problem};
use crate::target::{Measure, Target};
use crate::timing::Method;
use crate::workload::{Operand, Workload};

const PEER: &str = "ndarray";
const LEN: usize = 1 << 26;

pub fn rows() -> Vec<Row> {
    let strings = [
        row("add", "x + y, 2^26", flat_add).target(Target::time_of(PEER).must(1.2)),
        row("sum", "sum, 2^26", flat_sum).target(Target::time_of(PEER).must(1.2)),
        row("matmul", "matmul 1024³", matmul).target(Target::from(Measure::Micros).must(3e6)),
    ];
    strings
        .into_iter()
        .chain(bodies::host_rows())
        .chain(lanes::host_rows())
        .chain([patterns::host_row()])
        .collect()
}

/// A row that runs on the host device.
pub fn row(name: &str, title: &str, run: impl Fn(&mut Bench) -> Result<()> + 'static) -> Row {
    Row::new(name, title, move |bench| {
        let stream = Stream::on(&Device::host())?;
        let _guard = stream.enter();
        run(bench)
    })
}

fn flat_add(bench: &mut Bench) -> Result<()> {
    let flat = || Operand::contiguous(&[LEN]);
    let problem = Problem::<f32>::new(&bench.sized(&Workload::add(flat(), flat())))?;
    let inputs = problem.inputs()?;
    let peer = Contender::apart(PEER, || {
        let (x, y) = (Array1::from(inputs[0].to_vec()?), Array1::from(inputs[1].to_vec()?));
        let mut z = Array1::zeros(x.len());
        let call = move |z: &mut Array1<f32>| {
            Zip::from(z).and(&x).and(&y).par_for_each(|z, x, y| *z = x + y);
        };
        call(&mut z);
        problem.check(&kernsmith::Array::from_slice(&z.to_vec(), [z.len()])?)?;
        Ok(move || {
            call(&mut z);
            Ok(())
        })
    });
    let ours = Contender::ours(|z| add::into(inputs[0], inputs[1], z));
    bench.race(Method::Wall, &mut problem.output::<f32>()?, |z| problem.check(z), vec![ours, peer]);
    Ok(())
}

fn flat_sum(bench: &mut Bench) -> Result<()> {
    let problem = Problem::<f32>::new(&bench.sized(&Workload::sum(&[LEN], &[0])))?;
    let input = problem.inputs()?[0];
    let peer = Contender::apart(PEER, || {
        let x = Array1::from(input.to_vec()?);
        // A parallel iterator over elements does not vectorise; `sum` of each chunk does.
        let total = move || -> f32 {
            x.axis_chunks_iter(Axis(0), 1 << 16).into_par_iter().map(|chunk| chunk.sum()).sum()
        };
        problem.check(&kernsmith::Array::full([1], total())?)?;
        Ok(move || {
            ensure!(black_box(total()).is_finite(), "wrong result");
            Ok(())
        })
    });
    let ours = Contender::ours(|total| sum::into(input, .., total));
    let check = |total: &_| problem.check(total);
    bench.race(Method::Wall, &mut problem.output::<f32>()?, check, vec![ours, peer]);
    Ok(())
}

fn matmul(bench: &mut Bench) -> Result<()> {
    problem::race(bench, &bench.sized(&contraction::matmul([1024; 3])), Method::Wall)
}
