//! Writes the catalog's enabled families into `OUT_DIR`, and compiles them.

use std::fmt::Write as _;
use std::path::PathBuf;
use std::{env, fs, io};

use kernsmith_catalog::{FAMILIES, Selection};

fn main() -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let features = Vec::from_iter(Selection::features().filter(|name| enabled(name)));
    let selection = Selection::Features(features.iter().map(ToString::to_string).collect());

    // Each function is exported by name, so that rustc names the feature of one that is left out.
    let mut exports = String::new();
    for family in FAMILIES {
        let name = family.name;
        if enabled(name) {
            let uses = family.uses.iter().map(|other| format!("use crate::{other}_family::*;\n"));
            let source = uses.collect::<String>() + &family.source(&selection);
            fs::write(out_dir.join(format!("{name}.rs")), source)?;
        }
        let functions = family.items(&selection).into_iter().filter_map(|item| item.name);
        let functions = Vec::from_iter(functions).join(", ");
        let _ = writeln!(exports, "family!({name:?}, {name}_family: {functions});");
    }
    let _ = writeln!(exports, "import_with_features!($ {features:?});");
    fs::write(out_dir.join("exports.in"), exports)?;

    kernsmith_build::build();
    Ok(())
}

fn enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase().replace('-', "_"))).is_some()
}
