//! Finds the user's own files that a unit includes, so that an edit to one rebuilds it.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use kernsmith_syntax::{RawSource, Unit, cpp};

use crate::nvcc::options;

/// A file of the user's.
#[derive(PartialEq)]
pub(crate) struct Include {
    /// Relative to the package's root, unless the user gave an absolute path.
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Gives away an edit that was undone while a compiler ran. It enters no key.
    modified: Option<SystemTime>,
}

impl Hash for Include {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.path, &self.text).hash(state);
    }
}

/// Every file that `unit` may include, directly or not, from the package or from a folder that
/// its options name.
pub(crate) fn closure(unit: &Unit, root: &Path) -> Vec<Include> {
    let mut direct: Vec<&str> = match unit {
        Unit::Generated(spec) => spec.fragments().into_iter().flat_map(cpp::includes).collect(),
        Unit::Raw(spec) => match &spec.source {
            RawSource::Inline(source) => cpp::includes(source).collect(),
            RawSource::File(path) => vec![path],
        },
    };
    direct.extend(options::pre_included(unit.options()));
    let folders: Vec<&Path> =
        std::iter::once("").chain(options::folders(unit.options())).map(Path::new).collect();
    let mut pending: Vec<_> =
        direct.iter().map(|name| (PathBuf::new(), (*name).to_owned())).collect();
    let mut found: Vec<Include> = Vec::new();
    while let Some((beside, name)) = pending.pop() {
        // Every match counts, which is never too few whatever the compiler's order of search.
        for folder in folders.iter().copied().chain([beside.as_path()]) {
            let path = normalize(&folder.join(&name));
            if found.iter().all(|include| include.path != path)
                && let Ok(file) = fs::metadata(root.join(&path))
                && let Ok(bytes) = fs::read(root.join(&path))
            {
                let text = String::from_utf8_lossy(&bytes);
                let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                let folder = path.parent().unwrap_or(&path);
                pending.extend(cpp::includes(&text).map(|name| (folder.into(), name.into())));
                found.push(Include { path, text, modified: file.modified().ok() });
            }
        }
    }
    found
}

/// Drops `.` and `folder/..`, so that files which include each other are each found once.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
