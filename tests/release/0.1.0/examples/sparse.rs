//! A sparse matrix times a vector, then the largest entries of each row.
//!
//! Row lengths follow a power law, as in a web graph: most rows have an entry or two, and a few have
//! many thousands. A scan, a segmented reduction and a segmented sort take them all alike.

use std::error::Error;

use kernsmith::{Array, elementwise, s, scan, segmented_reduction};
use kernsmith_kernels::{Order, segmented_argsort};

scan! {
    fn running_sum("i32 x -> i32 y", reduce = "a + b", identity = "0");
}

segmented_reduction! {
    fn multiply("f32 value, i32 column, raw f32 x -> f32 y",
        map = "value * x[column]", reduce = "a + b", identity = "0");
}

/// The column of the entry that is `rank` from the top of its row, or -1 in a shorter row.
#[elementwise(
    "i32 begin, i32 end, i32 rank, raw i64 order, raw i32 columns -> i32 column",
    "column = begin + rank < end ? columns[begin + order[begin + rank]] : -1"
)]
fn pick();

const ROWS: usize = 100_000;
const TOP: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random_length = |_| (1.0 / rng.f64()).min(ROWS as f64) as i32 - 1;
    let lengths: Vec<i32> = (0..ROWS).map(&mut random_length).collect();
    let entries = lengths.iter().sum::<i32>() as usize;
    let values: Vec<f32> = (0..entries).map(|_| rng.f32()).collect();
    let columns: Vec<i32> = (0..entries).map(|_| rng.i32(0..ROWS as i32)).collect();
    let x: Vec<f32> = (0..ROWS).map(|_| rng.f32()).collect();

    let (y, top) = on_device(&lengths, &values, &columns, &x)?;

    let mut begin = 0;
    for (row, &length) in lengths.iter().enumerate() {
        let mut row_entries: Vec<_> = (begin..begin + length as usize).collect();
        begin += length as usize;
        let term = |&k: &usize| f64::from(values[k]) * f64::from(x[columns[k] as usize]);
        let exact: f64 = row_entries.iter().map(term).sum();
        row_entries.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let largest = (0..TOP).map(|rank| row_entries.get(rank).map_or(-1, |&k| columns[k]));
        let found = top[row * TOP..][..TOP].iter().copied();
        if (f64::from(y[row]) - exact).abs() > 1e-5 * exact || !largest.eq(found) {
            return Err(format!("row {row} differs from a plain loop's").into());
        }
    }

    println!("{ROWS} rows, {entries} entries; every row agrees with a plain loop\n");
    println!("{:>8} {:>8} {:>12}  columns of the largest entries", "row", "entries", "y");
    let longest = (0..ROWS).max_by_key(|&row| lengths[row]);
    for row in (0..5).chain(longest) {
        println!("{row:8} {:8} {:12.4}  {:?}", lengths[row], y[row], &top[row * TOP..][..TOP]);
    }
    Ok(())
}

/// Nothing here waits for the device until the downloads in the last line.
fn on_device(
    lengths: &[i32],
    values: &[f32],
    columns: &[i32],
    x: &[f32],
) -> kernsmith::Result<(Vec<f32>, Vec<i32>)> {
    let lengths = Array::from_slice(lengths, [ROWS])?;
    let values = Array::from_slice(values, [values.len()])?;
    let columns = Array::from_slice(columns, [columns.len()])?;
    let x = Array::from_slice(x, [ROWS])?;
    let ranks = Array::from_slice(&Vec::from_iter(0..TOP as i32), [TOP])?;

    let mut offsets = Array::zeros([ROWS + 1])?;
    running_sum::into(&lengths, 0, offsets.slice_mut(s![1..])?)?;

    let y = multiply(&values, &columns, &x, &offsets)?;

    let order = segmented_argsort(&values, &offsets, Order::Descending)?;
    let begins = offsets.slice(s![..ROWS])?.insert_axis(1)?;
    let ends = offsets.slice(s![1..])?.insert_axis(1)?;
    let top = pick(begins, ends, &ranks, &order, &columns)?;

    Ok((y.to_vec()?, top.to_vec()?))
}
