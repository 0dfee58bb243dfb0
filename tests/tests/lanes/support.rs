//! Random calls, and the lanes that they have.

use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Element, Lane};
use kernsmith_tests::layouts::{Arranged, Arrangement, coordinates, ragged_shape};

/// A shape, and the axes of its lanes.
#[derive(Debug)]
pub struct Case {
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
}

impl Case {
    pub fn random(rng: &mut Rng) -> Self {
        let (rank, size) = (rng.usize(1..=4), [20, 500, 20_000][rng.usize(0..3)]);
        let shape = ragged_shape(rng, rank, size);
        Self { axes: (0..rank).filter(|_| rng.bool()).collect(), shape }
    }

    /// The shape without the lanes' axes.
    pub fn kept(&self) -> Vec<usize> {
        let kept = (0..self.shape.len()).filter(|axis| !self.axes.contains(axis));
        kept.map(|axis| self.shape[axis]).collect()
    }

    /// The coordinates of each lane's elements.
    pub fn lanes(&self) -> Vec<Vec<Vec<usize>>> {
        let kept = self.kept();
        let mut lanes = vec![Vec::new(); kept.iter().product()];
        for at in coordinates(&self.shape) {
            let outer = (0..at.len()).filter(|axis| !self.axes.contains(axis));
            lanes[outer.fold(0, |number, axis| number * self.shape[axis] + at[axis])].push(at);
        }
        lanes
    }
}

/// Small integers in a view of any strides.
pub fn arranged(rng: &mut Rng, shape: &[usize]) -> Arranged<i32> {
    Arranged::new(Arrangement::random(rng, shape), || rng.i32(-99..100))
}

/// `shape`, with some extents made one.
pub fn shrunk(rng: &mut Rng, shape: &[usize]) -> Vec<usize> {
    shape.iter().map(|&extent| if rng.u8(..4) == 0 { 1 } else { extent }).collect()
}

pub fn lane_at(array: &Arranged<i32>, places: &[Vec<usize>]) -> Lane<i32> {
    Lane::from(Vec::from_iter(places.iter().map(|at| array.at(at))))
}

/// Rows of small integers, on the device and as lanes.
pub fn rows(seed: u64, count: usize, len: usize) -> (Array<i32>, Vec<Lane<i32>>) {
    let mut rng = Rng::with_seed(seed);
    let values = Vec::from_iter((0..count * len).map(|_| rng.i32(-99..100)));
    let lanes = (0..count).map(|row| Lane::from(values[row * len..][..len].to_vec())).collect();
    (Array::from_slice(&values, [count, len]).unwrap(), lanes)
}

#[track_caller]
pub fn assert_same<T: Element + PartialEq + Debug>(
    found: &Array<T>,
    expected: impl IntoIterator<Item = T>,
    case: impl Debug,
) {
    let (found, expected) = (found.to_vec().unwrap(), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len(), "the lengths differ: {case:?}");
    if let Some(at) = (0..found.len()).find(|&at| found[at] != expected[at]) {
        panic!("element {at} is {:?}, not {:?}: {case:?}", found[at], expected[at]);
    }
}
