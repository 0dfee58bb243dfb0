//! Notices a cubin that was cut short.
//!
//! On a full disk, ptxas writes what fits and reports success, and fatbinary packs whatever it is
//! given. If room is freed in between, nvcc succeeds, with an image that no driver can load.

use std::fs;
use std::path::{Path, PathBuf};

/// A cubin in `folder` that lacks its end, if there is one.
pub(super) fn find_truncated(folder: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut cubins = files.filter(|path| path.extension().is_some_and(|end| end == "cubin"));
    cubins.find(|path| !fs::read(path).is_ok_and(|cubin| is_whole(&cubin)))
}

/// A cubin is a 64-bit ELF file that ends with its tables of sections and of segments.
fn is_whole(cubin: &[u8]) -> bool {
    let field = |at: usize, bytes: usize| {
        let field = cubin.get(at..at + bytes)?;
        Some(field.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte)))
    };
    let end = |start, size, count| Some(field(start, 8)? + field(size, 2)? * field(count, 2)?);
    [end(0x20, 0x36, 0x38), end(0x28, 0x3a, 0x3c)]
        .into_iter()
        .all(|end| end.is_some_and(|end| end <= cubin.len() as u128))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cubin_is_whole_only_with_its_last_byte() {
        // Two sections of 64 bytes from 100, and then one segment of 56.
        let mut cubin = [0; 284];
        (cubin[0x28], cubin[0x3a], cubin[0x3c]) = (100, 64, 2);
        (cubin[0x20], cubin[0x36], cubin[0x38]) = (228, 56, 1);
        assert!(is_whole(&cubin));
        assert!((0..cubin.len()).all(|length| !is_whole(&cubin[..length])));
    }
}
