//! The sorts' kernels know only a key's width, so they are declared once for each width in use.

use crate::Selection;
use crate::lists::rows;

const ONE_WIDTH: &str = include_str!("../declarations/sorts_of_one_width.rs");

/// Replaces `$widths` in `text` by the kernels, and by the table `WIDTHS` that leads to them.
pub(crate) fn fill(text: &str, selection: &Selection) -> String {
    // With one image for each width, more keys cost nothing. So they need no feature.
    let (keys, text) = match selection {
        Selection::Features(_) => (rows("keys", &Selection::all()), text.replace("$keys", "..")),
        Selection::Listed(_) => (rows("keys", selection), text.to_owned()),
    };
    let (mut kernels, mut table) = (String::new(), Vec::new());
    for bits in [8, 16, 32, 64] {
        if keys.iter().any(|key| key[0].bytes() * 8 == bits) {
            kernels += &ONE_WIDTH.replace("$bits", &bits.to_string());
            table.push(format!("Some(kernels_{bits})"));
        } else {
            table.push("None".to_owned());
        }
    }
    text.replace("$widths", &format!("{kernels}const WIDTHS: Widths = [{}];", table.join(", ")))
}
