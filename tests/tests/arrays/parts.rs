//! Disjoint views, inferred extents, and copies.

use std::thread;

use kernsmith::{Array, INFER, Result, Stream, s};

use crate::counting;

#[test]
fn one_part_is_read_while_the_other_is_written() -> Result<()> {
    let mut a = counting(&[2, 4])?;
    let (left, mut right) = a.slice_mut(s![.., ..;-1])?.split_at(1, 2)?;
    right.assign(&left)?;
    assert_eq!(a.to_vec()?, [2, 3, 2, 3, 6, 7, 6, 7]);
    for index in 0..=2 {
        let (top, bottom) = a.split_at(0, index)?;
        assert_eq!([top.to_vec()?, bottom.to_vec()?].concat(), a.to_vec()?);
        assert_eq!(top.shape(), [index, 4]);
    }
    Ok(())
}

#[test]
fn the_parts_may_go_to_threads_with_streams_of_their_own() -> Result<()> {
    const ROUNDS: i32 = 300;
    let mut a = Array::<i32>::zeros([2, 1000])?;
    let parts = <[_; 2]>::from(a.split_at_mut(0, 1)?);
    thread::scope(|scope| {
        let threads = parts.map(|mut part| {
            scope
                .spawn(move || Stream::new()?.scope(|| (1..=ROUNDS).try_for_each(|k| part.fill(k))))
        });
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    assert_eq!(a.to_vec()?, [ROUNDS; 2000]);
    Ok(())
}

#[test]
fn a_split_past_the_end_is_an_error() -> Result<()> {
    let a = counting(&[2, 4])?;
    let message = |axis, index| a.split_at(axis, index).unwrap_err().to_string();
    assert_eq!(message(1, 5), "split_at: index 5 is past the end of axis 1 of shape [2, 4]");
    assert_eq!(message(2, 0), "split_at: axis 2 is out of range for shape [2, 4]");
    Ok(())
}

#[test]
fn one_extent_of_a_reshape_is_inferred() -> Result<()> {
    let a = counting(&[4, 6])?;
    assert_eq!(a.reshape([2, INFER, 3])?.shape(), [2, 4, 3]);
    assert_eq!(a.t().reshape([INFER, 2, 4])?.strides(), [2, 1, 6]);
    assert_eq!(counting(&[0, 3])?.into_shape([INFER, 5])?.shape(), [0, 5]);

    let message = |shape: [usize; 2]| a.reshape(shape).unwrap_err().to_string();
    assert!(message([5, INFER]).starts_with("reshape: shape [4, 6] cannot become [5, INFER]"));
    assert!(message([INFER, INFER]).ends_with("only one extent can be inferred"));
    assert!(message([INFER, 0]).ends_with("beside a zero"));
    Ok(())
}

#[test]
fn a_copy_has_memory_of_its_own() -> Result<()> {
    let mut a = counting(&[2, 2])?;
    let copy = a.try_clone()?;
    // SAFETY: both rows are written before any is read.
    let mut swapped = unsafe { Array::uninit([2, 2]) }?;
    let (mut top, mut bottom) = swapped.split_at_mut(0, 1)?;
    top.assign(a.slice(s![1, ..])?)?;
    bottom.assign(a.slice(s![0, ..])?)?;
    a.fill(9)?;
    assert_eq!((copy.to_vec()?, swapped.to_vec()?), (vec![0, 1, 2, 3], vec![2, 3, 0, 1]));
    Ok(())
}
