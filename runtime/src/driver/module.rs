//! Loaded images and their kernels. The GPU's context must be current, as it is in a submission.

use std::ffi::CStr;
use std::ptr;

use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::sys::{CUfunction, CUmodule};

use super::Result;

/// Whether machine code for the architecture `built`, such as 80, runs on a `gpu`, such as 86.
///
/// It runs on the later GPUs of its generation, but Tegra's are compatible with no other.
pub fn cubin_serves(built: u32, gpu: u32) -> bool {
    const TEGRA: [u32; 5] = [53, 62, 72, 87, 101];
    let is_tegra = TEGRA.contains(&built) || TEGRA.contains(&gpu);
    built == gpu || (!is_tegra && built / 10 == gpu / 10 && built < gpu)
}

/// An image loaded on one GPU. It is never unloaded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Module(CUmodule);

// SAFETY: the driver's module calls are thread-safe.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    /// # Safety
    ///
    /// `image` is a whole fatbin or cubin: the driver trusts the lengths in its header.
    pub unsafe fn load(image: &'static [u8]) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the caller's promise. Lazy loading may read the image later, and it is static.
        unsafe { call!(cuModuleLoadData(&mut raw, image.as_ptr().cast())) }.map(|()| Self(raw))
    }

    /// Finds a kernel. Under lazy loading this also loads it, so that no launch has to.
    pub fn function(&self, name: &CStr) -> Result<Function> {
        let mut raw = ptr::null_mut();
        // SAFETY: the module is alive, and the name ends in NUL.
        unsafe { call!(cuModuleGetFunction(&mut raw, self.0, name.as_ptr())) }?;
        Ok(Function { raw, starts_early: false, is_cooperative: false })
    }
}

/// A kernel loaded on one GPU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub(super) raw: CUfunction,
    /// Whether it is launched without waiting for the kernel ahead of it to flush its writes.
    pub(super) starts_early: bool,
    pub(super) is_cooperative: bool,
}

// SAFETY: a kernel may be launched and queried from any thread.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    /// Uses programmatic dependent launch where it can, which costs the host a sixth less.
    ///
    /// # Safety
    ///
    /// If compiled for Hopper or later, the kernel runs `griddepcontrol.wait` in every thread before
    /// it touches global memory.
    pub unsafe fn starting_early(self, driver_version: (u32, u32)) -> Result<Self> {
        let mut arch = 0;
        // SAFETY: the pointer is to a local, and the function's module is never unloaded.
        unsafe { call!(cuFuncGetAttribute(&mut arch, CU_FUNC_ATTRIBUTE_PTX_VERSION, self.raw)) }?;
        // Older drivers cannot capture such a launch in a graph.
        Ok(Self { starts_early: arch >= 90 && driver_version >= (12, 3), ..self })
    }

    /// Has all the blocks of a launch run at once. A launch of more than fit fails.
    pub fn cooperative(self) -> Self {
        Self { is_cooperative: true, ..self }
    }

    /// The shared memory that its variables take.
    pub fn static_shared_bytes(self) -> Result<u32> {
        let (mut bytes, which) = (0, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        // SAFETY: the pointer is to a local, and the function's module is never unloaded.
        unsafe { call!(cuFuncGetAttribute(&mut bytes, which, self.raw)) }.map(|()| bytes as u32)
    }

    /// Opts in to dynamic shared memory that, with the static, exceeds the default 48 KiB.
    pub fn allow_shared_bytes(self, bytes: u32) -> Result<()> {
        let which = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function's module is never unloaded.
        unsafe { call!(cuFuncSetAttribute(self.raw, which, bytes as i32)) }
    }
}
