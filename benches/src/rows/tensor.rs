//! Products on the tensor cores, beside cuBLAS with the same accumulator.

use anyhow::Result;
use fastrand::Rng;
use kernsmith::__private::testing::{Entry, Forced, with_forced};
use kernsmith::{Compiled, bf16, f16, reduction};

use super::contraction::{Lie, product};
use super::{Row, Summary};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::peers::address;
use crate::peers::cublas::{self, Factor};
use crate::problem::Problem;
use crate::record::Record;
use crate::target::{MUST, Target};
use crate::timing::{Method, median};
use crate::workload::{Expected, Op, Operand, Type, Workload};

use Lie::{N, T};

const CASES: u64 = 100;
const MUST_MEDIAN: f64 = 0.7;
const MUST_EACH: f64 = 0.3;
const WORST_SHOWN: usize = 15;
/// How much further than in `f32` a sum of products in tf32 may be from the exact one.
const TF32_SLACK: f64 = 20.0;

reduction! {
    fn dot("T x, T y -> T z", map = "x * y", reduce = "a + b", identity = "0", tf32,
        types(T = [f16, bf16, f32, f64]));

    fn gelu_layer("float16 x, float16 w, raw float16 bias -> float16 y",
        map = "x * w", reduce = "a + b", identity = "0",
        post = "const float v = a + bias[unsigned(_i) % unsigned(bias.size())];
                y = __fdividef(v, 1 + __expf(-1.5957691f * (v + 0.044715f * v * v * v)))");
}

fn halves(batch: &[usize], [m, n, k]: [usize; 3], lies: [Lie; 2]) -> Workload {
    product(Op::MulSum, batch, [m, k, n], lies).of(Type::F16)
}

fn row<E: Random + Factor>(name: &str, title: &str, workload: Workload, must: f64) -> Row
where
    dot: Compiled<(E,)>,
{
    Row::new(name, title, move |bench| race::<E>(bench, &workload, None))
        .target(Target::speed_of(cublas::NAME).must(must).goal(1.0))
}

fn race<E: Random + Factor>(
    bench: &mut Bench,
    workload: &Workload,
    entry: Option<Entry>,
) -> Result<()>
where
    dot: Compiled<(E,)>,
{
    let workload = &bench.sized(workload);
    let problem = Problem::<E>::new(workload)?;
    let slack = if size_of::<E>() == size_of::<f32>() { TF32_SLACK } else { 1.0 };
    let expected = Expected::of::<E>(workload).then(slack, |_, sum| sum);
    let (inputs, axes) = (problem.inputs()?, &workload.axes[..]);
    let contenders = vec![
        Contender::ours(|out| dot::into(inputs[0], inputs[1], axes, out)),
        cublas::on_tensor_cores(workload, [address(inputs[0])?, address(inputs[1])?]),
    ];
    let (mut out, mut explanation) = (problem.output::<E>()?, None);
    with_forced(Forced { entry, ..Forced::default() }, || {
        bench.race(Method::Throughput, &mut out, |out| expected.check(out), contenders);
        explanation = Some(dot::explain(inputs[0], inputs[1], axes));
    });
    explanation.transpose()?.inspect(|it| bench.explained(it));
    Ok(())
}

/// cuBLAS computes only the product, which no peer with the epilogue can beat by much.
fn fused(bench: &mut Bench) -> Result<()> {
    let workload = &bench.sized(&halves(&[], [8192, 3072, 768], [N, T]));
    let (problem, columns) = (Problem::<f16>::new(workload)?, workload.output_shape()[1]);
    let (inputs, bias) = (problem.inputs()?, f16::random(2, columns)?);
    let expected = Expected::of::<f16>(workload).then(2.0, |at, sum| {
        let v = sum + f16::at(2, at % columns).to_f64();
        0.5 * v * (1.0 + (0.797_884_56 * (v + 0.044_715 * v.powi(3))).tanh())
    });
    let product = cublas::on_tensor_cores(workload, [address(inputs[0])?, address(inputs[1])?]);
    let contenders = vec![
        Contender::ours(|out| gelu_layer::into(inputs[0], inputs[1], &bias, 1, out)),
        Contender { writes_output: false, ..product },
    ];
    bench.race(Method::Throughput, &mut problem.output()?, |out| expected.check(out), contenders);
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
    rows.extend([
        row::<f16>("scores", "f16, 96 heads of 1024 × 1024 × 64", scores, 0.7),
        row::<f16>("mixes", "f16, 96 heads of 1024 × 64 × 1024", mixes, 0.7),
        row::<f16>("offset", "f16, 4096³ from element 1", Workload { inputs, ..cube() }, 0.7),
        Row::new(
            "gelu",
            "f16, 8192 × 3072 × 768 with bias and GELU, beside the bare product",
            fused,
        )
        .target(of_cublas().must(0.85).goal(1.2)),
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
