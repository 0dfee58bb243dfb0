//! Making, indexing, selecting and grouping: all of those functions but their kernels.
//!
//! The catalog declares each function beside its kernels, in this crate or in one that imports it.
//! It hands them over as [`Kernel`]s, and the function here checks the arguments and makes the calls.
//!
//! # Safety
//!
//! Each unsafe function takes the kernels that its twin in the catalog passes, for the same types.
#![allow(clippy::missing_safety_doc, reason = "they share the contract above")]

pub mod grouping;
pub mod indexing;
pub mod making;
pub mod random;
pub mod selecting;
mod shapes;

use kernsmith::__private::composite::{FaultSource, elementwise_as};
use kernsmith::__private::{Allocated, Arg, Variant};
use kernsmith::{Array, ArrayInput, Compiled, Element, Error, Input, Result};

use crate::sorts::{Call, Kernels, Segments, Target};
use crate::{Order, SortKey};

/// The type of the indices that go into a function: `i32` or `i64`.
#[diagnostic::on_unimplemented(message = "indices are `i32` or `i64`, not `{Self}`")]
pub trait IndexType: Element + Sealed {}

pub trait Sealed {}

impl Sealed for i32 {}
impl Sealed for i64 {}
impl IndexType for i32 {}
impl IndexType for i64 {}

/// Which end of a run of equal values `searchsorted` finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// The place before them.
    #[default]
    Left,
    /// The place after them.
    Right,
}

/// One of the catalog's kernels, for one choice of types. Its `usize` parameters take a `u64`.
#[derive(Clone, Copy)]
pub struct Kernel(&'static Variant);

impl Kernel {
    pub fn of<K: Compiled<Types>, Types>() -> Self {
        Self(K::variant())
    }

    /// `args` are its inputs, its results and then its other outputs.
    unsafe fn run(self, name: Name, args: &mut [Arg<'_>], over: Option<&[usize]>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { elementwise_as(name, self.0, args, over) }
    }

    /// The same for a kernel with one output, which is a `U` that it returns.
    unsafe fn make<U: Element>(
        self,
        name: Name,
        inputs: Vec<Arg<'_>>,
        over: Option<&[usize]>,
    ) -> Result<Array<U>> {
        let (mut result, mut args) = (Allocated::default(), inputs);
        args.push(Arg::allocate::<U>(&mut result));
        // SAFETY: the caller's promise.
        unsafe {
            self.run(name, &mut args, over)?;
            drop(args);
            result.finish()
        }
    }
}

/// The public function that errors name.
type Name = &'static FaultSource;

fn invalid(name: Name, reason: String) -> Error {
    Error::InvalidArgument { operation: name.kernel, reason }
}

fn array<T>(array: &impl ArrayInput<T>) -> Arg<'_> {
    Input::<T>::arg(array)
}

/// The sorts' kernels for one width of key.
#[derive(Clone, Copy)]
struct Sorter(Name, fn() -> Kernels);

impl Sorter {
    /// A sort along the last axis of `keys`, which are `K`s of that width.
    unsafe fn of<K: SortKey>(self, keys: Arg<'_>, order: Order) -> Result<Call<'_>> {
        // SAFETY: the caller's promise.
        unsafe { Call::new::<K>(self.0, self.1, keys, Segments::Axis(-1), order) }
    }

    unsafe fn positions<K: SortKey>(self, keys: Arg<'_>, order: Order) -> Result<Array<i64>> {
        let mut positions = Allocated::default();
        // SAFETY: the caller's promise.
        unsafe {
            self.of::<K>(keys, order)?.positions(Target::New(&mut positions))?;
            positions.finish()
        }
    }
}

/// The variant of a kernel that moves words, for words of `$bytes`.
#[doc(hidden)]
#[macro_export]
macro_rules! __by_width {
    ($kernel:ident $(<_, $other:ty>)?, $bytes:expr) => {
        match $bytes {
            1 => Kernel::of::<$kernel, (u8, $($other)?)>(),
            2 => Kernel::of::<$kernel, (u16, $($other)?)>(),
            4 => Kernel::of::<$kernel, (u32, $($other)?)>(),
            _ => Kernel::of::<$kernel, (u64, $($other)?)>(),
        }
    };
}

/// Gives a function the types of `$kernel`, under its own name.
#[doc(hidden)]
#[macro_export]
macro_rules! __served_by {
    ($name:ident: $kernel:ident) => {
        #[doc = concat!("Stands for [`", stringify!($name), "()`] in a `Compiled` bound.")]
        #[allow(non_camel_case_types, missing_copy_implementations, missing_debug_implementations)]
        pub struct $name {}

        impl<Types> kernsmith::__private::Decided<Types> for $name {}

        // SAFETY: the function runs that kernel, with the same types.
        unsafe impl<Types> Compiled<Types> for $name
        where
            $kernel: Compiled<Types>,
        {
            fn variant() -> &'static kernsmith::__private::Variant {
                <$kernel as Compiled<Types>>::variant()
            }
        }
    };
}
