//! Which combinations of types a kernel has code for.

use super::Variant;

/// Holds where a kernel was compiled for `Types`: a tuple with one type for each placeholder, in
/// order of first appearance. The macros implement it.
///
/// It is the bound for code that is generic over a kernel's types:
///
/// ```
/// use kernsmith::{Array, Compiled, Element, elementwise};
///
/// #[elementwise("T x -> T y", "y = x * x")]
/// fn square();
///
/// fn fourth_power<T: Element>(x: &Array<T>) -> kernsmith::Result<Array<T>>
/// where
///     square: Compiled<(T,)>,
/// {
///     square(&square(x)?)
/// }
///
/// assert_eq!(fourth_power(&Array::from_slice(&[2.0f32], [1])?)?.to_vec()?, [16.0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// # Safety
///
/// The variant is this kernel's code for exactly these types.
#[diagnostic::on_unimplemented(
    message = "the kernel `{Self}` was not compiled for the types `{Types}`",
    label = "there is no code for these types, and none is promoted to another",
    note = "add them to `types(..)` in the declaration of `{Self}`, or convert the arguments",
    note = "in a generic function, add the bound `where {Self}: kernsmith::Compiled<{Types}>`"
)]
pub unsafe trait Compiled<Types>: Decided<Types> {
    #[doc(hidden)]
    fn variant() -> &'static Variant;
}

/// Follows from [`Compiled`]. Its impls help rustc to infer a result's type from its inputs'.
pub trait Decided<Types> {}

/// Says which impl of [`Decided`] is the one for `Types`.
pub trait UnderRule<const RULE: usize, Types> {}
