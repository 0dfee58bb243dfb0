//! All-pairs shortest paths, by squaring the matrix of distances in the (min, +) semiring.
//!
//! Each squaring doubles the number of roads that a path may use. It is a matrix product with
//! other operators, and runs on the same tiled schedule.
//!
//! Usage: `shortest_paths [TOWNS]`

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use kernsmith::{Array, reduction};

reduction! {
    fn min_plus("float32 x, float32 y -> float32 z",
        map = "x + y", reduce = "min(a, b)", identity = "INFINITY");

    fn differs("float32 x, float32 y -> bool z",
        map = "x != y", reduce = "a | b", identity = "false");
}

const USAGE: &str = "usage: shortest_paths [TOWNS], with 1 to 30000 towns";
const ROADS_PER_TOWN: usize = 4;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let towns = std::env::args().nth(1).map_or(Ok(400), |text| text.parse());
    let towns = towns.ok().filter(|towns| (1..=30_000).contains(towns)).ok_or(USAGE)?;
    let roads = random_roads(towns);

    let start = Instant::now();
    let mut distances = Array::from_slice(&roads, [towns, towns])?;
    let mut squarings = 0;
    loop {
        let next = min_plus(distances.insert_axis(2)?, distances.insert_axis(0)?, 1)?;
        squarings += 1;
        if !differs(&next, &distances, ..)?.item()? {
            break;
        }
        distances = next;
    }
    let distances = distances.to_vec()?;
    println!("{towns} towns: {squarings} squarings in {:.1?}", start.elapsed());

    let reachable = distances.iter().copied().filter(|distance| distance.is_finite());
    println!("{} connected pairs", reachable.clone().count());
    println!("the longest shortest path is {}", reachable.fold(0.0, f32::max));
    if distances[..towns] != dijkstra(&roads, towns) {
        return Err("the paths from town 0 differ from Dijkstra's".into());
    }
    println!("the paths from town 0 agree with Dijkstra's");
    Ok(())
}

/// The lengths of one-way roads. They are whole numbers, so that sums of them are exact.
fn random_roads(towns: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut roads = vec![f32::INFINITY; towns * towns];
    for (town, row) in roads.chunks_mut(towns).enumerate() {
        for _ in 0..ROADS_PER_TOWN {
            row[rng.usize(..towns)] = rng.u8(1..100).into();
        }
        row[town] = 0.0;
    }
    roads
}

fn dijkstra(roads: &[f32], towns: usize) -> Vec<f32> {
    let mut best = roads[..towns].to_vec();
    let mut open = Vec::from_iter(0..towns);
    while let Some(at) = (0..open.len()).min_by(|&a, &b| best[open[a]].total_cmp(&best[open[b]])) {
        let town = open.swap_remove(at);
        for &next in &open {
            best[next] = best[next].min(best[town] + roads[town * towns + next]);
        }
    }
    best
}
