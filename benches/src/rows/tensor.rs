//! Products on the tensor cores, beside cuBLAS with the same accumulator, on normal data.

use anyhow::Result;
use fastrand::Rng;
use kernsmith::__private::testing::{Entry, Forced, with_forced};
use kernsmith::{Compiled, Float, Lane, Number, bf16, f16, kernel};

use super::contraction::{Lie, product};
use super::{Row, Summary};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, normal, normal_at, pick};
use crate::peers::address;
use crate::peers::cublas::{self, Factor};
use crate::problem::Problem;
use crate::record::PythonMethod;
use crate::record::Record;
use crate::target::{MUST, Target};
use crate::timing::{Method, median};
use crate::workload::{Op, Operand, Type, Workload};

use Lie::{N, T};

const CASES: u64 = 100;
const MUST_MEDIAN: f64 = 0.7;
const MUST_EACH: f64 = 0.3;
const WORST_SHOWN: usize = 15;
/// How much further than in `f32` a sum of products in tf32 may be from the exact one.
const TF32_SLACK: f64 = 20.0;
/// The same after the GPU's approximation of `tanh`, which has 11 bits.
const FAST_TANH_SLACK: f64 = 4.0;

#[kernel(tf32, types(E = [f16, bf16, f32, f64]))]
fn dot<E: Float>(x: &Lane<E>, y: &Lane<E>) -> E {
    x.dot(y).cast::<E>()
}

#[kernel]
fn gelu_layer(x: &Lane<f16>, w: &Lane<f16>, bias: f16) -> f16 {
    let v = x.dot(w) + bias.to_f32();
    f16::from_f32(0.5 * v * (1.0 + (0.797_884_6 * (v + 0.044_715 * v * v * v)).tanh()))
}

#[kernel(fast_math)]
fn fast_gelu_layer(x: &Lane<f16>, w: &Lane<f16>, bias: f16) -> f16 {
    gelu_layer::body(x, w, bias)
}

fn halves(batch: &[usize], [m, n, k]: [usize; 3], lies: [Lie; 2]) -> Workload {
    product(Op::MulSum, batch, [m, k, n], lies).of(Type::F16)
}

fn row<E: Random + Factor + Float>(name: &str, title: &str, workload: Workload, must: f64) -> Row
where
    dot: Compiled<(E,)>,
    pick: Compiled<(E,)>,
{
    Row::new(name, title, move |bench| race::<E>(bench, &workload, None))
        .target(Target::speed_of(cublas::NAME).must(must).goal(1.0))
}

fn race<E: Random + Factor + Float>(
    bench: &mut Bench,
    workload: &Workload,
    entry: Option<Entry>,
) -> Result<()>
where
    dot: Compiled<(E,)>,
    pick: Compiled<(E,)>,
{
    let workload = &bench.sized(workload);
    let slack = if size_of::<E>() == size_of::<f32>() { TF32_SLACK } else { 1.0 };
    let problem = Problem::<E>::with_data(workload, normal, normal_at)?.then(slack, |_, sum| sum);
    let (inputs, axes) = (problem.inputs()?, &workload.axes[..]);
    let contenders = vec![
        Contender::ours(|out| dot::into(inputs[0], inputs[1], axes, out)),
        cublas::on_tensor_cores(workload, [address(inputs[0])?, address(inputs[1])?]),
    ];
    let (mut out, mut explanation) = (problem.output::<E>()?, None);
    with_forced(Forced { entry, ..Forced::default() }, || {
        bench.race(Method::Throughput, &mut out, |out| problem.check(out), contenders);
        explanation = Some(dot::explain(inputs[0], inputs[1], axes));
    });
    explanation.transpose()?.inspect(|it| bench.explained(it));
    Ok(())
}

/// cuBLAS is timed on the bare product, to show what the epilogue costs. PyTorch does the whole.
fn fused(bench: &mut Bench, is_fast: bool) -> Result<()> {
    bench.record.python = (!bench.settings.small).then_some(PythonMethod::Named);
    let workload = &bench.sized(&halves(&[], [8192, 3072, 768], [N, T]));
    let columns = workload.output_shape()[1];
    let problem = Problem::<f16>::with_data(workload, normal, normal_at)?.then(
        if is_fast { FAST_TANH_SLACK } else { 2.0 },
        |at, sum| {
            let v = sum + normal_at::<f16>(2, at % columns).to_f64();
            0.5 * v * (1.0 + (0.797_884_56 * (v + 0.044_715 * v.powi(3))).tanh())
        },
    );
    let (inputs, bias) = (problem.inputs()?, normal::<f16>(2, columns)?);
    let product = cublas::on_tensor_cores(workload, [address(inputs[0])?, address(inputs[1])?]);
    let contenders = vec![
        Contender::ours(|out| match is_fast {
            true => fast_gelu_layer::into(inputs[0], inputs[1], &bias, 1, out),
            false => gelu_layer::into(inputs[0], inputs[1], &bias, 1, out),
        }),
        Contender { writes_output: false, ..product },
    ];
    bench.race(Method::Throughput, &mut problem.output()?, |out| problem.check(out), contenders);
    bench.explained(&gelu_layer::explain(inputs[0], inputs[1], &bias, 1)?);
    Ok(())
}

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for side in [4096, 8192] {
        for (name, lies) in [("nn", [N, N]), ("nt", [N, T]), ("tn", [T, N]), ("tt", [T, T])] {
            let (name, title) = (format!("{side}-{name}"), format!("{side}³, {name}"));
            let cube = || halves(&[], [side; 3], lies);
            rows.push(row::<f16>(&format!("f16-{name}"), &format!("f16, {title}"), cube(), 0.8));
            rows.push(row::<bf16>(&format!("bf16-{name}"), &format!("bf16, {title}"), cube(), 0.8));
        }
    }
    for [m, n, k] in [[8192, 2304, 768], [8192, 768, 3072], [1024; 3], [16, 4096, 4096], [4095; 3]]
    {
        let (name, title) = (format!("{m}x{n}x{k}"), format!("f16, {m} × {n} × {k}"));
        rows.push(row::<f16>(&name, &title, halves(&[], [m, n, k], [N, T]), 0.7));
    }

    let heads = |operands| Workload::new(Op::MulSum, operands, &[2]).of(Type::F16);
    let scores = heads([
        Operand::permuted(&[96, 1024, 64, 1], &[1, 0, 2, 3]),
        Operand::permuted(&[96, 1, 64, 1024], &[3, 0, 2, 1]),
    ]);
    let mixes = heads([
        Operand::contiguous(&[96, 1024, 1024, 1]),
        Operand::permuted(&[96, 1, 1024, 64], &[2, 0, 3, 1]),
    ]);
    let cube = || halves(&[], [4096; 3], [N, N]);
    let inputs = cube().inputs.iter().map(|x| x.starting_at(1)).collect();
    let of_cublas = || Target::speed_of(cublas::NAME);
    let forced = move |bench: &mut Bench| race::<f16>(bench, &cube(), Some(Entry::Tensor));
    let fused_row = |name, title, is_fast| {
        Row::new(name, title, move |bench| fused(bench, is_fast))
            .target(Target::speed_of("PyTorch").must(0.85).goal(1.2))
            .target(Target::speed_of("torch.compile").must(0.85).goal(1.2))
    };
    rows.extend([
        row::<f16>("scores", "f16, 96 heads of 1024 × 1024 × 64", scores, 0.7),
        row::<f16>("mixes", "f16, 96 heads of 1024 × 64 × 1024", mixes, 0.7),
        row::<f16>("offset", "f16, 4096³ from element 1", Workload { inputs, ..cube() }, 0.7),
        fused_row("gelu", "f16, 8192 × 3072 × 768 with bias and GELU; cuBLAS without them", false),
        fused_row("gelu-fast", "the same with `fast_math`", true),
        row::<f64>("f64", "f64, 4096³", cube().of(Type::F64), 0.75),
        row::<f32>("tf32", "tf32, 4096³", cube().of(Type::F32), 0.6),
        row::<f32>("tf32-nt", "tf32, 4096³, nt", halves(&[], [4096; 3], [N, T]).of(Type::F32), 0.6),
        Row::new("mma", "f16, 4096³, with `mma.sync`", forced)
            .target(of_cublas().must(0.5).goal(0.65)),
    ]);
    rows
}

/// Sizes from 1 to 8192, of which half are multiples of 8; a quarter of the small ones in batches.
pub fn sweep(seed: u32) -> Vec<Row> {
    let case = |index| {
        let rng = &mut Rng::with_seed(u64::from(seed) * CASES + index);
        let grain = if rng.bool() { 8 } else { 1 };
        let sizes =
            [(); 3].map(|()| (8192f64.powf(rng.f64().sqrt()) as usize).next_multiple_of(grain));
        let is_batched = rng.u8(..4) == 0 && sizes.iter().all(|&size| size <= 2048);
        let batch = Vec::from_iter(is_batched.then(|| rng.usize(2..=48)));
        let workload = halves(&batch, sizes, [(); 2].map(|()| if rng.bool() { N } else { T }));
        row::<f16>(&format!("{index:03}"), &workload.to_string(), workload.clone(), MUST_EACH)
    };
    (0..CASES).map(case).collect()
}

pub fn summary(records: &[&Record]) -> Summary {
    let ratio = |record: &Record| Some(record.micros(cublas::NAME)? / record.ours().micros()?);
    let ratios = Vec::from_iter(records.iter().map(|record| ratio(record).unwrap_or(0.0)));
    let under = ratios.iter().filter(|&&ratio| ratio < MUST_EACH).count();
    let overall = median(ratios.clone());
    let verdict = if overall >= MUST_MEDIAN && under == 0 { "pass" } else { "MISS" };
    let text = format!(
        "{} cases: the median is {overall:.2} × the speed of cuBLAS, with {under} under \
         {MUST_EACH}.\n{MUST}{MUST_MEDIAN}, and none: {verdict}.\n\nThe slowest:",
        records.len(),
    );
    let mut shown = Vec::from_iter(0..records.len());
    shown.sort_by(|&a, &b| ratios[a].total_cmp(&ratios[b]));
    shown.truncate(WORST_SHOWN);
    Summary { text, shown }
}
