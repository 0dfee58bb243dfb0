//! Compilers' results, stored under a hash of all that went into them.
//!
//! Builds share the cache without a lock. An entry is one file, renamed into place whole and
//! checked when it is read. A build copies out what it uses, so any entry may vanish at any time.

mod entry;
mod folder;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use etcetera::BaseStrategy as _;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use entry::{Entry, Outcome};
pub use folder::{CacheFolder, Usage};

use crate::error::{Error, Result};
use crate::settings::variable;

/// Room for some fifty builds of all the ready-made kernels.
const DEFAULT_LIMIT: ByteSize = ByteSize::gib(1);

/// Where results are kept, and how many.
#[derive(Serialize, Deserialize)]
pub struct Cache {
    /// The folder that the user has named.
    named: Option<PathBuf>,
    /// The size in bytes beyond which entries are evicted.
    pub limit: u64,
    /// Cargo's target folder, which serves where the user's cache folder cannot be written.
    #[serde(skip)]
    pub target: Option<PathBuf>,
}

impl Cache {
    /// Follows `KERNSMITH_CACHE_DIR` and `KERNSMITH_CACHE_SIZE`.
    pub fn from_settings() -> Result<Self> {
        let named = variable("KERNSMITH_CACHE_DIR");
        if let Some(value) = named.clone().filter(|value| Path::new(value).is_relative()) {
            let problem = "expected an absolute path, as each package is built in its own folder";
            let (variable, problem) = ("KERNSMITH_CACHE_DIR", problem.to_owned());
            return Err(Error::Setting { variable, value, problem });
        }
        let parse = |value: String| {
            value.parse().map_err(|_| Error::Setting {
                variable: "KERNSMITH_CACHE_SIZE",
                value,
                problem: "expected a size, such as `500MB` or `2GiB`".to_owned(),
            })
        };
        let limit = variable("KERNSMITH_CACHE_SIZE").map_or(Ok(DEFAULT_LIMIT), parse)?;
        Ok(Self { named: named.map(PathBuf::from), limit: limit.as_u64(), target: None })
    }

    /// The folders, in the order in which they are tried.
    pub fn folders(&self) -> Vec<CacheFolder> {
        if let Some(named) = &self.named {
            return vec![CacheFolder(named.clone())];
        }
        let users = etcetera::choose_base_strategy().ok().map(|base| base.cache_dir());
        let users = users.filter(|folder| folder.is_absolute());
        let targets = self.target.as_ref().map(|target| target.join("kernsmith-cache"));
        let users = users.map(|folder| folder.join("kernsmith"));
        users.into_iter().chain(targets).map(CacheFolder).collect()
    }

    /// The entry under `key`, unless it is absent or damaged.
    pub(crate) fn get<T: Serialize + DeserializeOwned>(&self, key: &str) -> Option<Entry<T>> {
        self.folders().iter().find_map(|folder| Entry::decode(&folder.read(key)?))
    }

    /// Keeps `entry` in the first folder that takes it. A build needs no cache, so the only error is
    /// a named folder that cannot serve although there is room.
    pub(crate) fn put<T>(&self, key: &str, entry: &Entry<T>) -> Result<()>
    where
        T: Serialize + DeserializeOwned,
    {
        let data = entry.encode()?;
        for folder in self.folders() {
            match folder.write(key, &data) {
                Ok(()) => break,
                Err(error) if self.named.is_none() || is_out_of_room(&error) => {}
                Err(error) => {
                    let (value, problem) = (folder.0.display().to_string(), error.to_string());
                    return Err(Error::Setting { variable: "KERNSMITH_CACHE_DIR", value, problem });
                }
            }
        }
        Ok(())
    }

    /// The entry under `key`, which `make` replaces if it is absent or damaged.
    ///
    /// A rejection is not kept: its cause may lie outside the key, as a missing header does.
    pub(crate) fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Outcome<T>>,
    ) -> Result<Outcome<T>> {
        if let Some(entry) = self.get(key) {
            return Ok(entry);
        }
        let entry = make()?;
        if entry.report.is_ok() {
            self.put(key, &entry)?;
        }
        Ok(entry)
    }

    /// Evicts what was used least recently, down to the limit.
    pub(crate) fn trim(&self) {
        self.folders().iter().for_each(|folder| folder.trim(self.limit));
    }
}

fn is_out_of_room(error: &Error) -> bool {
    let kinds = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded];
    matches!(error, Error::Io { source, .. } if kinds.contains(&source.kind()))
}
