//! Inputs, and comparisons.

use std::fmt::Debug;

use kernsmith::{Array, Element};
use kernsmith_tests::samples::vector;

/// The `len` values that `draw` makes from a seeded generator, on the device and on the host.
pub fn drawn<T: Element>(
    seed: u64,
    len: usize,
    mut draw: impl FnMut(&mut fastrand::Rng) -> T,
) -> (Array<T>, Vec<T>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    listed((0..len).map(|_| draw(&mut rng)))
}

/// `values`, on the device and on the host.
pub fn listed<T: Element>(values: impl IntoIterator<Item = T>) -> (Array<T>, Vec<T>) {
    let values = Vec::from_iter(values);
    (vector(&values), values)
}

#[track_caller]
pub fn assert_same<T>(found: &Array<T>, expected: impl IntoIterator<Item = T>)
where
    T: Element + PartialEq + Debug,
{
    let (found, expected) = (found.to_vec().unwrap(), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_eq!(found, expected, "element {at}");
    }
}

/// Checks a kernel `(case: u32, x: i32) -> i64` against its `body`, and against listed answers.
macro_rules! assert_cases {
    ($kernel:ident($x:expr) == $expected:expr) => {{
        let expected: &[i64] = &$expected;
        let (cases, numbers) = $crate::support::listed(0..expected.len() as u32);
        let by_rustc = Vec::from_iter(numbers.iter().map(|&case| $kernel::body(case, $x)));
        assert_eq!(by_rustc, expected, "the listed answers are not rustc's");
        $crate::support::assert_same(&$kernel(&cases, $x).unwrap(), by_rustc);
    }};
}

/// Checks a kernel `(case: u32, x: i32) -> i64` against its `body`, for `$count` cases and many `x`.
macro_rules! assert_cases_match_body {
    ($kernel:ident, $count:expr) => {{
        let (xs, values) = $crate::support::listed(-20..=20);
        for case in 0..$count {
            let expected = Vec::from_iter(values.iter().map(|&x| $kernel::body(case, x)));
            assert_eq!($kernel(case, &xs).unwrap().to_vec().unwrap(), expected, "case {case}");
        }
        assert!($kernel($count, &xs).unwrap().to_vec().is_err(), "a case is left out");
    }};
}

pub(crate) use {assert_cases, assert_cases_match_body};
