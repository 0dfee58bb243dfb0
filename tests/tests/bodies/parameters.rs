//! Positions, and parameters that stand for whole arrays.

use fastrand::Rng;
use kernsmith::{Array, Error, Number, Position, Raw, Result, Scatter, kernel, s};
use kernsmith_tests::layouts::{self, Arranged, Arrangement, ragged_shape};
use kernsmith_tests::samples::{coordinates, vector};

use crate::support::{assert_same, drawn};

#[kernel]
fn place(at: Position, base: usize) -> (u64, u32) {
    let digits = (0..3).fold(base, |all, axis| 100 * all + at.axis(axis));
    (digits as u64, (at.len() - at.linear()) as u32)
}

#[test]
fn a_position_is_in_c_order_whatever_the_layout() -> Result<()> {
    let shape = [5, 1, 70];
    let digits =
        || coordinates(shape).map(|[i, j, k]| (7_000_000 + 10_000 * i + 100 * j + k) as u64);
    let (found, left) = place::over(shape, 7)?;
    assert_same(&found, digits());
    assert_same(&left, (1..=350).rev());

    let (mut turned, mut left) = (Array::zeros([70, 1, 5])?, Array::zeros(shape)?);
    place::into(7, turned.view_mut().t(), left.slice_mut(s![..;-1, .., ..;-1])?)?;
    assert_same(&turned.t().to_owned()?, digits());
    assert_same(&left, 1..=350);
    assert_eq!(place::body(Position::new(71, &shape), 7), (7_010_001, 279));
    Ok(())
}

#[kernel]
fn look_up(table: &[i32], k: u32) -> (i32, i32, i32) {
    let k = k as usize;
    let near: i32 = table[k..].iter().take(3).sum();
    // SAFETY: the sub-slice above has shown that `k <= len`, and no test passes an empty table.
    let before = unsafe { *table.get_unchecked(k.saturating_sub(1)) };
    (table.get(k).copied().unwrap_or(-1), near, before)
}

#[test]
fn a_slice_is_any_view_in_c_order() -> Result<()> {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let shape = ragged_shape(rng, seed as usize % 4, 200);
        let table = Arranged::new(Arrangement::random(rng, &shape), || rng.i32(-999..999));
        let flat = Vec::from_iter(layouts::coordinates(&shape).map(|at| table.at(&at)));
        let all = Vec::from_iter(0..=flat.len() as u32);
        let (at, near, before) = look_up(table.view(), &vector(&all))?;
        let expected = || all.iter().map(|&k| look_up::body(&flat, k));
        assert_same(&at, expected().map(|found| found.0));
        assert_same(&near, expected().map(|found| found.1));
        assert_same(&before, expected().map(|found| found.2));
    }
    let repeated = vector(&[1, 2]);
    assert_same(&look_up(repeated.broadcast([3, 2])?, &vector(&[3, 4]))?.1, [5, 3]);
    Ok(())
}

#[kernel]
fn embed(table: &Raw<f32, 2>, token: i32, at: Position) -> f32 {
    table[[token as usize, at.axis(1)]]
}

#[test]
fn a_raw_array_is_indexed_by_coordinates() -> Result<()> {
    let values = vec![0.0, 1.0, 2.0, 10.0, 11.0, 12.0];
    let (table, tokens) = (Array::from_slice(&values, [2, 3])?, vector(&[1, 0]));
    let tokens = tokens.insert_axis(1)?;
    assert_same(&embed::over([2, 3], &table, tokens)?, [10.0, 11.0, 12.0, 0.0, 1.0, 2.0]);
    assert_same(&embed::over([2, 2], table.t(), tokens)?, [1.0, 11.0, 0.0, 10.0]);
    assert_eq!(embed::body(&Raw::new(values, [2, 3]), 1, Position::new(2, &[2, 3])), 12.0);
    Ok(())
}

#[test]
fn each_coordinate_of_a_raw_array_is_checked() -> Result<()> {
    let table = Array::<f32>::zeros([4, 3])?;
    for (shape, token) in [([1, 4], 0), ([1, 3], 4), ([1, 3], -1)] {
        let error = embed::over(shape, &table, token)?.to_vec().unwrap_err();
        assert!(matches!(error, Error::KernelPanicked { operation: "embed", .. }), "{error}");
    }
    let error = embed::over([3], &table, 0)?.to_vec().unwrap_err();
    assert!(matches!(error, Error::KernelPanicked { .. }), "the loop has no axis 1: {error}");
    Ok(())
}

#[test]
fn a_raw_array_of_another_rank_is_refused() -> Result<()> {
    let error = embed::over([1, 1], &Array::zeros([6])?, 0).unwrap_err();
    assert_eq!(error.to_string(), "embed: `table` takes an array of rank 2, not of rank 1");
    Ok(())
}

#[kernel]
fn tally(byte: u8, counts: &Scatter<u32>) {
    counts.add(byte as usize, 1)
}

#[test]
fn every_update_of_a_cell_counts() -> Result<()> {
    for (cells, highest) in [(256, 255), (16, 15), (1, 0), (100_000, 255)] {
        let (bytes, values) = drawn(1, 50_000, |rng| rng.u8(..=highest));
        let mut counts = Array::full([cells], 5)?;
        tally(&bytes, &mut counts)?;
        let (mut expected, by_body) = (vec![5; cells], Scatter::from(vec![5; cells]));
        for byte in values {
            expected[usize::from(byte)] += 1;
            tally::body(byte, &by_body);
        }
        assert_eq!(by_body.to_vec(), expected);
        assert_same(&counts, expected);
    }
    Ok(())
}

#[test]
fn a_scatter_is_any_view_in_c_order_and_is_checked() -> Result<()> {
    let mut counts = Array::zeros([2, 3])?;
    tally(&vector(&[1, 1, 2]), counts.slice_mut(s![.., 1..])?.t())?;
    assert_same(&counts, [0, 0, 1, 0, 2, 0]);
    tally(&vector(&[6]), &mut counts)?;
    assert!(matches!(counts.to_vec(), Err(Error::KernelPanicked { operation: "tally", .. })));
    Ok(())
}

#[kernel(types(T = [i32, i64, u64, f32, f64]))]
fn summarize<T: Number>(group: u32, x: T, table: &Scatter<T>) {
    let row = 4 * (group as usize % (table.len() / 4));
    table.add(row, x);
    table.min(row + 1, x);
    table.max(row + 2, x);
    table.store(row + 3, group.cast());
}

#[test]
fn scatters_add_bound_and_store_each_type() -> Result<()> {
    macro_rules! check {
        ($($ty:ty: $low:literal),*) => {$({
            let (groups, keys) = drawn(2, 5000, |rng| rng.u32(..7));
            let (x, values) = drawn(3, 5000, |rng| rng.i32($low..100) as $ty);
            let mut expected = [0, 50, 0, 99].map(|start| start as $ty).repeat(8);
            let mut table = vector(&expected);
            summarize(&groups, &x, &mut table)?;
            for (key, x) in keys.into_iter().zip(values) {
                let row = &mut expected[4 * key as usize..][..4];
                row.copy_from_slice(&[row[0] + x, row[1].min(x), row[2].max(x), key as $ty]);
            }
            assert_same(&table, expected);
        })*};
    }
    check!(i32: -100, i64: -100, u64: 0, f32: -100, f64: -100);
    Ok(())
}
