//! The bounds of the inputs that a kernel's code, and not its signature, made scalars.
//!
//! Each holds for `T` alone. They exist so that the error for an array says why it is one.

use crate::Element;

macro_rules! bounds {
    ($($name:ident: $label:literal, $cure:literal;)*) => {$(
        /// A value of type `T`.
        #[diagnostic::on_unimplemented(
            message = "this parameter is a scalar of type `{T}`, which `{Self}` is not",
            label = $label,
            note = $cure
        )]
        pub trait $name<T> {
            /// The value.
            fn value(self) -> T;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Element> $name<T> for T {
            #[inline]
            fn value(self) -> T {
                self
            }
        }
    )*};
}

bounds! {
    ScalarInPost: "`post` names it, and runs outside any one element",
        "for an array with an element for each result, declare it `raw` and read `name[_i]` in `post`";
    ScalarInReduce: "`reduce` names it, and runs outside any one element",
        "for an array, read it in `map` and carry it in the accumulator, or declare it `raw` and subscript it";
    ScalarInIdentity: "`identity` names it, and runs outside any one element",
        "for an array, declare it `raw` and subscript it";
    ScalarInLoopPrep: "`loop_prep` names it, and runs outside any one element",
        "for an array, read it in the body, or declare it `raw` and subscript it";
    ScalarWithoutSubscript: "it is `raw`, but the code computes with it and never subscripts it",
        "for an array, subscript it, as in `name[i]`, or remove `raw`";
}
