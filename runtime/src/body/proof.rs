//! What a marked function's proof is written with. None of it ever runs.

/// `T`, but only once an integer literal of type `Self` has fallen back to `i32`: at the very end of
/// inference, when a bound on it can no longer change what is inferred.
pub trait Late<T> {
    /// `T`
    type Same;
}

impl<T> Late<T> for i32 {
    type Same = T;
}

// With one `impl`, rustc would not wait.
impl<T> Late<T> for u32 {
    type Same = T;
}

/// Holds if `Self` is `T`.
#[diagnostic::on_unimplemented(
    message = "rustc takes something here to be `{Self}`, and kernsmith's translator takes it to be `{T}`",
    label = "so this would not be translated as it is written",
    note = "write out the types of its literals, and name functions by their whole paths"
)]
pub trait Is<T: ?Sized> {}

impl<T: ?Sized> Is<T> for T {}

/// Asserts that `value` is an `Expected`, without steering inference.
pub const fn has_type<Gate: Late<T, Same: Is<Expected>> + Copy, T, Expected>(
    _: Gate,
    value: T,
) -> T {
    value
}

/// Asserts that two ways to write a type agree.
pub const fn same_type<Written: ?Sized + Is<Expected>, Expected: ?Sized>() {}

/// Holds if two paths name one function.
#[diagnostic::on_unimplemented(
    message = "rustc calls `{Self}` here, where kernsmith's translator would call `{F}`",
    label = "so this would not be translated as it is written",
    note = "give one of them another name, or call it by its whole path"
)]
pub trait IsFunction<F> {}

impl<F> IsFunction<F> for F {}

/// Asserts that two paths name one function.
pub const fn same_function<Written: IsFunction<Expected>, Expected: Copy>(
    written: Written,
    _: Expected,
) -> Written {
    written
}

/// What a decoy method returns.
#[derive(Clone, Copy, Debug)]
pub struct NoOtherMethod;

/// Holds of what a decoy method returns.
#[diagnostic::on_unimplemented(
    message = "a method that kernsmith's translator cannot see has the name of one that is called here",
    label = "so this would not be translated as it is written",
    note = "give it another name, or call the method by its path, as in `f32::exp(x)`"
)]
pub trait IsDecoy {}

impl IsDecoy for NoOtherMethod {}

/// Asserts that a call went to the decoy.
pub fn no_other_method<T: IsDecoy>(_: T) {}

/// `&&` over many conditions, without a deep expression.
pub const fn all(mut conditions: &[bool]) -> bool {
    while let [true, rest @ ..] = conditions {
        conditions = rest;
    }
    conditions.is_empty()
}
