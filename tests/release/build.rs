//! Compiles the examples' kernels.

fn main() {
    kernsmith_build::build();
}
