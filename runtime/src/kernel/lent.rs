//! Images of the runtime's own kernels, from libraries that carry prebuilt ones.
//!
//! Without a toolkit the runtime is built without GPU code. Such a library registers what it has
//! before `main`, since an array may be filled before any kernel of the library's is called.

use std::sync::Mutex;

use super::Image;
use crate::process::lock;

static LENT: Mutex<Vec<(&str, Image)>> = Mutex::new(Vec::new());

/// Offers `image` to the kernel whose source has this `digest`.
///
/// # Safety
///
/// It was compiled from that source.
pub unsafe fn lend_image(digest: &'static str, image: Image) {
    lock(&LENT).push((digest, image));
}

pub(super) fn lent_images(digest: &str) -> Vec<Image> {
    lock(&LENT).iter().filter(|(lent, _)| *lent == digest).map(|&(_, image)| image).collect()
}
