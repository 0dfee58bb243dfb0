//! Smooths a PNG with a bilateral filter, which keeps edges sharp, and writes another.
//!
//! Usage: `denoise [INPUT.png [OUTPUT.png]]`. Without arguments it makes its own `noisy.png`.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use kernsmith::{Array, elementwise};
use png::{ColorType, Transformations};

// One element of the loop is one pixel, with all of its channels.
#[elementwise(
    "raw uint8 image, int32 radius, float32 tolerance -> raw uint8 out",
    "
    const int row = i / width, column = i % width;
    float sum[4] = {}, total = 0;
    for (int r = max(row - radius, 0); r <= min(row + radius, height - 1); r++) {
        for (int c = max(column - radius, 0); c <= min(column + radius, width - 1); c++) {
            float apart = 2 * (square(r - row) + square(c - column)) / square(radius);
            float pixel[4] = {};
            for (int k = 0; k < channels; k++) {
                pixel[k] = image[{r, c, k}];
                apart += square((pixel[k] - image[{row, column, k}]) / tolerance) / channels;
            }
            const float weight = __expf(-apart);
            for (int k = 0; k < 4; k++) sum[k] += weight * pixel[k];
            total += weight;
        }
    }
    for (int k = 0; k < channels; k++) out[{row, column, k}] = rintf(sum[k] / total);",
    loop_prep = "const int height = image.shape()[0], width = image.shape()[1],
                           channels = min(image.shape()[2], 4);",
    preamble = "__device__ float square(float x) { return x * x; }"
)]
fn bilateral();

const RADIUS: i32 = 4;
/// Neighbours that differ by much more than this, out of 255, are across an edge.
const TOLERANCE: f32 = 40.0;
const SAMPLE_SIDE: u32 = 256;

struct Image {
    width: u32,
    height: u32,
    color: ColorType,
    bytes: Vec<u8>,
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (input, output) = match &arguments[..] {
        [] => {
            write("noisy.png", &sample(20)).context("cannot write noisy.png")?;
            ("noisy.png", "denoised.png")
        }
        [input] => (&input[..], "denoised.png"),
        [input, output] => (&input[..], &output[..]),
        _ => bail!("usage: denoise [INPUT.png [OUTPUT.png]]"),
    };
    let noisy = read(input).with_context(|| format!("cannot read {input} as a PNG"))?;

    let shape = [noisy.height as usize, noisy.width as usize, noisy.color.samples()];
    let (image, mut out) = (Array::from_slice(&noisy.bytes, shape)?, Array::zeros(shape)?);
    bilateral::over(&shape[..2], &image, RADIUS, TOLERANCE, &mut out)?;
    let smooth = Image { bytes: out.to_vec()?, ..noisy };
    write(output, &smooth).with_context(|| format!("cannot write {output}"))?;
    println!("wrote {output}, {} by {}", smooth.width, smooth.height);

    if arguments.is_empty() {
        let [before, after] = [&noisy, &smooth].map(|image| mean_difference(image, &sample(0)));
        println!("the mean error fell from {before:.1} to {after:.1}");
        ensure!(after < before / 3.0, "too much noise is left");
    }
    Ok(())
}

fn read(path: &str) -> Result<Image> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let size = reader.output_buffer_size().filter(|&size| size < 1 << 31);
    let mut bytes = vec![0; size.context("it holds over 2 GiB of pixels")?];
    let frame = reader.next_frame(&mut bytes)?;
    bytes.truncate(frame.buffer_size());
    Ok(Image { width: frame.width, height: frame.height, color: frame.color_type, bytes })
}

fn write(path: &str, image: &Image) -> Result<()> {
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), image.width, image.height);
    encoder.set_color(image.color);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.bytes)?;
    Ok(writer.finish()?)
}

/// Rings of colour, with each sample moved by up to `noise`.
fn sample(noise: i8) -> Image {
    let mut rng = fastrand::Rng::with_seed(1);
    let pixels = (0..SAMPLE_SIDE * SAMPLE_SIDE).flat_map(|at| {
        let [x, y] = [at % SAMPLE_SIDE, at / SAMPLE_SIDE].map(|k| k.abs_diff(SAMPLE_SIDE / 2));
        [[220u8, 70, 50], [40, 160, 150], [230, 210, 120]]
            [(x * x + y * y).isqrt() as usize / 24 % 3]
    });
    let bytes = pixels.map(|value| value.saturating_add_signed(rng.i8(-noise..=noise))).collect();
    Image { width: SAMPLE_SIDE, height: SAMPLE_SIDE, color: ColorType::Rgb, bytes }
}

fn mean_difference(a: &Image, b: &Image) -> f64 {
    let differences = a.bytes.iter().zip(&b.bytes).map(|(a, b)| f64::from(a.abs_diff(*b)));
    differences.sum::<f64>() / a.bytes.len() as f64
}
