//! Streams and events.
//!
//! Methods that queue work expect the stream's context to be current, as it is in a submission.
//! The others, which any thread may call at any time, make it current themselves.

use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use cudarc::driver::sys::{
    CUevent, CUevent_flags, CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue,
    CUlaunchConfig, CUresult, CUstream, CUstream_flags,
};

use super::{Context, Function, Result};

/// A stream's handle. Its owner calls [`Stream::destroy`], and nothing after that.
#[derive(Debug)]
pub(crate) struct Stream {
    pub(super) raw: CUstream,
    pub(super) context: Context,
    pub(super) borrowed: bool,
}

// SAFETY: the driver's stream calls are thread-safe.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    /// A stream that does not synchronize with the legacy default stream.
    pub fn new(context: Context) -> Result<Self> {
        let _entered = context.enter()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuStreamCreate(&mut raw, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) }?;
        Ok(Self { raw, context, borrowed: false })
    }

    /// # Safety
    ///
    /// `raw` is a stream of `context`, and stays one for as long as the result is used.
    pub unsafe fn borrow(context: Context, raw: *mut c_void) -> Self {
        Self { raw: raw.cast(), context, borrowed: true }
    }

    pub fn as_raw(&self) -> *mut c_void {
        self.raw.cast()
    }

    /// # Safety
    ///
    /// The stream is not used again.
    pub unsafe fn destroy(&self) {
        if let (false, Ok(_entered)) = (self.borrowed, self.context.enter()) {
            // SAFETY: the caller's promise. A failure means that the context is already lost.
            let _ = unsafe { call!(cuStreamDestroy_v2(self.raw)) };
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.raw)) }
    }

    pub fn is_idle(&self) -> Result<bool> {
        let _entered = self.context.enter()?;
        // SAFETY: the stream is alive.
        ready(unsafe { call!(cuStreamQuery(self.raw)) })
    }

    /// A new event that follows everything queued so far.
    pub fn record(&self, timed: bool) -> Result<Event> {
        let _entered = self.context.enter()?;
        let flags = if timed { 0 } else { CUevent_flags::CU_EVENT_DISABLE_TIMING as u32 };
        let mut raw = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuEventCreate(&mut raw, flags)) }?;
        let event = Event { raw, context: self.context };
        // SAFETY: both are alive, in one context.
        unsafe { call!(cuEventRecord(event.raw, self.raw)) }.map(|()| event)
    }

    pub fn wait(&self, event: &Event) -> Result<()> {
        // SAFETY: both are alive. The wait takes a snapshot, so the event may go before it runs.
        unsafe { call!(cuStreamWaitEvent(self.raw, event.raw, 0)) }
    }

    /// # Safety
    ///
    /// `params` are what `function` takes, and the memory that it touches outlives it.
    #[inline]
    pub unsafe fn launch(
        &self,
        function: Function,
        [gx, gy, gz]: [u32; 3],
        [bx, by, bz]: [u32; 3],
        shared_bytes: u32,
        params: &mut [*mut c_void],
    ) -> Result<()> {
        let (id, value) = match function.is_cooperative {
            true => (
                CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                CUlaunchAttributeValue { cooperative: 1 },
            ),
            false => (
                CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
            ),
        };
        let mut attribute = CUlaunchAttribute { id, pad: [0; 4], value };
        let config = CUlaunchConfig {
            gridDimX: gx,
            gridDimY: gy,
            gridDimZ: gz,
            blockDimX: bx,
            blockDimY: by,
            blockDimZ: bz,
            sharedMemBytes: shared_bytes,
            hStream: self.raw,
            attrs: &mut attribute,
            numAttrs: (function.is_cooperative || function.starts_early).into(),
        };
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        unsafe {
            call!(cuLaunchKernelEx(&config, function.raw, params.as_mut_ptr(), ptr::null_mut()))
        }
    }

    /// # Safety
    ///
    /// `function(data)` may be called once, on another thread, and makes no driver call.
    pub unsafe fn call_back(
        &self,
        function: unsafe extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuLaunchHostFunc(self.raw, Some(function), data)) }
    }
}

/// A recorded event.
#[derive(Debug)]
pub(crate) struct Event {
    raw: CUevent,
    context: Context,
}

// SAFETY: the driver's event calls are thread-safe, and an event is never recorded again.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    pub fn is_done(&self) -> Result<bool> {
        let _entered = self.context.enter()?;
        // SAFETY: the event is alive.
        ready(unsafe { call!(cuEventQuery(self.raw)) })
    }

    pub fn synchronize(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the event is alive.
        unsafe { call!(cuEventSynchronize(self.raw)) }
    }

    /// Zero where `earlier` came later. Both must be timed, and done.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        let _entered = self.context.enter()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive, and the pointer is to a local.
        unsafe { call!(cuEventElapsedTime(&mut milliseconds, earlier.raw, self.raw)) }?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Ok(_entered) = self.context.enter() {
            // SAFETY: the event is ours. The driver keeps a pending one until it completes.
            let _ = unsafe { call!(cuEventDestroy_v2(self.raw)) };
        }
    }
}

fn ready(query: Result<()>) -> Result<bool> {
    match query {
        Err(error) if error.is(CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
        other => other.map(|()| true),
    }
}
