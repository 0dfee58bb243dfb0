//! Masks, and the first keys of a sort.

use std::cmp::Ordering;
use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Compiled, Element, Result, f16};
use kernsmith_kernels::Order::{self, Ascending, Descending};
use kernsmith_kernels::{SortKey, extract, flatnonzero, top_k};
use kernsmith_tests::layouts::coordinates;

use crate::{Triple, arranged, refusal, vector};

#[test]
fn a_mask_keeps_elements_of_any_size_in_order() -> Result<()> {
    fn check<T: Element + PartialEq + Debug>(draw: fn(&mut Rng) -> T) -> Result<[Array<T>; 2]> {
        let (rng, shape) = (&mut Rng::with_seed(4), [70, 90]);
        let (mask, x) = (arranged(rng, &shape, Rng::bool), arranged(rng, &shape, draw));
        let kept = coordinates(&shape).filter(|at| mask.at(at)).map(|at| x.at(&at));
        let found = extract(mask.view(), x.view())?;
        assert_eq!(found.to_vec()?, Vec::from_iter(kept));
        Ok([x.view().to_owned()?, found])
    }
    check(|rng| rng.u8(..))?;
    check(Rng::f64)?;
    check(|rng| Triple { halves: [(); 3].map(|()| rng.u16(..)) })?;
    let [x, found] = check(Rng::f32)?;
    let mask = arranged(&mut Rng::with_seed(4), x.shape(), Rng::bool).view().to_owned()?;
    record!(extract(mask, x) => found);

    let x = Array::from_slice(&[1, 2, 3, 4], [2, 2])?;
    assert_eq!(extract(&vector(&[false, true]), &x)?.to_vec()?, [2, 4]);
    assert_eq!(
        refusal(extract(&vector(&[true; 3]), &x)),
        "extract: shapes do not broadcast: `mask` is [3], `x` is [2, 2]"
    );
    Ok(())
}

#[test]
fn nan_is_not_zero_and_minus_zero_is() -> Result<()> {
    let x = Array::from_slice(&[0.0, f32::NAN, -0.0, 1e-45, 0.0, -2.0], [2, 3])?;
    assert_eq!(flatnonzero(x.t())?.to_vec()?, [1, 2, 5]);
    assert_eq!(flatnonzero(&vector(&[false, true]))?.to_vec()?, [1]);
    record!(flatnonzero(x) => flatnonzero(&x)?);
    Ok(())
}

/// Compares with a stable sort of each lane. `value` orders the keys, and tells the zeros apart.
fn check_top<T>(
    shape: [usize; 2],
    axis: usize,
    k: usize,
    draw: fn(&mut Rng) -> T,
    value: fn(T) -> f64,
) -> Result<()>
where
    T: SortKey + Debug,
    top_k: Compiled<(T,)>,
{
    let rng = &mut Rng::with_seed(k as u64);
    let data = Vec::from_iter((0..shape[0] * shape[1]).map(|_| draw(rng)));
    let x = Array::from_slice(&data, shape)?;
    for order in [Ascending, Descending] {
        let (keys, positions) = top_k(&x, k, axis as isize, order)?;
        let by_lane = |x: &Array<T>| if axis == 0 { x.t().to_vec() } else { x.to_vec() };
        let found = (
            by_lane(&keys)?,
            if axis == 0 { positions.t().to_vec()? } else { positions.to_vec()? },
        );
        let mut expected = (Vec::new(), Vec::new());
        for lane in by_lane(&x)?.chunks(shape[axis]) {
            let mut sorted = Vec::from_iter(lane.iter().map(|&key| value(key)).zip(0..));
            sorted.sort_by(|a, b| compare(a.0, b.0, order));
            expected.extend(sorted[..k].iter().map(|&(key, at)| (key.to_bits(), at)));
        }
        let bits = Vec::from_iter(found.0.into_iter().map(|key| value(key).to_bits()));
        assert_eq!((bits, found.1), expected, "{k} of {shape:?} along {axis}, {order:?}");
        assert_eq!((keys.shape()[axis], positions.shape()), (k, keys.shape()));
        if order == Ascending && data.len() < 1000 {
            record!(top_k(x; k = k, axis = axis) => keys, positions);
        }
    }
    Ok(())
}

fn compare(a: f64, b: f64, order: Order) -> Ordering {
    let numbers = if order == Ascending { a.partial_cmp(&b) } else { b.partial_cmp(&a) };
    numbers.unwrap_or(a.is_nan().cmp(&b.is_nan()))
}

fn awkward(rng: &mut Rng) -> f32 {
    [f32::NAN, -f32::NAN, 0.0, -0.0, 1.0, -1.0, f32::INFINITY][rng.usize(..7)]
}

#[test]
fn top_k_is_the_start_of_the_stable_sort() -> Result<()> {
    for (axis, k) in [(1, 0), (1, 1), (1, 17), (1, 40), (0, 2), (0, 5)] {
        check_top([5, 40], axis, k, awkward, f64::from)?;
    }
    let x = Array::<f32>::zeros([0, 3])?;
    assert_eq!(top_k(&x, 2, 1, Ascending)?.1.shape(), [0, 2]);
    assert_eq!(
        refusal(top_k(&x, 4, -1, Ascending)),
        "top_k: k is 4, which is more than axis 1 of shape [0, 3] has"
    );
    Ok(())
}

#[test]
fn top_k_of_long_rows_loses_no_tie_and_no_tail() -> Result<()> {
    let mostly_nan = |rng: &mut Rng| if rng.u16(..9000) == 0 { awkward(rng) } else { f32::NAN };
    let mostly_zero = |rng: &mut Rng| {
        if rng.u16(..9000) == 0 { awkward(rng) } else { [0.0, -0.0][rng.usize(..2)] }
    };
    check_top([1, 70_001], 1, 100, Rng::f32, f64::from)?;
    check_top([1, 66_000], 1, 30, mostly_nan, f64::from)?;
    check_top([2, 33_333], 1, 30, mostly_zero, f64::from)?;
    check_top([335, 200], 0, 3, |rng| rng.i64(-200..200), |key| key as f64)?;
    check_top([1, 70_001], 1, 9, |rng| rng.i8(..).saturating_sub(rng.i8(0..)), f64::from)?;
    check_top([3, 22_222], 1, 50, |rng| f16::from_f32(rng.f32() - 0.5), f64::from)
}
