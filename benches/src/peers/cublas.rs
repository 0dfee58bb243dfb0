//! cuBLAS, from a toolkit or from NVIDIA's Python wheel.

use std::ffi::c_int;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use kernsmith::{Element, bf16, f16};
use libloading::Library;

use super::{address, stream};
use crate::contender::Contender;
use crate::record::Missing;
use crate::workload::Workload;

pub const NAME: &str = "cuBLAS";

const AS_IS: c_int = 0;
const TRANSPOSED: c_int = 1;
const NO_SUMS_IN_HALVES: c_int = 16;
const SCALARS_ON_HOST: c_int = 0;
const SCALARS_ON_DEVICE: c_int = 1;

/// Looks up a cuBLAS function, and calls it with arguments of the types given.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),* $(,)?)) => {{
        let function = $library.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name))?;
        let status = function($($argument as $type),*);
        ensure!(status == 0, "{} returned status {status}", stringify!($name));
    }};
}

struct Cublas {
    library: Library,
    /// It uses TF32 only where a call asks for it.
    handle: usize,
}

static CUBLAS: LazyLock<Result<Cublas, Missing>> = LazyLock::new(|| {
    let create = |library: Library| {
        let mut handle = 0;
        // SAFETY: the types are those of cublas_api.h, here and below.
        unsafe {
            call!(library, cublasCreate_v2(&raw mut handle => *mut usize));
            call!(library, cublasSetMathMode(handle => usize, NO_SUMS_IN_HALVES => c_int));
        }
        Ok(Cublas { library, handle })
    };
    let library = open().ok_or_else(|| Missing("no libcublas was found".into()))?;
    create(library).map_err(|error| Missing(error.to_string()))
});

fn open() -> Option<Library> {
    let open_in = |folder: PathBuf| {
        // SAFETY: loading cuBLAS has no conditions.
        let open = |name| unsafe { Library::new(folder.join(name)) }.ok();
        ["libcublas.so.13", "libcublas.so.12"].into_iter().find_map(open)
    };
    let toolkit = std::env::var_os("CUDA_HOME").map_or("/usr/local/cuda".into(), PathBuf::from);
    [PathBuf::new(), toolkit.join("lib64")].into_iter().find_map(open_in).or_else(|| {
        let script = "import nvidia; print(*nvidia.__path__, sep='\\n')";
        let found = Command::new("python3").args(["-c", script]).output().ok()?;
        let wheels = String::from_utf8(found.stdout).ok()?;
        let folders = |root| ["cu13/lib", "cublas/lib"].map(|lib| PathBuf::from(root).join(lib));
        wheels.lines().flat_map(folders).find_map(open_in)
    })
}

/// A dot product of two vectors, or a product of `([batch,] m, k, 1)` and `([batch,] 1, k, n)`.
pub fn contender<'a, U: Element>(
    workload: &'a Workload,
    inputs: impl FnOnce() -> Result<[u64; 2]> + 'a,
) -> Contender<'a, U> {
    Contender::prepared(NAME, move |out| {
        let stream = stream()?;
        let cublas = CUBLAS.as_ref().map_err(Clone::clone)?;
        let (inputs, out, shape) = (inputs()?, address(out.view())?, workload.shape());
        let mode = if shape.len() == 1 { SCALARS_ON_DEVICE } else { SCALARS_ON_HOST };
        let Cublas { library, handle } = cublas;
        // SAFETY: the handle and the stream are alive.
        unsafe {
            call!(library, cublasSetStream_v2(*handle => usize, stream => usize));
            call!(library, cublasSetPointerMode_v2(*handle => usize, mode => c_int));
        }
        // SAFETY: the addresses are those of the workload's arrays, which outlive the contender.
        Ok(move || unsafe { cublas.multiply(workload, &shape, inputs, out) })
    })
}

/// A type that tensor cores multiply.
pub trait Factor: Element {
    /// Its `cudaDataType`, and the `cublasComputeType_t` of its products.
    const CODES: (c_int, c_int);
}

macro_rules! factors {
    ($($type:ty: $codes:expr),*) => {$(
        impl Factor for $type {
            const CODES: (c_int, c_int) = $codes;
        }
    )*};
}
factors!(f16: (2, 68), bf16: (14, 68), f32: (0, 77), f64: (1, 70));

/// A product as for [`contender`], with halves added in f32, and with f32 rounded to TF32.
pub fn on_tensor_cores<T: Factor>(workload: &Workload, [a, b]: [u64; 2]) -> Contender<'_, T> {
    const ANY_ALGORITHM: c_int = -1;
    Contender::prepared(NAME, move |out| {
        let stream = stream()?;
        let Cublas { library, handle } = CUBLAS.as_ref().map_err(Clone::clone)?;
        let (c, shape, (data, compute)) = (address(out.view())?, workload.shape(), T::CODES);
        let (batch, &[m, k, n]) = shape.split_last_chunk().context("too few axes")?;
        let layout = |input: usize, rows: usize, columns: usize| {
            let strides = &workload.inputs[input].strides;
            let (down, across) = (strides[batch.len() + input], strides[batch.len() + input + 1]);
            match across {
                0 | 1 => (AS_IS, down.max(columns), strides[0]),
                _ => (TRANSPOSED, across.max(rows), strides[0]),
            }
        };
        let ((a_op, a_leading, a_step), (b_op, b_leading, b_step)) =
            (layout(0, m, k), layout(1, k, n));
        let batch: usize = batch.iter().product();
        let one = if size_of::<T>() == 8 { 1f64.to_bits() } else { 1f32.to_bits().into() };
        // SAFETY: the handle and the stream are alive.
        unsafe {
            call!(library, cublasSetStream_v2(*handle => usize, stream => usize));
            call!(library, cublasSetPointerMode_v2(*handle => usize, SCALARS_ON_HOST => c_int));
        }
        Ok(move || {
            // SAFETY: the addresses are those of the workload's arrays, which outlive the contender.
            unsafe {
                call!(library, cublasGemmStridedBatchedEx(*handle => usize, b_op => c_int, a_op => c_int,
                    n => c_int, m => c_int, k => c_int, &raw const one => *const u64,
                    b => u64, data => c_int, b_leading => c_int, b_step => i64,
                    a => u64, data => c_int, a_leading => c_int, a_step => i64,
                    &0u64 => *const u64, c => u64, data => c_int, n => c_int, m * n => i64,
                    batch => c_int, compute => c_int, ANY_ALGORITHM => c_int));
            }
            Ok(())
        })
    })
}

impl Cublas {
    /// cuBLAS is column-major, so it is asked for the transpose: Cᵀ = Bᵀ Aᵀ.
    unsafe fn multiply(
        &self,
        workload: &Workload,
        shape: &[usize],
        [a, b]: [u64; 2],
        c: u64,
    ) -> Result<()> {
        let Self { library, handle } = self;
        let (one, zero) = (&1.0f32, &0.0f32);
        let [.., m, k, n] = *shape else {
            // SAFETY: the caller vouches for the addresses.
            unsafe {
                call!(library, cublasSdot_v2(*handle => usize, shape[0] => c_int,
                    a => u64, 1 => c_int, b => u64, 1 => c_int, c => u64));
            }
            return Ok(());
        };
        let batch = if shape.len() == 4 { shape[0] } else { 1 };
        let layout = |input: usize| {
            let strides = &workload.inputs[input].strides[shape.len() - 3 + input..];
            if strides[1] == 1 { (AS_IS, strides[0]) } else { (TRANSPOSED, strides[1]) }
        };
        let ((a_op, a_leading), (b_op, b_leading)) = (layout(0), layout(1));
        // SAFETY: the caller vouches for the addresses.
        unsafe {
            if n == 1 && batch == 1 {
                let (op, rows, columns) =
                    if a_op == AS_IS { (TRANSPOSED, k, m) } else { (AS_IS, m, k) };
                call!(library, cublasSgemv_v2(*handle => usize, op => c_int,
                    rows => c_int, columns => c_int, one => *const f32,
                    a => u64, a_leading => c_int, b => u64, 1 => c_int,
                    zero => *const f32, c => u64, 1 => c_int));
            } else if batch == 1 {
                call!(library, cublasSgemm_v2(*handle => usize, b_op => c_int, a_op => c_int,
                    n => c_int, m => c_int, k => c_int, one => *const f32,
                    b => u64, b_leading => c_int, a => u64, a_leading => c_int,
                    zero => *const f32, c => u64, n => c_int));
            } else {
                call!(library, cublasSgemmStridedBatched(*handle => usize, b_op => c_int, a_op => c_int,
                    n => c_int, m => c_int, k => c_int, one => *const f32,
                    b => u64, b_leading => c_int, k * n => i64,
                    a => u64, a_leading => c_int, m * k => i64,
                    zero => *const f32, c => u64, n => c_int, m * n => i64, batch => c_int));
            }
        }
        Ok(())
    }
}
