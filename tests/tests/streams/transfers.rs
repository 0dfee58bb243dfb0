//! Copies of pageable memory that are large enough to go in pieces.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use kernsmith::{Array, Error, Result, Stream, s};

use crate::kernels::{add, gather};
use crate::support::{Gate, delay, turn};

/// The elements in a mebibyte.
const MIB: usize = 1 << 18;

fn numbers(len: usize) -> Vec<u32> {
    (0..len as u32).map(|k| k.wrapping_mul(2_654_435_761)).collect()
}

#[test]
fn every_element_arrives_at_ragged_sizes() -> Result<()> {
    let _turn = turn()?;
    for len in [8 * MIB - 1, 8 * MIB, 8 * MIB + 1, 11 * MIB + 333, 17 * MIB + 5] {
        let data = numbers(len);
        delay(&Stream::current()?)?;
        let x = Array::from_slice(&data, [len])?;
        // Small copies go whole, so they check each way by itself.
        for start in (0..len).step_by(3 * MIB) {
            let part = start..len.min(start + 3 * MIB);
            assert!(x.slice(s![part.clone()])?.to_vec()? == data[part], "{len} up");
        }
        assert!(x.to_vec()? == data, "{len} down");
    }
    Ok(())
}

#[test]
fn pieces_follow_other_streams_and_stay_within_their_view() -> Result<()> {
    let _turn = turn()?;
    let (len, other) = (8 * MIB + 3, Stream::new()?);
    let (data, mut x) = (numbers(len), Array::<u32>::zeros([len + 2])?);
    delay(&other)?;
    other.scope(|| x.fill(7))?;
    x.slice_mut(s![1..len + 1;-1])?.copy_from_slice(&data)?;
    delay(&other)?;
    let found = other.scope(|| add(&x, 0))?.to_vec()?;
    assert_eq!((found[0], found[len + 1]), (7, 7));
    assert!(found[1..=len].iter().rev().eq(&data));
    assert!(x.slice(s![1..len + 1;-1])?.to_vec()? == data);
    Ok(())
}

#[test]
fn a_large_download_reports_a_fault_until_an_upload_replaces_it() -> Result<()> {
    let _turn = turn()?;
    let _guard = Stream::new()?.enter();
    let (data, mut x) = (numbers(8 * MIB), Array::<u32>::zeros([8 * MIB])?);
    gather::into(&Array::<u32>::zeros([3])?, 7, x.slice_mut(s![..1])?)?;
    assert!(matches!(x.to_vec(), Err(Error::SubscriptOutOfRange { .. })));
    x.copy_from_slice(&data)?;
    assert!(x.to_vec()? == data);
    Ok(())
}

#[test]
fn an_upload_to_a_split_array_never_waits_in_the_way_of_others() -> Result<()> {
    let _turn = turn()?;
    for len in [MIB, 5 * MIB] {
        let (data, mut x) = (numbers(len), Array::<u32>::zeros([len + 1])?);
        // Pinning memory may wait for the whole device, so it is done before the gate closes.
        x.view_mut().split_at(0, len)?.0.copy_from_slice(&data)?;
        x.fill(0)?;
        let (held, (starting, started)) = (Stream::new()?, mpsc::channel());
        let (mut front, mut back) = x.view_mut().split_at(0, len)?;
        let gate = Gate::close(&held)?;
        thread::scope(|scope| {
            let uploader = scope.spawn(|| {
                starting.send(()).ok();
                held.scope(|| front.copy_from_slice(&data))
            });
            started.recv().ok();
            thread::sleep(Duration::from_millis(50));
            back.fill(9)?;
            gate.open();
            uploader.join().unwrap()
        })?;
        assert!(x.to_vec()?.split_last() == Some((&9, &data)));
    }
    Ok(())
}
