//! Compiles the benchmarks' kernels.

fn main() {
    kernsmith_build::build();
}
