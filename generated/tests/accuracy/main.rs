//! The errors of the ready-made kernels and of the complex functions, over the whole range of
//! exponents and at the special values. The bounds are those of `docs/kernels.md`.
//!
//! `scripts/agreement/accuracy_tables.py` writes `tables/`, with mpmath and NumPy.

/// The rows of a table for the type `T`.
macro_rules! table {
    ($name:literal) => {
        $crate::measure::rows($crate::measure::numbers::<T>([
            include_bytes!(concat!("tables/", $name, ".f32")),
            include_bytes!(concat!("tables/", $name, ".f64")),
        ]))
    };
}

/// Runs the block with `T` as `f32`, and as `f64`.
macro_rules! for_floats {
    ($block:block) => {{
        {
            type T = f32;
            $block
        }
        type T = f64;
        $block
    }};
}

mod casts;
mod complex;
mod folds;
mod measure;
mod powers;
