//! Lends arrays to cudarc's copies and libraries.

use std::sync::Arc;

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{self, CudaStream, DeviceSlice, SyncOnDrop};

use crate::interop::{DevicePtr, DevicePtrMut};
use crate::{Element, Result, Stream, View, ViewMut};

/// Lends a C-contiguous view to cudarc, for reading on `stream`, without a copy.
///
/// Drop the result once cudarc's work is queued; there is no need to wait for it.
pub fn lend<'a, T: Element>(view: View<'a, T>, stream: &Arc<CudaStream>) -> Result<Lent<'a, T>> {
    view.raw().require_contiguous("lend")?;
    let _guard = Stream::from_cudarc(stream)?.enter();
    Ok(Lent { pointer: DevicePtr::new(view.raw())?, len: view.len(), stream: Arc::clone(stream) })
}

/// As [`lend`], for writing.
pub fn lend_mut<'a, T: Element>(
    view: ViewMut<'a, T>,
    stream: &Arc<CudaStream>,
) -> Result<LentMut<'a, T>> {
    let view = view.into_raw();
    view.require_contiguous("lend_mut")?;
    let _guard = Stream::from_cudarc(stream)?.enter();
    let (len, stream) = (view.layout.len(), Arc::clone(stream));
    Ok(LentMut { pointer: DevicePtrMut::new(view)?, len, stream })
}

/// A view that cudarc takes wherever it takes a `&CudaSlice`. See [`lend`].
pub struct Lent<'a, T> {
    pointer: DevicePtr<'a, T>,
    len: usize,
    stream: Arc<CudaStream>,
}

/// A view that cudarc takes wherever it takes a `&mut CudaSlice`. See [`lend_mut`].
pub struct LentMut<'a, T> {
    pointer: DevicePtrMut<'a, T>,
    len: usize,
    stream: Arc<CudaStream>,
}

/// A use on another stream than the one agreed on is still right, but has to be waited for.
fn order<'a>(agreed: &CudaStream, used: &'a CudaStream) -> SyncOnDrop<'a> {
    if agreed.cu_stream() == used.cu_stream() {
        return SyncOnDrop::Record(None);
    }
    used.context().record_err(used.join(agreed));
    SyncOnDrop::sync_stream(used)
}

macro_rules! readable {
    ($($lent:ident::$address:ident),*) => {$(
        impl<T> DeviceSlice<T> for $lent<'_, T> {
            fn len(&self) -> usize {
                self.len
            }

            fn stream(&self) -> &Arc<CudaStream> {
                &self.stream
            }
        }

        impl<T> driver::DevicePtr<T> for $lent<'_, T> {
            fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
                (self.pointer.$address() as CUdeviceptr, order(&self.stream, stream))
            }
        }
    )*};
}

readable!(Lent::as_ptr, LentMut::as_mut_ptr);

impl<T> driver::DevicePtrMut<T> for LentMut<'_, T> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        driver::DevicePtr::device_ptr(self, stream)
    }
}
