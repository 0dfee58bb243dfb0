//! The heat equation on a plate, as a stencil. Writes a picture of the temperatures.
//!
//! Usage: `heat [PICTURE.png]`

use std::fs::File;
use std::io::BufWriter;
use std::time::Instant;

use anyhow::ensure;
use kernsmith::{Array, Border, Device, Element, Position, Stream, Window, kernel, s};

kernsmith_kernels::import!(mean; f32);

const PICTURE_SIDE: usize = 512;

/// Hot squares on a cold plate, the larger the nearer to one corner.
#[kernel]
fn squares(side: usize, at: Position) -> f32 {
    let [y, x] = [0, 1].map(|axis| 8.0 * at.axis(axis) as f32 / side as f32);
    let reach = (x.floor() + y.floor() + 2.0) / 40.0;
    f32::from((x.fract() - 0.5).abs().max((y.fract() - 0.5).abs()) < reach)
}

/// One explicit step. It is stable for `k` up to a quarter.
#[kernel]
fn heat(u: &Window<f32, 2>, k: f32) -> f32 {
    u[[0, 0]] + k * (u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]] - 4.0 * u[[0, 0]])
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Pixel([u8; 3]);

/// From black through red and yellow to white.
#[kernel]
fn glow(temperature: f32) -> Pixel {
    Pixel([0.0, 1.0, 2.0].map(|start| (255.0 * (3.0 * temperature - start)) as u8))
}

/// The gigabytes a second that `step` reads and writes, given the plate and room for the next.
fn rate(
    plates: &mut [Array<f32>; 2],
    steps: usize,
    step: impl Fn(&Array<f32>, &mut Array<f32>) -> kernsmith::Result<()>,
) -> kernsmith::Result<f64> {
    let stream = Stream::current()?;
    stream.synchronize()?;
    let start = Instant::now();
    for _ in 0..steps {
        let [now, next] = plates;
        step(now, next)?;
        plates.swap(0, 1);
    }
    stream.synchronize()?;
    Ok((steps * 2 * plates[0].len() * size_of::<f32>()) as f64
        / start.elapsed().as_secs_f64()
        / 1e9)
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).unwrap_or("heat.png".into());
    let device = Device::current()?;
    let (side, steps) = if device.is_cuda() { (8192, 5000) } else { (PICTURE_SIDE, 100) };
    let mut plates = [squares::over([side, side], side)?, Array::zeros([side, side])?];
    let before = mean(&plates[0], ..)?.item()?;

    let copy = rate(&mut plates, 100, |now, next| next.assign(now))?;
    // No heat crosses an edge that has the same temperature on both sides.
    let ours =
        rate(&mut plates, steps, |now, next| heat::into(now.window(Border::Nearest), 0.2, next))?;
    println!("{steps} steps of {side}² on {}: {ours:.0} GB/s, and a copy {copy:.0}", device.name());

    let after = mean(&plates[0], ..)?.item()?;
    ensure!((after - before).abs() < 1e-4, "the mean temperature went from {before} to {after}");

    let stride = (side / PICTURE_SIDE) as isize;
    let pixels = glow(plates[0].slice(s![..;stride, ..;stride])?)?.to_vec()?;
    let file = BufWriter::new(File::create(&path)?);
    let mut encoder = png::Encoder::new(file, PICTURE_SIDE as u32, PICTURE_SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(pixels.iter().flat_map(|pixel| pixel.0)))?;
    println!("{path}");
    Ok(writer.finish()?)
}
