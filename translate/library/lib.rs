pub mod std;
mod half;
pub mod kernsmith;
mod num_complex;

/// What is in scope everywhere.
mod prelude {
    pub use crate::std::clone::Clone;
    pub use crate::std::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use crate::std::convert::{AsMut, AsRef, From, Into, TryFrom, TryInto};
    pub use crate::std::default::Default;
    pub use crate::std::iter::{DoubleEndedIterator, ExactSizeIterator, FromIterator, IntoIterator, Iterator};
    pub use crate::std::marker::Copy;
    pub use crate::std::mem::{drop, size_of};
    pub use crate::std::ops::{Fn, FnMut, FnOnce};
    pub use crate::std::option::Option::{self, None, Some};
    pub use crate::std::result::Result::{self, Err, Ok};
}

/// What the translator names, and what every file here imports.
mod language {
    pub use crate::half::{bf16, f16};
    pub use crate::kernsmith::lane::{Either, Lane, LaneInput};
    pub use crate::kernsmith::{Raw, Scatter, Window};
    pub use crate::num_complex::Complex;
    pub use crate::prelude::*;
    pub use crate::std::cmp::Ordering::{self, Equal, Greater, Less};
    pub use crate::std::intrinsics::*;
    pub use crate::std::iter::{Product, Sum};
    pub use crate::std::ops::*;

    /// The numbers, `bool` and `char`.
    #[builtin]
    pub trait Scalar: Copy {}
    /// The integers and `bool`.
    #[builtin]
    pub trait Bits: Scalar {}
    /// The integers, `f32` and `f64`.
    #[builtin]
    pub trait Arithmetic: Scalar {}
    #[builtin]
    pub trait Integer: Arithmetic + Bits + Twins {}
    #[builtin]
    pub trait Signed: Integer {}
    #[builtin]
    pub trait Unsigned: Integer {}
    /// `f32` and `f64`.
    #[builtin]
    pub trait Real: Arithmetic + Twins {}
    /// All that is no scalar.
    #[builtin]
    pub trait Compound {}

    /// The types of the same size.
    pub trait Twins {
        type Unsigned;
        type Signed;
        type Bytes;
    }

    macro_rules! twins {
        ($($bytes:literal: $unsigned:ident $signed:ident, $($each:ident)*;)*) => {$($(
            impl Twins for $each {
                type Unsigned = $unsigned;
                type Signed = $signed;
                type Bytes = [u8; $bytes];
            }
        )*)*};
    }
    twins! {
        1: u8 i8, u8 i8;
        2: u16 i16, u16 i16;
        4: u32 i32, u32 i32 f32;
        8: u64 i64, u64 i64 f64;
        8: usize isize, usize isize;
        16: u128 i128, u128 i128;
    }

    /// A type whose operators take references too, and have forms that assign.
    pub trait Operand: Copy {}
    impl<T: Scalar> Operand for T {}
}
