//! Stream capture and executable graphs.

use std::ptr;

use cudarc::driver::sys::{CUgraphExec, CUresult, CUstreamCaptureMode};

use super::{Context, Result, Stream};

/// A graph that is ready to launch.
#[derive(Debug)]
pub(crate) struct GraphExec {
    raw: CUgraphExec,
    context: Context,
}

// SAFETY: a graph may move between threads.
unsafe impl Send for GraphExec {}
// SAFETY: its one shared use, `Stream::launch_graph`, demands exclusion from its caller.
unsafe impl Sync for GraphExec {}

impl Stream {
    /// Whether this is another library's stream, and work queued on it now would join or spoil a
    /// capture.
    #[inline]
    pub fn is_captured_by_its_owner(&self) -> Result<bool> {
        if !self.borrowed {
            return Ok(false);
        }
        let _entered = self.context.enter()?;
        let mut status = 0u32;
        // SAFETY: the stream is alive, and the status is a 32-bit integer, zero for no capture.
        match unsafe { call!(cuStreamIsCapturing(self.raw, (&raw mut status).cast())) } {
            // The legacy default stream, while a stream that synchronizes with it is captured.
            Err(error) if error.is(CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) => Ok(true),
            outcome => outcome.map(|()| status != 0),
        }
    }

    /// The relaxed mode leaves this thread and all others free to allocate, load and wait.
    pub fn begin_capture(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamBeginCapture_v2(self.raw, mode)) }
    }

    /// Leaves the stream usable, even where it fails.
    pub fn end_capture(&self) -> Result<GraphExec> {
        let _entered = self.context.enter()?;
        let (mut graph, mut raw) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the pointers are to locals, and an executable graph does not need its template.
        unsafe {
            call!(cuStreamEndCapture(self.raw, &mut graph))?;
            let instantiated = call!(cuGraphInstantiateWithFlags(&mut raw, graph, 0));
            let _ = call!(cuGraphDestroy(graph));
            instantiated.map(|()| GraphExec { raw, context: self.context })
        }
    }

    /// # Safety
    ///
    /// No other thread is launching `graph`, and the memory that it touches outlives the launch.
    pub unsafe fn launch_graph(&self, graph: &GraphExec) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuGraphLaunch(graph.raw, self.raw)) }
    }
}

impl Drop for GraphExec {
    fn drop(&mut self) {
        if let Ok(_entered) = self.context.enter() {
            // SAFETY: the graph is ours.
            let _ = unsafe { call!(cuGraphExecDestroy(self.raw)) };
        }
    }
}
