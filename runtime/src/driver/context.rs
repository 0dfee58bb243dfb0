//! A GPU's properties, and its primary context, which other libraries in the process share.

use std::ffi::CStr;
use std::ptr;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::{CUcontext, CUdevice, CUdevice_attribute};

use super::{Pool, Result, api};

/// An open GPU.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub ordinal: usize,
    pub name: String,
    pub multiprocessors: u32,
    pub compute_capability: (u32, u32),
    /// The most shared memory that a block may opt in to.
    pub max_shared_bytes: u32,
    pub memory_bytes: usize,
    /// Whether it can read ordinary host memory, so that the driver need not stage an upload.
    pub reads_pageable_memory: bool,
    /// The newest CUDA version that the driver supports.
    pub driver_version: (u32, u32),
    pub context: Context,
    /// `None` where the driver has no pools, as on some virtual GPUs.
    pub pool: Option<Pool>,
}

impl Gpu {
    /// Opens a GPU for the rest of the process.
    pub fn open(ordinal: usize) -> Result<Self> {
        let (mut device, mut raw, mut memory_bytes) = (0, ptr::null_mut(), 0);
        let mut name = [0u8; 256];
        // SAFETY: each pointer is to a local, and the name's buffer keeps its last NUL.
        unsafe {
            call!(cuDeviceGet(&mut device, ordinal as i32))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
            call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
            call!(cuDevicePrimaryCtxRetain(&mut raw, device))?;
        }
        let context = Context { raw, is_default: ordinal == 0 };
        let has_pools = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
        Ok(Self {
            ordinal,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            multiprocessors: attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            compute_capability: (
                attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            max_shared_bytes: attribute(
                device,
                CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )?,
            memory_bytes,
            reads_pageable_memory: attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)?
                != 0,
            driver_version: api::driver()?.version,
            context,
            pool: has_pools.then(|| Pool::new(context, device)).transpose()?,
        })
    }
}

fn attribute(device: CUdevice, which: CUdevice_attribute) -> Result<u32> {
    let mut value = 0;
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuDeviceGetAttribute(&mut value, which, device)) }.map(|()| value as u32)
}

/// A primary context. It is never released, so the handle is always valid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context {
    raw: CUcontext,
    is_default: bool,
}

// SAFETY: a context may be current on any number of threads.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Makes this context current until the guard drops.
    ///
    /// Another library may have changed the thread's context since our last call, so we ask every
    /// time; the answer is one thread-local read in the driver. What we displace, we restore.
    #[inline]
    pub fn enter(self) -> Result<Entered> {
        let mut previous = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuCtxGetCurrent(&mut previous)) }?;
        if previous == self.raw {
            return Ok(Entered(None));
        }
        // SAFETY: the context is alive.
        unsafe { call!(cuCtxSetCurrent(self.raw)) }?;
        // To the CUDA runtime, no context means GPU 0, so that one can stay without being noticed.
        Ok(Entered((!(previous.is_null() && self.is_default)).then_some(previous)))
    }
}

/// Restores the context that [`Context::enter`] displaced.
pub(crate) struct Entered(Option<CUcontext>);

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if let Some(previous) = self.0 {
            // SAFETY: it was current on this thread a moment ago, or is null.
            let _ = unsafe { call!(cuCtxSetCurrent(previous)) };
        }
    }
}
