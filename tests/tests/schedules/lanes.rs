//! Each schedule of lane kernels, with teams and crews of every size, against the kernels' bodies.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Error, Lane, kernel};
use kernsmith_tests::forcing::force;
use kernsmith_tests::layouts::{Arranged, Arrangement};

/// Lanes differ in the folds that they take. No element is zero, and 77 panics.
#[kernel]
fn mixed(x: &Lane<i16>) -> (Lane<i16>, u32) {
    let x = x.map(|v| {
        assert!(v != 0 && v != 77);
        v as u32
    });
    let mut digest = x.sum();
    if digest & 1 == 0 {
        let affine = |a: (u32, u32), b: (u32, u32)| (a.0 * b.0, a.1 * b.0 + b.1);
        digest = x.map(|v| (v | 1, v)).reduce_ordered((1, 0), affine).1;
    }
    let sums = x.scan(|a, b| a + b);
    (sums.enumerate().map(|(k, v)| (v ^ digest ^ k as u32) as i16), digest)
}

#[kernel(segmented)]
fn ranked(x: &Lane<i16>) -> (Lane<i16>, i16) {
    let total = x.sum();
    (x.scan(|a, b| a + b).map(|v| total - v), total)
}

/// What `mixed` gives for a lane.
fn expected(lane: &[i16]) -> (Vec<i16>, u32) {
    let words = || lane.iter().map(|&v| v as u32);
    let mut digest = words().fold(0, u32::wrapping_add);
    if digest & 1 == 0 {
        digest = words().fold(0, |hash, v| hash.wrapping_mul(v | 1).wrapping_add(v));
    }
    let mut sum = 0u32;
    let prefixes = words().zip(0..).map(|(v, k)| {
        sum = sum.wrapping_add(v);
        (sum ^ digest ^ k) as i16
    });
    (prefixes.collect(), digest)
}

fn lanes_match_the_reference(entry: Entry) {
    force(entry, 40, |rng| {
        let len = (1 << rng.usize(1..12)) + rng.usize(0..3) - 1;
        let shape = [rng.usize(1..3), rng.usize(1..3 + 300 / len), len];
        let x = Arranged::new(Arrangement::random(rng, &shape), || rng.i16(100..) ^ -rng.i16(0..2));
        let (y, digests) = mixed(x.view(), -1).unwrap();
        let (y, digests) = (y.to_vec().unwrap(), digests.to_vec().unwrap());
        for (k, (found, digest)) in y.chunks(len).zip(digests).enumerate() {
            let lane = Vec::from_iter((0..len).map(|j| x.at(&[k / shape[1], k % shape[1], j])));
            assert!((found.to_vec(), digest) == expected(&lane), "lane {k} of {shape:?}");
        }
    });
}

#[test]
fn packed_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LanePacked);
}

#[test]
fn ragged_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LaneRagged);
}

#[test]
fn strided_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LaneStrided);
}

#[test]
fn a_panic_on_one_thread_ends_its_whole_crew() {
    for entry in [Entry::LanePacked, Entry::LaneStrided] {
        force(entry, 8, |rng| {
            let mut values = vec![1i16; 3 * 700];
            values[rng.usize(..3 * 700)] = 77;
            let x = Array::from_slice(&values, [3, 700]).unwrap();
            let error = mixed(&x, 1).and_then(|(y, _)| y.to_vec()).unwrap_err();
            assert!(matches!(error, Error::KernelPanicked { .. }), "{error}");
        });
    }
}

fn ragged_offsets(rng: &mut Rng) -> Vec<i64> {
    let mut offsets = vec![rng.i64(..).rem_euclid(5)];
    for _ in 0..rng.usize(0..60) {
        let longest = [1, 9, 9, 100, 100, 300, 300, 6000][rng.usize(..8)];
        offsets.push(offsets[offsets.len() - 1] + rng.i64(0..=longest));
    }
    offsets
}

#[test]
fn segments_of_every_size_match_the_reference() {
    force(Entry::LaneSegments, 12, |rng| {
        let offsets = ragged_offsets(rng);
        let len = offsets[offsets.len() - 1] as usize + rng.usize(..4);
        let values = Vec::from_iter((0..len).map(|_| rng.i16(..)));
        let (mut lanes, mut totals) = (vec![0; len], Vec::new());
        for ends in offsets.windows(2) {
            let mut after = 0i16;
            for k in (ends[0] as usize..ends[1] as usize).rev() {
                (lanes[k], after) = (after, after.wrapping_add(values[k]));
            }
            totals.push(after);
        }
        let x = Array::from_slice(&values, [len]).unwrap();
        let found = ranked(&x, &Array::from_slice(&offsets, [offsets.len()]).unwrap()).unwrap();
        assert!(found.0.to_vec().unwrap() == lanes, "{offsets:?}");
        assert_eq!(found.1.to_vec().unwrap(), totals, "{offsets:?}");
    });
}
