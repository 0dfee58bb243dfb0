//! Calls a kernel on lanes with random views, and its `body` on each of their lanes.

#![allow(dead_code, reason = "a small batch may not have each kind")]

use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Error, Lane, Number, Result, View};

use crate::compare::quietly;
use crate::layouts::{Arranged, Arrangement, coordinates, ragged_shape};

type Body<X, Y, R> = fn(&Lane<X>, &Lane<Y>, u64) -> (Option<Lane<R>>, Option<u64>);
type Arrays<R> = Result<(Option<Array<R>>, Option<Array<u64>>)>;
type Kernel<X, Y, R, Along> = fn(View<X>, View<Y>, View<u64>, &Along) -> Arrays<R>;

/// The inputs of one call.
struct Call<X, Y> {
    x: Arranged<X>,
    y: Arranged<Y>,
    i: Arranged<u64>,
}

/// The coordinates of a lane among the lanes, and those of its elements, with their places in C order.
type Places = (Vec<usize>, Vec<(usize, Vec<usize>)>);

pub fn along_axes<X: Number, Y: Number, R: Number>(
    body: Body<X, Y, R>,
    kernel: Kernel<X, Y, R, [usize]>,
) {
    let mut rng = Rng::with_seed(0);
    let rows = [[300, 1], [70, 5], [40, 128], [9, 1000], [3, 4096], [2, 20_011], [1, 70_001]];
    let mut cases = Vec::from_iter(rows.map(|shape| (shape.to_vec(), vec![1], true)));
    cases.extend((0..24).map(|k| {
        let rank = rng.usize(1..=3);
        let shape = ragged_shape(&mut rng, rank, [20, 500, 6000][k % 3]);
        (shape, (0..rank).filter(|_| rng.u8(..5) < 3).collect(), false)
    }));
    for (shape, axes, is_dense) in cases {
        let kept = |of: &[usize]| {
            Vec::from_iter((0..of.len()).filter(|axis| !axes.contains(axis)).map(|axis| of[axis]))
        };
        let mut lanes = Vec::from_iter(coordinates(&kept(&shape)).map(|at| (at, Vec::new())));
        for (place, at) in coordinates(&shape).enumerate() {
            let outer = kept(&at).into_iter().zip(kept(&shape));
            lanes[outer.fold(0, |lane, (k, extent)| lane * extent + k)].1.push((place, at));
        }
        let stretched = shape.iter().map(|&extent| if rng.u8(..5) == 0 { 1 } else { extent });
        let shapes = [shape.clone(), stretched.collect(), kept(&shape)];
        let call = Call::new(&mut rng, shapes, is_dense);
        let found = kernel(call.x.view(), call.y.view(), call.i.view(), &axes);
        call.check(body, found, &lanes, shape.iter().product(), (&shape, &axes));
    }
}

pub fn between_offsets<X: Number, Y: Number, R: Number>(
    body: Body<X, Y, R>,
    kernel: Kernel<X, Y, R, Array<i32>>,
) {
    let mut rng = Rng::with_seed(0);
    for (count, lengths) in [(9, 0..2), (300, 1..4), (50, 1..300), (99, 0..40), (2, 9000..30_000)] {
        let mut offsets = vec![rng.usize(..4)];
        (0..count).for_each(|k| offsets.push(offsets[k] + rng.usize(lengths.clone())));
        let lane = |k: usize| (offsets[k]..offsets[k + 1]).map(|at| (at, vec![at])).collect();
        let (lanes, len) =
            (Vec::from_iter((0..count).map(|k| (vec![k], lane(k)))), offsets[count] + 2);
        let call = Call::new(&mut rng, [vec![len], vec![len], vec![count]], false);
        let offsets = Vec::from_iter(offsets.iter().map(|&offset| offset as i32));
        let offsets = Array::from_slice(&offsets, [count + 1]).unwrap();
        let found = kernel(call.x.view(), call.y.view(), call.i.view(), &offsets);
        call.check(body, found, &lanes, len, (count, lengths));
    }
}

impl<X: Number, Y: Number> Call<X, Y> {
    fn new(rng: &mut Rng, shapes: [Vec<usize>; 3], is_dense: bool) -> Self {
        let [x, y, i] = shapes.map(|shape| match is_dense {
            true => Arrangement::dense(&shape, 0),
            false => Arrangement::random(rng, &shape),
        });
        let mut word = || rng.i64(..) >> (8 * rng.u32(..8));
        Self {
            x: Arranged::new(x, || word().cast()),
            y: Arranged::new(y, || word().cast()),
            i: Arranged::new(i, || word().cast()),
        }
    }

    /// A returned lane has `len` elements in all.
    fn check<R: Number>(
        &self,
        body: Body<X, Y, R>,
        found: Arrays<R>,
        lanes: &[Places],
        len: usize,
        case: impl Debug,
    ) {
        let (elements, words) = found.unwrap_or_else(|error| panic!("{case:?}: {error}"));
        let found = (elements.map(|all| all.to_vec()), words.map(|all| all.to_vec()));
        let (mut elements, mut words) = (vec![R::ZERO; len], Vec::new());
        for (lane, places) in lanes {
            let x = Vec::from_iter(places.iter().map(|(_, at)| self.x.at(at))).into();
            let y = Vec::from_iter(places.iter().map(|(_, at)| self.y.at(at))).into();
            let Ok((returned, word)) = quietly(|| body(&x, &y, self.i.at(lane))) else {
                assert!(places.is_empty(), "{case:?}: the body panics");
                let error = found.1.and_then(Result::err);
                return assert!(matches!(error, Some(Error::KernelPanicked { .. })), "{case:?}");
            };
            let returned = places.iter().zip(returned.iter().flat_map(Lane::to_vec));
            returned.for_each(|((place, _), element)| elements[*place] = element);
            words.extend(word);
        }
        found.0.into_iter().for_each(|found| assert_same(found, &elements, &case));
        found.1.into_iter().for_each(|found| assert_same(found, &words, &case));
    }
}

fn assert_same<T: Number>(found: Result<Vec<T>>, expected: &[T], case: impl Debug) {
    let found = found.unwrap_or_else(|error| panic!("{case:?}: only the kernel fails: {error}"));
    assert_eq!(found.len(), expected.len(), "{case:?}");
    let is_nan = |value: &T| value.cast::<f64>().is_nan();
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let are_same = found == expected || is_nan(found) && is_nan(expected);
        assert!(are_same, "{case:?}: element {at} is {found}, not {expected}");
    }
}
