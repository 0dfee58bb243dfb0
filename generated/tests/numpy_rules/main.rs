//! The ready-made kernels against plain Rust, on inputs with NaN, infinities and no elements.
//!
//! `scripts/agreement/numpy_kernels.py` replays the calls that `call!` records.

/// Calls a kernel on arrays, and a reduction with `axis = k` after them, and records the call.
macro_rules! call {
    ($f:ident($($input:expr),*) $(, axis = $axis:expr)?) => {{
        use kernsmith_tests::record::{Argument, save};
        let result = kernsmith_kernels::$f($($input,)* $($axis)?);
        save(&serde_json::json!({
            "kernel": stringify!($f),
            "arguments": [$(($input).describe()),*],
            "keywords": { $("axis": $axis)? },
            "result": result.as_ref().ok().map(Argument::describe),
        }));
        result
    }};
}

/// Runs the block with `T` as each enabled type of a class.
macro_rules! for_types {
    (floats, $block:block) => {
        for_types!([f32, f64], $block);
        #[cfg(feature = "half")]
        for_types!([kernsmith::f16, kernsmith::bf16], $block);
    };
    (ints, $block:block) => {
        for_types!([i32, i64], $block);
        #[cfg(feature = "small-ints")]
        for_types!([i8, i16, u8, u16, u32, u64], $block);
    };
    (reals, $block:block) => {
        for_types!(floats, $block);
        for_types!(ints, $block);
    };
    ([$($ty:ty),*], $block:block) => {{
        $({
            type T = $ty;
            $block
        })*
    }};
}

#[cfg(feature = "complex")]
mod complex;
mod elementwise;
mod products;
mod reductions;
mod scans;
