//! The sweep's shapes and layouts, under bodies that are more than an addition.

use anyhow::Result;
use fastrand::Rng;
use kernsmith::{Array, Position, View, f16, kernel};

use super::patterns::check;
use super::{Row, Summary, sweep};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::Record;
use crate::target::MUST;
use crate::timing::{Method, median};
use crate::workload::{Operand, Type};

const CASES_OF_EACH: usize = 10;
const MUST_MEDIAN: f64 = 0.85;
const TURNS: usize = 3;

#[kernel]
fn looped(x: f32, y: f32, turns: usize) -> f32 {
    (0..turns).fold(y, |total, _| total * x + y)
}

#[kernel]
fn gated(x: f32, y: f32) -> f32 {
    y * x / (1.0 + (-x).exp())
}

#[kernel]
fn striped(x: f32, y: f32, at: Position) -> f32 {
    if at.linear() % 4 < 2 { x } else { y }
}

#[kernel]
fn graded(x: f32, y: f32, at: Position) -> f32 {
    x + y * at.axis(0) as f32
}

#[kernel]
fn looked_up(key: u8, y: f32, table: &[f32]) -> f32 {
    table[key as usize] * y
}

#[kernel]
fn mixed(x: u8, y: f16) -> f32 {
    f32::from(x) * y.to_f32()
}

#[kernel]
fn butterfly(x: f32, y: f32) -> (f32, f32) {
    (x + y, x - y)
}

type Race = fn(&mut Bench, &Case) -> Result<()>;

/// Each body, with its inputs' types and its outputs' bytes.
const BODIES: [(&str, [Type; 2], usize, Race); 7] = [
    ("a loop", [Type::F32; 2], 4, |bench, case| {
        case.race(
            bench,
            |x, y, _| looped::body(x, y, TURNS),
            |x, y, z| looped::into(x, y, TURNS, z),
        )
    }),
    ("math", [Type::F32; 2], 4, |bench, case| {
        case.race(bench, |x, y, _| gated::body(x, y), |x, y, z| gated::into(x, y, z))
    }),
    ("a position", [Type::F32; 2], 4, |bench, case| {
        case.race(bench, striped::body, |x, y, z| striped::into(x, y, z))
    }),
    ("a coordinate", [Type::F32; 2], 4, |bench, case| {
        case.race(bench, graded::body, |x, y, z| graded::into(x, y, z))
    }),
    ("a gather", [Type::U8, Type::F32], 4, |bench, case| {
        let table = f32::random(2, 256)?;
        let entries = table.to_vec()?;
        case.race(
            bench,
            |x, y, _| looked_up::body(x, y, &entries),
            |x, y, z| looked_up::into(x, y, &table, z),
        )
    }),
    ("mixed types", [Type::U8, Type::F16], 4, |bench, case| {
        case.race(bench, |x, y, _| mixed::body(x, y), |x, y, z| mixed::into(x, y, z))
    }),
    ("two outputs", [Type::F32; 2], 8, |bench, case| {
        let mut other = Array::<f32>::zeros(&case.inputs[0].shape)?;
        case.race(
            bench,
            |x, y, _| butterfly::body(x, y).1,
            |x, y, z| butterfly::into(x, y, &mut other, z),
        )
    }),
];

struct Case {
    inputs: [Operand; 2],
}

impl Case {
    fn race<X: Random, Y: Random>(
        &self,
        bench: &mut Bench,
        body: impl Fn(X, Y, Position) -> f32,
        mut call: impl FnMut(View<X>, View<Y>, &mut Array<f32>) -> kernsmith::Result<()>,
    ) -> Result<()> {
        let ([first, second], shape) = (&self.inputs, &self.inputs[0].shape[..]);
        let buffers = (X::random(0, first.len)?, Y::random(1, second.len)?);
        let (x, y) = (first.view(&buffers.0)?, second.view(&buffers.1)?);
        let exact = |k: usize| {
            let at = Position::new(k, shape);
            let place = |of: &Operand| {
                of.offset
                    + (0..shape.len()).map(|axis| at.axis(axis) * of.strides[axis]).sum::<usize>()
            };
            Some(body(X::at(0, place(first)), Y::at(1, place(second)), at))
        };
        let ours = Contender::ours(|z| call(x, y, z));
        bench.race(Method::Throughput, &mut Array::zeros(shape)?, |z| check(z, exact), vec![ours]);
        Ok(())
    }
}

pub fn rows(seed: u32) -> Vec<Row> {
    let cases = CASES_OF_EACH * BODIES.len();
    let row = |index: usize| {
        let rng = &mut Rng::with_seed((seed as usize * cases + index) as u64);
        let (name, types, output_bytes, race) = BODIES[index % BODIES.len()];
        let bytes = types[0].bytes() + types[1].bytes() + output_bytes;
        let (rank, scale) = (rng.usize(1..=5), 4f64.powf(rng.f64()));
        let (shape, _) =
            sweep::shape(rng, rank, (sweep::LEAST_BYTES as f64 * scale) as usize / bytes);
        let inputs = types.map(|element| sweep::operand(rng, &shape, element));
        let title = format!("{name}, {shape:?}, strides {} and {}", inputs[0], inputs[1]);
        Row::new(&format!("{index:03}"), &title, move |bench| {
            let inputs =
                inputs.each_ref().map(|it| it.resized(|extent| bench.size(extent, extent.min(5))));
            bench.moves(inputs[0].shape.iter().product::<usize>() * bytes);
            race(bench, &Case { inputs })
        })
    };
    (0..cases).map(row).collect()
}

pub fn summary(records: &[&Record]) -> Summary {
    let median_of = |name: &str| {
        let kept = records.iter().filter(|record| record.title.starts_with(name));
        100.0 * median(kept.map(|record| record.of_copy().unwrap_or(0.0)).collect())
    };
    let (overall, must) = (median_of(""), 100.0 * MUST_MEDIAN);
    let verdict = if overall >= must { "pass" } else { "MISS" };
    let each = BODIES.map(|(name, ..)| format!("{name} {:.0}%", median_of(name))).join(", ");
    let text = format!(
        "{} cases: the median is {overall:.1}% of copy. By the kind of body: {each}.\n{MUST}{must:.0}%: {verdict}.\n",
        records.len(),
    );
    Summary::with_slowest(text, records, 10)
}
