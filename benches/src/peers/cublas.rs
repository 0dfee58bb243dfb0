//! cuBLAS in true fp32, from a toolkit or from NVIDIA's Python wheel.

use std::ffi::c_int;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use kernsmith::Element;
use libloading::Library;

use super::{address, stream};
use crate::contender::Contender;
use crate::record::Missing;
use crate::workload::Workload;

pub const NAME: &str = "cuBLAS";

const AS_IS: c_int = 0;
const TRANSPOSED: c_int = 1;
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
    /// In the default math mode, which does not use TF32 for fp32 products.
    handle: usize,
}

static CUBLAS: LazyLock<Result<Cublas, Missing>> = LazyLock::new(|| {
    let create = |library: Library| {
        let mut handle = 0;
        // SAFETY: the types are those of cublas_api.h, here and below.
        unsafe { call!(library, cublasCreate_v2(&raw mut handle => *mut usize)) };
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
