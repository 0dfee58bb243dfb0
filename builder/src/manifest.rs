//! The little that is needed from a package's `Cargo.toml`.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

const RUNTIME: &str = "kernsmith";

/// A package's manifest. One that cannot be read counts as empty, which gives cargo's defaults.
pub struct Manifest {
    root: PathBuf,
    table: Value,
}

impl Manifest {
    /// Reads the manifest in the folder `root`.
    pub fn read(root: &Path) -> Self {
        let text = fs::read_to_string(root.join("Cargo.toml")).unwrap_or_default();
        Self { root: root.to_owned(), table: text.parse::<Table>().unwrap_or_default().into() }
    }

    /// The name by which the package's code knows the `kernsmith` crate.
    pub fn runtime_name(&self) -> String {
        let targets = self.table.get("target").and_then(Value::as_table);
        let dependencies: Vec<_> = std::iter::once(&self.table)
            .chain(targets.into_iter().flat_map(Table::values))
            .flat_map(|scope| [scope.get("dependencies"), scope.get("dev-dependencies")])
            .filter_map(|table| table?.as_table())
            .flatten()
            .collect();
        if dependencies.iter().any(|(name, _)| *name == RUNTIME) {
            return RUNTIME.to_owned();
        }

        let mut manifests = self.root.ancestors().map(Self::read);
        let workspace = manifests.find_map(|manifest| manifest.table.get("workspace").cloned());
        let inherited = |name: &str| workspace.as_ref()?.get("dependencies")?.get(name);
        let renamed = dependencies.into_iter().find(|&(name, entry)| {
            let entry =
                if entry.get("workspace").is_some() { inherited(name) } else { Some(entry) };
            entry.and_then(|entry| entry.get("package")?.as_str()) == Some(RUNTIME)
        });
        renamed.map_or(RUNTIME, |(name, _)| name).replace('-', "_")
    }

    /// The root files of the library and the programs: all that a plain `cargo build` compiles.
    pub(crate) fn crate_roots(&self) -> Vec<PathBuf> {
        let path = |target: &Value| Some(self.root.join(target.get("path")?.as_str()?));
        let library = self.table.get("lib").and_then(path);
        let mut roots = vec![library.unwrap_or_else(|| self.root.join("src/lib.rs"))];
        roots.push(self.root.join("src/main.rs"));
        let programs = self.table.get("bin").and_then(Value::as_array);
        roots.extend(programs.into_iter().flatten().filter_map(path));
        for entry in fs::read_dir(self.root.join("src/bin")).into_iter().flatten().flatten() {
            let path = entry.path();
            roots.push(if path.is_dir() { path.join("main.rs") } else { path });
        }
        roots
    }
}
