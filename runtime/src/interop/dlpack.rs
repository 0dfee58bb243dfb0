//! DLPack in and out, through the [`dlpark`] crate, without copies.
//!
//! DLPack leaves streams to its users. Here a tensor always changes hands on the current stream:
//! name that stream to the producer before an import, and enter the consumer's before an export.

pub use dlpark;
use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDevice, DLDeviceType};
use dlpark::metadata::Dynamic;
use dlpark::versioned::Dlpack;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};

use crate::fault;
use crate::layout::Layout;
use crate::stream::{current, submit};
use crate::{Array, Complex, Device, Element, Error, Result, Stream, View, bf16, f16};

/// An element type that DLPack has a name for.
///
/// # Safety
///
/// `DTYPE` has the size of `Self`.
pub unsafe trait DlpackElement: Element {
    /// That name.
    const DTYPE: DLDataType;
}

macro_rules! dtypes {
    ($($code:ident: $($element:ty),*;)*) => {$($(
        // SAFETY: the width is the type's own.
        unsafe impl DlpackElement for $element {
            const DTYPE: DLDataType =
                DLDataType::scalar(DLDataTypeCode::$code, 8 * size_of::<Self>() as u8);
        }
    )*)*};
}

dtypes! {
    BOOL: bool;
    INT: i8, i16, i32, i64;
    UINT: u8, u16, u32, u64;
    FLOAT: f16, f32, f64;
    BFLOAT: bf16;
    COMPLEX: Complex<f32>, Complex<f64>;
}

/// An imported tensor that kernels only read, and that may therefore be read-only or broadcast.
pub struct ReadOnlyArray<T>(Array<T>);

impl<T: DlpackElement> ReadOnlyArray<T> {
    /// Imports a tensor on the current device, with any strides.
    ///
    /// # Safety
    ///
    /// The tensor describes memory that it keeps alive, and that is ready for the current stream.
    /// Whoever writes that memory meanwhile orders their work against ours.
    pub unsafe fn from_dlpack<M: ManagedTensorBase + 'static>(tensor: Managed<M>) -> Result<Self> {
        let (address, layout) = inspect::<T, M>(&tensor)?;
        // SAFETY: the caller's promise, and this type never writes.
        unsafe { Array::adopt(IMPORT, address, layout, Box::new(tensor)) }.map(Self)
    }

    /// A view of the whole tensor.
    pub fn view(&self) -> View<'_, T> {
        self.0.view()
    }
}

impl<T: DlpackElement> Array<T> {
    /// Imports a writable tensor on the current device, with any strides that do not overlap.
    ///
    /// The tensor is deleted, by a later call, once the array has gone and its work has finished.
    ///
    /// # Safety
    ///
    /// The tensor describes memory that it keeps alive, and that is ready for the current stream.
    /// Whoever touches that memory meanwhile orders their work against ours.
    pub unsafe fn from_dlpack<M: ManagedTensorBase + 'static>(tensor: Managed<M>) -> Result<Self> {
        let (address, layout) = inspect::<T, M>(&tensor)?;
        if tensor.flags().contains(DlpackFlags::READ_ONLY) || layout.may_overlap() {
            return Err(refusal("the tensor is read-only or overlaps itself; use `ReadOnlyArray`"));
        }
        // SAFETY: the caller's promise.
        unsafe { Self::adopt(IMPORT, address, layout, Box::new(tensor)) }
    }

    /// Gives the array away, ready for work on the current stream. On the host device it waits.
    ///
    /// The memory is reused only after what that stream holds when the tensor is deleted.
    pub fn into_dlpack(self) -> Result<Dlpack> {
        const OPERATION: &str = "Array::into_dlpack";
        current::forbid_capture(OPERATION, "exporting memory")?;
        let (stream, raw) = (current::stream(OPERATION)?, self.raw());
        let (address, layout) = (raw.address, raw.layout);
        let checks = submit(OPERATION, |submission| {
            submission.update(raw.storage).map(|()| submission.inherited())
        })?;
        let device = to_dl_device(stream.device());
        if stream.device().is_host() {
            stream.queue().drain(OPERATION)?;
            // SAFETY: the stream followed the calls that wrote the array, and is drained.
            unsafe { fault::verdict(&checks) }?;
        }

        let mut tensor = Dynamic::new(layout.shape(), layout.strides())
            .initialize(Box::new(Exported { array: self, stream }))
            .map_err(|error| Error::Interop { operation: OPERATION, reason: error.to_string() })?;
        tensor.set_data(if layout.is_empty() { 0 } else { address } as _);
        tensor.set_dtype(T::DTYPE).set_device(device);
        // SAFETY: the description is the array's own, and the tensor owns the array.
        Ok(unsafe { tensor.finish() })
    }
}

struct Exported<T: Element> {
    array: Array<T>,
    stream: Stream,
}

impl<T: Element> Drop for Exported<T> {
    fn drop(&mut self) {
        self.stream.declare_late("Array::into_dlpack", self.array.raw().storage, true);
    }
}

/// A device as DLPack names it.
pub fn to_dl_device(device: Device) -> DLDevice {
    device.ordinal().map_or(DLDevice::CPU, |ordinal| DLDevice::cuda(ordinal as i32))
}

/// The device that DLPack names so. Pinned memory counts as the host's.
pub fn from_dl_device(device: DLDevice) -> Result<Device> {
    match (device.device_type, usize::try_from(device.device_id)) {
        (DLDeviceType::CPU | DLDeviceType::CUDAHOST, _) => Ok(Device::host()),
        (DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED, Ok(ordinal)) => Device::cuda(ordinal),
        _ => Err(refusal(format!("{device:?} is neither the host nor a CUDA GPU"))),
    }
}

const IMPORT: &str = "from_dlpack";

fn inspect<T: DlpackElement, M: ManagedTensorBase>(tensor: &Managed<M>) -> Result<(u64, Layout)> {
    let tensor = tensor.validate().map_err(refusal)?;
    if !tensor.dtype().matches(T::DTYPE) {
        let (found, wanted) = (dtype_name(tensor.dtype()), dtype_name(T::DTYPE));
        return Err(refusal(format!("the tensor holds {found}, not {wanted}")));
    }
    let (found, current) = (from_dl_device(tensor.device())?, Device::current()?);
    if found != current {
        return Err(Error::DeviceMismatch { operation: IMPORT, found, current });
    }
    let shape: Vec<_> = tensor.shape().iter().map(|&extent| extent as usize).collect();
    let layout = match tensor.strides() {
        Some(strides) => {
            Layout::new(IMPORT, &shape, &Vec::from_iter(strides.iter().map(|&it| it as isize)))?
        }
        None => Layout::contiguous(IMPORT, &shape)?,
    };
    Ok(((tensor.data_ptr() as u64).wrapping_add(tensor.byte_offset()), layout))
}

fn dtype_name(dtype: DLDataType) -> String {
    let kind = match dtype.code {
        DLDataTypeCode::INT => "int",
        DLDataTypeCode::UINT => "uint",
        DLDataTypeCode::FLOAT => "float",
        DLDataTypeCode::BFLOAT => "bfloat",
        DLDataTypeCode::COMPLEX => "complex",
        DLDataTypeCode::BOOL => "bool",
        _ => "",
    };
    if kind.is_empty() || dtype.lanes != 1 {
        format!("{dtype:?}")
    } else {
        format!("{kind}{}", dtype.bits)
    }
}

fn refusal(reason: impl ToString) -> Error {
    Error::Interop { operation: IMPORT, reason: reason.to_string() }
}
