//! Compiles the kernels that the runtime itself declares.

fn main() {
    kernsmith_build::__private::build_runtime();
}
