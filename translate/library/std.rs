pub mod array;
pub mod cmp;
pub mod convert;
mod floats;
mod integers;
pub mod iter;
pub mod num;
pub mod ops;
pub mod option;
mod range;
pub mod slice;

pub use floats::{f32, f64};
pub use integers::{i8, i16, i32, i64, isize, u8, u16, u32, u64, usize};

pub mod intrinsics {
    #[cheap]
    #[by_output]
    pub fn bit_cast<T, U>(value: T) -> U;
    #[cheap]
    #[by_output]
    pub fn uninitialized<T>() -> T;
    #[cheap]
    #[by_argument]
    pub fn bits_of<T>() -> u32;
    #[cheap]
    pub fn discriminant<T>(value: &T) -> i64;
}

pub mod hint {
    pub fn black_box<T>(value: T) -> T { value }
    pub fn assert_unchecked(_: bool) {}
    pub fn unreachable_unchecked() -> ! { unreachable!() }
}

pub mod marker {
    use crate::language::*;

    #[builtin]
    pub trait Copy: Clone {}

    pub struct PhantomData<T>;

    impl<T> Copy for PhantomData<T> {}

    impl<T> Clone for PhantomData<T> {
        fn clone(&self) -> Self { PhantomData }
    }

    impl<T> Default for PhantomData<T> {
        fn default() -> Self { PhantomData }
    }

    impl<T> PartialEq for PhantomData<T> {
        fn eq(&self, _: &Self) -> bool { true }
    }
}

/// Those of C's types that are the same on every target.
pub mod ffi {
    pub type c_schar = i8;
    pub type c_uchar = u8;
    pub type c_short = i16;
    pub type c_ushort = u16;
    pub type c_int = i32;
    pub type c_uint = u32;
    pub type c_longlong = i64;
    pub type c_ulonglong = u64;
    pub type c_float = f32;
    pub type c_double = f64;
}

pub mod os {
    pub use crate::std::ffi as raw;
}

pub mod clone {
    use crate::language::*;

    pub trait Clone {
        fn clone(&self) -> Self;
    }

    impl<T: Scalar> Clone for T {
        fn clone(&self) -> T { *self }
    }

    impl<T> Clone for &T {
        fn clone(&self) -> Self { *self }
    }
}

pub mod default {
    use crate::language::*;

    pub trait Default {
        fn default() -> Self;
    }

    impl<T: Scalar> Default for T {
        fn default() -> T { 0 as T }
    }
}

pub mod mem {
    use crate::language::*;

    pub fn drop<T>(_: T) {}

    /// Rust lays other types out as it pleases.
    trait Measured {
        const BYTES: usize;
    }

    impl<T: Scalar> Measured for T {
        const BYTES: usize = bits_of::<T>().div_ceil(8) as usize;
    }

    impl<T: Measured, const N: usize> Measured for [T; N] {
        const BYTES: usize = N * T::BYTES;
    }

    pub fn size_of<T: Measured>() -> usize { T::BYTES }
    pub fn transmute<T: Measured, U: Measured>(value: T) -> U { bit_cast(value) }

    pub fn replace<T>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }

    pub fn swap<T>(a: &mut T, b: &mut T) { *a = replace(b, *a) }

    pub fn take<T: Default>(place: &mut T) -> T { replace(place, T::default()) }
}

pub mod result {
    #[derive(Clone, Copy, PartialEq)]
    pub enum Result<T, E> {
        Ok(T),
        Err(E),
    }

    impl<T, E> Result<T, E> {
        pub fn is_ok(&self) -> bool { matches!(self, Ok(_)) }
        pub fn is_err(&self) -> bool { matches!(self, Err(_)) }
        pub fn ok(self) -> Option<T> { if let Ok(value) = self { Some(value) } else { None } }
        pub fn err(self) -> Option<E> { if let Err(error) = self { Some(error) } else { None } }
        pub fn unwrap_or(self, other: T) -> T { self.ok().unwrap_or(other) }
        pub fn unwrap_or_default(self) -> T where T: Default { self.ok().unwrap_or_default() }
        pub fn expect(self, _: &str) -> T { self.unwrap() }

        pub fn unwrap(self) -> T {
            if let Ok(value) = self { value } else { panic!("called `Result::unwrap()` on an `Err` value") }
        }

        pub fn unwrap_or_else<F: FnOnce(E) -> T>(self, other: F) -> T {
            match self {
                Ok(value) => value,
                Err(error) => other(error),
            }
        }

        pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Result<U, E> {
            match self {
                Ok(value) => Ok(f(value)),
                Err(error) => Err(error),
            }
        }

        pub fn map_or<U, F: FnOnce(T) -> U>(self, other: U, f: F) -> U { self.ok().map_or(other, f) }
        pub fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, other: D, f: F) -> U { self.map(f).unwrap_or_else(other) }
        pub fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool { self.ok().is_some_and(test) }
        pub fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool { self.err().is_some_and(test) }
        pub fn and<U>(self, other: Result<U, E>) -> Result<U, E> { self.and_then(|_| other) }
        pub fn or<F>(self, other: Result<T, F>) -> Result<T, F> { self.or_else(|_| other) }
        pub fn map_err<F, O: FnOnce(E) -> F>(self, f: O) -> Result<T, F> { self.or_else(|error| Err(f(error))) }
        pub fn unwrap_err(self) -> E { self.err().expect("called `Result::unwrap_err()` on an `Ok` value") }

        pub fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F) -> Result<U, E> {
            match self {
                Ok(value) => f(value),
                Err(error) => Err(error),
            }
        }

        pub fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, other: O) -> Result<T, F> {
            match self {
                Ok(value) => Ok(value),
                Err(error) => other(error),
            }
        }
    }
}

mod tuples {
    use crate::language::*;

    macro_rules! tuples {
        ($(($($T:ident $at:tt)*))*) => {$(
            impl<$($T: Clone),*> Clone for ($($T,)*) {
                fn clone(&self) -> Self { ($(self.$at.clone(),)*) }
            }

            impl<$($T: Default),*> Default for ($($T,)*) {
                fn default() -> Self { ($($T::default(),)*) }
            }

            impl<$($T: PartialEq),*> PartialEq for ($($T,)*) {
                fn eq(&self, other: &Self) -> bool { true $(&& self.$at == other.$at)* }
            }

            impl<$($T: PartialOrd),*> PartialOrd for ($($T,)*) {
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    $(match PartialOrd::partial_cmp(&self.$at, &other.$at) {
                        Some(Equal) => {}
                        order => return order,
                    })*
                    Some(Equal)
                }
            }

            impl<$($T: Ord),*> Ord for ($($T,)*) {
                fn cmp(&self, other: &Self) -> Ordering { Equal $(.then(Ord::cmp(&self.$at, &other.$at)))* }
            }
        )*};
    }
    tuples! { () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5) }
}
