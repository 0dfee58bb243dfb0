//! Compares, at compile time, the kinds of number in a Rust struct with those in its C++ twin.
//!
//! Each side has a letter for each byte: `i`, `u`, `f`, or `b` for `bf16`. It is a capital in a
//! number's first byte, and `?` where it is not known.

use crate::Element;

/// The letters of a struct, from each field's size and the letters of its elements.
pub const fn struct_numbers<const BYTES: usize>(mut fields: &[(usize, &[u8])]) -> [u8; BYTES] {
    let (mut letters, mut start) = ([b'?'; BYTES], 0);
    while let [(bytes, element), rest @ ..] = fields {
        let mut at = 0;
        while at < *bytes {
            letters[start + at] = element[at % element.len()];
            at += 1;
        }
        (fields, start) = (rest, start + at);
    }
    letters
}

/// Whether `T` has other numbers from `offset` on than the C++ member with the letters `cpp`.
pub const fn numbers_differ<T: Element>(offset: usize, cpp: &[u8]) -> bool {
    let mut at = 0;
    while at < cpp.len() {
        let rust = T::NUMBERS[(offset + at) % T::NUMBERS.len()];
        if rust != cpp[at] && rust != b'?' && cpp[at] != b'?' {
            return true;
        }
        at += 1;
    }
    false
}
