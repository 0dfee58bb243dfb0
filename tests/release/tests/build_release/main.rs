//! Runs the released examples. Each must succeed.
//!
//! `cublas`, `all_reduce` and the Python extension need NVIDIA's libraries, and are only built.

use std::fs;
use std::path::Path;
use std::process::Command;

macro_rules! examples {
    ($($name:ident $($argument:literal)?,)*) => {$(
        #[test]
        fn $name() {
            let program = env!(concat!("CARGO_BIN_EXE_released_", stringify!($name)));
            run(program, &[$($argument)?]);
        }
    )*};
}

examples! {
    first,
    matmul_as_reduction "100",
    map_reduce,
    threaded_loader,
    denoise,
    kmeans,
    shortest_paths "60",
    sparse,
}

fn run(program: &str, arguments: &[&str]) {
    // Some write files where they run.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release");
    fs::create_dir_all(&folder).unwrap();
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
