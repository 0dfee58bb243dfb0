//! The reasons why a kernel has no code for an element type, as bounds that do not hold.

macro_rules! feature {
    ($name:ident, $message:literal) => {
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "there is no code for this type",
            note = "or list the type in `kernsmith_kernels::import!`, as in `import!(add; f32, f16)`"
        )]
        pub trait $name {}
    };
}

feature!(Half, "`{Self}` needs `features = [\"half\"]` on kernsmith-kernels");
feature!(SmallInts, "`{Self}` needs `features = [\"small-ints\"]` on kernsmith-kernels");
feature!(Complex, "`{Self}` needs `features = [\"complex\"]` on kernsmith-kernels");

#[diagnostic::on_unimplemented(
    message = "this sort was not imported for keys of type `{T}`",
    note = "add `{T}` to the types in its `import!`"
)]
pub trait Listed<T> {}

/// Blames a cargo feature when `$kernel` is called with `$types`.
#[doc(hidden)]
#[macro_export]
macro_rules! __absent {
    ([$($generic:ident)?] $kernel:ty, $types:ty, $element:ty: $feature:ident) => {
        // Keeps rustc from adding a second error, about `Decided`.
        #[doc(hidden)]
        impl<const RULE: usize, $($generic)?> kernsmith::__private::UnderRule<RULE, $types> for $kernel {}

        // SAFETY: the impl never applies. Under `for`, rustc judges that at the calls, not here.
        #[doc(hidden)]
        unsafe impl<$($generic)?> kernsmith::Compiled<$types> for $kernel
        where
            for<'a> $element: $crate::__private::absent::$feature,
            for<'a> $kernel: kernsmith::__private::Decided<$types>,
        {
            fn variant() -> &'static kernsmith::__private::Variant {
                ::core::unreachable!()
            }
        }
    };
}
