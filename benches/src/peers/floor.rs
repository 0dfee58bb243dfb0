//! The driver with nothing on top: the least that a launch, a graph or a first call can cost.

use std::ffi::c_void;
use std::time::Instant;

use anyhow::Result;
use cudarc::driver::{result, sys};
use kernsmith::{Array, Element, Stream};

use super::{address, file, stream};
use crate::contender::Contender;
use crate::timing::{CALLS, micros_since, wall};

pub const LAUNCH: &str = "bare launch";
pub const EARLY_LAUNCH: &str = "bare dependent launch";
pub const GRAPH: &str = "bare graph";
pub const LOAD: &str = "bare module load";

/// The length of the arrays that the floor's kernel adds.
pub const LEN: usize = 2048;

const THREADS: u32 = 256;
const BLOCKS: u32 = LEN as u32 / THREADS;

/// A bare `cuLaunchKernel`.
pub fn launch<'a, U: Element>() -> Contender<'a, U> {
    Contender::apart(LAUNCH, || {
        let floor = Floor::new()?;
        floor.launch()?;
        floor.check()?;
        Ok(move || floor.launch())
    })
}

/// A bare programmatic dependent launch, which is how kernsmith launches where the GPU has them.
pub fn early_launch<'a, U: Element>() -> Contender<'a, U> {
    Contender::apart(EARLY_LAUNCH, || {
        let floor = Floor::new()?;
        floor.launch_early()?;
        floor.check()?;
        Ok(move || floor.launch_early())
    })
}

/// A bare `cuGraphLaunch` of [`CALLS`] kernels.
pub fn graph<'a, U: Element>() -> Contender<'a, U> {
    Contender::apart(GRAPH, || {
        let graph = Floor::new()?.capture()?;
        graph.launch()?;
        graph.floor.check()?;
        Ok(move || graph.launch())
    })
}

/// `floor.cu`, with arrays of its own, ready to launch on the stream that was current.
pub struct Floor {
    module: sys::CUmodule,
    function: sys::CUfunction,
    /// `None` before Hopper.
    early_function: Option<sys::CUfunction>,
    stream: sys::CUstream,
    addresses: [u64; 3],
    arrays: [Array<f32>; 3],
    /// The time that loading the module took.
    load_micros: f64,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Floor {}

impl Floor {
    pub fn new() -> Result<Self> {
        let stream = stream()?;
        let image = std::fs::read(file("floor.fatbin")?)?;
        let arrays = [Array::full([LEN], 1.0)?, Array::full([LEN], 2.0)?, Array::zeros([LEN])?];
        let addresses =
            [address(arrays[0].view())?, address(arrays[1].view())?, address(arrays[2].view())?];
        Stream::current()?.synchronize()?;

        let start = Instant::now();
        // SAFETY: the image is nvcc's, and `stream` has made the context current.
        let module = unsafe { result::module::load_data(image.as_ptr().cast()) }?;
        // SAFETY: the module is loaded.
        let function = unsafe { result::module::get_function(module, c"floor_add".into()) }?;
        let load_micros = micros_since(start);
        let version = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION;
        // SAFETY: the module is loaded.
        let early_function = unsafe {
            let early = result::module::get_function(module, c"floor_add_early".into())?;
            (result::function::get_function_attribute(early, version)? >= 90).then_some(early)
        };
        Ok(Self { module, function, early_function, stream, addresses, arrays, load_micros })
    }

    #[inline]
    pub fn launch(&self) -> Result<()> {
        let (grid, block) = ((BLOCKS, 1, 1), (THREADS, 1, 1));
        // SAFETY: the parameters are the kernel's, and the arrays have `LEN` elements.
        Ok(unsafe {
            result::launch_kernel(
                self.function,
                grid,
                block,
                0,
                self.stream,
                &mut self.parameters(),
            )
        }?)
    }

    #[inline]
    pub fn launch_early(&self) -> Result<()> {
        let Some(function) = self.early_function else { return self.launch() };
        let mut early = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = sys::CUlaunchConfig {
            gridDimX: BLOCKS,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: THREADS,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: self.stream,
            attrs: &mut early,
            numAttrs: 1,
        };
        let (mut parameters, extra) = (self.parameters(), std::ptr::null_mut());
        // SAFETY: as in `launch`, and this kernel waits for the one before it.
        Ok(unsafe { sys::cuLaunchKernelEx(&config, function, parameters.as_mut_ptr(), extra) }
            .result()?)
    }

    /// The driver only reads through these.
    fn parameters(&self) -> [*mut c_void; 4] {
        static LENGTH: i32 = LEN as i32;
        let [x, y, z] = self.addresses.each_ref().map(|address| std::ptr::from_ref(address).cast());
        [x, y, z, std::ptr::from_ref(&LENGTH).cast()].map(<*const c_void>::cast_mut)
    }

    /// Fails unless the kernel has run.
    pub fn check(&self) -> Result<()> {
        anyhow::ensure!(self.arrays[2].to_vec()? == [3.0; LEN], "wrong result");
        Ok(())
    }

    /// The time to load the module, launch its kernel and wait.
    pub fn first_call() -> Result<f64> {
        let floor = Self::new()?;
        let micros = floor.load_micros + wall(1, &mut || floor.launch())?;
        floor.check().map(|()| micros)
    }

    /// A graph of [`CALLS`] launches.
    fn capture(self) -> Result<FloorGraph> {
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        let mut executable = std::ptr::null_mut();
        // SAFETY: the stream is alive, and its capture ends whether or not the launches succeed.
        unsafe {
            result::stream::begin_capture(self.stream, mode)?;
            let launched = (0..CALLS).try_for_each(|_| self.launch());
            let graph = result::stream::end_capture(self.stream)?;
            let made = sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0).result();
            result::graph::destroy(graph)?;
            launched.and(Ok(made?))?;
        }
        Ok(FloorGraph { executable, floor: self })
    }
}

impl Drop for Floor {
    fn drop(&mut self) {
        // SAFETY: after the wait, none of the module's kernels is running.
        let _ = unsafe {
            result::ctx::synchronize().and_then(|()| result::module::unload(self.module))
        };
    }
}

struct FloorGraph {
    executable: sys::CUgraphExec,
    floor: Floor,
}

impl FloorGraph {
    fn launch(&self) -> Result<()> {
        // SAFETY: `self` keeps the graph, its module and its arrays alive.
        Ok(unsafe { result::graph::launch(self.executable, self.floor.stream) }?)
    }
}

impl Drop for FloorGraph {
    fn drop(&mut self) {
        // SAFETY: the driver lets a launch that is under way finish.
        let _ = unsafe { result::graph::exec_destroy(self.executable) };
    }
}
