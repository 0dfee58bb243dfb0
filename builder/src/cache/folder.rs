//! One folder of entries: its size, and eviction.
//!
//! The folder may be one that holds other things, so only files named as ours are ever touched.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::error::{AtPath, Result};
use crate::files::{UNFINISHED, write_atomically};

const EXTENSION: &str = "kernsmith";
/// An unfinished file of this age was left by a build that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// A folder of cache entries.
pub struct CacheFolder(pub PathBuf);

/// How much a folder holds.
#[derive(Debug, PartialEq)]
pub struct Usage {
    /// The number of entries.
    pub entries: usize,
    /// Their size together.
    pub bytes: u64,
}

struct Stored {
    path: PathBuf,
    bytes: u64,
    /// The date of modification, which a read renews: many file systems keep no date of access.
    used: SystemTime,
}

impl CacheFolder {
    pub(super) fn read(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.path(key);
        let data = fs::read(&path).ok()?;
        // An entry that cannot be dated, as in a read-only folder, still serves.
        let file = fs::File::options().write(true).open(path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(data)
    }

    pub(super) fn write(&self, key: &str, data: &[u8]) -> Result<()> {
        write_atomically(&self.path(key), data)
    }

    fn path(&self, key: &str) -> PathBuf {
        self.0.join(key).with_extension(EXTENSION)
    }

    /// How much it holds.
    pub fn usage(&self) -> Usage {
        let files = self.files();
        Usage { entries: files.len(), bytes: files.iter().map(|file| file.bytes).sum() }
    }

    /// Removes every entry. Builds that are running are not disturbed.
    pub fn clear(&self) -> Result<()> {
        self.files().iter().try_for_each(|file| match fs::remove_file(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other.at(&file.path),
        })
    }

    pub(super) fn trim(&self, limit: u64) {
        let mut files = self.files();
        files.sort_unstable_by_key(|file| std::cmp::Reverse(file.used));
        let mut bytes = 0;
        for file in files {
            bytes += file.bytes;
            if bytes > limit || !is_entry(&file.path) {
                // Another build may have been first.
                let _ = fs::remove_file(file.path);
            }
        }
    }

    /// The entries, and what killed builds have left of theirs.
    fn files(&self) -> Vec<Stored> {
        let stored = |entry: fs::DirEntry| {
            let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            let (path, used) = (entry.path(), file.modified().ok()?);
            let is_abandoned = entry.file_name().to_string_lossy().starts_with(UNFINISHED)
                && used.elapsed().is_ok_and(|age| age > ABANDONED);
            (is_entry(&path) || is_abandoned).then_some(Stored { path, bytes: file.len(), used })
        };
        fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(stored).collect()
    }
}

fn is_entry(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(path: &Path, hours: u64) {
        let date = SystemTime::now() - Duration::from_secs(3600 * hours);
        fs::File::open(path).unwrap().set_modified(date).unwrap();
    }

    #[test]
    fn eviction_takes_what_was_used_least_recently() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = CacheFolder(scratch.path().to_owned());
        for (key, hours) in [("a", 4), ("b", 3), ("c", 2), ("d", 1)] {
            folder.write(key, &[0; 100]).unwrap();
            age(&folder.path(key), hours);
        }
        folder.read("a").unwrap();
        folder.trim(299);
        let kept = ["a", "b", "c", "d"].map(|key| folder.read(key).is_some());
        assert_eq!(kept, [true, false, false, true]);
        assert_eq!(folder.usage(), Usage { entries: 2, bytes: 200 });
    }

    #[test]
    fn files_of_others_and_of_running_builds_are_left_alone() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = CacheFolder(scratch.path().to_owned());
        let files =
            [("notes", 9), (&*format!("{UNFINISHED}a"), 0), (&*format!("{UNFINISHED}b"), 9)].map(
                |(name, hours)| {
                    let path = folder.0.join(name);
                    fs::write(&path, "text").unwrap();
                    age(&path, hours);
                    path
                },
            );
        folder.trim(u64::MAX);
        assert_eq!(files.each_ref().map(|path| path.exists()), [true, true, false]);
        folder.trim(0);
        folder.clear().unwrap();
        assert_eq!(files.each_ref().map(|path| path.exists()), [true, true, false]);
    }

    #[test]
    fn a_reader_sees_a_whole_entry_or_none_while_others_write_and_evict() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = &CacheFolder(scratch.path().to_owned());
        std::thread::scope(|scope| {
            for byte in 0..4 {
                scope.spawn(move || {
                    for _ in 0..50 {
                        folder.write("key", &[byte; 50_000]).unwrap();
                        let seen = folder.read("key");
                        assert!(seen.is_none_or(|data| data == [data[0]; 50_000]));
                        folder.trim(0);
                        folder.clear().unwrap();
                    }
                });
            }
        });
    }
}
