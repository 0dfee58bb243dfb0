//! A matrix product written as a reduction: `c[m, n] = sum over k of a[m, k, _] * b[_, k, n]`.
//!
//! The inputs are broadcast views, so the M x K x N products never exist in memory. The
//! kernel is written twice: in CuPy's strings, and in Rust. Both run on the same schedule.
//! Then the one in Rust runs in `f16`, where it takes the tensor cores.
//!
//! Usage: `matmul_as_reduction [N | M K N]`

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use kernsmith::{Array, Float, Lane, Number, Stream, f16, kernel, reduction};

reduction! {
    fn mul_sum("S x, T y -> U out",
        map = "static_cast<U>(x) * static_cast<U>(y)",
        reduce = "a + b", post = "out = a", identity = "0");
}

#[kernel(types(T = [f32, f16]))]
fn dot<T: Float>(x: &Lane<T>, y: &Lane<T>) -> f32 {
    x.dot(y).cast()
}

const USAGE: &str = "usage: matmul_as_reduction [N | M K N], with sizes above zero";
const CHECKED_OUTPUTS: usize = 1024;
const TOLERANCE: f64 = 1e-4;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let stream = Stream::current()?;
    let [m, k, n] = sizes(stream.device().is_cuda())?;

    // The device arrays come first: sizes that are too large then get an error that says so.
    let mut a = Array::<f32>::zeros([m, k])?;
    let mut b = Array::<f32>::zeros([k, n])?;
    let mut c = Array::<f32>::zeros([m, n])?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |len| Vec::from_iter((0..len).map(|_| f16::from_f32(rng.f32() * 2.0 - 1.0)));
    let (a_values, b_values) = (random(a.len()), random(b.len()));
    let widen = |values: &[f16]| Vec::from_iter(values.iter().map(|value| value.to_f32()));
    a.copy_from_slice(&widen(&a_values))?;
    b.copy_from_slice(&widen(&b_values))?;
    let half_rows = Array::from_slice(&a_values, [m, k, 1])?;
    let half_columns = Array::from_slice(&b_values, [1, k, n])?;

    println!("device   {}", stream.device().name());
    println!("product  ({m}, {k}) x ({k}, {n})");
    let (rows, columns) = (a.insert_axis(2)?, b.insert_axis(0)?);
    for form in ["strings, f32", "Rust, f32", "Rust, f16"] {
        c.fill(0.0)?;
        let seconds = median_seconds(&stream, || match form {
            "strings, f32" => mul_sum::into(rows, columns, 1, &mut c),
            "Rust, f32" => dot::into(rows, columns, 1, &mut c),
            _ => dot::into(&half_rows, &half_columns, 1, &mut c),
        })?;

        let error = relative_error(&a_values, &b_values, &c.to_vec()?, [m, k, n]);
        let gflops = 2.0 * m as f64 * k as f64 * n as f64 / seconds / 1e9;
        println!("\nform     {form}");
        println!("time     {:.3} ms", seconds * 1e3);
        println!("speed    {gflops:.1} GFLOP/s");
        println!("error    {error:.1e} against f64, on {} outputs", CHECKED_OUTPUTS.min(m * n));
        if error.is_nan() || error > TOLERANCE {
            return Err(format!("the error is over {TOLERANCE:e}").into());
        }
    }
    Ok(())
}

fn sizes(on_gpu: bool) -> Result<[usize; 3], &'static str> {
    let parse = |text: String| text.parse().ok().filter(|&size| size > 0).ok_or(USAGE);
    match std::env::args().skip(1).map(parse).collect::<Result<Vec<_>, _>>()?[..] {
        [] => Ok([if on_gpu { 4096 } else { 512 }; 3]),
        [n] => Ok([n; 3]),
        [m, k, n] => Ok([m, k, n]),
        _ => Err(USAGE),
    }
}

/// Times up to 20 calls, for about half a second, after one that loads the kernel.
fn median_seconds(
    stream: &Stream,
    mut call: impl FnMut() -> kernsmith::Result<()>,
) -> kernsmith::Result<f64> {
    call()?;
    stream.synchronize()?;
    let mut times = Vec::new();
    while times.len() < 20 && times.iter().sum::<Duration>() < Duration::from_millis(500) {
        let start = Instant::now();
        call()?;
        stream.synchronize()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

/// `‖c - reference‖ / ‖reference‖`, over a sample of the outputs where there are many.
fn relative_error(a: &[f16], b: &[f16], c: &[f32], [m, k, n]: [usize; 3]) -> f64 {
    let (mut difference, mut norm) = (0.0, 0.0);
    for at in fastrand::Rng::with_seed(2).choose_multiple(0..m * n, CHECKED_OUTPUTS) {
        let (row, column) = (at / n, at % n);
        let exact: f64 =
            (0..k).map(|j| f64::from(a[row * k + j]) * f64::from(b[j * n + column])).sum();
        difference += (f64::from(c[at]) - exact).powi(2);
        norm += exact * exact;
    }
    (difference / norm).sqrt()
}
