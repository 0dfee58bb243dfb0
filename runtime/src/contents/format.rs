//! `Debug` and `Display`, which show an array's shape, device and values.

use std::fmt::{self, Debug, Display, Formatter};

use crate::array::{Array, View, ViewMut};
use crate::{Element, Result, Slice, SliceElem};

/// Larger arrays show only the ends of each long axis, as in NumPy.
const MAX_SHOWN_IN_FULL: usize = 1000;
const EDGE: usize = 3;

type Show<T> = fn(&T, &mut Formatter<'_>) -> fmt::Result;

fn describe<T: Element>(view: View<'_, T>, show: Show<T>, f: &mut Formatter<'_>) -> fmt::Result {
    let mut shown = Vec::new();
    let abridged = view.len() > MAX_SHOWN_IN_FULL;
    match gather(view, 0, abridged, &mut shown) {
        Ok(()) if view.is_empty() => f.write_str("[]")?,
        Ok(()) => nest(view.shape(), 1, abridged, &mut shown.iter(), show, f)?,
        Err(error) => write!(f, "<{error}>")?,
    }
    write!(f, ", shape={:?}, device={}", view.shape(), view.device())
}

/// Downloads, in C order, only the elements that will be shown.
fn gather<T: Element>(
    view: View<'_, T>,
    axis: usize,
    abridged: bool,
    shown: &mut Vec<T>,
) -> Result<()> {
    if !abridged || view.shape()[axis..].iter().all(|&extent| extent <= 2 * EDGE) {
        shown.extend(super::transfer::download("fmt", view)?);
        return Ok(());
    }
    let mut entries = vec![SliceElem::from(..); view.ndim()];
    for index in indices(view.shape()[axis], abridged).flatten() {
        entries[axis] = Slice::from(index..=index).into();
        gather(view.slice(&entries)?, axis + 1, abridged, shown)?;
    }
    Ok(())
}

/// The indices shown on one axis, with `None` for the gap.
fn indices(extent: usize, abridged: bool) -> impl Iterator<Item = Option<usize>> {
    let has_gap = abridged && extent > 2 * EDGE;
    let (head, tail) = if has_gap { (EDGE, extent - EDGE) } else { (extent, extent) };
    (0..head).map(Some).chain(has_gap.then_some(None)).chain((tail..extent).map(Some))
}

fn nest<T>(
    shape: &[usize],
    depth: usize,
    abridged: bool,
    shown: &mut std::slice::Iter<'_, T>,
    show: Show<T>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let Some((&extent, inner)) = shape.split_first() else {
        return shown.next().map_or(Ok(()), |element| show(element, f));
    };
    f.write_str("[")?;
    for (position, index) in indices(extent, abridged).enumerate() {
        match position {
            0 => {}
            _ if inner.is_empty() => f.write_str(", ")?,
            _ => write!(f, ",{}{:depth$}", "\n".repeat(inner.len()), "")?,
        }
        match index {
            Some(_) => nest(inner, depth + 1, abridged, shown, show, f)?,
            None => f.write_str("...")?,
        }
    }
    f.write_str("]")
}

macro_rules! formats {
    ($($array:ty),*) => {$(
        /// Waits for the values. Where they cannot be had, the error stands in their place.
        impl<T: Element + Debug> Debug for $array {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                describe(self.view(), T::fmt, f)?;
                write!(f, ", strides={:?}", self.strides())
            }
        }

        /// Waits for the values. A width or precision applies to each.
        impl<T: Element + Display> Display for $array {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                describe(self.view(), T::fmt, f)
            }
        }
    )*};
}

formats!(Array<T>, View<'_, T>, ViewMut<'_, T>);
