//! Loops whose subscripts are checked ahead give what they would with a check for each.

use fastrand::Rng;
use kernsmith::{Array, Error, Raw, Result, Stream, elementwise, kernel};
use kernsmith_tests::samples::vector;

const LEN: usize = 40;

/// A loop from `first` to `end` over `start + stride * k`. It skips the turn `skipped`.
#[derive(Clone, Copy, Debug)]
struct Walk {
    first: i64,
    end: i64,
    start: i64,
    stride: i64,
    skipped: i64,
}

#[elementwise(
    "raw uint32 x, int64 first, int64 end, int64 start, int64 stride, int64 skipped -> uint32 y",
    "y = 0; for (long long k = first; k < end; ++k) if (k != skipped) y = 3 * y + x[start + stride * k]"
)]
fn wide_string();

#[elementwise(
    "raw uint32 x, int32 first, int32 end, uint32 start, uint32 stride, int32 skipped -> uint32 y",
    "y = 0;
     for (int k = first; k <= end - 1; k++) {
         const unsigned moved = stride * k;
         const unsigned at = start + moved;
         if (k == skipped) continue;
         y = 3 * y + x[at];
     }"
)]
fn wrapping_string();

#[kernel]
fn wide_slice(x: &[u32], first: i64, end: i64, start: i64, stride: i64, skipped: i64) -> u32 {
    let mut y = 0u32;
    for k in first..end {
        if k != skipped {
            y = y.wrapping_mul(3).wrapping_add(x[(start + stride * k) as usize]);
        }
    }
    y
}

#[kernel]
fn wrapping_raw(
    x: &Raw<u32, 2>,
    first: i32,
    end: i32,
    start: u32,
    stride: u32,
    skipped: i32,
) -> u32 {
    let mut y = 0u32;
    for k in first..=end - 1 {
        let at = start + stride * k as u32;
        if k == skipped {
            continue;
        }
        y = y.wrapping_mul(3).wrapping_add(x[[1, at as usize]]);
    }
    y
}

impl Walk {
    /// Most stay in range or nearly. Some wrap, and are in range at their ends alone.
    fn random(rng: &mut Rng) -> Self {
        let (first, turns) = (rng.i64(-4..4), rng.i64(-1..22));
        let stride = rng.i64(-2..=2) + [0, 0, 0, 1 << 30, 1 << 31, 1 << 32][rng.usize(..6)];
        let start = rng.i64(-1..=LEN as i64) - stride * first;
        Self { first, end: first + turns, start, stride, skipped: first + rng.i64(-9..=turns) }
    }

    /// The result, or the subscripts that are out of range.
    fn exact(self, x: &[u32], wraps: bool) -> std::result::Result<u32, Vec<i64>> {
        let turns = (self.first..self.end).filter(|&k| k != self.skipped);
        let subscripts = turns.map(|k| self.start + self.stride * k);
        let subscripts = subscripts.map(|at| if wraps { (at as u32).into() } else { at });
        let (good, bad): (Vec<_>, Vec<_>) = subscripts.partition(|at| (0..LEN as i64).contains(at));
        let turn = |y: u32, &at: &i64| y.wrapping_mul(3).wrapping_add(x[at as usize]);
        if bad.is_empty() { Ok(good.iter().fold(0, turn)) } else { Err(bad) }
    }
}

#[test]
fn a_loop_gives_its_result_or_reports_a_subscript_that_it_reached() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let rng = &mut Rng::with_seed(0);
    let values = Vec::from_iter((0..3 * LEN).map(|_| rng.u32(..)));
    let (rows, row) = (Array::from_slice(&values, [3, LEN])?, &values[LEN..2 * LEN]);
    let x = rows.slice(kernsmith::s![1, ..])?;
    let mut outcomes = [0, 0];
    for _ in 0..400 {
        let walk @ Walk { first, end, start, stride, skipped } = Walk::random(rng);
        let narrow = (first as i32, end as i32, start as u32, stride as u32, skipped as i32);
        for kernel in 0..4 {
            let y = &mut Array::zeros([3])?;
            match kernel {
                0 => wide_string::into(x, first, end, start, stride, skipped, &mut *y),
                1 => wide_slice::into(x, first, end, start, stride, skipped, &mut *y),
                2 => wrapping_string::into(
                    x, narrow.0, narrow.1, narrow.2, narrow.3, narrow.4, &mut *y,
                ),
                _ => wrapping_raw::into(
                    &rows, narrow.0, narrow.1, narrow.2, narrow.3, narrow.4, &mut *y,
                ),
            }?;
            let exact = walk.exact(row, kernel >= 2);
            outcomes[usize::from(exact.is_ok())] += 1;
            match (stream.synchronize(), exact) {
                (Ok(()), Ok(exact)) => assert_eq!(y.to_vec()?, [exact; 3], "{kernel} {walk:?}"),
                (Err(Error::SubscriptOutOfRange { subscript, .. }), Err(bad)) => {
                    assert!(bad.contains(&subscript), "{kernel} {walk:?}: {subscript}");
                }
                (Err(Error::KernelPanicked { message: "index out of bounds", .. }), Err(_)) => {}
                other => panic!("{kernel} {walk:?}: {other:?}"),
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 400), "{outcomes:?}");
    Ok(())
}

#[elementwise(
    "raw float32 x, float32 shift, int32 n -> raw float32 out",
    "{ float x[2] = {10, 20}; for (int k = 0; k < 2; ++k) out[i * n + k] = x[k]; }
     for (int k = 0; k < 2; ++k) out[i * n + k] += x[k + shift];
     for (int k = 0; k < n; ++k) if (k < 2) atomicAdd(&out[i * n + k], x[k]); else break"
)]
fn mixed_names();

#[test]
fn a_name_may_stand_for_a_local_array_or_a_float() -> Result<()> {
    let mut out = Array::zeros([6])?;
    mixed_names::over([2], &vector(&[1.0, 2.0, 4.0]), 1.5, 3, &mut out)?;
    assert_eq!(out.to_vec()?, [13.0, 26.0, 0.0, 13.0, 26.0, 0.0]);
    Ok(())
}

#[kernel]
#[allow(clippy::needless_range_loop)]
fn row_sum(low: i32, high: i32, x: &[i32]) -> i32 {
    let mut sum = 0;
    for k in low as usize..high as usize {
        sum += x[k];
    }
    sum
}

#[elementwise(
    "raw int32 x, int32 n -> int32 y",
    "y = 0; switch (n) { case 2:for (int k = 0; k < n; ++k) y += x[k]; }"
)]
fn in_a_case();

#[test]
fn a_loop_may_have_casts_for_ends_and_follow_a_label() -> Result<()> {
    let x = vector(&[1, 2, 4, 8]);
    assert_eq!(row_sum(&vector(&[0, 1, 4]), &vector(&[3, 4, 2]), &x)?.to_vec()?, [7, 14, 0]);
    assert_eq!(in_a_case(&x, &vector(&[2, 3]))?.to_vec()?, [3, 0]);
    Ok(())
}

#[kernel]
fn sparse_row(low: u32, high: u32, columns: &[u32], x: &[i32], y: &[i32]) -> i32 {
    let mut sum = 0;
    for k in low as usize..high as usize {
        let chosen = x[columns[k] as usize];
        sum += y[chosen as usize - 1];
    }
    sum
}

#[kernel]
fn sparse_shares(low: u32, high: u32, columns: &[u32], x: &[i32]) -> i32 {
    let mut sum = 0;
    for k in low as usize..high as usize {
        let part = x[columns[k] as usize];
        sum += 12 / part;
    }
    sum
}

#[test]
fn a_bad_gather_in_a_loop_is_reported_and_not_what_would_follow_from_it() -> Result<()> {
    let stream = Stream::new()?;
    let _guard = stream.enter();
    let (columns, x) = (vector(&[0, 1, 1, 0, 0, 1, 2, 3, 0]), vector(&[1, 2, 3]));
    let sums = |high| sparse_row(&vector(&[0]), high, &columns, &x, &vector(&[10, 20]));
    let shares = |high| sparse_shares(&vector(&[0]), high, &columns, &x);
    assert_eq!(sums(6)?.to_vec()?, [90]);
    assert_eq!(shares(7)?.to_vec()?, [58]);

    let panics_at = |result: Result<Array<i32>>, text: &str| {
        drop(result?);
        let Err(Error::KernelPanicked { line, .. }) = stream.synchronize() else {
            panic!("{text}")
        };
        let source = include_str!("hoisting.rs").lines().nth(line as usize - 1).unwrap();
        assert!(source.trim_start().starts_with(text), "{source}");
        Ok(())
    };
    panics_at(sparse_row(&vector(&[7]), 9, &columns, &x, &vector(&[10, 20])), "let chosen")?;
    panics_at(sums(9), "sum += y")?;
    panics_at(shares(9), "let part")
}
