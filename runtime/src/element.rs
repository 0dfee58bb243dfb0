//! The types that arrays hold.

use half::{bf16, f16};
use num_complex::Complex;

/// A field of a struct, in either language.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name; in a tuple struct, its position.
    pub name: &'static str,
    /// Its distance from the start of the struct.
    pub offset: usize,
    /// Its size.
    pub bytes: usize,
}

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

    /// The kind of number in each byte, repeated to fill the type.
    #[doc(hidden)]
    const NUMBERS: &'static [u8] = b"?";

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
    ($($number:ty: $letters:literal),*) => {$(
        // SAFETY: numbers have no padding and no invalid values.
        unsafe impl Element for $number {
            const NUMBERS: &'static [u8] = $letters;
        }
    )*};
}

numbers!(i8: b"I", i16: b"Ii", i32: b"Iiii", i64: b"Iiiiiiii");
numbers!(u8: b"U", u16: b"Uu", u32: b"Uuuu", u64: b"Uuuuuuuu");
numbers!(f16: b"Ff", bf16: b"Bb", f32: b"Ffff", f64: b"Ffffffff");
numbers!(Complex<f32>: b"Ffff", Complex<f64>: b"Ffffffff");
