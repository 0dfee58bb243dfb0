//! Folds over all pairs of points. `peers/pair_rows.py` has PyTorch's twin of the Gaussian sum.

use anyhow::{Result, ensure};
use kernsmith::{Array, Element, Float, Lane, Launch, kernel, raw_kernel, reduction, s};

use super::Row;
use crate::bench::Bench;
use crate::contender::Contender;
use crate::data::Random;
use crate::record::PythonMethod;
use crate::target::{Measure, Target};
use crate::timing::Method;

const BY_HAND: &str = "tiled by hand";
const TILE: usize = 256;
const SOFTENING: f32 = 0.01;
/// The reference is a plain loop, so only this many results are checked.
const CHECKED: usize = 97;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Body {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

#[kernel]
fn pull(me: Body, all: &Lane<Body>, softening: f32) -> (f32, f32, f32) {
    let pulls = all.map(|other| {
        let (x, y, z) = (other.x - me.x, other.y - me.y, other.z - me.z);
        let inverse = (softening + x * x + y * y + z * z).rsqrt();
        let scale = other.mass * inverse * inverse * inverse;
        (x * scale, y * scale, z * scale)
    });
    pulls.reduce((0.0, 0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2))
}

raw_kernel! {
    source = r#"
        __global__ void pull_by_hand(const float* bodies, float* pulls, float softening, int count) {
            __shared__ float4 tile[256];
            const float4* all = reinterpret_cast<const float4*>(bodies);
            const int i = blockIdx.x * 256 + threadIdx.x;
            const float4 me = all[i];
            float3 total = {0, 0, 0};
            for (int first = 0; first < count; first += 256) {
                tile[threadIdx.x] = all[first + threadIdx.x];
                __syncthreads();
                #pragma unroll 16
                for (int k = 0; k < 256; ++k) {
                    const float4 other = tile[k];
                    const float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
                    const float inverse = rsqrtf(softening + x * x + y * y + z * z);
                    const float scale = other.w * inverse * inverse * inverse;
                    total.x += x * scale, total.y += y * scale, total.z += z * scale;
                }
                __syncthreads();
            }
            pulls[i] = total.x, pulls[count + i] = total.y, pulls[2 * count + i] = total.z;
        }
    "#;

    /// `count` is a multiple of the block's 256 threads.
    unsafe fn pull_by_hand(bodies: *const f32, pulls: *mut f32, softening: f32, count: i32);
}

reduction! {
    fn gaussian_sum(
        "float32 x, float32 y, float32 z, float32 u, float32 v, float32 w, float32 weight -> float32 total",
        map = "weight * exp(-((x - u) * (x - u) + (y - v) * (y - v) + (z - w) * (z - w)))",
        reduce = "a + b", identity = "0");
}

#[kernel]
fn nearest(me: Body, all: &Lane<Body>) -> i32 {
    let distances = all.enumerate().map(|(k, other)| {
        let (x, y, z) = (other.x - me.x, other.y - me.y, other.z - me.z);
        (x * x + y * y + z * z, k as i32)
    });
    distances.reduce_ordered((f32::INFINITY, -1), |a, b| if b.0 < a.0 { b } else { a }).1
}

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("n-body", "N-body forces, as a lane kernel", race_pull)
            .target(Target::speed_of(BY_HAND).must(0.85).goal(1.1)),
        Row::new("gaussian-sum", "a Gaussian kernel sum, as a reduction", race_gaussian_sum)
            .target(Target::from(Measure::SpeedOfBest).must(1.0).goal(2.0)),
        Row::new("nearest", "the nearest neighbour's index", race_nearest),
    ]
}

/// Random points, in three forms.
struct Cloud {
    on_host: Vec<[f64; 4]>,
    bodies: Array<Body>,
    /// A row of four for each.
    numbers: Array<f32>,
}

impl Cloud {
    fn new(bench: &Bench, seed: u64) -> Result<Self> {
        let count = bench.size(1 << 16, 2 * TILE);
        let point = |k: usize| [0, 1, 2, 3].map(|part| f32::at(seed, 4 * k + part));
        let points = Vec::from_iter((0..count).map(point));
        let bodies = Vec::from_iter(points.iter().map(|&[x, y, z, mass]| Body { x, y, z, mass }));
        Ok(Self {
            on_host: points.iter().map(|point| point.map(f64::from)).collect(),
            bodies: Array::from_slice(&bodies, [count])?,
            numbers: Array::from_slice(points.as_flattened(), [count, 4])?,
        })
    }

    fn checked(&self) -> impl Iterator<Item = (usize, &[f64; 4])> {
        self.on_host.iter().enumerate().step_by(self.on_host.len() / CHECKED)
    }

    /// Compares `found` with the sum of `term` over the points.
    fn check_sum(&self, at: usize, found: f32, term: impl Fn(&[f64; 4]) -> f64) -> Result<()> {
        let terms = self.on_host.iter().map(term);
        let (exact, size) = terms.fold((0.0, 0.0), |(sum, size), it| (sum + it, size + it.abs()));
        ensure!(
            (f64::from(found) - exact).abs() < 1e-5 * size,
            "result {at} is {found}, not {exact}"
        );
        Ok(())
    }
}

fn squared_distance(a: &[f64; 4], b: &[f64; 4]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum()
}

fn race_pull(bench: &mut Bench) -> Result<()> {
    let cloud = Cloud::new(bench, 0)?;
    let (bodies, count) = (&cloud.bodies, cloud.on_host.len());
    bench.explained(&pull::explain(bodies, bodies, SOFTENING, 0)?);
    let ours = Contender::ours(|pulls: &mut Array<f32>| {
        let (x, rest) = pulls.view_mut().split_at(0, count)?;
        let (y, z) = rest.split_at(0, count)?;
        pull::into(bodies, bodies, SOFTENING, 0, x, y, z)
    });
    let by_hand = Contender::ours(|pulls: &mut Array<f32>| {
        let launch = Launch::new((count / TILE) as u32, TILE as u32);
        // SAFETY: a thread for each body, and three results for each thread.
        unsafe { pull_by_hand(launch, &cloud.numbers, pulls, SOFTENING, count as i32) }
    });
    let check = |pulls: &Array<f32>| {
        for (axis, pulls) in pulls.to_vec()?.chunks(count).enumerate() {
            for (at, me) in cloud.checked() {
                cloud.check_sum(at, pulls[at], |other| {
                    let squared = squared_distance(me, other) + f64::from(SOFTENING);
                    other[3] * (other[axis] - me[axis]) / (squared * squared.sqrt())
                })?;
            }
        }
        Ok(())
    };
    let mut all = vec![ours];
    all.extend(bodies.device().is_cuda().then_some(Contender { name: BY_HAND, ..by_hand }));
    bench.race(Method::Throughput, &mut Array::zeros([3 * count])?, check, all);
    Ok(())
}

fn race_gaussian_sum(bench: &mut Bench) -> Result<()> {
    bench.record.python = (!bench.settings.small).then_some(PythonMethod::Named);
    let (targets, sources) = (Cloud::new(bench, 0)?, Cloud::new(bench, 1)?);
    let own = |part: usize| targets.numbers.slice(s![.., part..part + 1]);
    let swept = |part: usize| sources.numbers.slice(s![.., part]);
    let (x, y, z) = (own(0)?, own(1)?, own(2)?);
    let (u, v, w, weight) = (swept(0)?, swept(1)?, swept(2)?, swept(3)?);
    bench.explained(&gaussian_sum::explain(x, y, z, u, v, w, weight, 1)?);
    let ours = Contender::ours(|totals| gaussian_sum::into(x, y, z, u, v, w, weight, 1, totals));
    let check = |totals: &Array<f32>| {
        let totals = totals.to_vec()?;
        targets.checked().try_for_each(|(at, me)| {
            sources.check_sum(at, totals[at], |it| it[3] * (-squared_distance(me, it)).exp())
        })
    };
    bench.race(Method::Throughput, &mut Array::zeros([targets.on_host.len()])?, check, vec![ours]);
    Ok(())
}

fn race_nearest(bench: &mut Bench) -> Result<()> {
    let (queries, points) = (Cloud::new(bench, 0)?, Cloud::new(bench, 1)?);
    bench.explained(&nearest::explain(&queries.bodies, &points.bodies, 0)?);
    let ours = Contender::ours(|found| nearest::into(&queries.bodies, &points.bodies, 0, found));
    let check = |found: &Array<i32>| {
        let found = found.to_vec()?;
        for (at, me) in queries.checked() {
            let distance = |point| squared_distance(me, point);
            let least = points.on_host.iter().map(distance).fold(f64::INFINITY, f64::min);
            let ours = points.on_host.get(found[at] as usize).map_or(f64::INFINITY, distance);
            ensure!(ours <= least * (1.0 + 1e-5), "point {} is not the nearest to {at}", found[at]);
        }
        Ok(())
    };
    bench.race(Method::Throughput, &mut Array::zeros([queries.on_host.len()])?, check, vec![ours]);
    Ok(())
}
