//! GPU code that a package carries, for users who have no toolkit.
//!
//! A file is named after a hash of all the source that went into it, so a stale one is never found.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kernsmith_syntax::Unit;

use crate::cache::Entry;
use crate::error::{AtPath, Result};
use crate::files::{to_json, write_atomically};
use crate::includes::{Includes, Reads};
use crate::nvcc::Compiled;
use crate::probe::Sizes;
use crate::source::Source;

const FOLDER: &str = "kernsmith-images";
const EXTENSION: &str = ".image";
/// A list of the files that an image was made from, where no `#include` names some of them.
const FILES_EXTENSION: &str = ".files";
/// The first line of a file. The rest is an [`Entry`].
const FORMAT: &str = "kernsmith image, format 1\n";

pub(crate) type Listing = BTreeMap<String, Option<SystemTime>>;
pub(crate) type Prebuilt = Entry<(Compiled, Sizes)>;

pub(crate) fn folder(root: &Path) -> PathBuf {
    root.join(FOLDER)
}

/// The package's images and the date of each, if it has a folder for them.
pub(crate) fn list(root: &Path) -> Option<Listing> {
    let entries = fs::read_dir(folder(root)).ok()?.flatten();
    let images = entries.filter_map(|entry| {
        let is_ours = |name: &String| name.ends_with(EXTENSION) || name.ends_with(FILES_EXTENSION);
        let name = entry.file_name().into_string().ok().filter(is_ours)?;
        Some((name, entry.metadata().and_then(|file| file.modified()).ok()))
    });
    Some(images.collect())
}

pub(crate) fn clear(root: &Path) -> Result<()> {
    list(root).unwrap_or_default().keys().try_for_each(|name| {
        let path = folder(root).join(name);
        fs::remove_file(&path).at(&path)
    })
}

fn file_name(kernel: &str, source: &Source) -> String {
    format!("{kernel}-{}{EXTENSION}", source.cuda_digest())
}

pub(crate) fn export(root: &Path, kernel: &str, source: &Source, image: &Prebuilt) -> Result<()> {
    let data = [FORMAT.as_bytes(), &image.encode()?].concat();
    write_atomically(&folder(root).join(file_name(kernel, source)), &data)?;

    let named = Includes::read(source.unit, root, Reads::default());
    let unnamed: Vec<_> = source.includes.own.iter().skip(named.own.len()).collect();
    if !unnamed.is_empty()
        && let Some(path) = list_of_files(source.unit, &named)
    {
        let paths: Vec<_> = unnamed.iter().map(|file| &file.path).collect();
        write_atomically(&path, &to_json(&paths)?)?;
    }
    Ok(())
}

/// The files that the exporter's compilers read, besides those that are `named`.
pub(crate) fn files(images: &Listing, unit: &Unit, named: &Includes) -> Vec<PathBuf> {
    let has_lists = images.keys().any(|name| name.ends_with(FILES_EXTENSION));
    let json = has_lists.then(|| fs::read(list_of_files(unit, named)?).ok()).flatten();
    json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn list_of_files(unit: &Unit, named: &Includes) -> Option<PathBuf> {
    let digest = Source::render(unit, named.clone()).ok()?.cuda_digest();
    Some(folder(&named.root).join(format!("{}-{digest}{FILES_EXTENSION}", unit.name())))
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
