//! Kernels in the style of real work, each checked against plain Rust.
//!
//! Their strings are valid in CuPy too: `scripts/agreement/cupy_gallery.py` replays the calls
//! that `call!` records.

/// `call!(f(x, 2) -> (y))` is `f::into(x, 2, &mut y)`. Put `size = n` after the outputs for
/// `f::over`, or `axis = k` for a reduction. Inputs are evaluated twice, and the module's text is
/// taken from its `SOURCE`.
macro_rules! call {
    ($f:ident $inputs:tt -> $outputs:tt) => {
        call!(@ $f::into, [], $inputs, [], $outputs, {})
    };
    ($f:ident $inputs:tt -> $outputs:tt, size = $size:expr) => {
        call!(@ $f::over, [[$size],], $inputs, [], $outputs, { "size": $size })
    };
    ($f:ident $inputs:tt -> $outputs:tt, axis = $axis:expr) => {
        call!(@ $f::into, [], $inputs, [$axis,], $outputs, { "axis": $axis })
    };
    (@ $f:ident::$form:ident, [$($first:tt)*], ($($input:expr),*), [$($axes:tt)*],
        ($($output:ident),*), $keywords:tt) => {{
        use kernsmith_tests::record::{Argument, save};
        let before = serde_json::json!([$(($input).describe(),)* $($output.describe()),*]);
        $f::$form($($first)* $($input,)* $($axes)* $(&mut $output),*).unwrap();
        save(&serde_json::json!({
            "kernel": stringify!($f),
            "source": SOURCE,
            "arguments": before,
            "keywords": $keywords,
            "results": [$($output.describe()),*],
        }));
    }};
}

mod bits;
mod images;
mod networks;
mod signals;
mod sparse;
mod statistics;
mod training;
