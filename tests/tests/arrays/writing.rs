//! Writing through mutable views changes their elements, and no others.

use kernsmith::{Array, Result, s};

use crate::counting;

#[test]
fn fill_leaves_the_neighbours_alone() -> Result<()> {
    let mut a = counting(&[3, 3])?;
    a.slice_mut(s![..;2, 1..])?.fill(-1)?;
    assert_eq!(a.to_vec()?, [0, -1, -1, 3, 4, 5, 6, -1, -1]);
    Ok(())
}

#[test]
fn copy_from_slice_follows_the_views_own_c_order() -> Result<()> {
    let mut a = Array::<i32>::zeros([2, 3])?;
    a.view_mut().t().slice_mut(s![1..;-1, ..])?.copy_from_slice(&[1, 2, 3, 4])?;
    assert_eq!(a.to_vec()?, [0, 3, 1, 0, 4, 2]);
    a.slice_mut(s![1, ..2])?.copy_from_slice(&[8, 9])?;
    assert_eq!(a.to_vec()?, [0, 3, 1, 8, 9, 2]);
    Ok(())
}

#[test]
fn assign_broadcasts_arrays_views_and_values() -> Result<()> {
    let (mut a, row) = (Array::<i32>::zeros([2, 3])?, counting(&[3])?);
    a.assign(&row)?;
    assert_eq!(a.to_vec()?, [0, 1, 2, 0, 1, 2]);
    a.slice_mut(s![0, ..])?.assign(row.slice(s![..;-1])?)?;
    a.slice_mut(s![.., 1])?.assign(7)?;
    assert_eq!(a.to_vec()?, [2, 7, 0, 0, 7, 2]);
    Ok(())
}

#[test]
fn a_mutable_view_can_be_reborrowed_and_transformed() -> Result<()> {
    let mut a = Array::<i32>::zeros([4])?;
    let mut square = a.view_mut().reshape([2, 2])?;
    square.view_mut().insert_axis(0)?.permuted_axes([2, 0, 1])?.copy_from_slice(&[1, 2, 3, 4])?;
    assert_eq!(square.view().t().to_vec()?, [1, 2, 3, 4]);
    assert_eq!(square.slice(s![0, 1])?.item()?, 3);
    Ok(())
}
