//! Bodies that are more than an addition: loops, windows and scatters.

use anyhow::{Result, ensure};
use kernsmith::{Array, Border, Raw, Scatter, Window, elementwise, kernel};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::target::Target;
use crate::timing::Method;

#[elementwise(
    "float32 x, int32 n -> float32 y",
    "y = 1; for (int k = 0; k < n; ++k) y = y * x + 0.5f"
)]
fn horner();

#[kernel]
fn five_point(u: &Window<f32, 2>) -> f32 {
    u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]] - 4.0 * u[[0, 0]]
}

#[kernel]
fn seven_point(u: &Window<f32, 3>) -> f32 {
    let plane = u[[0, -1, 0]] + u[[0, 1, 0]] + u[[0, 0, -1]] + u[[0, 0, 1]];
    plane + u[[-1, 0, 0]] + u[[1, 0, 0]] - 6.0 * u[[0, 0, 0]]
}

#[kernel]
fn weighted(u: &Window<f32, 2, 3>, weights: &Raw<f32, 2>) -> f32 {
    let mut total = 0.0;
    for row in 0..7 {
        for column in 0..7 {
            total += weights[[row, column]] * u[[row as isize - 3, column as isize - 3]];
        }
    }
    total
}

#[kernel]
fn tally(x: f32, cells: f32, counts: &Scatter<i64>) {
    counts.add(cell(x, cells), 1);
}

#[kernel]
fn tally_floats(x: f32, cells: f32, counts: &Scatter<f64>) {
    counts.add(cell(x, cells), 1.0);
}

#[kernsmith::device]
fn cell(x: f32, cells: f32) -> usize {
    ((x + 1.0) * 0.5 * cells) as u32 as usize
}

const TERMS: i32 = 8;

pub fn rows() -> Vec<Row> {
    let mut rows = vec![
        Row::new("horner", "Horner's rule in a loop", |bench| race_horner(bench, false)),
        Row::new("horner-t", "the same, transposed", |bench| race_horner(bench, true)),
    ];
    let borders =
        [Border::Constant(0.0), Border::Nearest, Border::Reflect, Border::Mirror, Border::Wrap];
    rows.extend(borders.map(|border| {
        let name = format!("{border:?}").to_lowercase().replace("(0.0)", "");
        let run = move |bench: &mut Bench| race_five_point(bench, 16_384, border);
        Row::new(&format!("five-point-{name}"), &format!("five-point stencil, 16384², {name}"), run)
            .target(Target::of_copy().must(0.85).goal(0.98))
    }));
    rows.extend([
        Row::new("five-point-odd", "five-point stencil, 16383²", |bench| {
            race_five_point(bench, 16_383, Border::Nearest)
        }),
        Row::new("seven-point", "seven-point stencil, 640³", |bench| {
            let shape = [bench.size(640, 20); 3];
            race_window(bench, shape, seven_point::body, |u, y| {
                seven_point::into(u.window(Border::Nearest), y)
            })
        })
        .target(Target::of_copy().must(0.7).goal(0.9)),
        Row::new("weighted", "7 × 7 weights, 8192²", |bench| {
            let (shape, weights) = ([bench.size(8192, 70); 2], f32::random(1, 49)?);
            let (raw, weights) = (Raw::new(weights.to_vec()?, [7, 7]), weights.reshape([7, 7])?);
            let body = |u: &_| weighted::body(u, &raw);
            race_window(bench, shape, body, |u, y| {
                weighted::into(u.window(Border::Nearest), weights, y)
            })
        }),
    ]);
    for cells in [1, 16, 256, 1 << 20] {
        let title = |ty| format!("`Scatter<{ty}>`, 2^26 values into {cells}");
        rows.push(Row::new(&format!("scatter-{cells}"), &title("i64"), move |bench| {
            race_scatter(bench, cells, |x, counts| tally(x, cells as f32, counts))
        }));
        rows.push(Row::new(&format!("scatter-floats-{cells}"), &title("f64"), move |bench| {
            race_scatter(bench, cells, |x, counts| tally_floats(x, cells as f32, counts))
        }));
    }
    rows
}

/// Compares a thousand elements of `y` with `exact` of their positions.
fn check(y: &Array<f32>, exact: impl Fn(usize) -> Option<f32>) -> Result<()> {
    let flat = y.reshape([y.len()])?;
    let step = (y.len() / 1000) | 1;
    let sample = flat.slice(kernsmith::s![..;step as isize])?.to_vec()?;
    for (k, found) in (0..).step_by(step).zip(sample) {
        let exact = exact(k).unwrap_or(found);
        ensure!((found - exact).abs() <= 1e-4, "element {k} is {found}, not {exact}");
    }
    Ok(())
}

fn race_horner(bench: &mut Bench, is_transposed: bool) -> Result<()> {
    let side = bench.size(16_384, 70);
    let buffer = f32::random(0, side * side)?;
    let x = buffer.reshape([side; 2])?;
    let x = if is_transposed { x.t() } else { x };
    let exact = |k: usize| {
        let x = f32::at(0, if is_transposed { k % side * side + k / side } else { k });
        Some((0..TERMS).fold(1.0, |y, _| y * x + 0.5))
    };
    let ours = Contender::ours(|y| horner::into(x, TERMS, y));
    bench.moves(2 * x.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros([side; 2])?, |y| check(y, exact), vec![ours]);
    bench.explained(&horner::explain(x, TERMS)?);
    Ok(())
}

fn race_five_point(bench: &mut Bench, side: usize, border: Border<f32>) -> Result<()> {
    let shape = [bench.size(side, 70); 2];
    race_window(bench, shape, five_point::body, |u, y| five_point::into(u.window(border), y))
}

/// Checks the interior against `body`. The tests check the borders.
fn race_window<const DIMS: usize, const RADIUS: usize>(
    bench: &mut Bench,
    shape: [usize; DIMS],
    body: impl Fn(&Window<f32, DIMS, RADIUS>) -> f32,
    call: impl Fn(kernsmith::View<f32>, &mut Array<f32>) -> kernsmith::Result<()>,
) -> Result<()> {
    let buffer = f32::random(0, shape.iter().product())?;
    let u = buffer.reshape(shape)?;
    let strides = u.strides();
    let exact = |k: usize| {
        let is_interior = (shape.iter().zip(strides)).all(|(extent, &stride)| {
            (RADIUS..extent - RADIUS).contains(&(k / stride as usize % extent))
        });
        let near = |offset: [isize; DIMS]| {
            f32::at(0, k.wrapping_add_signed(offset.iter().zip(strides).map(|(a, b)| a * b).sum()))
        };
        is_interior.then(|| body(&Window::from_fn(near)))
    };
    let ours = Contender::ours(|y| call(u, y));
    bench.moves(2 * u.len() * size_of::<f32>());
    bench.race(Method::Throughput, &mut Array::zeros(shape)?, |y| check(y, exact), vec![ours]);
    Ok(())
}

fn race_scatter<T: Value + Default>(
    bench: &mut Bench,
    cells: usize,
    call: impl Fn(&Array<f32>, &mut Array<T>) -> kernsmith::Result<()>,
) -> Result<()> {
    let len = bench.size(1 << 26, 5000);
    let x = f32::random(0, len)?;
    let check = |counts: &Array<T>| {
        let mut exact = vec![0.0; cells];
        (0..len).for_each(|k| exact[cell(f32::at(0, k), cells as f32)] += 1.0);
        ensure!(counts.to_vec()?.into_iter().map(T::to_f64).eq(exact), "wrong counts");
        Ok(())
    };
    let ours = Contender::ours(|counts| counts.fill(T::default()).and_then(|()| call(&x, counts)));
    bench.moves(len * size_of::<f32>() + cells * size_of::<T>());
    bench.race(Method::Throughput, &mut Array::zeros([cells])?, check, vec![ours]);
    Ok(())
}
