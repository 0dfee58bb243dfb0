//! The pool: what it holds, what it gives back, and what happens when it runs out.

use std::thread;

use kernsmith::{Array, Device, Error, Result, Stream, s};
use kernsmith_tests::child;

use crate::kernels::{add, sum};
use crate::support::{Gate, assert_all, delay, turn};

const MIB: usize = 1 << 20;

#[test]
fn usage_follows_arrays_and_a_trim_gives_everything_back() -> Result<()> {
    child::run(|| {
        let (stream, device) = (Stream::current()?, Device::current()?);
        let arrays = [Array::<u8>::zeros([MIB])?, Array::zeros([100 * MIB])?];
        let usage = device.memory_usage()?;
        assert_eq!(usage.in_use_bytes, 101 * MIB);
        assert!(usage.held_bytes >= usage.in_use_bytes, "{usage:?}");

        drop(arrays);
        stream.synchronize()?;
        let usage = device.memory_usage()?;
        assert!(usage.in_use_bytes == 0 && usage.held_bytes >= MIB, "{usage:?}");
        device.trim_memory()?;
        assert_eq!(device.memory_usage()?.held_bytes, 0);
        Ok(())
    })
}

#[test]
fn a_loop_that_runs_ahead_of_its_stream_reuses_the_same_blocks() -> Result<()> {
    let _turn = turn()?;
    let mut x = Array::<u32>::zeros([1000])?;
    let mut addresses = std::collections::HashSet::new();
    delay(&Stream::current()?)?;
    for _ in 0..100 {
        x = add(&x, 1)?;
        addresses.insert(x.device_ptr()?.as_ptr());
    }
    assert_eq!(addresses.len(), 2);
    assert_all(&x, 100);
    Ok(())
}

#[test]
fn an_allocation_beyond_memory_is_an_error_and_the_next_works() -> Result<()> {
    let _turn = turn()?;
    let error = Array::<f32>::zeros([1 << 24, 1 << 24]).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { bytes, .. } if bytes == 1 << 50), "{error}");
    assert_all(&Array::full([4], 1u32)?, 1);
    Ok(())
}

#[test]
fn stress_memory_stays_level_over_many_allocations_threads_and_streams() -> Result<()> {
    child::run(|| {
        let (stream, device) = (Stream::current()?, Device::current()?);
        let shared = Array::full([1024], 1u32)?;
        let churn = |allocations, threads| -> Result<usize> {
            for _ in 0..allocations {
                let mut x = Array::<u32>::zeros([8 * MIB])?;
                add::into(&shared, 1, x.slice_mut(s![..1024])?)?;
                drop(x);
                stream.synchronize()?;
            }
            for _ in 0..threads {
                let work = || Stream::new()?.scope(|| add(&shared, 1));
                let result = thread::scope(|scope| scope.spawn(work).join().unwrap())?;
                assert_eq!(result.slice(s![0])?.item()?, 2);
            }
            Ok(device.memory_usage()?.held_bytes)
        };
        let settled = churn(10, 100)?;
        let held = churn(1000, 10_000)?;
        assert!(held <= settled + MIB, "held {settled} bytes at first and {held} at last");
        Ok(())
    })
}

/// The most memory that this process has had in RAM.
#[cfg(target_os = "linux")]
fn peak_bytes() -> usize {
    // SAFETY: `rusage` is plain integers, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage.ru_maxrss as usize * 1024
    }
}

#[test]
#[cfg(target_os = "linux")]
fn host_streams_free_a_shared_temporary_without_another_call() -> Result<()> {
    child::run(|| {
        const BYTES: usize = 80 * MIB;
        let (first, second) = (Stream::on(&Device::host())?, Stream::on(&Device::host())?);
        let (_guard, before, gate) = (first.enter(), peak_bytes(), Gate::close(&first)?);
        let mut totals = Vec::new();
        for _ in 0..20 {
            let temporary = Array::full([BYTES / 4], 1u32)?;
            totals.extend([second.scope(|| sum(&temporary, ..))?, sum(&temporary, ..)?]);
            // Keeps the streams in step, however the system schedules them.
            first.wait(&second.record()?)?;
        }
        gate.open();
        first.synchronize()?;
        assert!(totals.iter().all(|total| total.item() == Ok(BYTES as u32 / 4)));
        let grown = peak_bytes() - before;
        assert!(grown < 5 * BYTES, "the peak grew by {grown} bytes");
        Ok(())
    })
}

#[test]
fn arrays_dropped_behind_a_backlog_are_all_freed() -> Result<()> {
    child::run(|| {
        let device = Device::host();
        let (slow, other) = (Stream::on(&device)?, Stream::on(&device)?);
        let (_guard, gate) = (slow.enter(), Gate::close(&slow)?);
        for _ in 0..20_000 {
            let x = Array::<u32>::zeros([4])?;
            other.scope(|| add(&x, 1))?;
            add(&x, 1)?;
        }
        gate.open();
        slow.synchronize().and(other.synchronize())?;
        assert_eq!(device.memory_usage()?.in_use_bytes, 0);
        Ok(())
    })
}
