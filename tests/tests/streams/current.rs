//! Which stream is current.

use std::{panic, thread};

use kernsmith::{Array, Device, Error, Result, Stream, s};

use crate::kernels::{add, gather, sum};
use crate::support::{Gate, assert_all, turn};

#[test]
fn every_operation_uses_the_current_stream_and_holds_up_no_other() -> Result<()> {
    let _turn = turn()?;
    const LEN: usize = 100_000;
    let (a, b) = (Stream::new()?, Stream::new()?);
    let mut x = Array::<u32>::zeros([LEN])?;
    let mut assigned = Array::<u32>::zeros([LEN])?;
    let mut uploaded = Array::<u32>::zeros([4])?;
    let indices = Array::from_slice(&[0, 5], [2])?;

    let gate = Gate::close(&a)?;
    let results = a.scope(|| {
        x.fill(3)?;
        assigned.assign(&x)?;
        uploaded.copy_from_slice(&[8; 4])?;
        let copied = x.slice(s![..;-2])?.to_owned()?;
        Ok([add(&x, 1)?, sum(&x, ..)?, gather(&x, &indices)?, copied, Array::zeros([9])?])
    })?;
    assert_eq!(b.scope(|| sum(&Array::full([LEN], 2u32)?, ..)?.item())?, 2 * LEN as u32);
    assert!(!a.is_idle()?);
    gate.open();

    for (result, expected) in results.iter().zip([4, 3 * LEN as u32, 3, 3, 0]) {
        assert_all(result, expected);
    }
    assert_all(&assigned, 3);
    assert_all(&uploaded, 8);
    a.synchronize()?;
    assert!(a.is_idle()?);
    Ok(())
}

#[test]
fn scopes_nest_and_survive_errors_and_panics() -> Result<()> {
    let _turn = turn()?;
    let (own, outer, inner) = (Stream::current()?, Stream::new()?, Stream::new()?);
    outer.scope(|| {
        assert_eq!(inner.scope(Stream::current)?, inner);
        assert!(inner.scope(|| Array::from_slice(&[1], [2])).is_err());
        let unwound =
            panic::catch_unwind(|| inner.scope::<()>(|| panic::resume_unwind(Box::new(()))));
        assert!(unwound.is_err());
        assert_eq!(Stream::current()?, outer);
        Ok(())
    })?;
    assert_eq!(Stream::current()?, own);
    Ok(())
}

#[test]
fn a_guard_dropped_out_of_order_removes_only_its_own_entry() -> Result<()> {
    let _turn = turn()?;
    let (own, a, b) = (Stream::current()?, Stream::new()?, Stream::new()?);
    let (first, second, third) = (a.enter(), b.enter(), a.enter());
    drop(first);
    assert_eq!(Stream::current()?, a);
    drop(third);
    assert_eq!(Stream::current()?, b);
    drop(second);
    assert_eq!(Stream::current()?, own);
    Ok(())
}

#[test]
fn each_thread_starts_on_a_stream_of_its_own() -> Result<()> {
    let _turn = turn()?;
    let (own, entered) = (Stream::current()?, Stream::new()?);
    let _guard = entered.enter();
    let theirs = thread::spawn(Stream::current).join().unwrap()?;
    assert!(theirs != own && theirs != entered);
    assert_eq!(theirs.device(), own.device());
    Ok(())
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    let error = Device::cuda(4096).unwrap_err();
    assert!(
        matches!(error, Error::NoGpu { .. } | Error::NoSuchGpu { ordinal: 4096, .. }),
        "{error}"
    );
}

#[test]
#[ignore = "needs a GPU"]
fn mixing_devices_is_an_error_before_any_launch() -> Result<()> {
    let _turn = turn()?;
    let (gpu, host) = (Device::cuda(0)?, Device::host());
    let _guard = Stream::on(&gpu)?.enter();
    let mut on_gpu = Array::full([5], 1u32)?;
    let on_host = on_gpu.to_device(&host)?;

    let error = add::into(&on_host, 1, &mut on_gpu).unwrap_err();
    assert_eq!(error, Error::DeviceMismatch { operation: "add", found: host, current: gpu });
    assert_all(&on_gpu, 1);

    let doubled = Stream::on(&host)?.scope(|| add(&on_host, &on_host))?;
    assert_eq!(doubled.device(), host);
    assert_eq!(doubled.slice(s![..;2])?.to_vec()?, [2; 3]);
    assert_all(&add(&doubled.to_device(&gpu)?, &on_gpu)?, 3);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_array_can_visit_every_gpu() -> Result<()> {
    let _turn = turn()?;
    let count = Device::cuda_count()?;
    assert_ne!(count, 0);
    let mut x = Array::<u32>::zeros([100])?;
    for ordinal in 0..count {
        let gpu = Device::cuda(ordinal)?;
        x = Stream::on(&gpu)?.scope(|| add(&x.to_device(&gpu)?, 1))?;
        assert_eq!(x.device(), gpu);
    }
    assert_all(&x, count as u32);
    Ok(())
}
