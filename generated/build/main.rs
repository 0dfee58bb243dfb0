//! Fills the enabled types into `declarations/<feature>.rs`, and compiles the result.
//!
//! `macro_rules!` could do the filling, but a build script cannot see through it, and the kernels
//! would then be compiled one at a time.

mod types;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=declarations");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let lists = types::lists();
    for entry in fs::read_dir("declarations")? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default();
        if enabled(&Path::new(name).with_extension("").to_string_lossy()) {
            let text = lists.iter().fold(fs::read_to_string(&path)?, |text, (list, types)| {
                text.replace(&format!("${list}"), &types.join(", "))
            });
            fs::write(out_dir.join(name), text)?;
        }
    }
    kernsmith_build::build();
    Ok(())
}

fn enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase().replace('-', "_"))).is_some()
}
