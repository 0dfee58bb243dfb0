//! What cargo knows of the package in the current folder, without building or fetching anything.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The crates whose macros declare kernels.
const DECLARING: [&str; 2] = ["kernsmith", "kernsmith-kernels"];

pub(crate) struct Packages(Value);

impl Packages {
    /// `None` outside a package, and in one whose dependencies have not been fetched.
    pub(crate) fn here() -> Option<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["metadata", "--format-version=1", "--frozen"]);
        let output = cargo.args(["--filter-platform", env!("TARGET")]).output().ok()?;
        serde_json::from_slice(&output.stdout).ok().map(Self)
    }

    pub(crate) fn target_folder(&self) -> Option<PathBuf> {
        self.0["build_directory"].as_str().or(self.0["target_directory"].as_str()).map(Into::into)
    }

    /// The packages that can declare kernels, and that carry no prebuilt images.
    pub(crate) fn without_images(&self) -> Vec<String> {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let lacks_images = |package: &&Value| {
            let manifest = Path::new(package["manifest_path"].as_str().unwrap_or_default());
            let declares =
                |dependency: &Value| DECLARING.iter().any(|name| dependency["name"] == *name);
            list(&package["dependencies"]).iter().any(declares)
                && !manifest.with_file_name("kernsmith-images").is_dir()
        };
        let packages = self.0["packages"].as_array().into_iter().flatten().filter(lacks_images);
        packages.filter_map(|package| package["name"].as_str().map(str::to_owned)).collect()
    }
}
