//! The hashes that name cache entries, artifacts and prebuilt images.

use std::hash::{Hash, Hasher};

/// How many hexadecimal digits a hash has.
const DIGITS: usize = 32;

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
    blake3::hash(&bytes.0).to_hex()[..DIGITS].to_owned()
}

/// A hash of `texts`, in hexadecimal, that is the same everywhere.
pub(crate) fn portable_digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
    }
    hasher.finalize().to_hex()[..DIGITS].to_owned()
}
