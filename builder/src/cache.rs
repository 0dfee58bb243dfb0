//! Compilers' results, stored under a hash of all that went into them.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::config::variable;
use crate::error::{AtPath, Error, Result};

/// What a compiler made, and what is known about it.
#[derive(Clone)]
pub(crate) struct Entry<T> {
    pub(crate) report: T,
    pub(crate) bytes: Vec<u8>,
}

/// An entry, or the errors of a compiler that refused the code.
pub(crate) type Judged<T> = Entry<std::result::Result<T, String>>;

impl<T: Serialize + DeserializeOwned> Entry<T> {
    /// A line with a checksum of the rest, the report as a line of JSON, and the bytes.
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let body = [&to_json(&self.report)?[..], b"\n", &self.bytes].concat();
        Ok([blake3::hash(&body).to_hex().as_bytes(), b"\n", &body].concat())
    }

    /// `None` if the data is damaged.
    pub(crate) fn decode(data: &[u8]) -> Option<Self> {
        let (checksum, body) = split_line(data)?;
        let (report, bytes) = split_line(body)?;
        (checksum == blake3::hash(body).to_hex().as_bytes()).then_some(())?;
        Some(Self { report: serde_json::from_slice(report).ok()?, bytes: bytes.to_vec() })
    }
}

fn split_line(data: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = data.iter().position(|&byte| byte == b'\n')?;
    Some((&data[..end], &data[end + 1..]))
}

/// A folder of entries, which any number of builds may share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cache(PathBuf);

impl Cache {
    pub(crate) fn locate(out_dir: &Path) -> Result<Self> {
        if let Some(value) = variable("KERNSMITH_CACHE_DIR") {
            if Path::new(&value).is_absolute() {
                return Ok(Self(value.into()));
            }
            let problem = "expected an absolute path, as each package is built in its own folder";
            return Err(Error::Setting {
                variable: "KERNSMITH_CACHE_DIR",
                value,
                problem: problem.to_owned(),
            });
        }
        // OUT_DIR is `<target>/<profile>/build/…/out`, and the profiles share one cache.
        let build = out_dir.ancestors().find(|folder| folder.ends_with("build"));
        let target = build.and_then(|build| build.ancestors().nth(2));
        Ok(Self(target.unwrap_or(out_dir).join("kernsmith-cache")))
    }

    /// The entry under `key`, which `make` replaces if it is absent or damaged.
    ///
    /// A rejection is not kept: its cause may lie outside the key, as a missing header does.
    pub(crate) fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Judged<T>>,
    ) -> Result<Judged<T>> {
        let path = self.0.join(key);
        let stored = fs::read(&path).ok().and_then(|data| Judged::decode(&data));
        if let Some(entry) = stored.filter(|entry| entry.report.is_ok()) {
            return Ok(entry);
        }
        let entry = make()?;
        if entry.report.is_ok() {
            write_atomically(&path, &entry.encode()?)?;
        }
        Ok(entry)
    }
}

/// A hash of `value`, in hexadecimal. It is only comparable between builds by the same rustc.
pub(crate) fn digest(value: &impl Hash) -> String {
    struct Bytes(Vec<u8>);
    impl Hasher for Bytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0.extend_from_slice(bytes);
        }
        fn finish(&self) -> u64 {
            unreachable!("`Hash` only writes")
        }
    }
    let mut bytes = Bytes(Vec::new());
    value.hash(&mut bytes);
    blake3::hash(&bytes.0).to_hex()[..32].to_owned()
}

/// A hash of `texts`, in hexadecimal, that is the same everywhere.
pub(crate) fn portable_digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

pub(crate) fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::Other(format!("cannot save: {error}")))
}

/// Writes a file so that no reader ever sees a part of it.
pub(crate) fn write_atomically(path: &Path, data: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    // `File::create_new` leaves the permissions to the umask, where `tempfile` would restrict them.
    let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path));
    let mut file = file.at(folder)?;
    std::io::Write::write_all(&mut file, data).at(path)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}
