//! Any axis, and any strides for inputs and outputs.

use fastrand::Rng;
use kernsmith::{Array, Result, s};
use kernsmith_kernels::{Order, argsort, segmented_sort, sort, sort_by_key};

use crate::reference::*;

#[test]
fn every_axis_of_a_strided_view_sorts() -> Result<()> {
    let base = Array::from_slice(&numbers(&mut Rng::with_seed(1), 7 * 40 * 11), [7, 40, 11])?;
    let x = base.slice(s![1.., ..;-2, ..;3])?.permuted_axes([2, 0, 1])?;
    let (keys, shape) = (x.to_vec()?, x.shape());
    for axis in 0..3 {
        let step: usize = shape[axis + 1..].iter().product();
        let position = |at: usize| {
            let (place, first) = (at / step % shape[axis], at - at / step % shape[axis] * step);
            let lane = Vec::from_iter((0..shape[axis]).map(|k| keys[first + k * step]));
            let from = stable_order(&lane, Order::Descending)[place];
            (lane[from], from as i64)
        };
        let (expected, positions): (Vec<_>, Vec<_>) = (0..keys.len()).map(position).unzip();

        let sorted = sort(x, axis as isize, Order::Descending)?;
        assert!(sorted.is_contiguous() && sorted.shape() == shape);
        assert_eq!(sorted.to_vec()?, expected);
        assert_eq!(argsort(x, axis as isize - 3, Order::Descending)?.to_vec()?, positions);
    }
    Ok(())
}

#[test]
fn strided_outputs_leave_their_neighbours_alone() -> Result<()> {
    let (keys, values) = (vector(&[3, 1, 2])?, vector(&[0.3, 0.1, 0.2])?);
    let (mut out_keys, mut out_values) = (Array::full([6], -1)?, Array::full([5], -1.0)?);
    let outs = (out_keys.slice_mut(s![..;-2])?, out_values.slice_mut(s![1..4])?);
    sort_by_key::into(&keys, &values, 0, Order::Ascending, outs.0, outs.1)?;
    assert_eq!(out_keys.to_vec()?, [-1, 3, -1, 2, -1, 1]);
    assert_eq!(out_values.to_vec()?, [-1.0, 0.1, 0.2, 0.3, -1.0]);
    Ok(())
}

#[test]
fn broadcast_values_move_with_each_rows_keys() -> Result<()> {
    let keys = Array::from_slice(&[3u8, 1, 2, 5, 6, 4], [2, 3])?;
    let labels = vector(&[10, 20, 30])?;
    let (keys, labels) = sort_by_key(&keys, labels.broadcast([2, 3])?, -1, Order::Ascending)?;
    assert_eq!(keys.to_vec()?, [1, 2, 3, 4, 5, 6]);
    assert_eq!(labels.to_vec()?, [20, 30, 10, 30, 10, 20]);
    Ok(())
}

#[test]
fn offsets_count_in_c_order_and_may_be_strided() -> Result<()> {
    let x = Array::from_slice(&[6, 3, 5, 2, 4, 1], [3, 2])?;
    let offsets = vector(&[6i64, -1, 4, -1, 0])?;
    let sorted = segmented_sort(x.t(), offsets.slice(s![..;-2])?, Order::Ascending)?;
    assert_eq!((sorted.shape(), sorted.to_vec()?), (&[2, 3][..], vec![3, 4, 5, 6, 1, 2]));
    Ok(())
}
