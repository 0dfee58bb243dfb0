//! Ready-made [`kernsmith`] kernels with NumPy's names and rules. Using them takes no `build.rs`.
//!
//! ```
//! use kernsmith::Array;
//! use kernsmith_kernels::{argmax, matmul, multiply, sum};
//!
//! let a = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
//! assert_eq!(sum(&multiply(&a, 2.0)?, 1)?.to_vec()?, [12.0, 30.0]);
//! assert_eq!(argmax(&a, ..)?.item()?, 5);
//! assert_eq!(matmul(&a, a.t())?.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
//! # Ok::<(), kernsmith::Error>(())
//! ```
//!
//! Each kernel has the call forms of its macro, such as `add::into(&x, &y, &mut z)`. Inputs
//! broadcast, and are never promoted: [`cast()`] converts them.
//!
//! Cargo features choose what is compiled. Every family is on by default, for `bool`, `i32`,
//! `i64`, `f32` and `f64`; `half`, `small-ints` and `complex` add the other element types.

/// Exports the kernels of `declarations/<feature>.rs`, with the types that the build filled in.
macro_rules! families {
    ($($module:ident: $feature:literal,)*) => {$(
        #[cfg(feature = $feature)]
        mod $module {
            include!(concat!(env!("OUT_DIR"), "/", $feature, ".rs"));
        }
        #[cfg(feature = $feature)]
        pub use $module::*;
    )*};
}

families! {
    arithmetic: "arithmetic",
    comparisons: "comparisons",
    linalg: "linalg",
    math: "math",
    reductions: "reductions",
    scans: "scans",
    segmented: "segmented",
}

#[cfg(feature = "linalg")]
mod products;
#[cfg(feature = "linalg")]
pub use products::{dot, matmul};

#[cfg(feature = "sorts")]
mod sorts;
#[cfg(feature = "sorts")]
pub use sorts::*;

#[cfg(all(doctest, feature = "sorts"))]
#[doc = include_str!("../../docs/sorting.md")]
mod sorting_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/kernels.md")]
mod manual {}
