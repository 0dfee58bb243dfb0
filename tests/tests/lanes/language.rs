//! What a body may do with lanes.

use kernsmith::{Lane, Raw, Result, device, kernel};
use kernsmith_tests::samples::vector;

use crate::support::{assert_same, rows};

/// One shorter and one longer than the sizes at which schedules change.
fn lengths() -> impl Iterator<Item = usize> {
    (0..=17).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]).filter(|&len| len > 0)
}

#[device]
struct Line {
    slope: i32,
    offset: i32,
}

#[device]
impl Line {
    fn at(&self, v: i32) -> i32 {
        self.slope * v + self.offset
    }

    fn of(&self, x: &Lane<i32>) -> Lane<i32> {
        x.map(|v| self.at(v))
    }
}

#[device]
fn lifted(x: &Lane<i32>) -> Lane<i32> {
    let line = Line { slope: 2, offset: -x.min() };
    line.of(x)
}

#[device]
fn twice<T: Copy>(x: &Lane<T>, f: impl Fn(T) -> T, mut note: impl FnMut()) -> Lane<T> {
    note();
    x.map(|v| f(f(v)))
}

/// Each lane takes its own way, by its first element.
#[kernel]
fn branching(x: &Lane<i32>, table: &[i32]) -> (Lane<i32>, i32) {
    let first = x[0];
    if first > 80 {
        return (x.clone(), x.product());
    }
    let mut level = 0;
    let chosen = match first.rem_euclid(3) {
        0 => lifted(x),
        1 => twice(x, |v| v.abs() - first, || level += 3),
        _ => x.map(|v| table[v.rem_euclid(3) as usize]),
    };
    for _ in 0..first.rem_euclid(4) {
        level += chosen.map(|v| i32::from(v > level)).sum() % 5;
    }
    let before = chosen.map(|v| v + level);
    level += 1;
    (before, level)
}

#[device]
fn sums(x: &Lane<i32>) -> Lane<i32> {
    x.scan(i32::wrapping_add)
}

#[kernel]
fn scans(x: &Lane<i32>, weights: &Raw<i32, 1>) -> (Lane<i32>, Lane<u8>) {
    let (once, peaks) = (sums(x), x.scan(|a, b| a.max(b)));
    let twice = sums(&once);
    let last = twice[x.len() - 1];
    let mirrored = x.enumerate().map(|(k, v)| v * weights[[k % 2]] + x[x.len() - 1 - k]);
    let is_peak = peaks.zip(x).map(|(peak, v)| u8::from(peak == v));
    (once.zip(&twice).zip(&mirrored).map(|((a, b), c)| a ^ b ^ c ^ last), is_peak)
}

/// It panics on anything but data, and its second operator tells every order from the others.
#[kernel]
fn strict_about_elements(x: &Lane<i32>) -> (u64, i32) {
    let checked = x.map(|v| {
        assert!(v % 2 != 0, "padding");
        v
    });
    let pairs = checked.map(|v| (v as u64, 1u64));
    let chain = pairs.reduce_ordered((1, 0), |a, b| {
        (a.0.wrapping_mul(b.0), a.1.wrapping_mul(b.0).wrapping_add(b.1))
    });
    (chain.1, checked.max())
}

#[test]
fn lanes_may_branch_and_loop_around_folds() -> Result<()> {
    let table = [5, -7, 11];
    for (count, len) in [(300, 1), (300, 7), (100, 100), (40, 3001), (9, 70_001)] {
        let (x, lanes) = rows(len as u64, count, len);
        let (lane, level) = branching(&x, &vector(&table), -1)?;
        let expected = Vec::from_iter(lanes.iter().map(|lane| branching::body(lane, &table)));
        assert_same(&lane, expected.iter().flat_map(|pair| pair.0.to_vec()), len);
        assert_same(&level, expected.iter().map(|pair| pair.1), len);
    }
    Ok(())
}

#[test]
fn scans_can_be_kept_scanned_and_subscripted() -> Result<()> {
    for (count, len) in [(50, 1), (50, 7), (20, 100), (5, 3001), (2, 70_001)] {
        let ((x, lanes), weights) = (rows(len as u64, count, len), Raw::new(vec![2, 3], [2]));
        let (mixed, peaks) = scans(&x, &vector(&[2, 3]), -1)?;
        let expected = Vec::from_iter(lanes.iter().map(|lane| scans::body(lane, &weights)));
        assert_same(&mixed, expected.iter().flat_map(|pair| pair.0.to_vec()), len);
        assert_same(&peaks, expected.iter().flat_map(|pair| pair.1.to_vec()), len);
    }
    Ok(())
}

#[test]
fn padding_never_reaches_a_closure() -> Result<()> {
    for len in lengths() {
        let odd = Vec::from_iter((0..3 * len as i32).map(|k| k % 1000 * 2 + 1));
        let x = vector(&odd);
        let (chain, top) = strict_about_elements(x.reshape([3, len])?, -1)?;
        let expected = Vec::from_iter(
            odd.chunks(len).map(|row| strict_about_elements::body(&row.to_vec().into())),
        );
        assert_same(&chain, expected.iter().map(|pair| pair.0), len);
        assert_same(&top, expected.iter().map(|pair| pair.1), len);
    }
    Ok(())
}

#[test]
#[ignore = "takes a GPU, or a minute"]
fn a_huge_lane_is_counted_in_64_bits() -> Result<()> {
    let len = (1 << 31) + 8;
    assert_eq!(strict_about_elements::over([len], 1, 0)?.0.item()?, len as u64);
    assert_eq!(crate::single_fold::linear::over([len], 1, 1, i32::MIN, 0)?.item()?, 8);
    Ok(())
}
