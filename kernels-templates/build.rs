//! Lists the headers under `include/`, so that the crate embeds every one.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include");
    let mut paths = Vec::new();
    list(Path::new("include"), &mut paths)?;
    paths.sort();

    let mut table = String::from("&[\n");
    for path in paths {
        let path = path.to_string_lossy().replace('\\', "/");
        let name = path.trim_start_matches("include/");
        table += &format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
        );
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("headers.rs"), table + "]")
}

fn list(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "cuh") {
            paths.push(path);
        }
    }
    Ok(())
}
