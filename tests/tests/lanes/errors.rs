//! Bad calls and panics. After each, the next call works.

use kernsmith::{Array, Error, Lane, Result, kernel};
use kernsmith_tests::samples::vector;

use crate::calls::centre;
use crate::single_fold::{linear, running};

#[kernel]
fn least_quotient(x: &Lane<i32>) -> i32 {
    x.map(|v| 100 / v).min()
}

#[kernel]
fn fragile(x: &Lane<i32>, at: u32) -> Lane<i32> {
    assert!(x[at as usize] != 7, "before the folds");
    let total = x.map(|v| 100 / v).max();
    let scale = x.reduce(0, |a, b| if a.max(b) == 8 { panic!("in an operator") } else { a.max(b) });
    x.map(|v| if v == 9 { panic!("in the result") } else { v * scale + total })
}

#[track_caller]
fn assert_panicked(result: Result<Array<i32>>, kernel: &str, expected: &str) {
    match result.and_then(|array| array.to_vec()) {
        Err(Error::KernelPanicked { operation, file, message, .. }) => {
            assert_eq!((operation, file), (kernel, file!()));
            assert!(message.contains(expected), "{message}");
        }
        other => panic!("{:?}", other.map(|values| values.len())),
    }
}

#[test]
fn a_panic_in_one_lane_is_reported_and_the_others_run_on() -> Result<()> {
    for len in [2, 33, 1000, 70_001] {
        let with = |at: usize, value: i32| {
            let mut values = vec![1; 5 * len];
            values[3 * len + at] = value;
            Array::from_slice(&values, [5, len]).unwrap()
        };
        assert_panicked(fragile(&with(0, 7), 0, -1), "fragile", "before the folds");
        assert_panicked(fragile(&with(0, 1), len as u32, -1), "fragile", "out of bounds");
        assert_panicked(fragile(&with(len - 1, 0), 0, -1), "fragile", "divide by zero");
        assert_panicked(fragile(&with(len - 1, 8), 0, -1), "fragile", "in an operator");
        assert_panicked(fragile(&with(len - 1, 9), 0, -1), "fragile", "in the result");
        assert_panicked(least_quotient(&with(len - 1, 0), -1), "least_quotient", "divide by zero");
        assert_eq!(fragile(&with(0, 1), 0, -1)?.to_vec()?, vec![101; 5 * len]);
        assert_eq!(least_quotient(&with(1, 50), -1)?.to_vec()?, [100, 100, 100, 2, 100]);
    }
    Ok(())
}

#[test]
fn an_empty_lane_has_no_least_element() -> Result<()> {
    assert_panicked(
        least_quotient(&Array::zeros([2, 0])?, -1),
        "least_quotient",
        "an empty lane has no `min`",
    );
    assert!(least_quotient(&Array::zeros([0, 2])?, -1)?.to_vec()?.is_empty());
    Ok(())
}

#[test]
fn bad_shapes_are_named_alike_by_every_kind() -> Result<()> {
    let (x, four) = (Array::<i32>::zeros([2, 3])?, vector(&[0; 4]));
    let cases = [
        (centre(&x, 1, 0, 2).map(drop), "centre", "axis 2"),
        (linear(&x, 1, 0, 2).map(drop), "linear", "axis 2"),
        (running(&x, 1, 2).map(drop), "running", "axis 2"),
        (centre(&x, 1, 0, [1, -1]).map(drop), "centre", "[1, -1]"),
        (linear(&x, 1, 0, [1, -1]).map(drop), "linear", "[1, -1]"),
        (centre(&x, &four, 0, 1).map(drop), "centre", "[4]"),
        (linear(&x, &four, 0, 1).map(drop), "linear", "[4]"),
        (centre(&x, 1, &four, 1).map(drop), "centre", "[4]"),
        (linear(&x, 1, &four, 1).map(drop), "linear", "[4]"),
        (running(&x, &four, 1).map(drop), "running", "[4]"),
        (linear::over([4], &x, 1, 0, 0).map(drop), "linear", "[2, 3]"),
        (linear(1, 1, 0, ..).map(drop), "linear", "over"),
        (linear::into(&x, 1, 0, 1, &mut Array::zeros([3])?), "linear", "[3]"),
        (running::into(&x, 1, .., &mut Array::zeros([6])?), "running", "[6]"),
    ];
    for (result, kernel, cause) in cases {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(kernel) && error.contains(cause), "{kernel}, {cause}: {error}");
    }
    Ok(())
}
