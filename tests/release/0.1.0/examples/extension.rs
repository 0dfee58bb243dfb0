//! A Python extension that applies a kernel to any library's arrays, through DLPack. See `demo.py`.

use dlpark::python::{ImportedDlpack, dlpack_device, from_dlpack};
use dlpark::versioned::Dlpack;
use kernsmith::interop::dlpack::{ReadOnlyArray, from_dl_device, to_dl_device};
use kernsmith::{Stream, elementwise};
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[elementwise("f32 x, f32 y -> f32 z", "z = (x - y) * (x - y)")]
fn kernel();

/// DLPack's number for the legacy default stream, which the driver accepts too.
const LEGACY_STREAM: usize = 1;

/// `(x - y) ** 2` of two float32 arrays, with broadcasting, on a GPU's `stream` or on the host.
///
/// `stream` is a CUDA stream's handle, and `owner` is an object that keeps it alive.
#[pyfunction]
#[pyo3(signature = (x, y, stream = 0, owner = None))]
fn squared_diff(
    x: &Bound<'_, PyAny>,
    y: &Bound<'_, PyAny>,
    stream: usize,
    owner: Option<Py<PyAny>>,
) -> PyResult<Output> {
    let device = from_dl_device(dlpack_device(x.as_borrowed())?).map_err(to_python)?;
    let stream = if device.is_host() {
        Stream::on(&device)
    } else {
        // SAFETY: as with any CUDA extension, the Python caller vouches for the handle.
        unsafe { Stream::from_raw(&device, stream.max(LEGACY_STREAM) as _, owner) }
    };
    let stream = stream.map_err(to_python)?;
    let _guard = stream.enter();
    let (left, right) = (import(x, &stream)?, import(y, &stream)?);
    let z = kernel(left.view(), right.view()).map_err(to_python)?;
    // NumPy knows no streams, so on the host the work is over before Python runs again.
    let tensor = z.into_dlpack().map_err(to_python)?;
    Ok(Output { tensor: Some(tensor), stream })
}

fn import(array: &Bound<'_, PyAny>, stream: &Stream) -> PyResult<ReadOnlyArray<f32>> {
    let request = PyDict::new(array.py());
    request.set_item("stream", handle(stream))?;
    request.set_item("max_version", (1, 0))?;
    let capsule = array.call_method("__dlpack__", (), Some(&request))?;
    // SAFETY: the producer has made the memory ready for `stream`, and keeps it for the tensor.
    let imported = unsafe {
        match from_dlpack(capsule.as_borrowed(), None, None)? {
            ImportedDlpack::Versioned(tensor) => ReadOnlyArray::from_dlpack(tensor),
            ImportedDlpack::Legacy(tensor) => ReadOnlyArray::from_dlpack(tensor),
        }
    };
    imported.map_err(to_python)
}

/// A result, for one call of `from_dlpack` on the stream that computed it.
#[pyclass]
struct Output {
    tensor: Option<Dlpack>,
    stream: Stream,
}

#[pymethods]
impl Output {
    fn __dlpack_device__(&self) -> (u32, i32) {
        let device = to_dl_device(self.stream.device());
        (device.device_type.0, device.device_id)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__(
        &mut self,
        stream: Option<usize>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Dlpack> {
        let is_as_computed = handle(&self.stream)
            .is_none_or(|ours| ours == stream.unwrap_or(LEGACY_STREAM))
            && dl_device.is_none_or(|device| device == self.__dlpack_device__());
        if !is_as_computed || copy == Some(true) || max_version < Some((1, 0)) {
            let message = "take the result with DLPack 1.0, without a copy, on its own stream";
            return Err(PyBufferError::new_err(message));
        }
        self.tensor.take().ok_or_else(|| PyBufferError::new_err("the result has been taken"))
    }
}

fn handle(stream: &Stream) -> Option<usize> {
    stream.as_raw().map(|raw| raw as usize)
}

fn to_python(error: kernsmith::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule]
fn kernsmith_demo(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(squared_diff, module)?)
}
