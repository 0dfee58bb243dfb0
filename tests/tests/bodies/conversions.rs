//! Types that convert, iterate and collect by std's traits.

use std::ops::Add;

use kernsmith::{Float, device, kernel};

use crate::support::assert_cases_match_body;

#[device]
#[derive(Clone, Copy, Default)]
struct Pair {
    low: i32,
    high: i32,
}

#[device]
impl From<i32> for Pair {
    fn from(both: i32) -> Self {
        Self { low: both, high: both }
    }
}

#[device]
impl<T: Into<Self>> Add<T> for Pair {
    type Output = Self;

    fn add(self, other: T) -> Self {
        self.into_iter().zip(other.into()).map(|(a, b)| a + b).collect()
    }
}

#[device]
impl IntoIterator for Pair {
    type Item = i32;
    type IntoIter = std::array::IntoIter<i32, 2>;

    fn into_iter(self) -> Self::IntoIter {
        [self.low, self.high].into_iter()
    }
}

#[device]
impl FromIterator<i32> for Pair {
    fn from_iter<I: IntoIterator<Item = i32>>(items: I) -> Self {
        let mut pair = Self::default();
        [&mut pair.low, &mut pair.high].into_iter().zip(items).for_each(|(to, from)| *to = from);
        pair
    }
}

#[device]
struct Grid<'a, T> {
    cells: &'a [T],
    width: usize,
}

#[device]
impl<'a, T> Grid<'a, T> {
    fn rows(&self) -> std::slice::Chunks<'a, T> {
        self.cells.chunks(self.width)
    }

    fn cells(&self) -> std::slice::Iter<'a, T> {
        self.cells.iter()
    }
}

#[device]
impl<T> AsRef<[T]> for Grid<'_, T> {
    fn as_ref(&self) -> &[T] {
        self.cells
    }
}

#[device]
fn peak(values: impl AsRef<[i32]>) -> i32 {
    values.as_ref().iter().fold(0, |peak, value| value.abs().max(peak))
}

#[device]
fn mean<I: IntoIterator<Item = T>, T: Float>(values: I) -> T {
    let (count, sum) = values.into_iter().fold((T::ZERO, T::ZERO), |(n, s), v| (n + T::ONE, s + v));
    sum / count
}

#[kernel]
fn conversions(case: u32, x: i32) -> i64 {
    let (pair, cells) = ((x..).step_by(3).collect::<Pair>(), [x, 1, 2, -x, 4, 5]);
    let grid = Grid { cells: &cells, width: 3 };
    match case {
        0 => (pair + 2 + pair).into_iter().fold(0, |all, one| 100 * all + one).into(),
        1 => grid.rows().map(|row| i64::from(row[0] * row[2])).sum(),
        2 => grid.cells().rposition(|&cell| cell < 2).map_or(-1, |at| at as i64),
        3 => (peak(&grid) + peak([x, 3]) + peak(&cells[4..])).into(),
        4 => (2.0 * mean(pair.into_iter().map(f64::from))) as i64,
        _ => unreachable!(),
    }
}

#[test]
fn generic_code_reaches_a_type_by_the_traits_of_std() {
    assert_cases_match_body!(conversions, 5);
}
