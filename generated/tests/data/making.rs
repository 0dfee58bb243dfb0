//! Ranges, and joined arrays.

use fastrand::Rng;
use kernsmith::{Array, Result};
use kernsmith_kernels::{arange, concatenate, linspace, stack};
use kernsmith_tests::layouts::coordinates;

use crate::{Triple, arranged, refusal, vector};

#[test]
fn a_range_of_integers_stops_before_its_end() -> Result<()> {
    for (start, stop, step) in
        [(0, 5, 1), (3, 1000, 7), (5, -6, -2), (2, 2, 1), (4, 0, 1), (0, 4, -3)]
    {
        let is_before = |&at: &i32| if step > 0 { at < stop } else { at > stop };
        let expected = Vec::from_iter((0..).map(|k| start + k * step).take_while(is_before));
        let found = arange(start, stop, step)?;
        assert_eq!(found.to_vec()?, expected);
        record!(arange(start, stop, step; dtype = "int32") => found);
    }
    assert_eq!(arange(i64::MIN, i64::MAX, i64::MAX)?.to_vec()?, [i64::MIN, -1, i64::MAX - 1]);
    Ok(())
}

#[test]
fn a_range_of_floats_has_numpys_length() -> Result<()> {
    let inf = f64::INFINITY;
    let ranges =
        [(0.0, 1.0, 0.1, 10), (1.0, 1.3, 0.1, 4), (2.0, -1.0, -0.75, 4), (1.0, 0.0, 0.5, 0)];
    for (start, stop, step, len) in ranges.into_iter().chain([(1.0, 2.0, inf, 1)]) {
        let found = arange(start, stop, step)?;
        assert_eq!(found.len(), len);
        let mut expected = start;
        for value in found.to_vec()? {
            assert!((value - expected).abs() < 1e-14, "{value} for {expected}");
            expected += step;
        }
        record!(arange(start, stop, step) => found);
    }
    assert_eq!(arange(0.0f32, 1.0, 0.1)?.len(), 10);
    Ok(())
}

#[test]
fn a_range_without_an_end_is_an_error() {
    assert_eq!(
        refusal(arange(0, 5, 0)),
        "arange: cannot go from 0 to 5 in steps of 0: the step is zero"
    );
    assert!(refusal(arange(0.0, f64::NAN, 1.0)).ends_with("NaN"));
    assert!(refusal(arange(0.0, f64::INFINITY, 1.0)).ends_with("too many steps"));
}

#[test]
fn linspace_has_both_ends_exactly() -> Result<()> {
    assert_eq!(linspace(1.0f32, 0.0, 5)?.to_vec()?, [1.0, 0.75, 0.5, 0.25, 0.0]);
    for n in [0, 1, 2, 50] {
        let found = linspace(0.1f64, 0.7, n)?;
        let values = found.to_vec()?;
        assert_eq!((values.len(), values.first()), (n, (n > 0).then_some(&0.1)));
        assert!(n < 2 || values[n - 1] == 0.7);
        record!(linspace(0.1f64, 0.7f64; num = n) => found);
    }
    Ok(())
}

#[test]
fn arrays_of_any_layout_join_along_any_axis() -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    for axis in 0..3 {
        let mut longer = [3, 4, 2];
        longer[axis] += 2;
        let [a, b, c] =
            [[3, 4, 2], longer, [3, 4, 2]].map(|shape| arranged(rng, &shape, |rng| rng.i32(..)));
        let (own, border) = (
            |x: &kernsmith_tests::layouts::Arranged<i32>| x.view().to_owned().unwrap(),
            a.view().shape()[axis],
        );

        let joined = concatenate(&[a.view(), b.view()], axis as isize - 3)?;
        let expected =
            coordinates(joined.shape()).map(|mut at| match at[axis].checked_sub(border) {
                Some(rest) => {
                    at[axis] = rest;
                    b.at(&at)
                }
                None => a.at(&at),
            });
        assert_eq!(joined.to_vec()?, Vec::from_iter(expected));
        record!(concatenate(own(&a), own(&b); axis = axis) => joined);

        let stacked = stack(&[a.view(), c.view()], axis as isize + 1)?;
        let expected =
            coordinates(stacked.shape()).map(|mut at| [&a, &c][at.remove(axis + 1)].at(&at));
        assert_eq!(stacked.to_vec()?, Vec::from_iter(expected));
        record!(stack(own(&a), own(&c); axis = axis + 1) => stacked);
    }
    let (one, none) = (vector(&[Triple { halves: [1, 2, 3] }]), vector(&[]));
    assert_eq!(concatenate(&[none.view(), one.view(), one.view()], 0)?.to_vec()?, [one.item()?; 2]);
    Ok(())
}

#[test]
fn shapes_that_do_not_join_are_named() -> Result<()> {
    let (a, b) = (Array::<f32>::zeros([2, 3])?, Array::zeros([2, 1])?);
    assert_eq!(
        refusal(concatenate(&[a.view(), b.view()], 0)),
        "concatenate: array 0 has shape [2, 3], and array 1 has [2, 1]: they may differ only along axis 0"
    );
    assert!(
        refusal(stack(&[a.view(), b.view()], 1)).starts_with("stack: array 0 has shape [2, 3]")
    );
    assert_eq!(refusal(stack(&[a.view()], 3)), "stack: axis 3 is out of range for shape [2, 3]");
    assert_eq!(refusal(concatenate::<f32>(&[], 0)), "concatenate: there are no arrays");
    Ok(())
}
