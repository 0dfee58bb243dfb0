//! Gates and delays.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use kernsmith::{Array, Element, Result, Stream, s};

/// Keeps other tests off the device, with every kernel loaded.
///
/// A GPU runs all host functions on one thread, and loading a module can wait for all its streams,
/// so another test's gate would stall this one's.
pub fn turn() -> Result<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    crate::kernels::preload()?;
    // The built-in fill and copy load on first use.
    Array::full([4, 4], 0u32)?.slice(s![..;2, ..;2])?.to_vec()?;
    Ok(turn)
}

/// Holds back a stream until opened or dropped.
pub struct Gate {
    release: Sender<()>,
    timed_out: Receiver<()>,
}

impl Gate {
    pub fn close(stream: &Stream) -> Result<Self> {
        let (release, released) = mpsc::channel();
        let (give_up, timed_out) = mpsc::channel();
        stream.host_fn(move || {
            if released.recv_timeout(Duration::from_secs(10)) == Err(RecvTimeoutError::Timeout) {
                give_up.send(()).ok();
            }
        })?;
        Ok(Self { release, timed_out })
    }

    #[track_caller]
    pub fn open(self) {
        assert!(self.timed_out.try_recv().is_err(), "something waited for a stream behind a gate");
        self.release.send(()).ok();
    }
}

/// Gives work that is wrongly unordered the time to overtake.
pub fn delay(stream: &Stream) -> Result<()> {
    stream.host_fn(|| thread::sleep(Duration::from_millis(30)))
}

#[track_caller]
pub fn assert_all<T: Element + PartialEq + std::fmt::Debug>(array: &Array<T>, expected: T) {
    let values = array.to_vec().expect("the download failed");
    let wrong = values.iter().enumerate().find(|(_, value)| **value != expected);
    assert_eq!(wrong, None, "(index, value) among {} that should be {expected:?}", values.len());
}
