//! Opens the driver library and resolves, up front, every symbol that we call.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cudarc::driver::sys::*;
use libloading::Library;

use super::{DriverError, Result, tensor_map};

/// The unversioned name comes last: on a developer's machine it is often the toolkit's stub.
const LIBRARIES: &[&str] =
    if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };

/// The first driver with everything in the table.
const OLDEST_DRIVER: (u32, u32) = (11, 8);

/// Calls the driver, giving a [`Result`](super::Result). The caller supplies `unsafe`.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match super::api::table() {
            Ok(api) => super::api::check(stringify!($function), (api.$function)($($argument),*)),
            Err(error) => Err(error),
        }
    };
}

macro_rules! table {
    ($($function:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Table {
            pub cuGetErrorName: Describe,
            pub cuGetErrorString: Describe,
            $(pub $function: unsafe extern "C" fn($($parameter),*) -> u32,)*
        }

        impl Table {
            /// Fails with the name of the first missing symbol.
            fn resolve(library: &Library) -> std::result::Result<Self, &'static str> {
                // SAFETY: each signature is the driver's own, as checked below.
                unsafe {
                    Ok(Self {
                        cuGetErrorName: symbol(library, "cuGetErrorName")?,
                        cuGetErrorString: symbol(library, "cuGetErrorString")?,
                        $($function: symbol(library, stringify!($function))?,)*
                    })
                }
            }
        }

        $(
            #[cfg(feature = "cuda-12000")]
            const _: unsafe fn($($parameter),*) -> CUresult = $function;
        )*
    };
}

pub(super) type Describe = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;

table! {
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxSetCurrent(CUcontext);

    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuLaunchKernelEx(*const CUlaunchConfig, CUfunction, *mut *mut c_void, *mut *mut c_void);

    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
    cuLaunchHostFunc(CUstream, CUhostFn, *mut c_void);

    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventQuery(CUevent);
    cuEventSynchronize(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);

    cuMemPoolCreate(*mut CUmemoryPool, *const CUmemPoolProps);
    cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, *mut c_void);
    cuMemPoolGetAttribute(CUmemoryPool, CUmemPool_attribute, *mut c_void);
    cuMemPoolTrimTo(CUmemoryPool, usize);
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemFreeAsync(CUdeviceptr, CUstream);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemFree_v2(CUdeviceptr);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemFreeHost(*mut c_void);
    cuPointerGetAttributes(c_uint, *mut CUpointer_attribute, *mut *mut c_void, CUdeviceptr);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);

    cuStreamBeginCapture_v2(CUstream, CUstreamCaptureMode);
    cuStreamIsCapturing(CUstream, *mut CUstreamCaptureStatus);
    cuStreamEndCapture(CUstream, *mut CUgraph);
    cuGraphInstantiateWithFlags(*mut CUgraphExec, CUgraph, u64);
    cuGraphDestroy(CUgraph);
    cuGraphLaunch(CUgraphExec, CUstream);
    cuGraphExecDestroy(CUgraphExec);
}

/// Why no GPU can be used.
#[derive(Clone, Debug)]
pub(crate) enum Unavailable {
    /// There is no driver, or it reports no GPU.
    NoGpu(String),
    /// There is a driver, and it does not start.
    Broken(String),
    /// There is a GPU, but its driver lacks something that we call.
    TooOld { found: (u32, u32), needed: (u32, u32), symbol: &'static str },
}

pub(super) struct Driver {
    table: Table,
    pub version: (u32, u32),
    gpus: usize,
    pub encode_tensor_map: Option<tensor_map::Encode>,
}

static DRIVER: OnceLock<std::result::Result<Driver, Unavailable>> = OnceLock::new();

/// Starts the driver, once, and counts its GPUs. The count is never zero.
pub(crate) fn gpu_count() -> std::result::Result<usize, Unavailable> {
    DRIVER.get_or_init(start).as_ref().map(|driver| driver.gpus).map_err(Clone::clone)
}

/// Whether a driver is installed and fails to start.
pub fn broken_driver() -> bool {
    matches!(gpu_count(), Err(Unavailable::Broken(_)))
}

#[inline]
pub(super) fn driver() -> Result<&'static Driver> {
    match DRIVER.get() {
        Some(Ok(driver)) => Ok(driver),
        _ => Err(DriverError { call: "cuInit", code: CUresult::CUDA_ERROR_NOT_INITIALIZED as u32 }),
    }
}

#[inline]
pub(super) fn table() -> Result<&'static Table> {
    driver().map(|driver| &driver.table)
}

#[inline]
pub(super) fn check(call: &'static str, code: u32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(DriverError { call, code }) }
}

fn start() -> std::result::Result<Driver, Unavailable> {
    // SAFETY: loading the driver runs only its own initialisers.
    let opened =
        LIBRARIES.iter().find_map(|&name| Some((name, unsafe { Library::new(name) }.ok()?)));
    let Some((name, library)) = opened else {
        return Err(Unavailable::NoGpu(format!("the driver ({}) cannot be loaded", LIBRARIES[0])));
    };
    // A driver that has been started may have threads running in it, so it is never unloaded.
    let library = std::mem::ManuallyDrop::new(library);
    let (version, gpus) = probe(name, &library)?;
    let table = Table::resolve(&library).map_err(|symbol| Unavailable::TooOld {
        found: version,
        needed: OLDEST_DRIVER,
        symbol,
    })?;
    // SAFETY: that is its signature.
    let encode_tensor_map = unsafe { symbol(&library, tensor_map::ENCODE) }.ok();
    Ok(Driver { table, version, gpus, encode_tensor_map })
}

/// The version and the number of GPUs, from calls that every driver has.
fn probe(name: &str, library: &Library) -> std::result::Result<((u32, u32), usize), Unavailable> {
    type Init = unsafe extern "C" fn(c_uint) -> u32;
    type Get = unsafe extern "C" fn(*mut c_int) -> u32;
    let missing = |it| Unavailable::Broken(format!("{name} is not a CUDA driver: it lacks {it}"));
    let (mut version, mut gpus) = (0, 0);
    // SAFETY: these are the three functions' signatures, and each pointer is to a local.
    let code = unsafe {
        let mut code = symbol::<Init>(library, "cuInit").map_err(missing)?(0);
        for (name, value) in [("cuDriverGetVersion", &mut version), ("cuDeviceGetCount", &mut gpus)]
        {
            if code == 0 {
                code = symbol::<Get>(library, name).map_err(missing)?(value);
            }
        }
        code
    };
    match code {
        0 if gpus > 0 => Ok(((version as u32 / 1000, version as u32 % 1000 / 10), gpus as usize)),
        0 | 100 => Err(Unavailable::NoGpu(format!("{name} reports no GPU"))),
        34 => Err(Unavailable::NoGpu(format!("{name} is the toolkit's stub, not a driver"))),
        code => {
            // SAFETY: these are the two functions' signatures.
            let message = unsafe {
                describe(
                    code,
                    ["cuGetErrorName", "cuGetErrorString"].map(|it| symbol(library, it).ok()),
                )
            };
            let what = match code {
                803 => "does not match the kernel's NVIDIA module",
                _ => "fails to start",
            };
            let message = message.map_or(String::new(), |message| format!(": {message}"));
            Err(Unavailable::Broken(format!("{name} {what} (error {code}){message}")))
        }
    }
}

/// The driver's name for an error, and its meaning.
///
/// # Safety
///
/// The functions are `cuGetErrorName` and `cuGetErrorString`, which need no `cuInit`.
pub(super) unsafe fn describe(code: u32, functions: [Option<Describe>; 2]) -> Option<String> {
    let [name, meaning] = functions.map(|function| {
        let mut text = std::ptr::null();
        // SAFETY: both take any code, and store null or a static string that ends in NUL.
        unsafe {
            function?(code, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
        }
    });
    Some(format!("{} ({})", name?, meaning?))
}

/// # Safety
///
/// `F` is a pointer to a function of the symbol's signature, and does not outlive `library`.
unsafe fn symbol<F: Copy>(
    library: &Library,
    name: &'static str,
) -> std::result::Result<F, &'static str> {
    // SAFETY: the caller's promise.
    unsafe { library.get::<F>(name.as_bytes()) }.map(|symbol| *symbol).map_err(|_| name)
}
