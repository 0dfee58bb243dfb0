//! Events: points in a stream that can be waited for and timed.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{Stream, current};
use crate::error::During;
use crate::queue::{Signal, Uses};
use crate::{Device, Error, Result, process};

/// A point in a stream's work. Arrays order streams by themselves, so events serve mostly to time.
///
/// ```
/// use kernsmith::{Array, Stream};
///
/// let stream = Stream::current()?;
/// let start = stream.record()?;
/// let _zeros = Array::<f32>::zeros([1 << 20])?;
/// let elapsed = stream.record()?.duration_since(&start)?;
/// println!("zeroing took {elapsed:?}");
/// # Ok::<(), kernsmith::Error>(())
/// ```
pub struct Event {
    device: Device,
    signal: ManuallyDrop<Signal>,
    /// When a host stream reached the event. A GPU keeps the time itself.
    reached: Arc<OnceLock<Instant>>,
}

impl Stream {
    /// An event that follows all work queued so far.
    pub fn record(&self) -> Result<Event> {
        const OPERATION: &str = "Stream::record";
        self.forbid_capture(OPERATION, "an event")?;
        let (device, backend) = (self.device(), &self.queue().backend);
        let reached = Arc::new(OnceLock::new());
        if device.is_host() {
            let reached = Arc::clone(&reached);
            backend.run_on_host(OPERATION, move || _ = reached.set(Instant::now()))?;
        }
        Ok(Event { device, signal: ManuallyDrop::new(backend.signal(OPERATION, true)?), reached })
    }

    /// Holds back this stream's later work until `event`, of the same device. Does not block.
    pub fn wait(&self, event: &Event) -> Result<()> {
        const OPERATION: &str = "Stream::wait";
        self.forbid_capture(OPERATION, "an event")?;
        event.check_device(OPERATION, self.device())?;
        self.submit(OPERATION, |_| self.queue().hold_back(OPERATION, &event.signal))
    }
}

impl Event {
    /// Whether the work before this event has finished. Never waits.
    pub fn is_done(&self) -> Result<bool> {
        process::check("Event::is_done")?;
        self.signal.is_reached("Event::is_done")
    }

    /// Blocks until the work before this event has finished.
    pub fn synchronize(&self) -> Result<()> {
        current::forbid_capture("Event::synchronize", "waiting")?;
        self.signal.synchronize("Event::synchronize")
    }

    /// Waits for both events, and returns the time from `earlier` to this one, or zero if it came
    /// later. They may be of different streams of one device.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        const OPERATION: &str = "Event::duration_since";
        current::forbid_capture(OPERATION, "waiting")?;
        earlier.check_device(OPERATION, self.device)?;
        earlier.signal.synchronize(OPERATION)?;
        self.signal.synchronize(OPERATION)?;
        match (&*self.signal, &*earlier.signal) {
            (Signal::Gpu(end), Signal::Gpu(start)) => end.duration_since(start).during(OPERATION),
            _ => Ok(self.reached.wait().duration_since(*earlier.reached.wait())),
        }
    }

    fn check_device(&self, operation: &'static str, current: Device) -> Result<()> {
        if self.device == current {
            Ok(())
        } else {
            Err(Error::DeviceMismatch { operation, found: self.device, current })
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if process::is_forked() {
            return;
        }
        // SAFETY: the field is not used again.
        let signal = unsafe { ManuallyDrop::take(&mut self.signal) };
        if process::in_callback() {
            self.device.resources().retired.admit(Uses::new(), Box::new(signal));
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("device", &self.device).finish_non_exhaustive()
    }
}
