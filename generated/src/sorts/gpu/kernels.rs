//! The compiled kernels: one image for each width of key, so that a program carries only its own.
//!
//! The catalog declares them, in this crate or in one that imports a sort.

use kernsmith::__private::Variant;
use kernsmith::{Compiled, Device, Result, Stream};

/// The kernels for one width of key.
pub struct Kernels {
    pub key_bytes: usize,
    pub sort_tiny: &'static Variant,
    pub sort_few: &'static Variant,
    pub sort_many: &'static Variant,
    pub count_digits: &'static Variant,
    /// For values of no, four and eight bytes.
    pub radix_passes: [&'static Variant; 3],
    pub gather_bytes: &'static Variant,
    pub gather_words: &'static Variant,
}

/// The kernels for keys of one, two, four and eight bytes, where they were compiled.
pub type Widths = [Option<fn() -> Kernels>; 4];

/// Evaluated as a constant, this leaves no reference to the other widths.
pub const fn for_key<T>(widths: Widths) -> fn() -> Kernels {
    widths[size_of::<T>().ilog2() as usize].expect("each key's width is compiled")
}

pub fn variant<K: Compiled<()>>() -> &'static Variant {
    K::variant()
}

pub fn preload(widths: Widths) -> Result<()> {
    if Stream::current()?.device() == Device::host() {
        return Ok(());
    }
    let variants = widths.into_iter().flatten().flat_map(|kernels| {
        let all = kernels();
        [all.sort_tiny, all.sort_few, all.sort_many, all.count_digits]
            .into_iter()
            .chain(all.radix_passes)
            .chain([all.gather_bytes, all.gather_words])
    });
    kernsmith::__private::preload(&variants.collect::<Vec<_>>())
}
