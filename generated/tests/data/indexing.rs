//! Gathers, scattered sums and searches.

use std::fmt::Debug;

use fastrand::Rng;
use kernsmith::{Array, Element, Result, Stream, s};
use kernsmith_kernels::{Side, add_at, searchsorted, take, take_along_axis};
use kernsmith_tests::layouts::coordinates;

use crate::{Triple, arranged, fault, refusal, vector};

const SHAPE: [usize; 3] = [3, 5, 4];

fn check_takes<T: Element + PartialEq + Debug>(
    draw: fn(&mut Rng) -> T,
    is_numpys: bool,
) -> Result<()> {
    let rng = &mut Rng::with_seed(2);
    for (axis, len) in SHAPE.map(|len| len as i32).into_iter().enumerate() {
        let x = arranged(rng, &SHAPE, draw);
        let indices = arranged(rng, &[2, 7], |rng| rng.i32(-len..len));
        let taken = take(x.view(), indices.view(), axis as isize)?;
        assert_eq!(taken.shape(), [&SHAPE[..axis], &[2, 7], &SHAPE[axis + 1..]].concat());
        let expected = coordinates(taken.shape()).map(|mut at| {
            at[axis] = indices.at(&at[axis..axis + 2]).rem_euclid(len) as usize;
            at.remove(axis + 1);
            x.at(&at)
        });
        assert_eq!(taken.to_vec()?, Vec::from_iter(expected));

        let mut shape = SHAPE;
        (shape[axis], shape[(axis + 1) % 3]) = (6, 1);
        let along = arranged(rng, &shape, |rng| i64::from(rng.i32(-len..len)));
        let picked = take_along_axis(x.view(), along.view(), axis as isize - 3)?;
        let expected = coordinates(picked.shape()).map(|mut at| {
            at[axis] = along.at(&at).rem_euclid(len.into()) as usize;
            x.at(&at)
        });
        assert_eq!(picked.to_vec()?, Vec::from_iter(expected));
        if is_numpys {
            let x = x.view().to_owned()?;
            record!(take(x, indices.view().to_owned()?; axis = axis) => taken);
            record!(take_along_axis(x, along.view().to_owned()?; axis = axis) => picked);
        }
    }
    Ok(())
}

#[test]
fn elements_of_any_size_are_taken_along_any_axis() -> Result<()> {
    check_takes(|rng| rng.u8(..), true)?;
    check_takes(Rng::f32, true)?;
    check_takes(|rng| rng.i64(..), true)?;
    check_takes(|rng| Triple { halves: [(); 3].map(|()| rng.u16(..)) }, false)
}

#[test]
fn takes_of_odd_shapes() -> Result<()> {
    let x = Array::from_slice(&[0u8, 1, 2, 3, 4, 5, 6, 7, 8], [9])?;
    let misaligned = x.slice(s![1..])?.reshape([2, 4])?;
    assert_eq!(take(misaligned, &Array::full([], -1)?, 0)?.to_vec()?, [5, 6, 7, 8]);
    assert_eq!(take(misaligned, &vector::<i32>(&[]), 1)?.shape(), [2, 0]);
    let indices = Array::from_slice(&[0, 8], [2, 1])?;
    assert_eq!(take_along_axis(x.insert_axis(0)?, &indices, 1)?.to_vec()?, [0, 8]);
    Ok(())
}

#[test]
fn an_index_past_either_end_is_named() -> Result<()> {
    let x = Array::<f32>::zeros([2, 3])?;
    for index in [3, -4, 1 << 40] {
        let message = format!("take: index {index} is out of range");
        assert_eq!(fault(|| take(&x, &vector(&[-3, index, 2i64]), 1)), message);
    }
    let none = x.slice(s![..0, ..])?;
    assert_eq!(fault(|| take(none, &vector(&[0]), 0)), "take: index 0 is out of range");
    let indices = Array::full([2, 2], 5)?;
    assert_eq!(
        fault(|| take_along_axis(&x, &indices, 1)),
        "take_along_axis: index 5 is out of range"
    );
    assert!(refusal(take_along_axis(&x, &indices, 0)).contains("[2, 3], and `indices` [2, 2]"));
    assert_eq!(refusal(take(&x, &indices, 2)), "take: axis 2 is out of range for shape [2, 3]");
    Ok(())
}

#[test]
fn add_at_adds_for_every_repeat_of_an_index() -> Result<()> {
    let rng = &mut Rng::with_seed(3);
    for (shape, count) in [(&[7][..], 20_000), (&[5, 3], 40), (&[4, 2, 3], 9)] {
        let len = shape[0] as i64;
        let mut out = arranged(rng, shape, |rng| rng.i32(-9..9));
        let indices = arranged(rng, &[count], |rng| rng.i64(-len..len));
        let values = arranged(rng, &[&[count], &shape[1..]].concat(), |rng| rng.i32(-9..9));
        let before = out.view().to_owned()?;
        add_at(out.view_mut(), indices.view(), values.view())?;
        for mut at in coordinates(values.view().shape()) {
            let value = values.at(&at);
            at[0] = indices.at(&at[..1]).rem_euclid(len) as usize;
            out.expect(&at, out.at(&at) + value);
        }
        out.check(|| format!("{shape:?}"));
        let (indices, values) = (indices.view().to_owned()?, values.view().to_owned()?);
        record!(add_at(before, indices, values) => out.view().to_owned()?);
    }
    let mut out = Array::<f32>::zeros([2, 2])?;
    add_at(&mut out, &vector(&[1, 1, 0]), 0.5)?;
    add_at(&mut out, &vector(&[0]), &vector(&[1.0, 2.0]))?;
    assert_eq!(out.to_vec()?, [1.5, 2.5, 1.0, 1.0]);
    Ok(())
}

#[test]
fn add_at_refuses_what_does_not_fit() -> Result<()> {
    let _entered = Stream::new()?.enter();
    let mut out = Array::<f64>::zeros([3])?;
    assert_eq!(
        refusal(add_at(&mut out, &vector(&[0, 1]), &vector(&[1.0; 3]))),
        "add_at: shape [3] does not broadcast to [2]"
    );
    add_at(out.slice_mut(s![..2])?, &vector(&[2]), 1.0)?;
    assert_eq!(refusal(out.to_vec()), "add_at: index 2 is out of range");
    assert!(
        refusal(add_at(&mut Array::zeros([])?, &vector(&[0]), 1.0)).starts_with("add_at: axis 0")
    );
    Ok(())
}

#[test]
fn a_search_finds_either_end_of_a_run_and_puts_nan_last() -> Result<()> {
    let nan = f32::NAN;
    let all = [f32::NEG_INFINITY, -1.0, -0.0, 0.0, 2.0, 2.0, 2.0, 5.0, nan, -nan];
    let probes = [nan, 9.0, 5.0, 2.0, 1.0, 0.0, -0.0, -3.0, f32::NEG_INFINITY];
    let is_less = |a: f32, b: f32| a < b || (b.is_nan() && !a.is_nan());
    for len in 0..=all.len() {
        let (sorted, values) = (vector(&all[..len]), vector(&probes));
        for (side, name) in [(Side::Left, "left"), (Side::Right, "right")] {
            let place = |value| {
                let is_before = |&&it: &&f32| {
                    if side == Side::Left { is_less(it, value) } else { !is_less(value, it) }
                };
                all[..len].iter().filter(is_before).count() as i64
            };
            let found = searchsorted(&sorted, &values, side)?;
            assert_eq!(found.to_vec()?, probes.map(place));
            record!(searchsorted(sorted, values; side = name) => found);
        }
    }
    assert_eq!(searchsorted(vector(&[9, 5, 1]).slice(s![..;-1])?, 6, Side::Left)?.item()?, 2);
    let matrix = Array::<i64>::zeros([2, 2])?;
    assert!(
        refusal(searchsorted(&matrix, 0, Side::Left)).starts_with("searchsorted: `sorted` takes")
    );
    Ok(())
}
