//! The types that arrays hold.

use half::{bf16, f16};
use num_complex::Complex;

use crate::struct_layout::Field;

/// A type that arrays hold and kernels compute on.
///
/// It is implemented for `bool`, the eight integers, [`f16`](struct@f16), [`bf16`], `f32`, `f64`,
/// [`Complex<f32>`] and [`Complex<f64>`]. Derive it for a `#[repr(C)]` struct of your own.
///
/// # Safety
///
/// The type has no padding, and every bit pattern is a value of it, since a kernel may store any.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element type",
    note = "elements are bool, i8 to u64, f16, bf16, f32, f64, Complex<f32>, Complex<f64>, \
            and structs with `#[derive(Element)]`"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// The fields of a struct.
    #[doc(hidden)]
    const FIELDS: &'static [Field] = &[];

    /// Whether every bit pattern is a value without the help of `normalize`.
    #[doc(hidden)]
    const ANY_BITS: bool = true;

    /// Turns the bytes that a kernel left into values. Only `bool` has anything to do.
    #[doc(hidden)]
    fn normalize(_bytes: &mut [u8]) {}
}

// SAFETY: every download passes through `normalize`, which leaves only 0 and 1.
unsafe impl Element for bool {
    const ANY_BITS: bool = false;

    fn normalize(bytes: &mut [u8]) {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        // SAFETY: numbers have no padding and no invalid values.
        unsafe impl Element for $number {}
    )*};
}

numbers!(i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, Complex<f32>, Complex<f64>);
