//! `matmul` and `dot`: each lines up two views for [`sum_of_products`].

use kernsmith::{Array, ArrayInput, Compiled, Element, Error, Output, Result, View};

use crate::sum_of_products;

/// Two views that broadcast against each other, and the axis to sum.
type Contraction<'a, T> = (View<'a, T>, View<'a, T>, isize);

macro_rules! product {
    ($(#[$doc:meta])* $name:ident, $line_up:ident) => {
        $(#[$doc])*
        pub fn $name<T: Element>(a: impl ArrayInput<T>, b: impl ArrayInput<T>) -> Result<Array<T>>
        where
            sum_of_products: Compiled<(T,)>,
        {
            let (x, y, axis) = $line_up(a.as_view(), b.as_view())?;
            sum_of_products::<T>(x, y, axis)
        }

        #[doc = concat!("The other forms of [`", stringify!($name), "()`].")]
        #[allow(non_camel_case_types, reason = "it shares the function's name, as a kernel's does")]
        pub struct $name {}

        impl $name {
            /// Writes into an existing output.
            pub fn into<T: Element>(
                a: impl ArrayInput<T>,
                b: impl ArrayInput<T>,
                out: impl Output<T>,
            ) -> Result<()>
            where
                sum_of_products: Compiled<(T,)>,
            {
                let (x, y, axis) = $line_up(a.as_view(), b.as_view())?;
                sum_of_products::into::<T>(x, y, axis, out)
            }

            /// Loads the kernel on the current device now, so that no call has to.
            pub fn preload() -> Result<()> {
                sum_of_products::preload()
            }
        }
    };
}

product! {
    /// The matrix product over the last two axes. Axes before those are batches, and broadcast.
    ///
    /// A vector acts as a row on the left and as a column on the right, and leaves no axis.
    matmul, line_up_batches
}

product! {
    /// The sum of products over the last axis of `a` and the last but one of `b`, or its only one.
    ///
    /// For vectors and matrices this is [`matmul()`]. With more axes, every batch of `a` meets
    /// every batch of `b`. If either has no axes, it scales the other.
    dot, line_up_every_pair
}

fn line_up_batches<'a, T: Element>(a: View<'a, T>, b: View<'a, T>) -> Result<Contraction<'a, T>> {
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

fn line_up_every_pair<'a, T: Element>(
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
