//! `matmul` and `dot`: each lines up two views for `sum_of_products`.

use kernsmith::__private::{Allocated, Arg, Variant, explain_reduce, reduce};
use kernsmith::{Array, Element, Error, Explanation, Input, Output, Result, View};

/// Two views that broadcast against each other, and the axis to sum.
type Contraction<'a, T> = (View<'a, T>, View<'a, T>, isize);

/// Defines functions that line up their arguments for `sum_of_products`.
#[doc(hidden)]
#[macro_export]
macro_rules! __products {
    ($($(#[$doc:meta])* pub fn $name:ident($line_up:ident, $kernel:ident);)*) => {$(
        $(#[$doc])*
        pub fn $name<T: kernsmith::Element>(
            a: impl kernsmith::ArrayInput<T>,
            b: impl kernsmith::ArrayInput<T>,
        ) -> kernsmith::Result<kernsmith::Array<T>>
        where
            $name: kernsmith::Compiled<(T,)>,
        {
            let variant = <$name as kernsmith::Compiled<(T,)>>::variant();
            // SAFETY: the variant is that of `sum_of_products` for `T`.
            unsafe { contract(variant, $line_up(a.as_view(), b.as_view())?) }
        }

        #[doc = concat!("The other forms of [`", stringify!($name), "()`].")]
        #[allow(non_camel_case_types, missing_copy_implementations, missing_debug_implementations)]
        pub struct $name {}

        impl $name {
            /// Writes into an existing output.
            pub fn into<T: kernsmith::Element>(
                a: impl kernsmith::ArrayInput<T>,
                b: impl kernsmith::ArrayInput<T>,
                out: impl kernsmith::Output<T>,
            ) -> kernsmith::Result<()>
            where
                $name: kernsmith::Compiled<(T,)>,
            {
                let variant = <$name as kernsmith::Compiled<(T,)>>::variant();
                // SAFETY: as above.
                unsafe { contract_into(variant, $line_up(a.as_view(), b.as_view())?, out) }
            }

            /// Says how a call with these arguments would run, without running it.
            pub fn explain<T: kernsmith::Element>(
                a: impl kernsmith::ArrayInput<T>,
                b: impl kernsmith::ArrayInput<T>,
            ) -> kernsmith::Result<kernsmith::Explanation>
            where
                $name: kernsmith::Compiled<(T,)>,
            {
                let variant = <$name as kernsmith::Compiled<(T,)>>::variant();
                // SAFETY: as above.
                unsafe { explain_contraction(variant, $line_up(a.as_view(), b.as_view())?) }
            }

            /// Loads the kernel on the current device now, so that no call has to.
            pub fn preload() -> kernsmith::Result<()> {
                $kernel::preload()
            }
        }

        impl<Types> kernsmith::__private::Decided<Types> for $name {}

        // SAFETY: the function runs that kernel, with the same types.
        unsafe impl<T> kernsmith::Compiled<(T,)> for $name
        where
            $kernel: kernsmith::Compiled<(T,)>,
        {
            fn variant() -> &'static kernsmith::__private::Variant {
                <$kernel as kernsmith::Compiled<(T,)>>::variant()
            }
        }
    )*};
}

/// # Safety
///
/// `variant` is that of `sum_of_products` for `T`.
pub unsafe fn contract<T: Element>(
    variant: &'static Variant,
    (x, y, axis): Contraction<'_, T>,
) -> Result<Array<T>> {
    let mut z = Allocated::default();
    let args = &mut [Input::<T>::arg(&x), Input::<T>::arg(&y), Arg::allocate::<T>(&mut z)];
    // SAFETY: those are the kernel's parameters, and if it succeeds it has allocated `z`.
    unsafe {
        reduce(variant, args, axis.into())?;
        z.finish()
    }
}

/// # Safety
///
/// As for [`contract`].
pub unsafe fn contract_into<T: Element>(
    variant: &'static Variant,
    (x, y, axis): Contraction<'_, T>,
    mut z: impl Output<T>,
) -> Result<()> {
    // SAFETY: those are the kernel's parameters.
    unsafe {
        reduce(variant, &mut [Input::<T>::arg(&x), Input::<T>::arg(&y), z.arg()], axis.into())
    }
}

/// # Safety
///
/// As for [`contract`].
pub unsafe fn explain_contraction<T: Element>(
    variant: &'static Variant,
    (x, y, axis): Contraction<'_, T>,
) -> Result<Explanation> {
    let mut z = Allocated::default();
    let args = &mut [Input::<T>::arg(&x), Input::<T>::arg(&y), Arg::allocate::<T>(&mut z)];
    // SAFETY: those are the kernel's parameters.
    unsafe { explain_reduce(variant, args, axis.into()) }
}

pub fn line_up_batches<'a, T: Element>(
    a: View<'a, T>,
    b: View<'a, T>,
) -> Result<Contraction<'a, T>> {
    check_inner("matmul", &a, &b)?;
    let batches = |view: &View<T>| view.ndim().saturating_sub(2);
    let mut pairs =
        a.shape()[..batches(&a)].iter().rev().zip(b.shape()[..batches(&b)].iter().rev());
    if pairs.any(|(&m, &n)| m != n && m != 1 && n != 1) {
        return Err(mismatch("matmul", &a, &b, "their batches do not broadcast"));
    }
    Ok(match (a.ndim(), b.ndim()) {
        (_, 1) => (a, b, -1),
        (1, _) => (a.insert_axis(1)?, b, -2),
        (m, n) => (a.insert_axis(m)?, b.insert_axis(n - 2)?, -2),
    })
}

pub fn line_up_every_pair<'a, T: Element>(
    a: View<'a, T>,
    b: View<'a, T>,
) -> Result<Contraction<'a, T>> {
    let (m, n) = (a.ndim(), b.ndim());
    if m == 0 || n == 0 {
        return Ok((a.insert_axis(m)?, b.insert_axis(n)?, -1));
    }
    check_inner("dot", &a, &b)?;
    if n == 1 {
        return Ok((a, b, -1));
    }
    Ok(((2..n).try_fold(a.insert_axis(m)?, |a, _| a.insert_axis(m - 1))?, b, -2))
}

/// Broadcasting alone would let an inner extent of 1 stretch.
fn check_inner<T: Element>(operation: &'static str, a: &View<T>, b: &View<T>) -> Result<()> {
    match (a.shape(), b.shape()) {
        ([.., m], [n] | [.., n, _]) if m == n => Ok(()),
        ([], _) | (_, []) => Err(mismatch(operation, a, b, "each needs at least one axis")),
        _ => Err(mismatch(operation, a, b, "their inner extents differ")),
    }
}

fn mismatch<T: Element>(
    operation: &'static str,
    a: &View<T>,
    b: &View<T>,
    reason: &'static str,
) -> Error {
    Error::NoProduct { operation, left: a.shape().to_vec(), right: b.shape().to_vec(), reason }
}
