//! Allocation, copies and fills.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::CUmemPool_attribute::*;
use cudarc::driver::sys::*;

use super::{Context, Result, Stream};

/// A stream-ordered pool of our own, whose settings touch no other library's.
#[derive(Debug)]
pub(crate) struct Pool {
    raw: CUmemoryPool,
    context: Context,
}

// SAFETY: the driver's pool calls are thread-safe.
unsafe impl Send for Pool {}
// SAFETY: as above.
unsafe impl Sync for Pool {}

impl Pool {
    pub(super) fn new(context: Context, device: CUdevice) -> Result<Self> {
        let _entered = context.enter()?;
        // The fields differ between cudarc's version features, but not the first four words.
        let mut properties = std::mem::MaybeUninit::<CUmemPoolProps>::zeroed();
        let head = [
            CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED as u32,
            0, // CU_MEM_HANDLE_TYPE_NONE
            CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE as u32,
            device as u32,
        ];
        let mut raw = ptr::null_mut();
        let (mut keep_everything, mut never) = (u64::MAX, 0i32);
        // SAFETY: each pointer is to a local of the type that the call or attribute takes.
        unsafe {
            properties.as_mut_ptr().cast::<[u32; 4]>().write(head);
            call!(cuMemPoolCreate(&mut raw, properties.as_ptr()))?;
            // By default a pool gives its memory back at every synchronize.
            let threshold = (&raw mut keep_everything).cast();
            call!(cuMemPoolSetAttribute(raw, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, threshold))?;
            // By default it may also make one stream wait for another, to reuse that one's memory.
            let hidden_waits = CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
            call!(cuMemPoolSetAttribute(raw, hidden_waits, (&raw mut never).cast()))?;
        }
        Ok(Self { raw, context })
    }

    /// The memory that the pool holds, whether allocated or not.
    pub fn reserved_bytes(&self) -> Result<usize> {
        let _entered = self.context.enter()?;
        let (which, mut bytes) = (CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, 0u64);
        // SAFETY: the attribute is a 64-bit integer.
        unsafe { call!(cuMemPoolGetAttribute(self.raw, which, (&raw mut bytes).cast())) }?;
        Ok(bytes as usize)
    }

    pub fn trim(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the pool is never destroyed.
        unsafe { call!(cuMemPoolTrimTo(self.raw, 0)) }
    }
}

impl Stream {
    /// Memory for work queued from here on, or `None` if there is not enough.
    pub fn allocate(&self, pool: Option<&Pool>, bytes: usize) -> Result<Option<u64>> {
        let mut address = 0;
        // SAFETY: the stream and the pool are alive, and the pointer is to a local.
        let outcome = unsafe {
            match pool {
                Some(pool) => {
                    call!(cuMemAllocFromPoolAsync(&mut address, bytes, pool.raw, self.raw))
                }
                None => call!(cuMemAlloc_v2(&mut address, bytes)),
            }
        };
        unless_out_of_memory(outcome, address)
    }

    /// # Safety
    ///
    /// `address` came from a pool, and all its uses are finished or queued on this stream.
    pub unsafe fn free(&self, address: u64) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemFreeAsync(address, self.raw)) }
    }

    /// # Safety
    ///
    /// The bytes are this stream's to write.
    pub unsafe fn memset(&self, address: u64, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemsetD8Async(address, byte, bytes, self.raw)) }
    }

    /// # Safety
    ///
    /// Both ranges are valid until the copy has run. A pageable source that the GPU cannot read need
    /// last only until this returns.
    pub unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, self.raw)) }
    }

    /// # Safety
    ///
    /// Both ranges are valid until the copy has run.
    pub unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, self.raw)) }
    }
}

impl Context {
    /// Frees at once. For a pool's memory the driver does not synchronize.
    ///
    /// # Safety
    ///
    /// `address` came from [`Stream::allocate`], and all its uses are finished.
    pub unsafe fn free(self, address: u64) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemFree_v2(address)) }
    }

    /// Page-locked, cacheable memory, which kernels reach at the same address.
    pub fn allocate_pinned(self, bytes: usize) -> Result<Option<u64>> {
        let _entered = self.enter()?;
        let (mut pointer, flags) =
            (ptr::null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
        // SAFETY: the pointer is to a local.
        let outcome = unsafe { call!(cuMemHostAlloc(&mut pointer, bytes, flags)) };
        unless_out_of_memory(outcome, pointer as u64)
    }

    /// May wait for the whole GPU.
    ///
    /// # Safety
    ///
    /// `address` came from [`Context::allocate_pinned`], and all its uses are finished.
    pub unsafe fn free_pinned(self, address: u64) -> Result<()> {
        let _entered = self.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemFreeHost(address as *mut c_void)) }
    }
}

/// Whether the driver knows nothing of this memory: it is neither pinned nor managed.
pub(crate) fn is_pageable(pointer: *const u8) -> Result<bool> {
    let (mut which, mut kind) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0u32);
    let mut slot = (&raw mut kind).cast();
    // SAFETY: the attribute is a 32-bit integer. This plural form gives 0 for an unknown pointer.
    unsafe { call!(cuPointerGetAttributes(1, &mut which, &mut slot, pointer as u64)) }?;
    Ok(kind == 0)
}

fn unless_out_of_memory(outcome: Result<()>, address: u64) -> Result<Option<u64>> {
    match outcome {
        Err(error) if error.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => Ok(None),
        other => other.map(|()| Some(address)),
    }
}
