//! Host functions that run in stream order.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::Stream;
use crate::queue::Queue;
use crate::{Error, Result, process};

struct Callback {
    function: Box<dyn FnOnce() + Send>,
    queue: Arc<Queue>,
}

impl Stream {
    /// Runs `function` on another thread, after the work queued so far and before any queued later.
    ///
    /// The driver forbids its own calls there, so inside `function` this crate's calls return an
    /// error, and what is dropped is released later. A panic is reported by the next
    /// [`synchronize`](Self::synchronize). A GPU may run all streams' functions on one thread, so
    /// they must not wait for each other.
    pub fn host_fn(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        const OPERATION: &str = "Stream::host_fn";
        self.forbid_capture(OPERATION, "a host function")?;
        let queue = self.queue();
        let callback = Callback { function: Box::new(function), queue: Arc::clone(queue) };
        let callback = Box::into_raw(Box::new(callback));
        let queued = self.submit(OPERATION, |_| {
            // Whoever later needs the work before this function must not wait for the function.
            queue.mark(OPERATION, queue.issued())?;
            // SAFETY: `run` takes a `Callback`, which is `Send`, and bars driver calls inside it.
            unsafe { queue.backend.call_back(OPERATION, run, callback as usize) }
        });
        // SAFETY: a callback that was not queued is still ours.
        queued.inspect_err(|_| drop(unsafe { Box::from_raw(callback) }))
    }
}

unsafe extern "C" fn run(callback: *mut c_void) {
    // SAFETY: `host_fn` leaked this box for this one call.
    let Callback { function, queue } = *unsafe { Box::from_raw(callback.cast()) };
    process::set_in_callback(true);
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(function)) {
        let error = Error::HostFnPanicked { message: message(payload) };
        process::lock(&queue.ledger).post(error);
    }
    drop(queue);
    process::set_in_callback(false);
}

fn message(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    let text = text.or_else(|| payload.downcast_ref::<String>().cloned());
    if text.is_none() {
        // Its destructor could panic in turn, and unwind into the driver.
        std::mem::forget(payload);
    }
    text.unwrap_or_else(|| "(no message)".to_owned())
}
