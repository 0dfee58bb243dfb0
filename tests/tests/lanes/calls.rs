//! The call forms of a body that a team runs.

use fastrand::Rng;
use kernsmith::{Array, Axes, InPlace, Lane, Position, Result, kernel};
use kernsmith_tests::layouts::coordinates;
use kernsmith_tests::samples::vector;

use crate::support::{Case, arranged, assert_same, lane_at, rows, shrunk};

#[kernel]
pub fn centre(x: &Lane<i32>, w: &Lane<i32>, shift: i32) -> (Lane<i32>, i32) {
    let total = x.dot(w);
    let moved = x.enumerate().map(|(k, v)| v - total % 7 + k as i32 * shift);
    (moved.clone(), moved.sum() ^ total)
}

#[kernel]
fn tally(x: &Lane<i32>, scale: i32, so_far: &mut i32, at: Position) -> u32 {
    *so_far += (x.max() - x.min()) * scale;
    (at.linear() * 100 + at.axis(0) * 10 + x.len()) as u32
}

#[test]
fn any_axes_and_strides_give_what_the_body_does() -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for _ in 0..120 {
        let case = Case::random(&mut rng);
        let (kept, narrow) = (case.kept(), shrunk(&mut rng, &case.shape));
        let few = shrunk(&mut rng, &kept);
        let [x, w, shift, mut y, mut z] =
            [&case.shape, &narrow, &few, &case.shape, &kept].map(|shape| arranged(&mut rng, shape));
        centre::into(x.view(), w.view(), shift.view(), &case.axes, y.view_mut(), z.view_mut())?;
        for (places, outer) in case.lanes().iter().zip(coordinates(&kept)) {
            let (lane, total) =
                centre::body(&lane_at(&x, places), &lane_at(&w, places), shift.at(&outer));
            places.iter().zip(lane.to_vec()).for_each(|(at, value)| y.expect(at, value));
            z.expect(&outer, total);
        }
        y.check(|| format!("{case:?}"));
        z.check(|| format!("{case:?}"));
    }
    Ok(())
}

#[test]
fn keepdims_changes_only_the_elements_that_are_allocated() -> Result<()> {
    let x = Array::<i32>::zeros([2, 3, 4])?;
    let (lane, total) = centre(&x, 1, 0, Axes::from([0, 2]).keepdims())?;
    assert_eq!((lane.shape(), total.shape()), (&[2, 3, 4][..], &[1, 3, 1][..]));
    let (mut lane, mut total) = (lane, Array::zeros([3])?);
    centre::into(&x, 1, 0, Axes::from([0, 2]).keepdims(), &mut lane, &mut total)
}

#[test]
fn a_lane_can_be_replaced_in_place() -> Result<()> {
    for len in [5, 1000, 70_001] {
        let ((mut x, lanes), mut totals) = (rows(2, 3, len), Array::zeros([3])?);
        centre::into(InPlace, 2, 1, -1, &mut x, &mut totals)?;
        let twos = Lane::from(vec![2; len]);
        assert_same(&x, lanes.iter().flat_map(|lane| centre::body(lane, &twos, 1).0.to_vec()), len);
    }
    Ok(())
}

#[test]
fn over_gives_values_a_shape() -> Result<()> {
    let (lane, total) = centre::over([2, 4], 3, 2, 10, 1)?;
    let expected = centre::body(&Lane::from(vec![3; 4]), &Lane::from(vec![2; 4]), 10);
    assert_same(&lane, expected.0.to_vec().repeat(2), ());
    assert_same(&total, [expected.1; 2], ());
    Ok(())
}

#[test]
fn plain_arguments_stretch_the_results_and_positions_count_those() -> Result<()> {
    let x = Array::from_slice(&[1, 5, 2, 0, 9, 3], [2, 3])?;
    let (scales, mut so_far) = (vector(&[1, 10, 100]), Array::from_slice(&[1; 6], [3, 2])?);
    let places = tally(&x, scales.insert_axis(1)?, &mut so_far, -1)?;
    assert_eq!(so_far.to_vec()?, [5, 10, 41, 91, 401, 901]);
    assert_eq!(places.to_vec()?, [3, 103, 213, 313, 423, 523]);
    Ok(())
}

#[test]
fn seventy_thousand_lanes_are_each_run() -> Result<()> {
    let ((x, lanes), ones) = (rows(3, 70_000, 3), Lane::from(vec![1; 3]));
    assert_same(
        &centre(&x, 1, 2, -1)?.1,
        lanes.iter().map(|lane| centre::body(lane, &ones, 2).1),
        (),
    );
    Ok(())
}

#[test]
fn explain_names_the_kernel_and_a_schedule() -> Result<()> {
    let explanation = centre::explain(&rows(4, 8, 100).0, 1, 0, -1)?;
    assert!(
        explanation.to_string().contains("centre") && !explanation.schedule().is_empty(),
        "{explanation}"
    );
    Ok(())
}
