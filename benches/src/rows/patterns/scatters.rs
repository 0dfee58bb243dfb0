//! Counting into few cells and into many.

use anyhow::{Result, ensure};
use kernsmith::{Array, Scatter, kernel};

use super::{Row, beside_best};
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::{Random, Value};
use crate::timing::Method;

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

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for cells in [1, 16, 256, 1 << 20] {
        let title = |ty| format!("`Scatter<{ty}>`, 2^26 values into {cells}");
        rows.push(beside_best(
            &format!("scatter-{cells}"),
            &title("i64"),
            [1.0; 2],
            move |bench| race_scatter(bench, cells, |x, counts| tally(x, cells as f32, counts)),
        ));
        rows.push(beside_best(
            &format!("scatter-floats-{cells}"),
            &title("f64"),
            [1.0; 2],
            move |bench| {
                race_scatter(bench, cells, |x, counts| tally_floats(x, cells as f32, counts))
            },
        ));
    }
    rows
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
