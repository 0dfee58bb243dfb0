//! What checking the subscripts of raw arrays costs: each body beside an `unsafe fn` twin in C++.

use anyhow::{Result, ensure};
use kernsmith::{Array, Position, elementwise, kernel, s};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::target::Target;
use crate::timing::Method;

const UNCHECKED: &str = "unchecked";
const TAPS: usize = 32;

macro_rules! twins {
    ($($checked:ident, $unchecked:ident: $body:literal;)*) => {$(
        #[elementwise("raw float32 x, int32 n -> float32 y", $body)]
        fn $checked();

        #[elementwise("raw float32 x, int32 n -> float32 y", $body)]
        unsafe fn $unchecked();
    )*};
}

twins! {
    reverse, reverse_unchecked: "y = x[n - 1 - i]";
    stencil, stencil_unchecked: "y = x[i] + x[i + 1] + x[i + 2]";
    window, window_unchecked: "float sum = 0; for (int k = 0; k < n; k++) sum += x[i + k]; y = sum";
}

#[kernel]
fn window_for(x: &[f32], n: i32, at: Position) -> f32 {
    let mut sum = 0.0;
    for k in 0..n as usize {
        sum += x[at.linear() + k];
    }
    sum
}

#[kernel]
fn window_closure(x: &[f32], n: i32, at: Position) -> f32 {
    (0..n as usize).map(|k| x[at.linear() + k]).sum()
}

#[kernel]
fn window_slice(x: &[f32], n: i32, at: Position) -> f32 {
    x[at.linear()..][..n as usize].iter().sum()
}

/// A row whose `x` has `TAPS` more elements than `y`. `$terms` are the positions that `y[i]` sums.
macro_rules! row {
    ($checked:ident, $unchecked:ident, $title:literal, $n:expr, $terms:expr) => {
        Row::new(stringify!($checked), $title, move |bench: &mut Bench| {
            let len = bench.size(1 << 26, 5000);
            let (x, n) = (f32::random(0, len + TAPS)?, $n(len));
            bench.moves(2 * len * size_of::<f32>());
            let unchecked = |y: &mut Array<f32>| {
                // SAFETY: no body reaches more than `TAPS` elements past `len`.
                unsafe { $unchecked::into(&x, n as i32, y) }
            };
            let contenders = vec![
                Contender::ours(|y| $checked::into(&x, n as i32, y)),
                Contender { name: UNCHECKED, ..Contender::ours(unchecked) },
            ];
            let check = |y: &Array<f32>| check(y, |i| $terms(i, n));
            bench.race(Method::Throughput, &mut Array::zeros([len])?, check, contenders);
            Ok(())
        })
    };
}

pub fn rows() -> Vec<Row> {
    let (taps, terms) = (|_: usize| TAPS, |i: usize, n: usize| i..i + n);
    let little = || Target::time_of(UNCHECKED).must(1.3).goal(1.05);
    vec![
        row!(reverse, reverse_unchecked, "a reversal, 2^26", |len| len, |i, n| n - 1 - i..n - i),
        row!(stencil, stencil_unchecked, "a 3-point stencil, 2^26", |_| 3, terms),
        row!(window, window_unchecked, "a loop over 32 neighbours, 2^26", taps, terms)
            .target(little()),
        row!(window_for, window_unchecked, "the same in Rust, as a `for` loop", taps, terms)
            .target(little()),
        row!(window_slice, window_unchecked, "as the sum of a slice", taps, terms),
        row!(window_closure, window_unchecked, "as a closure that indexes", taps, terms),
    ]
}

fn check(y: &Array<f32>, terms: impl Fn(usize) -> std::ops::Range<usize>) -> Result<()> {
    const STEP: usize = 997;
    for (found, i) in y.slice(s![..;STEP as isize])?.to_vec()?.into_iter().zip((0..).step_by(STEP))
    {
        let expected: f32 = terms(i).map(|k| f32::at(0, k)).sum();
        ensure!((found - expected).abs() < 1e-4, "element {i} is {found}, not {expected}");
    }
    Ok(())
}
