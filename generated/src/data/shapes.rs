//! Views along an axis that is known only at run time.

use std::ops::Range;

use kernsmith::{Array, Element, Error, Result, SliceElem, View};

use super::Name;

/// `axis`, counted from the start of `rank` axes.
pub fn resolve(name: Name, axis: isize, rank: usize, shape: &[usize]) -> Result<usize> {
    let resolved = if axis < 0 { rank.wrapping_add_signed(axis) } else { axis as usize };
    if resolved >= rank {
        return Err(Error::AxisOutOfRange { operation: name.kernel, axis, shape: shape.to_vec() });
    }
    Ok(resolved)
}

/// The slice that takes `range` of `axis`, and all of the others.
pub fn along(rank: usize, axis: usize, range: Range<usize>) -> Vec<SliceElem> {
    let mut entries = vec![SliceElem::from(..); rank];
    entries[axis] = range.into();
    entries
}

/// The first `len` along the last axis.
pub fn first<T: Element>(x: View<'_, T>, len: usize) -> Result<View<'_, T>> {
    x.slice(along(x.ndim(), x.ndim() - 1, 0..len))
}

/// With axis `from` moved to place `to`.
pub fn moved<T: Element>(x: View<'_, T>, from: usize, to: usize) -> Result<View<'_, T>> {
    let mut axes = Vec::from_iter((0..x.ndim()).filter(|&axis| axis != from));
    axes.insert(to, from);
    x.permuted_axes(axes)
}

/// With `count` more axes of extent one at the end.
pub fn extended<T: Element>(x: View<'_, T>, count: usize) -> Result<View<'_, T>> {
    (0..count).try_fold(x, |x, _| x.insert_axis(x.ndim()))
}

/// `x` if it is contiguous, and otherwise a copy, which `spare` keeps.
pub fn contiguous<'a, T: Element>(
    x: View<'a, T>,
    spare: &'a mut Option<Array<T>>,
) -> Result<View<'a, T>> {
    Ok(if x.is_contiguous() { x } else { spare.insert(x.to_owned()?).view() })
}

/// `x`, with its last axis moved to place `to`.
pub fn moved_back<T: Element>(x: Array<T>, to: usize) -> Result<Array<T>> {
    let last = x.ndim() - 1;
    if to == last { Ok(x) } else { moved(x.view(), last, to)?.to_owned() }
}
