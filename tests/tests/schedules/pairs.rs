//! Folds over all pairs of structs, as lane kernels. `reductions` has the string kernels.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Device, Element, Lane, Result, kernel, s};
use kernsmith_tests::forcing::force;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Colour([u8; 3]);

/// Too large for a whole stage or a run of several, and no multiple of a wide load.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Record([u32; 19]);

/// The distance to the nearest colour of a palette, and the first index that has it.
#[kernel]
fn nearest(me: Colour, palette: &Lane<Colour>) -> (i32, u32) {
    let distances = palette.enumerate().map(|(k, other)| {
        let apart = |part: usize| (i32::from(me.0[part]) - i32::from(other.0[part])).abs();
        (apart(0) + apart(1) + apart(2), k as u32)
    });
    distances.reduce_ordered((i32::MAX, 0), |a, b| if b.0 < a.0 { b } else { a })
}

#[kernel]
fn matches(me: Record, all: &Lane<Record>, salt: u32) -> u32 {
    let scores = all.map(|other| {
        let mut score = salt;
        for k in 0..19 {
            score = score.wrapping_mul(3) ^ me.0[k].wrapping_add(other.0[k]);
        }
        score
    });
    scores.reduce(0, |a, b| a.wrapping_add(b))
}

fn sizes(rng: &mut Rng) -> (usize, usize) {
    [(rng.usize(1..300), rng.usize(2..40)), (rng.usize(1..40), rng.usize(500..1100))]
        [rng.usize(0..2)]
}

#[test]
fn the_first_of_the_nearest_is_found() {
    force(Entry::ReducePairs, 16, |rng| {
        let (results, steps) = sizes(rng);
        let is_reversed = rng.bool();
        let mut colours =
            |len| Vec::from_iter((0..len).map(|_| Colour([(); 3].map(|()| rng.u8(0..9)))));
        let (pixels, mut palette) = (colours(results), colours(steps));
        let x = Array::from_slice(&pixels, [results]).unwrap();
        let y = Array::from_slice(&palette, [steps]).unwrap();
        let y = if is_reversed { y.slice(s![..;-1]).unwrap() } else { y.view() };
        if is_reversed {
            palette.reverse();
        }

        let (distances, indices) = nearest(&x, y, 0).unwrap();
        let found = distances.to_vec().unwrap().into_iter().zip(indices.to_vec().unwrap());
        let expected = pixels.iter().map(|me| {
            let distance =
                |other: &Colour| (0..3).map(|k| i32::from(me.0[k].abs_diff(other.0[k]))).sum();
            palette.iter().map(distance).zip(0..).min().unwrap()
        });
        assert!(found.eq(expected), "{results} by {steps}");
    });
}

#[test]
fn large_structs_and_a_loop() {
    force(Entry::ReducePairs, 8, |rng| {
        let (results, steps) = sizes(rng);
        let mut records =
            |len| Vec::from_iter((0..len).map(|_| Record([(); 19].map(|()| rng.u32(..)))));
        let (mine, all) = (records(results), records(steps));
        let x = Array::from_slice(&mine, [results]).unwrap();
        let found = matches(&x, &Array::from_slice(&all, [steps]).unwrap(), 5, 0).unwrap();
        let all = Lane::from(all);
        let expected = Vec::from_iter(mine.iter().map(|&me| matches::body(me, &all, 5)));
        assert_eq!(found.to_vec().unwrap(), expected, "{results} by {steps}");
    });
}

#[test]
fn only_calls_with_many_results_are_swept() -> Result<()> {
    let (many, few) = (Array::<Colour>::zeros([1000])?, Array::<Colour>::zeros([3])?);
    let is_swept = |me| nearest::explain(me, &many, 0).map(|how| how.schedule() == "pairs");
    assert_eq!(is_swept(&many)?, Device::current()?.is_cuda());
    assert!(!is_swept(&few)?);
    Ok(())
}
