//! Host functions.

use std::sync::mpsc;

use kernsmith::{Array, Error, Graph, PinnedBuffer, Result, Stream};

use crate::kernels::add;
use crate::support::{Gate, assert_all, turn};

#[test]
fn host_fns_run_in_stream_order() -> Result<()> {
    let _turn = turn()?;
    let stream = Stream::new()?;
    let (sender, receiver) = mpsc::channel();
    let gate = Gate::close(&stream)?;
    for index in 0..50 {
        let sender = sender.clone();
        stream.host_fn(move || sender.send(index).unwrap())?;
    }
    assert!(receiver.try_recv().is_err());
    gate.open();
    stream.synchronize()?;
    assert_eq!(Vec::from_iter(receiver.try_iter()), Vec::from_iter(0..50));
    Ok(())
}

#[test]
fn calls_inside_a_host_fn_are_errors() -> Result<()> {
    let _turn = turn()?;
    let (stream, x) = (Stream::current()?, Array::full([4], 1u32)?);
    let (sender, receiver) = mpsc::channel();
    let inner = stream.clone();
    stream.host_fn(move || {
        let errors =
            [add(&x, 1).err(), x.to_vec().err(), inner.synchronize().err(), Stream::new().err()];
        sender.send(errors).unwrap();
    })?;
    stream.synchronize()?;
    for error in receiver.recv().unwrap() {
        assert!(matches!(error, Some(Error::InHostFn { .. })), "{error:?}");
    }
    Ok(())
}

#[test]
fn what_a_host_fn_drops_is_released_later() -> Result<()> {
    let _turn = turn()?;
    let stream = Stream::current()?;
    let before = stream.device().memory_usage()?.in_use_bytes;
    let (other, x) = (Stream::new()?, Array::full([1 << 18], 1u32)?);
    let everything =
        (Graph::capture(|| add(&x, 1))?, PinnedBuffer::<u8>::zeros(8)?, other.record()?, other, x);
    stream.host_fn(move || drop(everything))?;
    stream.synchronize()?;
    assert!(stream.device().memory_usage()?.in_use_bytes <= before);
    Ok(())
}

#[test]
fn a_panic_in_a_host_fn_is_the_streams_error_once() -> Result<()> {
    let _turn = turn()?;
    let stream = Stream::new()?;
    stream.host_fn(|| std::panic::resume_unwind(Box::new("out of cheese")))?;
    let x = stream.scope(|| Array::full([4], 2u32))?;
    let message = "out of cheese".to_owned();
    assert_eq!(stream.synchronize(), Err(Error::HostFnPanicked { message }));
    stream.synchronize()?;
    assert_all(&x, 2);
    Ok(())
}
