//! Finds the kernels that a package's crates contain at present.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kernsmith_build::__private::Artifact;
use serde_json::Value;

use crate::Result;

/// Runs `cargo check`, and reads the artifacts that rustc says its crates included. The build folder
/// also holds those of earlier edits.
pub(crate) fn of_package(cargo_args: &[&str]) -> Result<Vec<Artifact>> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["check", "--message-format=json-render-diagnostics"]).args(cargo_args);
    let output = cargo.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Err("`cargo check` failed".into());
    }

    let mut folders = BTreeSet::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        for file in message?["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str)
        {
            folders.extend(included_folders(Path::new(file)).into_iter().flatten());
        }
    }
    let mut artifacts: Vec<_> =
        folders.iter().filter_map(|folder| Artifact::load(folder)).collect();
    artifacts.sort_by(|a, b| a.kernels.cmp(&b.kernels));
    Ok(artifacts)
}

/// Reads `name-hash.d` beside `libname-hash.rmeta`, where each input has a line of its own.
fn included_folders(metadata: &Path) -> Option<Vec<PathBuf>> {
    let stem = metadata.file_name()?.to_str()?.strip_prefix("lib")?.strip_suffix(".rmeta")?;
    let rules = std::fs::read_to_string(metadata.with_file_name(format!("{stem}.d"))).ok()?;
    let folders =
        rules.lines().filter_map(|line| line.strip_suffix(':')?.strip_suffix(Artifact::RECORD));
    Some(folders.map(|folder| folder.replace("\\ ", " ").into()).collect())
}
