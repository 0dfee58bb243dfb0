//! A dense layer on one stream: cudarc's weights, cuBLAS's matrix product, and our own kernels
//! before and after it, with no copy and no wait between them. Needs a GPU and cuBLAS.

use std::error::Error;

use cudarc::cublas::sys::{self, cublasOperation_t::CUBLAS_OP_N};
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cudarc::driver::CudaContext;
use kernsmith::interop::cudarc::{lend, lend_mut, with_view};
use kernsmith::{Array, Device, InPlace, Stream, elementwise};

#[elementwise("u8 pixel -> f32 x", "x = pixel / 255.0f")]
fn normalise();

#[elementwise("f32 x, f32 bias -> f32 y", "y = max(x + bias, 0.0f)")]
fn bias_relu();

const BATCH: usize = 64;
const INPUTS: usize = 256;
const OUTPUTS: usize = 32;

fn main() -> Result<(), Box<dyn Error>> {
    let stream = Stream::on(&Device::cuda(0)?)?;
    let _guard = stream.enter();
    // SAFETY: loading cuBLAS runs only its own initialisers.
    if !unsafe { sys::is_culib_present() } {
        return Err("cuBLAS cannot be loaded; add its folder to LD_LIBRARY_PATH".into());
    }
    let shared = stream.to_cudarc(&CudaContext::new(0)?)?;
    let blas = CudaBlas::new(shared.clone())?;

    let pixels: Vec<u8> = (0..BATCH * INPUTS).map(|k| (k * 37 % 251) as u8).collect();
    let weights: Vec<f32> = (0..INPUTS * OUTPUTS).map(|k| (k % 17) as f32 / 8.0 - 1.0).collect();
    let biases: Vec<f32> = (0..OUTPUTS).map(|k| k as f32 / 10.0).collect();
    let (weight_slice, bias_slice) = (shared.clone_htod(&weights)?, shared.clone_htod(&biases)?);

    let x = normalise(&Array::from_slice(&pixels, [BATCH, INPUTS])?)?;
    let mut y = Array::<f32>::zeros([BATCH, OUTPUTS])?;
    // cuBLAS is column-major, so it computes the transpose of `x * weights`.
    let (m, n, k) = (OUTPUTS as i32, BATCH as i32, INPUTS as i32);
    let (transa, transb) = (CUBLAS_OP_N, CUBLAS_OP_N);
    let product =
        GemmConfig { transa, transb, m, n, k, alpha: 1.0, lda: m, ldb: k, beta: 0.0, ldc: m };
    // SAFETY: the three buffers have the sizes that `product` describes.
    unsafe {
        blas.gemm(
            product,
            &weight_slice,
            &lend(x.view(), &shared)?,
            &mut lend_mut(y.view_mut(), &shared)?,
        )?;
    }
    with_view(&bias_slice, [OUTPUTS], |bias| bias_relu::into(InPlace, bias, &mut y))?;

    let mut error = 0.0f64;
    for (at, &found) in y.to_vec()?.iter().enumerate() {
        let (row, column) = (at / OUTPUTS, at % OUTPUTS);
        let term = |j| {
            f64::from(pixels[row * INPUTS + j]) / 255.0 * f64::from(weights[j * OUTPUTS + column])
        };
        let exact = ((0..INPUTS).map(term).sum::<f64>() + f64::from(biases[column])).max(0.0);
        error += (f64::from(found) - exact).abs() / y.len() as f64;
    }
    println!("{y:.2}\nmean error {error:.1e} against f64");
    if error < 1e-4 { Ok(()) } else { Err("the error is too large".into()) }
}
