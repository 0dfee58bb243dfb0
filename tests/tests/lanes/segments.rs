//! `#[kernel(segmented)]`

use fastrand::Rng;
use kernsmith::{Array, Error, Lane, Result, kernel};
use kernsmith_tests::samples::vector;

use crate::support::assert_same;

#[kernel(segmented)]
fn shifted_sum(x: &Lane<i32>, shift: i32) -> i32 {
    x.enumerate().map(|(k, v)| v ^ k as i32).sum() + shift * x.len() as i32
}

#[kernel(segmented)]
fn remainders(x: &Lane<i32>, shift: i32) -> (Lane<i32>, i32) {
    let total = x.sum();
    (x.scan(|a, b| a + b).map(|prefix| total - prefix + shift), total)
}

#[test]
fn each_segment_is_a_lane() -> Result<()> {
    let mut rng = Rng::with_seed(1);
    for (count, longest) in [(0, 1), (1, 1), (500, 3), (100, 300), (3, 100_000)] {
        let mut offsets = vec![rng.i32(0..4)];
        for _ in 0..count {
            offsets.push(offsets[offsets.len() - 1] + rng.i32(0..=longest));
        }
        let values = Vec::from_iter((0..offsets[count] + 2).map(|_| rng.i32(-99..100)));
        let shifts = Vec::from_iter((0..count).map(|_| rng.i32(-9..10)));
        let (mut lanes, mut totals, mut sums) = (vec![0; values.len()], Vec::new(), Vec::new());
        for (ends, &shift) in offsets.windows(2).zip(&shifts) {
            let range = ends[0] as usize..ends[1] as usize;
            let lane = Lane::from(values[range.clone()].to_vec());
            let (rest, total) = remainders::body(&lane, shift);
            lanes[range].copy_from_slice(&rest.to_vec());
            totals.push(total);
            sums.push(shifted_sum::body(&lane, shift));
        }
        let (x, shifts, offsets) = (vector(&values), vector(&shifts), vector(&offsets));
        let found = remainders(&x, &shifts, &offsets)?;
        assert_same(&found.0, lanes, (count, longest));
        assert_same(&found.1, totals, (count, longest));
        assert_same(&shifted_sum(&x, &shifts, &offsets)?, sums, (count, longest));
    }
    Ok(())
}

#[test]
fn lanes_of_two_dimensions_are_not_flattened() -> Result<()> {
    let (x, offsets) = (Array::<i32>::zeros([2, 3])?, vector(&[0, 2]));
    for error in
        [shifted_sum(&x, 0, &offsets).unwrap_err(), remainders(&x, 0, &offsets).unwrap_err()]
    {
        assert!(
            matches!(error, Error::RankMismatch { parameter: "x", expected: 1, found: 2, .. }),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn bad_offsets_are_reported_and_the_next_call_works() -> Result<()> {
    let x = vector(&[1, 2, 3]);
    for offsets in [[0, 2, 1], [0, 1, 4], [-1, 1, 2]].map(|offsets| vector(&offsets)) {
        let error = shifted_sum(&x, 0, &offsets)?.to_vec().unwrap_err().to_string();
        assert!(error.contains("shifted_sum") && error.contains("offset"), "{error}");
        let error = remainders(&x, 0, &offsets)?.1.to_vec().unwrap_err().to_string();
        assert!(error.contains("remainders") && error.contains("offset"), "{error}");
    }
    assert_eq!(remainders(&x, 0, &vector(&[0, 1, 3]))?.0.to_vec()?, [0, 3, 0]);
    Ok(())
}
