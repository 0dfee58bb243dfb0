//! Bad shapes are errors at the call, and bad offsets where the host next waits.

use fastrand::Rng;
use kernsmith::{Array, Element, Error, Result, Stream, s};
use kernsmith_kernels::Order::Ascending;
use kernsmith_kernels::{argsort, segmented_sort, segmented_sort_by_key, sort, sort_by_key};

use crate::reference::*;

fn message<T>(result: Result<T>) -> String {
    result.err().map(|error| error.to_string()).unwrap_or_default()
}

fn is_invalid_offsets<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::InvalidOffsets { .. }))
}

#[test]
fn bad_shapes_are_named_with_the_call() -> Result<()> {
    let (x, mut other) = (Array::<f32>::zeros([2, 3])?, Array::<f32>::zeros([3, 2])?);
    let no_offsets = Array::<i32>::zeros([0])?;
    for (found, parts) in [
        (message(sort(&x, 2, Ascending)), ["sort: ", "axis 2", "[2, 3]"]),
        (message(argsort(&x, -3, Ascending)), ["argsort: ", "axis -3", "[2, 3]"]),
        (message(sort(&Array::<i32>::zeros([])?, 0, Ascending)), ["sort: ", "axis 0", "[]"]),
        (message(sort::into(&x, 0, Ascending, &mut other)), ["`out`", "[3, 2]", "[2, 3]"]),
        (message(sort_by_key(&x, &other, 0, Ascending)), ["sort_by_key: ", "[3, 2]", "[2, 3]"]),
        (
            message(segmented_sort(&x, &no_offsets, Ascending)),
            ["segmented_sort: ", "offsets", "[0]"],
        ),
    ] {
        assert!(parts.iter().all(|part| found.contains(part)), "{found:?} lacks one of {parts:?}");
    }
    Ok(())
}

#[test]
fn bad_offsets_are_reported_once_by_the_stream_and_until_the_output_is_overwritten() -> Result<()> {
    let stream = Stream::new()?;
    let _current = stream.enter();
    let x = vector(&[4, 3, 2, 1])?;
    for (offsets, value) in [([0, 5, 3], 1), ([0, 3, 2], 2), ([-1, 2, 4], 0), ([0, 1, i64::MAX], 2)]
    {
        let mut out = segmented_sort(&x, &vector(&offsets)?, Ascending)?;
        let expected = Error::InvalidOffsets { operation: "segmented_sort", value };
        assert_eq!(out.to_vec(), Err(expected.clone()));
        assert_eq!(stream.synchronize(), Err(expected.clone()));
        assert_eq!(stream.synchronize(), Ok(()));
        assert_eq!(out.to_vec(), Err(expected));

        segmented_sort::into(&x, &vector(&[0, 2, 4])?, Ascending, &mut out)?;
        assert_eq!(out.to_vec()?, [3, 4, 1, 2]);
    }
    assert!(is_invalid_offsets(segmented_sort(&x, &vector(&[5])?, Ascending)?.to_vec()));
    Ok(())
}

#[test]
fn strided_outputs_report_bad_offsets_too() -> Result<()> {
    let _current = Stream::new()?.enter();
    let (x, mut out) = (vector(&[4, 3, 2, 1])?, Array::zeros([8])?);
    segmented_sort::into(&x, &vector(&[0, 5, 3])?, Ascending, out.slice_mut(s![..;2])?)?;
    assert!(is_invalid_offsets(out.to_vec()));
    segmented_sort::into(&x, &vector(&[0, 4])?, Ascending, out.slice_mut(s![..;2])?)?;
    assert_eq!(out.to_vec()?, [1, 0, 2, 0, 3, 0, 4, 0]);
    Ok(())
}

#[test]
fn wild_offsets_are_found_wherever_they_are_and_touch_nothing_else() -> Result<()> {
    const LENGTH: i32 = 30_000;
    let _current = Stream::new()?.enter();
    let mut rng = Rng::with_seed(1);
    let x = vector(&numbers(&mut rng, LENGTH as usize))?;
    let values = Array::<u8>::zeros([x.len()])?;
    for case in 0..12 {
        let mut offsets = offsets_of([vec![5; 2000], vec![10_000; 2]].concat());
        match case % 4 {
            0 => offsets.fill_with(|| rng.i32(..)),
            1 => offsets.fill_with(|| rng.i32(0..=LENGTH)),
            2 => offsets[rng.usize(2..2003)] = 1,
            _ => offsets[rng.usize(..2003)] = LENGTH + 1,
        }
        let (mut keys, mut moved) = (Array::full([x.len() + 2], 7.0)?, Array::zeros([x.len()])?);
        let inner = keys.slice_mut(s![1..-1])?;
        segmented_sort_by_key::into(&x, &values, &vector(&offsets)?, Ascending, inner, &mut moved)?;
        assert!(
            is_invalid_offsets(keys.to_vec()) && is_invalid_offsets(moved.to_vec()),
            "case {case}"
        );
        keys.slice_mut(s![1..-1])?.fill(7.0)?;
        assert_same("neighbours", keys.to_vec()?, vec![7.0; keys.len()]);
    }
    Ok(())
}

/// The elements of an array that has a fault, as another library would see them.
fn contents<T: Element>(array: &Array<T>) -> Result<Vec<T>> {
    let pointer = array.device_ptr()?.as_ptr().cast_mut();
    // SAFETY: `array` outlives the alias, and both are used only on the current stream.
    unsafe { Array::from_raw_parts(pointer, &[array.len()], &[1], ()) }?.to_vec()
}

#[test]
fn bad_offsets_leave_nothing_of_what_the_outputs_held() -> Result<()> {
    const OLD: i32 = -7;
    let _current = Stream::new()?.enter();
    // Sorted by counting, within blocks, and with radix passes to follow.
    let spoilt =
        [vec![3; 10], vec![2; 1000], [vec![5; 2000], vec![10_000; 2]].concat()].map(|lengths| {
            let mut offsets = offsets_of(lengths);
            offsets[4] = -1;
            (offsets[offsets.len() - 1] as usize, offsets)
        });
    let wild = [vec![-1], vec![30_001], vec![-5; 3000]].map(|offsets| (30_000, offsets));
    for (length, offsets) in spoilt.into_iter().chain(wild) {
        let (x, offsets) = (vector(&Vec::from_iter(0..length as i32))?, vector(&offsets)?);
        let (mut keys, mut moved) =
            (Array::full([length], OLD)?, Array::full([length], OLD as i16)?);
        let values = Array::full([length], 1i16)?;
        segmented_sort_by_key::into(&x, &values, &offsets, Ascending, &mut keys, &mut moved)?;
        assert!(is_invalid_offsets(keys.to_vec()));
        assert!(!contents(&keys)?.contains(&OLD), "{length} keys");
        assert_same("values", contents(&moved)?, vec![1; length]);
    }
    Ok(())
}
