//! Writes the kernels under test.

mod batch;
mod random;
mod table;

use std::path::PathBuf;
use std::{env, fs};

const BODIES_PER_KERNEL: usize = 12;
const ROWS_PER_KERNEL: usize = 320;

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

fn number(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|error| panic!("{name}: {error}"));
    setting(name).map_or(default, parse)
}

fn main() {
    let first = number("DIFFERENTIAL_SEED", 0);
    let seeds = first..first + number("DIFFERENTIAL_BODIES", 12);
    let bodies = Vec::from_iter(seeds.map(random::body));
    let mut source = batch::kernels("random", &bodies, BODIES_PER_KERNEL);
    let seeds = first..first + number("DIFFERENTIAL_LANES", 5);
    source.extend(seeds.map(|seed| batch::indented(&random::lane_kernel(seed))));

    let all = || "integers,conversions,floats,halves,complex,options,sequences".into();
    for name in setting("DIFFERENTIAL_TABLES").unwrap_or_else(all).split_terminator(',') {
        let path = format!("tables/{name}.txt");
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        source += &batch::kernels(name, &table::rows(&text), ROWS_PER_KERNEL);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(folder.join("kernels.rs"), source).unwrap();
}
