//! Runs several matrix products side by side, one on each stream, and adds them up.
//!
//! Each product is too small to keep a GPU busy, so the streams overlap. The sum waits for each
//! product because it reads it. The events here only start the race and draw the timeline.

use std::error::Error;
use std::time::Duration;

use kernsmith::{Array, Event, InPlace, Result, Stream, elementwise, reduction};

reduction! {
    fn mul_sum("f32 x, f32 y -> f32 out", map = "x * y", reduce = "a + b", identity = "0");
}

#[elementwise("f32 x, f32 y -> f32 z", "z = x + y")]
fn add();

const PRODUCTS: usize = 8;
const TIMELINE_WIDTH: f64 = 60.0;

struct Run {
    sum: Array<f32>,
    total: Duration,
    /// When each product started and ended.
    spans: Vec<[Duration; 2]>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Stream::current()?.device();
    let n = if device.is_cuda() { 512 } else { 192 };
    // Small integers, so that every order of summation gives the same floats.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || Vec::from_iter((0..n * n).map(|_| f32::from(rng.i8(-3..=3))));
    let values: Vec<_> = (0..PRODUCTS).map(|_| [random(), random()]).collect();
    let upload =
        |[a, b]: &[Vec<f32>; 2]| Ok([Array::from_slice(a, [n, n])?, Array::from_slice(b, [n, n])?]);
    let pairs = values.iter().map(upload).collect::<Result<Vec<_>>>()?;
    let streams = (0..PRODUCTS).map(|_| Stream::new()).collect::<Result<Vec<_>>>()?;

    let (serial, parallel) = (fastest(&pairs, &streams[..1])?, fastest(&pairs, &streams)?);
    println!("{PRODUCTS} products of {n} x {n} on {device}");
    for (index, [start, end]) in parallel.spans.iter().enumerate() {
        let column =
            |time: &Duration| (time.div_duration_f64(parallel.total) * TIMELINE_WIDTH) as usize;
        let bar = " ".repeat(column(start)) + &"#".repeat((column(end) - column(start)).max(1));
        println!("stream {index} |{bar:0$}|", TIMELINE_WIDTH as usize);
    }
    let speed_up = serial.total.div_duration_f64(parallel.total);
    println!(
        "one stream {:.1?}, {PRODUCTS} streams {:.1?}: {speed_up:.2}x",
        serial.total, parallel.total
    );

    let sum = parallel.sum.to_vec()?;
    let exact = |at: usize| -> f32 {
        let dot = |[a, b]: &[Vec<f32>; 2]| {
            (0..n).map(|k| a[at / n * n + k] * b[k * n + at % n]).sum::<f32>()
        };
        values.iter().map(dot).sum()
    };
    let is_right =
        sum == serial.sum.to_vec()? && (0..n * n).step_by(997).all(|at| sum[at] == exact(at));
    if is_right { Ok(()) } else { Err("the sum is wrong".into()) }
}

/// The first run also loads the kernels and allocates.
fn fastest(pairs: &[[Array<f32>; 2]], streams: &[Stream]) -> Result<Run> {
    (0..5).try_fold(map_reduce(pairs, streams)?, |best, _| {
        Ok(std::cmp::min_by_key(best, map_reduce(pairs, streams)?, |run| run.total))
    })
}

fn map_reduce(pairs: &[[Array<f32>; 2]], streams: &[Stream]) -> Result<Run> {
    let main = Stream::current()?;
    // A pause lets the host queue everything first, so that the timeline is the device's.
    main.host_fn(|| std::thread::sleep(Duration::from_millis(2)))?;
    let start = main.record()?;
    streams.iter().try_for_each(|stream| stream.wait(&start))?;
    let mut products = Vec::new();
    let mut events: Vec<[Event; 2]> = Vec::new();
    for ([a, b], stream) in pairs.iter().zip(streams.iter().cycle()) {
        let _guard = stream.enter();
        let before = stream.record()?;
        products.push(mul_sum(a.insert_axis(2)?, b.insert_axis(0)?, 1)?);
        events.push([before, stream.record()?]);
    }

    let mut sum = Array::zeros(products[0].shape())?;
    for product in &products {
        add::into(InPlace, product, &mut sum)?;
    }
    let total = main.record()?.duration_since(&start)?;
    let span = |[before, after]: &[Event; 2]| {
        Ok([before.duration_since(&start)?, after.duration_since(&start)?])
    };
    Ok(Run { sum, total, spans: events.iter().map(span).collect::<Result<_>>()? })
}
