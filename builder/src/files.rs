//! Writes files that other builds may be reading.

use std::fs;
use std::io::Write as _;
use std::path::Path;

use serde::Serialize;

use crate::error::{AtPath, Error, Result};

/// The start of the name of a file that is still being written, or whose writer was killed.
pub(crate) const UNFINISHED: &str = ".kernsmith-unfinished-";

pub(crate) fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::Other(format!("cannot save: {error}")))
}

/// Writes a file so that no reader ever sees a part of it.
pub(crate) fn write_atomically(path: &Path, data: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    // `File::create_new` leaves the permissions to the umask, where `tempfile` would restrict them.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, create).at(folder)?;
    file.write_all(data).at(path)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}
