//! The axes of a reduction.

use std::ops::RangeFull;

use crate::layout::MAX_RANK;
use crate::{Error, Result};

/// The axes that a reduction removes.
///
/// Calls take anything that converts: one axis (`1`, or `-1` for the last), a list (`[0, 2]`), or
/// `..` for all.
///
/// ```
/// use kernsmith::Axes;
///
/// let last_as_extent_one = Axes::from(-1).keepdims();
/// assert_ne!(last_as_extent_one, Axes::from(-1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axes {
    /// A longer list has a repeated or impossible axis within this many.
    list: [isize; MAX_RANK + 1],
    /// `None` for all axes.
    len: Option<usize>,
    pub(super) keepdims: bool,
}

impl Axes {
    /// Leaves the reduced axes in the result, with extent one.
    #[must_use]
    pub fn keepdims(self) -> Self {
        Self { keepdims: true, ..self }
    }

    #[inline]
    fn listing(axes: impl Iterator<Item = isize>) -> Self {
        let mut list = [0; MAX_RANK + 1];
        let len = list.iter_mut().zip(axes).map(|(slot, axis)| *slot = axis).count();
        Self { list, len: Some(len), keepdims: false }
    }

    /// The axes of `shape` that are named, as a mask.
    #[inline]
    pub(crate) fn mask(&self, operation: &'static str, shape: &[usize]) -> Result<u32> {
        let Some(len) = self.len else { return Ok((1 << shape.len()) - 1) };
        let axes = &self.list[..len];
        axes.iter().try_fold(0, |mask, &axis| match 1 << resolve(operation, axis, shape)? {
            bit if mask & bit == 0 => Ok(mask | bit),
            _ => Err(Error::RepeatedAxis { operation, axes: axes.to_vec(), shape: shape.to_vec() }),
        })
    }
}

/// The axis of `shape` that `axis` names, counting from the end if it is negative.
#[inline]
pub(crate) fn resolve(operation: &'static str, axis: isize, shape: &[usize]) -> Result<usize> {
    let from_start = if axis < 0 { axis + shape.len() as isize } else { axis };
    usize::try_from(from_start)
        .ok()
        .filter(|&axis| axis < shape.len())
        .ok_or_else(|| Error::AxisOutOfRange { operation, axis, shape: shape.to_vec() })
}

impl From<RangeFull> for Axes {
    #[inline]
    fn from(_: RangeFull) -> Self {
        Self { list: [0; MAX_RANK + 1], len: None, keepdims: false }
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<&[$integer]> for Axes {
            #[inline]
            fn from(axes: &[$integer]) -> Self {
                Self::listing(axes.iter().map(|&axis| isize::try_from(axis).unwrap_or(isize::MAX)))
            }
        }

        impl From<$integer> for Axes {
            #[inline]
            fn from(axis: $integer) -> Self {
                Self::from([axis])
            }
        }

        impl<const N: usize> From<[$integer; N]> for Axes {
            #[inline]
            fn from(axes: [$integer; N]) -> Self {
                Self::from(&axes[..])
            }
        }

        impl<const N: usize> From<&[$integer; N]> for Axes {
            fn from(axes: &[$integer; N]) -> Self {
                Self::from(&axes[..])
            }
        }

        impl From<Vec<$integer>> for Axes {
            fn from(axes: Vec<$integer>) -> Self {
                Self::from(&axes[..])
            }
        }

        impl From<&Vec<$integer>> for Axes {
            fn from(axes: &Vec<$integer>) -> Self {
                Self::from(&axes[..])
            }
        }
    )*};
}
from_integers!(i32, i64, isize, usize);
