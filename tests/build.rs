//! Compiles the tests' kernels.

fn main() {
    kernsmith_build::build();
}
