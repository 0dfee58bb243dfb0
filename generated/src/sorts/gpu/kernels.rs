//! The compiled kernels: one image for each width of key, so that a program carries only its own.

use kernsmith::__private::Variant;
use kernsmith::{Compiled, raw_kernel};

use super::job::{Gather, Job};

/// The kernels for one width of key.
pub struct Kernels {
    pub key_bytes: usize,
    pub sort_tiny: &'static Variant,
    pub sort_few: &'static Variant,
    pub sort_many: &'static Variant,
    pub count_digits: &'static Variant,
    /// For values of no, four and eight bytes.
    pub radix_passes: [&'static Variant; 3],
}

/// An unsigned integer that has kernels.
pub trait Width {
    fn kernels() -> Kernels;
}

pub fn variant<K: Compiled<()>>() -> &'static Variant {
    K::variant()
}

macro_rules! width {
    ($bits:ty) => {
        impl Width for $bits {
            fn kernels() -> Kernels {
                Kernels {
                    key_bytes: size_of::<Self>(),
                    sort_tiny: variant::<sort_tiny>(),
                    sort_few: variant::<sort_few>(),
                    sort_many: variant::<sort_many>(),
                    count_digits: variant::<count_digits>(),
                    radix_passes: [variant::<pass_0>(), variant::<pass_4>(), variant::<pass_8>()],
                }
            }
        }
    };
}

// Spelt out, since the build script compiles in parallel but cannot see into a macro.
mod bits_8 {
    use super::*;

    raw_kernel! {
        file = "kernels/sort/sort.cu";
        unsafe fn sort_tiny(job: Job, name = "sort_tiny<ks::u8>");
        unsafe fn sort_few(job: Job, name = "sort_short<ks::u8, FEW_ITEMS>");
        unsafe fn sort_many(job: Job, name = "sort_short<ks::u8, MANY_ITEMS>");
        unsafe fn count_digits(job: Job, name = "count_digits<ks::u8>");
        unsafe fn pass_0(job: Job, name = "radix_pass<ks::u8, 0>");
        unsafe fn pass_4(job: Job, name = "radix_pass<ks::u8, 4>");
        unsafe fn pass_8(job: Job, name = "radix_pass<ks::u8, 8>");
    }
    width!(u8);
}

mod bits_16 {
    use super::*;

    raw_kernel! {
        file = "kernels/sort/sort.cu";
        unsafe fn sort_tiny(job: Job, name = "sort_tiny<ks::u16>");
        unsafe fn sort_few(job: Job, name = "sort_short<ks::u16, FEW_ITEMS>");
        unsafe fn sort_many(job: Job, name = "sort_short<ks::u16, MANY_ITEMS>");
        unsafe fn count_digits(job: Job, name = "count_digits<ks::u16>");
        unsafe fn pass_0(job: Job, name = "radix_pass<ks::u16, 0>");
        unsafe fn pass_4(job: Job, name = "radix_pass<ks::u16, 4>");
        unsafe fn pass_8(job: Job, name = "radix_pass<ks::u16, 8>");
    }
    width!(u16);
}

mod bits_32 {
    use super::*;

    raw_kernel! {
        file = "kernels/sort/sort.cu";
        unsafe fn sort_tiny(job: Job, name = "sort_tiny<ks::u32>");
        unsafe fn sort_few(job: Job, name = "sort_short<ks::u32, FEW_ITEMS>");
        unsafe fn sort_many(job: Job, name = "sort_short<ks::u32, MANY_ITEMS>");
        unsafe fn count_digits(job: Job, name = "count_digits<ks::u32>");
        unsafe fn pass_0(job: Job, name = "radix_pass<ks::u32, 0>");
        unsafe fn pass_4(job: Job, name = "radix_pass<ks::u32, 4>");
        unsafe fn pass_8(job: Job, name = "radix_pass<ks::u32, 8>");
    }
    width!(u32);
}

mod bits_64 {
    use super::*;

    raw_kernel! {
        file = "kernels/sort/sort.cu";
        unsafe fn sort_tiny(job: Job, name = "sort_tiny<ks::u64>");
        unsafe fn sort_few(job: Job, name = "sort_short<ks::u64, FEW_ITEMS>");
        unsafe fn sort_many(job: Job, name = "sort_short<ks::u64, MANY_ITEMS>");
        unsafe fn count_digits(job: Job, name = "count_digits<ks::u64>");
        unsafe fn pass_0(job: Job, name = "radix_pass<ks::u64, 0>");
        unsafe fn pass_4(job: Job, name = "radix_pass<ks::u64, 4>");
        unsafe fn pass_8(job: Job, name = "radix_pass<ks::u64, 8>");
    }
    width!(u64);
}

raw_kernel! {
    file = "kernels/sort/aside.cu";
    pub unsafe fn gather_bytes(job: Gather, name = "gather<ks::u8>");
    pub unsafe fn gather_words(job: Gather, name = "gather<ks::u32>");
}
