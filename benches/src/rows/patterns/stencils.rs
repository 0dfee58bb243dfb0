//! Stencils, as windows and as string kernels.

use anyhow::Result;
use kernsmith::{Array, Border, Compiled, Number, Raw, View, Window, elementwise, kernel, s};
use rayon::prelude::*;

use super::{Row, beside_best, check};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::RAYON;
use crate::target::Target;
use crate::timing::Method;

#[kernel]
fn five_point(u: &Window<f32, 2>) -> f32 {
    u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]] - 4.0 * u[[0, 0]]
}

#[kernel]
fn seven_point(u: &Window<f32, 3>) -> f32 {
    let plane = u[[0, -1, 0]] + u[[0, 1, 0]] + u[[0, 0, -1]] + u[[0, 0, 1]];
    plane + u[[-1, 0, 0]] + u[[1, 0, 0]] - 6.0 * u[[0, 0, 0]]
}

#[kernel(types(T = [f32, u8]))]
fn weighted<T: Number>(u: &Window<T, 2, 3>, weights: &Raw<f32, 2>) -> T {
    let mut total = 0.0;
    for row in 0..7 {
        for column in 0..7 {
            let near = u[[row as isize - 3, column as isize - 3]];
            total += weights[[row, column]] * near.cast::<f32>();
        }
    }
    total.cast()
}

/// Weights of which a sum over bytes is exact, and a byte.
#[kernel]
fn in_steps(x: f32) -> f32 {
    ((x + 1.0) * 8.0).floor() / 1024.0
}

#[elementwise("T up, T down, T left, T right, T u -> T y", "y = up + down + left + right - 4 * u", types(T = [f32]))]
fn five_views();

#[elementwise(
    "raw float32 u, int32 n -> float32 y",
    "const int at = (i / (n - 2) + 1) * n + i % (n - 2) + 1;
     y = u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at]"
)]
fn five_subscripts();

pub fn rows() -> Vec<Row> {
    let borders =
        [Border::Constant(0.0), Border::Nearest, Border::Reflect, Border::Mirror, Border::Wrap];
    let mut rows = Vec::from_iter(borders.map(|border| {
        let name = format!("{border:?}").to_lowercase().replace("(0.0)", "");
        let run = move |bench: &mut Bench| race_five_point(bench, 16_384, border);
        Row::new(&format!("five-point-{name}"), &format!("five-point stencil, 16384², {name}"), run)
            .target(Target::of_copy().must(0.85).goal(0.98))
    }));
    rows.extend([
        Row::new("five-point-odd", "five-point stencil, 16383²", |bench| {
            race_five_point(bench, 16_383, Border::Nearest)
        }),
        beside_best("five-views", "the same in a string, over five views", [0.85, 1.0], |bench| {
            race_interior(bench, |u, y| {
                let (up, down) = (u.slice(s![..-2, 1..-1])?, u.slice(s![2.., 1..-1])?);
                let (left, right) = (u.slice(s![1..-1, ..-2])?, u.slice(s![1..-1, 2..])?);
                five_views::into(up, down, left, right, u.slice(s![1..-1, 1..-1])?, y)
            })
        }),
        beside_best("five-subscripts", "the same over one raw array", [0.6, 1.0], |bench| {
            race_interior(bench, |u, y| five_subscripts::into(u, u.shape()[0] as i32, y))
        }),
        Row::new("seven-point", "seven-point stencil, 640³", |bench| {
            let shape = [bench.size(640, 20); 3];
            race_window(bench, shape, seven_point::body, |u, y| {
                seven_point::into(u.window(Border::Nearest), y)
            })
        })
        .target(Target::of_copy().must(0.7).goal(0.9)),
        beside_best("weighted-f32", "7 × 7 weights, 8192², f32", [1.0, 2.0], race_weighted::<f32>),
        beside_best("weighted-u8", "the same, u8", [1.0, 2.0], race_weighted::<u8>),
    ]);
    rows
}

pub fn host_row() -> Row {
    crate::rows::host::row("five-point", "five-point stencil, 4096²", race_rayon)
        .target(Target::time_of(RAYON).must(1.5))
}

fn race_rayon(bench: &mut Bench) -> Result<()> {
    let side = bench.size(4096, 70);
    let u = f32::random(0, side * side)?.into_shape([side; 2])?;
    let (values, mut plain) = (u.to_vec()?, vec![0.0; u.len()]);
    let step = |next: &mut [f32]| {
        next.par_chunks_mut(side).enumerate().for_each(|(at, next)| {
            let [up, row, down] =
                [at.max(1) - 1, at, (at + 1).min(side - 1)].map(|k| &values[k * side..][..side]);
            let point = |left: usize, k: usize, right: usize| {
                up[k] + down[k] + row[left] + row[right] - 4.0 * row[k]
            };
            (1..side - 1).for_each(|k| next[k] = point(k - 1, k, k + 1));
            (next[0], next[side - 1]) = (point(0, 0, 1), point(side - 2, side - 1, side - 1));
        });
    };
    step(&mut plain);
    let exact = plain.clone();
    let ours = Contender::ours(|y| five_point::into(u.window(Border::Nearest), y));
    let peer = Contender::apart(RAYON, || {
        Ok(move || {
            step(&mut plain);
            Ok(())
        })
    });
    bench.race(
        Method::Wall,
        &mut Array::zeros([side; 2])?,
        |y| check(y, |k| Some(exact[k])),
        vec![ours, peer],
    );
    Ok(())
}

fn race_weighted<T: Number + Random>(bench: &mut Bench) -> Result<()>
where
    weighted: Compiled<(T,)>,
{
    let (shape, weights) = ([bench.size(8192, 70); 2], in_steps(&f32::random(1, 49)?)?);
    let (raw, weights) = (Raw::new(weights.to_vec()?, [7, 7]), weights.reshape([7, 7])?);
    let body = |u: &_| weighted::body::<T>(u, &raw);
    race_window(bench, shape, body, |u, y| weighted::into(u.window(Border::Nearest), weights, y))
}

/// The five-point stencil of all but the edges.
fn race_interior(
    bench: &mut Bench,
    call: impl Fn(View<f32>, &mut Array<f32>) -> kernsmith::Result<()>,
) -> Result<()> {
    let side = bench.size(16_384, 70);
    let u = f32::random(0, side * side)?.into_shape([side; 2])?;
    let exact = |k: usize| {
        let at = (k / (side - 2) + 1) * side + k % (side - 2) + 1;
        let near = |[row, column]: [isize; 2]| {
            f32::at(0, at.wrapping_add_signed(row * side as isize + column))
        };
        Some(five_point::body(&Window::from_fn(near)))
    };
    let ours = Contender::ours(|y| call(u.view(), y));
    bench.moves(2 * u.len() * size_of::<f32>());
    bench.race(
        Method::Throughput,
        &mut Array::zeros([side - 2; 2])?,
        |y| check(y, exact),
        vec![ours],
    );
    Ok(())
}

fn race_five_point(bench: &mut Bench, side: usize, border: Border<f32>) -> Result<()> {
    let shape = [bench.size(side, 70); 2];
    race_window(bench, shape, five_point::body, |u, y| five_point::into(u.window(border), y))
}

/// Checks the interior against `body`. The tests check the borders.
fn race_window<T: Random, const DIMS: usize, const RADIUS: usize>(
    bench: &mut Bench,
    shape: [usize; DIMS],
    body: impl Fn(&Window<T, DIMS, RADIUS>) -> T,
    call: impl Fn(View<T>, &mut Array<T>) -> kernsmith::Result<()>,
) -> Result<()> {
    let buffer = T::random(0, shape.iter().product())?;
    let u = buffer.reshape(shape)?;
    let strides = u.strides();
    let exact = |k: usize| {
        let is_interior = (shape.iter().zip(strides)).all(|(extent, &stride)| {
            (RADIUS..extent - RADIUS).contains(&(k / stride as usize % extent))
        });
        let near = |offset: [isize; DIMS]| {
            T::at(0, k.wrapping_add_signed(offset.iter().zip(strides).map(|(a, b)| a * b).sum()))
        };
        is_interior.then(|| body(&Window::from_fn(near)))
    };
    let ours = Contender::ours(|y| call(u, y));
    bench.moves(2 * u.len() * size_of::<T>());
    bench.race(Method::Throughput, &mut Array::zeros(shape)?, |y| check(y, exact), vec![ours]);
    Ok(())
}
