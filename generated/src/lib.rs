//! Ready-made [`kernsmith`] kernels with NumPy's names and rules. Using them takes no `build.rs`.
//!
//! The quick way is to turn the default features off, and [`import!`] the kernels that you call.
//! Nothing else is then compiled.
//!
//! ```
//! use kernsmith::Array;
//!
//! kernsmith_kernels::import!(argmax, matmul, multiply, sum; f32);
//!
//! # fn main() -> kernsmith::Result<()> {
//! let a = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
//! assert_eq!(sum(&multiply(&a, 2.0)?, 1)?.to_vec()?, [12.0, 30.0]);
//! assert_eq!(argmax(&a, ..)?.item()?, 5);
//! assert_eq!(matmul(&a, a.t())?.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
//! # Ok(())
//! # }
//! ```
//!
//! Each kernel has the call forms of its macro, such as `add::into(&x, &y, &mut z)`. Inputs
//! broadcast, and are never promoted: `cast` converts them.
//!
//! The same kernels are also functions of this crate, compiled a family at a time. Every family is
//! a cargo feature that is on by default, for `bool`, `i32`, `i64`, `f32` and `f64`; `half`,
//! `small-ints` and `complex` add the other element types.

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[allow(missing_docs, reason = "only `__private` exports it")]
mod absent;
#[allow(missing_docs, reason = "only `__private` exports the rest")]
mod data;
#[allow(missing_docs, reason = "only `__private` exports it")]
mod products;
#[allow(missing_docs, reason = "only `__private` exports the rest")]
mod sorts;

pub use data::{IndexType, Side};
pub use sorts::{Order, SortKey};

/// Declares ready-made kernels in the module where it stands, and compiles no others.
///
/// ```
/// kernsmith_kernels::import!(add, exp);
/// kernsmith_kernels::import!(sum, sort; f32, f16); // for these element types alone
/// # fn main() {}
/// ```
///
/// They are public functions, with the same calls and rules as this crate's own. The macro needs
/// no cargo feature and no `build.rs`.
///
/// Without a list, the element types are those of this crate's own functions. A list may name any
/// element type, whatever the features, and each kernel gets those that it can take. They are the
/// types of the inputs: `import!(sum; i32)` gives `i64`. Only `cast` needs both of its types listed.
#[macro_export]
macro_rules! import {
    ($($request:tt)*) => {
        $crate::__import! { $($request)* }
    };
}

/// Defines the macro that adds this crate's path and features to a request.
macro_rules! import_with_features {
    ($d:tt $features:tt) => {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __import {
            ($d($d request:tt)*) => {
                $crate::__private::import! { [$crate] $features $d($d request)* }
            };
        }
    };
}

/// Exports one family's functions, whose source the build script has written.
macro_rules! family {
    ($feature:literal, random_family: $($function:ident),*) => {
        family!(@private $feature, random_family);
        /// Arrays of random numbers. One seed gives the same on every run, and the start of the same
        /// for a smaller size.
        ///
        /// Element `128 * a + 32 * b + c`, in C order, is draw `b` of [`kernsmith::Rng`]'s stream
        /// `32 * a + c`, where `b < 4` and `c < 32`.
        #[cfg(feature = $feature)]
        pub mod random {
            pub use crate::random_family::{$($function),*};
        }
    };
    ($feature:literal, $module:ident: $($function:ident),*) => {
        family!(@private $feature, $module);
        #[cfg(feature = $feature)]
        pub use $module::{$($function),*};
    };
    (@private $feature:literal, $module:ident) => {
        #[cfg(feature = $feature)]
        #[allow(unused_imports, reason = "with every feature, no type is absent")]
        mod $module {
            use crate as kernsmith_kernels;

            include!(concat!(env!("OUT_DIR"), "/", $feature, ".rs"));
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/exports.in"));

#[cfg(all(doctest, feature = "sorts"))]
#[doc = include_str!("../../docs/sorting.md")]
mod sorting_manual {}

#[cfg(all(
    doctest,
    feature = "making",
    feature = "selecting",
    feature = "grouping",
    feature = "random"
))]
#[doc = include_str!("../../docs/data.md")]
mod data_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/kernels.md")]
mod manual {}
