//! Clusters the rows of a `.npy` matrix with k-means, and writes each row's label to another.
//!
//! Usage: `kmeans [POINTS.npy K [LABELS.npy]]`. Without arguments it makes its own `points.npy`.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use kernsmith::{Array, elementwise, reduction, s};
use npyz::{NpyFile, Order, WriterBuilder};

reduction! {
    fn squared_distance("float32 x, float32 y -> float32 z",
        map = "(x - y) * (x - y)", reduce = "a + b", identity = "0");

    fn nearest("float32 distance -> int32 label, float32 least",
        preamble = "struct Choice { float distance; int label; };", reduce_type = "Choice",
        map = "Choice{distance, int(_index)}", reduce = "b.distance < a.distance ? b : a", ordered,
        post = "label = a.label; least = a.distance");

    // A cluster that has lost its members keeps its centre.
    fn centre_of("float32 x, int32 label, int32 cluster -> float32 centre",
        preamble = "struct Members { double sum, count; };", reduce_type = "Members",
        map = "label == cluster ? Members{x, 1} : Members{}", identity = "Members{}",
        reduce = "Members{a.sum + b.sum, a.count + b.count}",
        post = "if (a.count > 0) centre = a.sum / a.count");

    fn total("float32 x -> float64 y", reduce = "a + b", identity = "0");
}

#[elementwise("float32 distance -> float32 least", "least = min(least, distance)")]
fn keep_least();

const USAGE: &str = "usage: kmeans [POINTS.npy K [LABELS.npy]]";
const MAX_ROUNDS: usize = 300;
const SAMPLE_CLUSTERS: usize = 5;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (input, k, output) = match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => {
            write_sample("points.npy")?;
            ("points.npy", SAMPLE_CLUSTERS, "labels.npy")
        }
        [input, k] => (*input, k.parse().context(USAGE)?, "labels.npy"),
        [input, k, output] => (*input, k.parse().context(USAGE)?, *output),
        _ => bail!(USAGE),
    };
    let points = read(input).with_context(|| format!("cannot use {input}"))?;
    let (count, width) = (points.shape()[0], points.shape()[1]);
    ensure!((1..=count).contains(&k), "K is {k}, but {input} allows 1 to {count}");

    let labels = cluster(&points, k)?;
    write(output, &[count as u64], &labels).with_context(|| format!("cannot write {output}"))?;
    let sizes =
        Vec::from_iter((0..k as i32).map(|c| labels.iter().filter(|&&label| label == c).count()));
    println!("{count} points of {width} dimensions, in clusters of {sizes:?}; labels in {output}");
    if arguments.is_empty() {
        ensure!(labels == labels[..k].repeat(count / k), "the sample's clusters were not found");
    }
    Ok(())
}

fn cluster(points: &Array<f32>, k: usize) -> Result<Vec<i32>> {
    let mut centres = first_centres(points, k)?;
    let clusters = Array::from_slice(&Vec::from_iter(0..k as i32), [k, 1])?;
    // As (point, cluster, dimension).
    let x = points.insert_axis(1)?;
    let (mut previous, mut round) = (f64::INFINITY, 1);
    loop {
        let (labels, least) = nearest(&squared_distance(x, &centres, 2)?, 1)?;
        let inertia = total(&least, ..)?.item()?;
        if inertia >= previous || round == MAX_ROUNDS {
            println!("{round} rounds, to a sum of squares of {inertia:.6e}");
            return Ok(labels.to_vec()?);
        }
        centre_of::into(x, labels.reshape([labels.len(), 1, 1])?, &clusters, 0, &mut centres)?;
        (previous, round) = (inertia, round + 1);
    }
}

/// k-means++: each centre is a point, drawn in proportion to its squared distance from the others.
fn first_centres(points: &Array<f32>, k: usize) -> Result<Array<f32>> {
    let (count, width) = (points.shape()[0], points.shape()[1]);
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut centres, mut least) = (Array::zeros([k, width])?, Array::full([count], f32::MAX)?);
    for centre in 0..k {
        let mut target = rng.f64() * total(&least, ..)?.item()?;
        let passes = |weight: f32| {
            target -= f64::from(weight);
            target < 0.0
        };
        let drawn = least.to_vec()?.into_iter().position(passes).unwrap_or(0);
        let point = points.slice(s![drawn, ..])?;
        centres.slice_mut(s![centre, ..])?.assign(point)?;
        keep_least::into(&squared_distance(points, point, 1)?, &mut least)?;
    }
    Ok(centres)
}

fn read(path: &str) -> Result<Array<f32>> {
    let file = NpyFile::new(BufReader::new(File::open(path)?)).context("it is not a .npy file")?;
    let &[rows @ 1..=u64::MAX, columns @ 1..=u64::MAX] = file.shape() else {
        bail!(
            "its shape is {:?}, and points are the rows of a matrix that is not empty",
            file.shape()
        );
    };
    let (rows, columns, order) = (rows as usize, columns as usize, file.order());
    let values: std::io::Result<Vec<f32>> =
        match file.try_data::<f32>().map_err(NpyFile::try_data::<f64>) {
            Ok(values) => values.collect(),
            Err(Ok(values)) => values.map(|value| Ok(value? as f32)).collect(),
            Err(Err(file)) => bail!("its type is {}, not float32 or float64", file.dtype().descr()),
        };
    let values = values.context("its data is cut short")?;
    if let Some(value) = values.iter().find(|value| value.is_nan() || value.abs() >= 1e15) {
        bail!("it holds {value:e}, and coordinates must be finite and under 1e15");
    }
    Ok(match order {
        Order::C => Array::from_slice(&values, [rows, columns])?,
        Order::Fortran => Array::from_slice(&values, [columns, rows])?.t().to_owned()?,
    })
}

fn write<T: npyz::AutoSerialize>(path: &str, shape: &[u64], values: &[T]) -> std::io::Result<()> {
    let file = BufWriter::new(File::create(path)?);
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd()?;
    values.iter().try_for_each(|value| writer.push(value))?;
    writer.finish()
}

/// Point `n` lies near the end of axis `n % SAMPLE_CLUSTERS`.
fn write_sample(path: &str) -> Result<()> {
    let (count, width) = (20_000, 8);
    let mut rng = fastrand::Rng::with_seed(2);
    let value =
        |at: usize| rng.f32() + if at % width == at / width % SAMPLE_CLUSTERS { 30.0 } else { 0.0 };
    let values = Vec::from_iter((0..count * width).map(value));
    write(path, &[count as u64, width as u64], &values)
        .with_context(|| format!("cannot write {path}"))
}
