//! Views, beside ndarray's of the same name.

use kernsmith::{NewAxis, Result, View};
use ndarray::{Array3, ArrayView, Axis, Dimension};

use crate::counting;

fn reference() -> Array3<i32> {
    Array3::from_shape_vec((4, 5, 6), (0..120).collect()).unwrap()
}

#[track_caller]
fn assert_same<D: Dimension>(ours: View<'_, i32>, theirs: ArrayView<'_, i32, D>) {
    assert_eq!(ours.shape(), theirs.shape());
    assert_eq!(ours.to_vec().unwrap(), Vec::from_iter(theirs.iter().copied()));
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "negative bounds count from the end")]
fn slices_mean_what_ndarrays_do() -> Result<()> {
    let (ours, theirs) = (counting(&[4, 5, 6])?, reference());
    macro_rules! compare {
        ($([$($entries:tt)*])*) => {$(
            assert_same(ours.slice(kernsmith::s![$($entries)*])?, theirs.slice(ndarray::s![$($entries)*]));
        )*};
    }
    let (index, step) = (2usize, 2usize);
    compare! {
        [.., .., ..]
        [1, -1, 0]
        [1..3, 2.., ..4]
        [-3..-1, ..-2, -1..]
        [..;-1, ..;2, ..;-4]
        [1..4;-2, 0..=3;3, ..=-1]
        [..=-2, 1..=1, 5..;7]
        [3..1, 5.., ..]
        [index, index.., ..;step]
    }
    let with_new_axes = theirs.slice(ndarray::s![ndarray::NewAxis, 1, .., ndarray::NewAxis, 2]);
    assert_same(ours.slice(kernsmith::s![NewAxis, 1, .., NewAxis, 2])?, with_new_axes);
    Ok(())
}

#[test]
fn transforms_chain() -> Result<()> {
    let (ours, theirs) = (counting(&[4, 5, 6])?, reference());
    assert_same(ours.t(), theirs.t());
    assert_same(ours.permuted_axes([1, 2, 0])?, theirs.view().permuted_axes([1, 2, 0]));
    assert_same(ours.insert_axis(3)?, theirs.view().insert_axis(Axis(3)));

    let chained =
        ours.t().slice(kernsmith::s![..;-2, 1, ..])?.insert_axis(1)?.broadcast([2, 3, 5, 4])?;
    let expected = theirs.t().slice_move(ndarray::s![..;-2, 1, ..]).insert_axis(Axis(1));
    assert_same(chained, expected.broadcast((2, 3, 5, 4)).unwrap());
    Ok(())
}

#[test]
fn reshape_works_on_strided_views_where_no_copy_is_needed() -> Result<()> {
    let (ours, theirs) = (counting(&[4, 5, 6])?, reference());
    let expected = theirs.slice(ndarray::s![.., .., 1..5]);
    let reshaped = ours.slice(kernsmith::s![.., .., 1..5])?.reshape([10, 2, 2, 2])?;
    assert_same(reshaped, expected.to_shape((10, 2, 2, 2)).unwrap().view());
    Ok(())
}

#[test]
fn eight_axes_can_all_be_reversed() -> Result<()> {
    let reversed_bits = (0..=255u8).map(|index| i32::from(index.reverse_bits()));
    assert_eq!(counting(&[2; 8])?.t().to_vec()?, Vec::from_iter(reversed_bits));
    Ok(())
}
