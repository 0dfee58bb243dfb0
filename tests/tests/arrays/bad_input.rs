//! Each mistake gets a message with the values involved.

use kernsmith::{Array, Result, s};

use crate::counting;

#[track_caller]
fn assert_refused<T>(result: Result<T>, expected: &str) {
    assert_eq!(result.err().expect("the call succeeded").to_string(), expected);
}

#[test]
fn shapes_that_cannot_be() {
    assert_refused(
        Array::from_slice(&[1, 2, 3], [2, 2]),
        "Array::from_slice: shape [2, 2] holds 4 elements, but the data has 3",
    );
    assert_refused(
        Array::<u8>::zeros([1; 13]),
        "Array::zeros: 13 dimensions are more than the 12 that an array may have",
    );
    assert_refused(
        Array::<u8>::zeros([1 << 32, 1 << 32]),
        "Array::zeros: shape [4294967296, 4294967296] is too large: its size overflows",
    );
    assert_refused(
        Array::full([1 << 61], 0.0f64),
        "Array::full: shape [2305843009213693952] is too large: its size overflows",
    );
}

#[test]
fn transforms_that_do_not_fit() -> Result<()> {
    let a = counting(&[2, 3])?;
    assert_refused(a.insert_axis(3), "insert_axis: axis 3 is out of range for shape [2, 3]");
    assert_refused(
        a.permuted_axes([0, 0]),
        "permuted_axes: [0, 0] does not name each axis of shape [2, 3] once",
    );
    assert_refused(a.broadcast([4, 3]), "broadcast: shape [2, 3] does not broadcast to [4, 3]");
    assert_refused(
        a.reshape([7]),
        "reshape: shapes [2, 3] and [7] hold different numbers of elements",
    );
    assert_refused(
        a.t().reshape([6]),
        "reshape: shape [3, 2] with strides [1, 3] cannot be viewed as [6]; copy it first with `to_owned`",
    );
    assert_refused(a.item(), "item: shape [2, 3] does not hold exactly one element");
    Ok(())
}

#[test]
fn slices_that_do_not_fit() -> Result<()> {
    let a = counting(&[2, 3])?;
    let message = |slice, reason| format!("slice: cannot take {slice} of shape [2, 3]: {reason}");
    assert_refused(a.slice(s![1..]), &message("s![1..]", "it names 1 of 2 axes"));
    assert_refused(a.slice(s![2, ..]), &message("s![2, ..]", "2 is out of range for axis 0"));
    assert_refused(
        a.slice(s![.., -4..]),
        &message("s![.., -4..]", "-4 is out of range for axis 1"),
    );
    assert_refused(a.slice(s![..;0, 0]), &message("s![..;0, 0]", "the step on axis 0 is zero"));
    assert!(a.slice(s![usize::MAX, ..]).is_err());
    Ok(())
}

#[test]
fn writes_that_do_not_fit_change_nothing() -> Result<()> {
    let mut a = counting(&[3])?;
    assert_refused(
        a.copy_from_slice(&[9]),
        "copy_from_slice: shape [3] holds 3 elements, but the data has 1",
    );
    let message = a.assign(&counting(&[2, 3])?).unwrap_err().to_string();
    assert!(["assign", "[2, 3]", "[3]"].iter().all(|part| message.contains(part)), "{message}");
    assert_eq!(a.to_vec()?, [0, 1, 2]);
    Ok(())
}

#[test]
fn a_broadcast_too_large_to_download() -> Result<()> {
    let one = counting(&[1])?;
    assert_refused(
        one.broadcast([1 << 50])?.to_vec(),
        "to_vec: out of host memory: cannot allocate 4503599627370496 bytes",
    );
    Ok(())
}
