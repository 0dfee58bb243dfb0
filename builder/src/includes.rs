//! The files that a unit includes, as they are at one moment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use kernsmith_syntax::{RawSource, Unit, cpp};
use serde::{Deserialize, Serialize};

use crate::options;

/// The files that compilers have said they read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reads {
    /// Relative to the package's root.
    pub(crate) own: BTreeSet<PathBuf>,
    /// Absolute, each with whether it is a system header.
    pub(crate) outside: BTreeMap<PathBuf, bool>,
}

impl Reads {
    pub(crate) fn extend(&mut self, other: Self) {
        self.own.extend(other.own);
        self.outside.extend(other.outside);
    }
}

/// A file of the user's.
#[derive(Clone, PartialEq)]
pub(crate) struct Include {
    /// Relative to the package's root, unless the user gave an absolute path.
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// Gives away an edit that was undone while a compiler ran. It enters no key.
    modified: Option<SystemTime>,
}

impl Include {
    fn read(root: &Path, path: &Path) -> Option<Self> {
        let modified = fs::metadata(root.join(path)).ok()?.modified().ok();
        let bytes = fs::read(root.join(path)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Some(Self { path: path.to_owned(), text, modified })
    }
}

impl Hash for Include {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.path, &self.text).hash(state);
    }
}

/// A file of the machine's. There are hundreds, so its size and date stand for its text.
#[derive(Clone, PartialEq, Hash)]
pub(crate) struct Stamp {
    path: PathBuf,
    is_system: bool,
    state: Option<(u64, Option<SystemTime>)>,
}

/// All that a unit includes, but for kernsmith's headers and the toolkit's.
#[derive(Clone)]
pub(crate) struct Includes {
    pub(crate) root: PathBuf,
    reads: Reads,
    pub(crate) own: Vec<Include>,
    pub(crate) outside: Vec<Stamp>,
}

impl Hash for Includes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.own, &self.outside).hash(state);
    }
}

impl Includes {
    /// The files in `reads`, and those that an `#include` names under any condition. The latter
    /// need no compiler, and notice a new file that hides one which was read.
    pub(crate) fn read(unit: &Unit, root: &Path, reads: Reads) -> Self {
        let mut own = named(unit, root);
        let real = |path: &Path| fs::canonicalize(root.join(path)).ok();
        let known: BTreeSet<_> = own.iter().map(|file| real(&file.path)).collect();
        let unnamed = reads.own.iter().filter(|path| !known.contains(&real(path)));
        own.extend(unnamed.filter_map(|path| Include::read(root, path)));

        let stamp = |(path, &is_system): (&PathBuf, &bool)| {
            let state = fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
            Stamp { path: path.clone(), is_system, state }
        };
        let outside = reads.outside.iter().map(stamp).collect();
        Self { root: root.to_owned(), reads, own, outside }
    }

    /// Whether the files are still as they were read.
    pub(crate) fn are_current(&self, unit: &Unit) -> bool {
        let now = Self::read(unit, &self.root, self.reads.clone());
        now.own == self.own && now.outside == self.outside
    }

    /// The files whose edits cargo is to notice.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        let outside = self.outside.iter().filter(|file| !file.is_system && file.state.is_some());
        let own = self.own.iter().map(|file| &file.path);
        own.chain(outside.map(|file| &file.path)).map(|path| self.root.join(path)).collect()
    }
}

/// Every file that `unit` names, directly or not, in the package or in a folder of its options.
fn named(unit: &Unit, root: &Path) -> Vec<Include> {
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
                && let Some(file) = Include::read(root, &path)
            {
                let folder = path.parent().unwrap_or(&path);
                pending.extend(cpp::includes(&file.text).map(|name| (folder.into(), name.into())));
                found.push(file);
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
