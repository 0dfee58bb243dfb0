//! Configures the build for trybuild's cases, and tells the tests which nvcc there is.

use kernsmith_build::__private::Discovery;

fn main() {
    kernsmith_build::build();

    println!("cargo::rustc-check-cfg=cfg(nvcc, unhideable_nvcc)");
    if let Ok(Discovery::Found(nvcc)) = Discovery::run() {
        println!("cargo::rustc-cfg=nvcc");
        println!("cargo::rustc-env=REAL_NVCC={}", nvcc.path.display());
    }

    // A test can empty the variables that lead to an nvcc, but not the standard folders.
    for name in [
        "KERNSMITH_NVCC",
        "CUDA_HOME",
        "CUDA_PATH",
        "CONDA_PREFIX",
        "VIRTUAL_ENV",
        "PYTHONPATH",
        "HOME",
    ] {
        // SAFETY: no other thread is running.
        unsafe { std::env::remove_var(name) };
    }
    // SAFETY: as above.
    unsafe { std::env::set_var("PATH", "/usr/bin:/bin") };
    if let Ok(Discovery::Found(_)) = Discovery::run() {
        println!("cargo::rustc-cfg=unhideable_nvcc");
    }
}
