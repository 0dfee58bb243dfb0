//! Each schedule of lane kernels, with teams and crews of every size, against the kernels' bodies.

use fastrand::Rng;
use kernsmith::__private::testing::Entry;
use kernsmith::{Array, Device, Error, Lane, kernel};
use kernsmith_tests::forcing::force;
use kernsmith_tests::layouts::{Arranged, Arrangement};

/// Lanes differ in the folds that they take. No element is zero, and 77 panics.
#[kernel]
fn mixed(x: &Lane<i16>, w: &Lane<i16>) -> (Lane<i16>, u32) {
    let x = x.map(|v| {
        assert!(v != 0 && v != 77);
        v as u32
    });
    let w = w.map(|v| v as u32);
    let mut digest = x.dot(&w);
    if digest & 1 == 0 {
        let affine = |a: (u32, u32), b: (u32, u32)| (a.0 * b.0, a.1 * b.0 + b.1);
        digest = x.map(|v| (v | 1, v)).reduce_ordered((1, 0), affine).1;
    }
    let sums = x.scan(|a, b| a + b);
    let all = sums.zip(&x).zip(&w).enumerate();
    (all.map(|(k, ((sum, v), w))| ((sum ^ digest ^ k as u32) + v * w) as i16), digest)
}

#[kernel(segmented)]
fn ranked(x: &Lane<i16>) -> (Lane<i16>, i16) {
    let total = x.sum();
    (x.scan(|a, b| a + b).zip(x).map(|(sum, v)| (total - sum) ^ v), total)
}

/// What `mixed` gives for a lane of elements and weights.
fn expected(lane: &[[i16; 2]]) -> (Vec<i16>, u32) {
    let words = || lane.iter().map(|pair| pair.map(|v| v as u32));
    let mut digest = words().fold(0u32, |sum, [v, w]| sum.wrapping_add(v.wrapping_mul(w)));
    if digest & 1 == 0 {
        digest = words().fold(0, |hash, [v, _]| hash.wrapping_mul(v | 1).wrapping_add(v));
    }
    let mut sum = 0u32;
    let results = words().zip(0..).map(|([v, w], k)| {
        sum = sum.wrapping_add(v);
        (sum ^ digest ^ k).wrapping_add(v.wrapping_mul(w)) as i16
    });
    (results.collect(), digest)
}

/// Runs `mixed` along the last of three axes, with the layouts of its two inputs and its lane.
fn check(rng: &mut Rng, shape: [usize; 3], layouts: [Arrangement; 3]) {
    let [x, w, mut y] = layouts.map(|it| Arranged::new(it, || rng.i16(100..) ^ -rng.i16(0..2)));
    let mut digests = Array::zeros([shape[0], shape[1]]).unwrap();
    mixed::into(x.view(), w.view(), -1, y.view_mut(), &mut digests).unwrap();
    for (k, digest) in digests.to_vec().unwrap().into_iter().enumerate() {
        let at = |j| [k / shape[1], k % shape[1], j];
        let lane = expected(&Vec::from_iter((0..shape[2]).map(|j| [x.at(&at(j)), w.at(&at(j))])));
        assert_eq!(digest, lane.1, "lane {k} of {shape:?}");
        lane.0.into_iter().enumerate().for_each(|(j, value)| y.expect(&at(j), value));
    }
    y.check(|| format!("{shape:?}"));
}

/// Lanes of up to `2^bits` elements, and one more, of which a row of lanes has about `row`.
fn lanes_match_the_reference(entry: Entry, bits: usize, row: usize) {
    force(entry, 48, |rng| {
        let len = (1 << rng.usize(1..=bits)) + rng.usize(0..3) - 1;
        let shape = [rng.usize(1..3), rng.usize(1..3 + row / len), len];
        let weights = if rng.bool() { shape } else { [1, 1, len] };
        let layouts = [shape, weights, shape].map(|shape| match rng.u8(..3) {
            0 => Arrangement::dense(&shape, 0),
            1 => Arrangement::dense(&shape, rng.usize(..16)),
            _ => Arrangement::random(rng, &shape),
        });
        check(rng, shape, layouts);
    });
}

#[test]
fn short_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LaneShort, 6, 1000);
}

#[test]
fn packed_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LanePacked, 11, 300);
}

#[test]
fn ragged_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LaneRagged, 11, 300);
}

#[test]
fn whole_lanes_match_the_reference() {
    force(Entry::LaneWhole, 48, |rng| {
        let len = (2 << rng.usize(..11)) + rng.usize(0..3);
        let shape = [rng.usize(1..3), rng.usize(2..4 + 600 / len), len];
        let padded =
            |shape: [usize; 3]| Arrangement::dense(&shape, rng.usize(..16)).padded(rng.usize(..3));
        let layouts = [shape, [1, 1, len], shape].map(padded);
        check(rng, shape, layouts);
    });
}

#[test]
fn strided_lanes_match_the_reference() {
    lanes_match_the_reference(Entry::LaneStrided, 11, 300);
}

#[test]
fn scattered_lanes_are_gathered_first() {
    let (rng, shape) = (&mut Rng::with_seed(1), [3, 1800, 49]);
    let layouts = [Arrangement::dense(&shape, 1).innermost(0), Arrangement::dense(&[1, 1, 49], 0)];
    let [x, w] = layouts.clone().map(|layout| Arranged::new(layout, || 1i16));
    let explanation = mixed::explain(x.view(), w.view(), -1).unwrap();
    let is_copied = explanation.reason().contains("copied");
    assert_eq!(is_copied, Device::current().unwrap().is_cuda(), "{explanation}");
    let [x, w] = layouts;
    check(rng, shape, [x, w, Arrangement::dense(&shape, 0)]);
}

#[test]
fn a_panic_on_one_thread_ends_its_whole_crew() {
    for entry in [Entry::LanePacked, Entry::LaneStrided] {
        force(entry, 8, |rng| {
            let mut values = vec![1i16; 3 * 700];
            values[rng.usize(..3 * 700)] = 77;
            let x = Array::from_slice(&values, [3, 700]).unwrap();
            let error = mixed(&x, &x, 1).and_then(|(y, _)| y.to_vec()).unwrap_err();
            assert!(matches!(error, Error::KernelPanicked { .. }), "{error}");
        });
    }
}

fn ragged_offsets(rng: &mut Rng) -> Vec<i64> {
    let mut offsets = vec![rng.i64(..).rem_euclid(5)];
    let (most, kinds) = if rng.bool() { (60, 8) } else { (900, 4) };
    for _ in 0..rng.usize(0..most) {
        let longest = [1, 9, 9, 40, 100, 300, 300, 6000][rng.usize(..kinds)];
        offsets.push(offsets[offsets.len() - 1] + rng.i64(0..=longest));
    }
    offsets
}

#[test]
fn segments_of_every_size_match_the_reference() {
    force(Entry::LaneSegments, 16, |rng| {
        let offsets = ragged_offsets(rng);
        let len = offsets[offsets.len() - 1] as usize + rng.usize(1..4);
        let x = Arranged::new(Arrangement::random(rng, &[len]), || rng.i16(..));
        let (mut lanes, mut totals) = (vec![0; len], Vec::new());
        for ends in offsets.windows(2) {
            let mut after = 0i16;
            for k in (ends[0] as usize..ends[1] as usize).rev() {
                let v = x.at(&[k]);
                (lanes[k], after) = (after ^ v, after.wrapping_add(v));
            }
            totals.push(after);
        }
        let found =
            ranked(x.view(), &Array::from_slice(&offsets, [offsets.len()]).unwrap()).unwrap();
        assert!(found.0.to_vec().unwrap() == lanes, "{offsets:?}");
        assert_eq!(found.1.to_vec().unwrap(), totals, "{offsets:?}");
    });
}
