//! Each thread's current stream.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::sync::OnceLock;

use super::{Stream, Submission};
use crate::device::MAX_DEVICES;
use crate::{Device, Error, Result, process};

#[derive(Default)]
struct Local {
    /// The streams entered, innermost last, each with its guard's number.
    entered: Vec<(u64, Stream)>,
    guards_made: u64,
    /// The thread's own stream on the default device.
    own: Option<Stream>,
    /// Its own streams on other devices, for copies to and from their arrays.
    elsewhere: Vec<Stream>,
    capturing: bool,
}

/// Empties `LOCAL` when the thread ends.
struct Reaper;

thread_local! {
    // With no destructor of its own, this stays usable from other thread-locals' destructors.
    static LOCAL: ManuallyDrop<RefCell<Local>> = const {
        ManuallyDrop::new(RefCell::new(Local {
            entered: Vec::new(),
            guards_made: 0,
            own: None,
            elsewhere: Vec::new(),
            capturing: false,
        }))
    };
    static REAPER: Reaper = const { Reaper };
}

impl Drop for Reaper {
    fn drop(&mut self) {
        let local = edit(|local| {
            mem::replace(local, Local { guards_made: local.guards_made, ..Local::default() })
        });
        drop(local);
    }
}

/// Dropping a stream can run users' code, so `f` hands out what it removes.
fn edit<R>(f: impl FnOnce(&mut Local) -> R) -> R {
    LOCAL.with(|local| f(&mut local.borrow_mut()))
}

/// Whether the reaper is yet to run, so that what is stored in `LOCAL` will be dropped.
pub(super) fn will_be_reaped() -> bool {
    REAPER.try_with(|_| ()).is_ok()
}

impl Local {
    #[inline]
    fn current(&self) -> Option<&Stream> {
        self.entered.last().map(|(_, stream)| stream).or(self.own.as_ref())
    }
}

/// Runs `f` as one submission to the current stream. Every kernel, copy, fill and allocation
/// comes through here. `f` must not submit again.
#[inline]
pub(crate) fn submit<R>(
    operation: &'static str,
    f: impl FnOnce(&mut Submission<'_>) -> Result<R>,
) -> Result<R> {
    process::check(operation)?;
    LOCAL.with(|cell| {
        let first;
        let mut local = cell.borrow();
        let stream = match local.current() {
            Some(stream) => stream,
            None => {
                drop(local);
                first = stream(operation)?;
                local = cell.borrow();
                &first
            }
        };
        if local.capturing && !stream.queue().is_capturing() {
            return Err(Error::InCapture { operation, action: "switching streams" });
        }
        stream.submit(operation, f)
    })
}

impl Device {
    /// The device of this thread's current stream.
    pub fn current() -> Result<Self> {
        Stream::current().map(|stream| stream.device())
    }
}

/// The current stream.
pub(crate) fn stream(operation: &'static str) -> Result<Stream> {
    process::check(operation)?;
    match LOCAL.with(|local| local.borrow().current().cloned()) {
        Some(stream) => Ok(stream),
        None => own_stream(operation, Device::process_default()?, |local, stream| {
            local.own = Some(stream);
        }),
    }
}

/// The current stream if it is on `device`, and otherwise this thread's own stream there.
pub(crate) fn stream_on(operation: &'static str, device: Device) -> Result<Stream> {
    let current = stream(operation)?;
    if current.device() == device {
        return Ok(current);
    }
    let own = edit(|local| {
        local.own.iter().chain(&local.elsewhere).find(|own| own.device() == device).cloned()
    });
    own.map_or_else(|| own_stream(operation, device, |local, new| local.elsewhere.push(new)), Ok)
}

#[cold]
fn own_stream(
    operation: &'static str,
    device: Device,
    keep: impl FnOnce(&mut Local, Stream),
) -> Result<Stream> {
    let stream = Stream::create(operation, device)?;
    if !will_be_reaped() {
        // These serve threads whose own streams have gone with their thread-locals.
        static SPARES: [OnceLock<Stream>; MAX_DEVICES] = [const { OnceLock::new() }; MAX_DEVICES];
        return Ok(SPARES[device.index()].get_or_init(|| stream.clone()).clone());
    }
    edit(|local| keep(local, stream.clone()));
    Ok(stream)
}

/// Fails where this thread may not touch a device, or is capturing a graph.
pub(crate) fn forbid_capture(operation: &'static str, action: &'static str) -> Result<()> {
    process::check(operation)?;
    let capturing = edit(|local| {
        local.capturing || local.current().is_some_and(|stream| stream.queue().is_capturing())
    });
    if capturing { Err(Error::InCapture { operation, action }) } else { Ok(()) }
}

pub(super) fn set_capturing(capturing: bool) {
    edit(|local| local.capturing = capturing);
}

/// Keeps a stream current on this thread. See [`Stream::enter`].
///
/// Guards may be dropped in any order: each removes only its own entry.
#[derive(Debug)]
#[must_use = "the stream is current only until the guard is dropped"]
pub struct StreamGuard {
    number: u64,
    not_send: PhantomData<*const ()>,
}

impl StreamGuard {
    pub(super) fn new(stream: Stream) -> Self {
        will_be_reaped();
        edit(|local| {
            local.guards_made += 1;
            local.entered.push((local.guards_made, stream));
            Self { number: local.guards_made, not_send: PhantomData }
        })
    }
}

impl Drop for StreamGuard {
    fn drop(&mut self) {
        let entry = edit(|local| {
            let position = local.entered.iter().rposition(|entry| entry.0 == self.number)?;
            let entry = local.entered.remove(position);
            if !will_be_reaped() {
                local.entered.shrink_to_fit();
            }
            Some(entry)
        });
        drop(entry);
    }
}
