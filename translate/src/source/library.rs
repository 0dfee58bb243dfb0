//! The files of the library: what bodies may use of `std`, `half`, `num_complex` and `kernsmith`.

use std::path::Path;

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../library/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files! {
    "lib.rs" "half.rs" "kernsmith.rs" "kernsmith/lane.rs" "kernsmith/rng.rs"
    "num_complex.rs" "std.rs" "std/array.rs" "std/cmp.rs"
    "std/convert.rs" "std/floats.rs" "std/integers.rs" "std/iter.rs" "std/iter/adaptors.rs"
    "std/num.rs" "std/ops.rs" "std/option.rs" "std/range.rs" "std/slice.rs"
};

/// The crates that it stands for, each with its module there.
pub(super) const CRATES: &[(&str, &str)] = &[
    ("std", "std"),
    ("core", "std"),
    ("alloc", "std"),
    ("half", "half"),
    ("num_complex", "num_complex"),
    ("kernsmith", "kernsmith"),
];

pub(super) fn read(path: &Path) -> Option<String> {
    FILES.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| (*text).to_owned())
}
