//! GPU code that a package carries, for users who have no toolkit.
//!
//! A file is named after a hash of all the source that went into it, so a stale one is never found.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{Entry, write_atomically};
use crate::error::{AtPath, Result};
use crate::nvcc::Compiled;
use crate::probe::Facts;
use crate::source::Source;

const FOLDER: &str = "kernsmith-images";
const EXTENSION: &str = ".image";
/// The first line of a file. The rest is an [`Entry`].
const FORMAT: &str = "kernsmith image, format 1\n";

pub(crate) type Prebuilt = Entry<(Compiled, Facts)>;

pub(crate) fn folder(root: &Path) -> PathBuf {
    root.join(FOLDER)
}

/// The names of the package's images, if it has a folder for them.
pub(crate) fn list(root: &Path) -> Option<Vec<String>> {
    let entries = fs::read_dir(folder(root)).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(EXTENSION)).collect();
    names.sort_unstable();
    Some(names)
}

pub(crate) fn clear(root: &Path) -> Result<()> {
    list(root).unwrap_or_default().iter().try_for_each(|name| {
        let path = folder(root).join(name);
        fs::remove_file(&path).at(&path)
    })
}

fn file_name(kernel: &str, source: &Source) -> String {
    format!("{kernel}-{}{EXTENSION}", source.cuda_digest())
}

pub(crate) fn export(root: &Path, kernel: &str, source: &Source, image: &Prebuilt) -> Result<()> {
    let data = [FORMAT.as_bytes(), &image.encode()?].concat();
    write_atomically(&folder(root).join(file_name(kernel, source)), &data)
}

/// The image of exactly this source, or why there is none.
pub(crate) fn import(
    root: &Path,
    kernel: &str,
    source: &Source,
) -> std::result::Result<Prebuilt, String> {
    let name = file_name(kernel, source);
    let data = fs::read(folder(root).join(&name)).map_err(|_| {
        format!(
            "the images in `{FOLDER}` are stale: none was made from this kernel's present source \
             by this version of kernsmith"
        )
    })?;
    let entry = data.strip_prefix(FORMAT.as_bytes()).ok_or_else(|| {
        format!(
            "`{FOLDER}/{name}` is not in the format that this version reads ({})",
            FORMAT.trim()
        )
    })?;
    Entry::decode(entry).ok_or_else(|| format!("`{FOLDER}/{name}` is damaged"))
}
