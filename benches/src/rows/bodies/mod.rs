//! Kernels written in Rust: beside the same kernel as a string, or on the host beside rayon.

mod kernels;
mod operands;

use anyhow::Result;
use kernsmith::{Array, View};
use rayon::prelude::*;

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::record::{RAYON, STRING};
use crate::target::Target;
use crate::timing::Method;
use kernels::*;
use operands::{Layout, Operands};

const TURNS: i32 = 32;
/// The share of points whose escape a fused multiply and add may move.
const CHAOS: f64 = 0.002;

/// What our kernel is timed beside.
#[derive(Clone, Copy)]
enum Peer {
    String(Layout),
    Rayon,
    None,
}

type Case = fn(&mut Bench, Peer) -> Result<()>;
type Call<'a, T, U> = &'a mut dyn FnMut(View<T>, View<T>, &mut Array<U>) -> kernsmith::Result<()>;

const CASES: [(&str, &str, Case); 5] = [
    ("saxpy", "saxpy", |bench, peer| {
        Race::new(bench, peer, |x, y| saxpy::body(2.0, x, y)).run(
            &mut |x, y, z| saxpy::into(2.0, x, y, z),
            Some(&mut |x, y, z| saxpy_string::into(2.0, x, y, z)),
        )
    }),
    ("gelu", "GELU in f16", |bench, peer| {
        Race::new(bench, peer, gelu::body).run(
            &mut |x, y, z| gelu::into(x, y, z),
            Some(&mut |x, y, z| gelu_string::into(x, y, z)),
        )
    }),
    ("mandelbrot", "a Mandelbrot loop", |bench, peer| {
        Race { strays: CHAOS, ..Race::new(bench, peer, |x, y| mandelbrot::body(x, y, TURNS)) }.run(
            &mut |x, y, z| mandelbrot::into(x, y, TURNS, z),
            Some(&mut |x, y, z| mandelbrot_string::into(x, y, TURNS, z)),
        )
    }),
    ("struct", "a struct of three floats", |bench, peer| {
        Race::new(bench, peer, cross::body).run(
            &mut |x, y, z| cross::into(x, y, z),
            Some(&mut |x, y, z| cross_string::into(x, y, z)),
        )
    }),
    ("adam", "an Adam step", adam_step),
];

pub fn rows() -> Vec<Row> {
    let layouts = [
        ("contiguous", Layout::Contiguous),
        ("broadcast", Layout::Broadcast),
        ("transposed", Layout::Transposed),
    ];
    let beside_strings = CASES.into_iter().flat_map(|(name, title, case)| {
        layouts.map(|(how, layout)| {
            let run = move |bench: &mut Bench| case(bench, Peer::String(layout));
            Row::new(&format!("{name}-{how}"), &format!("{title}, {how}"), run)
                .target(Target::speed_of(STRING).must(0.97).goal(1.0))
        })
    });
    let alone = [
        Row::new("indexed", "`[f32; 8]` indexed in loops", |bench| {
            Race { strays: CHAOS, ..Race::new(bench, Peer::None, indexed::body) }
                .run(&mut |x, y, z| indexed::into(x, y, z), None)
        }),
        Row::new("chained", "a chain of iterator adaptors", |bench| {
            Race { strays: CHAOS, ..Race::new(bench, Peer::None, chained::body) }
                .run(&mut |x, y, z| chained::into(x, y, z), None)
        }),
    ];
    beside_strings.chain(alone).collect()
}

/// Rows for the host device. Adam's is left out, since rayon's loop here has one output.
pub fn host_rows() -> impl Iterator<Item = Row> {
    CASES.into_iter().filter(|(name, ..)| *name != "adam").map(|(name, title, case)| {
        let run = move |bench: &mut Bench| case(bench, Peer::Rayon);
        super::host::row(&format!("rust-{name}"), &format!("{title}, in Rust, 2^24"), run)
            .target(Target::time_of(RAYON).must(1.5))
    })
}

fn adam_step(bench: &mut Bench, peer: Peer) -> Result<()> {
    const RATE: f32 = 0.01;
    let race = Race::new(bench, peer, |x, y| adam::body(x, y, RATE, &mut 0.0, &mut 0.0));
    let state = || Array::<f32>::zeros([race.side; 2]);
    let (mut ours, mut theirs) = ((state()?, state()?), (state()?, state()?));
    Race { state_bytes: 4 * size_of::<f32>(), ..race }.run(
        &mut |x, y, z| adam::into(x, y, RATE, &mut ours.0, &mut ours.1, z),
        Some(&mut |x, y, z| adam_string::into(x, y, RATE, &mut theirs.0, &mut theirs.1, z)),
    )
}

struct Race<'a, F> {
    bench: &'a mut Bench,
    peer: Peer,
    side: usize,
    /// Gives each element of the first call's result.
    body: F,
    strays: f64,
    /// What each element reads and writes, besides its two operands and its result.
    state_bytes: usize,
}

impl<'a, F> Race<'a, F> {
    fn new(bench: &'a mut Bench, peer: Peer, body: F) -> Self {
        let side = bench.size(if matches!(peer, Peer::Rayon) { 4096 } else { 8192 }, 70);
        Self { bench, peer, side, body, strays: 0.0, state_bytes: 0 }
    }

    fn run<T: Random, U: Value>(self, rust: Call<T, U>, string: Option<Call<T, U>>) -> Result<()>
    where
        F: Fn(T, T) -> U + Sync,
    {
        let Self { bench, peer, side, body, .. } = self;
        let layout = if let Peer::String(layout) = peer { layout } else { Layout::Contiguous };
        let operands = Operands::<T>::new(side, layout)?;
        let (x, y) = operands.views();
        let check = |z: &Array<U>| operands.check(z, &body, self.strays);

        let mut contenders = vec![Contender::ours(|z| rust(x, y, z))];
        let method = if let Peer::Rayon = peer {
            contenders.push(Contender::apart(RAYON, || plain_loop(x, y, &body, check)));
            Method::Wall
        } else {
            let twin = string.map(|call| Contender::ours(move |z| call(x, y, z)));
            contenders.extend(twin.map(|twin| Contender { name: STRING, ..twin }));
            bench.moves(operands.bytes() + x.len() * (size_of::<U>() + self.state_bytes));
            Method::Throughput
        };
        bench.race(method, &mut Array::zeros([side; 2])?, check, contenders);
        Ok(())
    }
}

/// The loop that one would write with rayon, checked.
fn plain_loop<T: Random, U: Value>(
    x: View<T>,
    y: View<T>,
    body: impl Fn(T, T) -> U + Sync,
    check: impl Fn(&Array<U>) -> Result<()>,
) -> Result<impl FnMut() -> Result<()>> {
    let (x, y, mut z) = (x.to_vec()?, y.to_vec()?, vec![U::POISON; x.len()]);
    let call = move |z: &mut [U]| {
        z.par_iter_mut().zip(&x).zip(&y).for_each(|((z, &x), &y)| *z = body(x, y));
    };
    call(&mut z);
    check(&Array::from_slice(&z, [z.len()])?)?;
    Ok(move || {
        call(&mut z);
        Ok(())
    })
}
