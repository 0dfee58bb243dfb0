//! Who waits for whom, and who must not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kernsmith::{Array, Result, Stream};

use crate::kernels::{add, spin, sum};
use crate::support::{Gate, assert_all, delay, turn};

const LEN: usize = 1000;

#[test]
fn a_read_follows_the_last_write() -> Result<()> {
    let _turn = turn()?;
    let writer = Stream::new()?;
    let mut x = Array::<u32>::zeros([LEN])?;
    let gate = Gate::close(&writer)?;
    writer.scope(|| x.fill(5))?;
    let y = add(&x, 1)?;
    gate.open();
    assert_all(&y, 6);
    Ok(())
}

#[test]
fn a_write_follows_every_reader() -> Result<()> {
    let _turn = turn()?;
    let (slow, quick) = (Stream::new()?, Stream::new()?);
    let mut x = Array::full([LEN], 1u32)?;
    delay(&slow)?;
    let sums = [slow.scope(|| sum(&x, ..))?, quick.scope(|| sum(&x, ..))?];
    x.fill(9)?;
    sums.iter().for_each(|total| assert_all(total, LEN as u32));
    assert_all(&x, 9);
    Ok(())
}

#[test]
fn a_write_follows_a_later_read_on_the_writers_own_stream() -> Result<()> {
    let _turn = turn()?;
    let (first, reader) = (Stream::new()?, Stream::new()?);
    let mut x = first.scope(|| Array::full([LEN], 1u32))?;
    reader.scope(|| sum(&x, ..))?;
    delay(&first)?;
    let late = first.scope(|| sum(&x, ..))?;
    x.fill(9)?;
    assert_all(&late, LEN as u32);
    Ok(())
}

#[test]
fn a_reader_never_waits_for_another_reader() -> Result<()> {
    let _turn = turn()?;
    let gated = Stream::new()?;
    let x = Stream::new()?.scope(|| Array::full([LEN], 1u32))?;
    let gate = Gate::close(&gated)?;
    let held = gated.scope(|| add(&x, 1))?;
    assert_all(&add(&x, 2)?, 3);
    gate.open();
    assert_all(&held, 2);
    Ok(())
}

#[test]
fn a_reader_never_waits_for_a_host_fn_queued_after_the_write() -> Result<()> {
    let _turn = turn()?;
    let writer = Stream::new()?;
    let x = writer.scope(|| Array::full([LEN], 4u32))?;
    let gate = Gate::close(&writer)?;
    assert_all(&add(&x, 1)?, 5);
    gate.open();
    Ok(())
}

#[test]
fn a_reader_never_waits_for_a_host_fn_that_the_writer_later_waits_for() -> Result<()> {
    let _turn = turn()?;
    let (writer, gated) = (Stream::new()?, Stream::new()?);
    let x = writer.scope(|| Array::full([LEN], 4u32))?;
    let mut y = gated.scope(|| Array::<u32>::zeros([LEN]))?;
    let gate = Gate::close(&gated)?;
    gated.scope(|| y.fill(7))?;
    let later = writer.scope(|| add(&y, 1))?;
    assert_all(&add(&x, 1)?, 5);
    gate.open();
    assert_all(&later, 8);
    Ok(())
}

#[test]
fn a_pinned_download_does_not_wait_for_later_work() -> Result<()> {
    let _turn = turn()?;
    let (gated, mut buffer) = (Stream::new()?, kernsmith::PinnedBuffer::<u32>::zeros(LEN)?);
    let mut y = gated.scope(|| Array::<u32>::zeros([LEN]))?;
    Array::full([LEN], 4u32)?.copy_to_pinned(&mut buffer)?;
    let gate = Gate::close(&gated)?;
    gated.scope(|| y.fill(7))?;
    let later = add(&y, 1)?;
    assert!(buffer.as_slice()?.iter().all(|&value| value == 4));
    gate.open();
    assert_all(&later, 8);
    Ok(())
}

#[test]
fn dropping_a_stream_neither_blocks_nor_loses_its_work() -> Result<()> {
    let _turn = turn()?;
    let mut x = Array::<u32>::zeros([LEN])?;
    let stream = Stream::new()?;
    let gate = Gate::close(&stream)?;
    delay(&stream)?;
    stream.scope(|| x.fill(7))?;
    drop(stream);
    gate.open();
    assert_all(&x, 7);
    Ok(())
}

#[test]
fn dropped_memory_is_not_reused_while_any_stream_reads_it() -> Result<()> {
    let _turn = turn()?;
    let (a, b, c) = (Stream::new()?, Stream::new()?, Stream::new()?);
    let x = a.scope(|| Array::full([LEN], 1u32))?;
    let gate = Gate::close(&b)?;
    let sums = [b.scope(|| sum(&x, ..))?, c.scope(|| sum(&x, ..))?];
    drop(x);
    for stream in [&a, &c] {
        assert_all(&stream.scope(|| Array::full([LEN], 9u32))?, 9);
    }
    gate.open();
    sums.iter().for_each(|total| assert_all(total, LEN as u32));
    Ok(())
}

#[test]
fn an_upload_behind_pending_work_keeps_its_own_copy_of_the_data() -> Result<()> {
    let _turn = turn()?;
    for len in [8, 1 << 20] {
        let mut data = vec![1u32; len];
        delay(&Stream::current()?)?;
        let x = Array::from_slice(&data, [len])?;
        data.fill(2);
        assert_all(&x, 1);
    }
    Ok(())
}

#[test]
fn events_order_streams_and_measure_time() -> Result<()> {
    let _turn = turn()?;
    let (a, b) = (Stream::new()?, Stream::new()?);
    let start = a.record()?;
    let gate = Gate::close(&a)?;
    delay(&a)?;
    let end = a.record()?;
    b.wait(&end)?;
    assert!(!end.is_done()? && !b.is_idle()?);
    gate.open();

    b.synchronize()?;
    assert!(end.is_done()?);
    assert!(end.duration_since(&start)? >= Duration::from_millis(25), "the delay sleeps for 30 ms");
    assert_eq!(start.duration_since(&end)?, Duration::ZERO);
    Ok(())
}

#[test]
fn work_queued_under_a_pointer_guard_is_ordered_like_our_own() -> Result<()> {
    let _turn = turn()?;
    let borrower = Stream::new()?;
    let (mut x, mut busy) = (Array::<u32>::zeros([LEN])?, Array::<u32>::zeros([1])?);
    let finished = Arc::new(AtomicBool::new(false));
    borrower.scope(|| {
        let guard = x.device_ptr_mut()?;
        spin::into(1000, &mut busy)?;
        delay(guard.stream())?;
        let finished = Arc::clone(&finished);
        guard.stream().host_fn(move || finished.store(true, Ordering::Release))
    })?;
    x.to_vec()?;
    assert!(finished.load(Ordering::Acquire));
    Ok(())
}
