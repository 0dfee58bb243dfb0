//! The `s![..]` notation, with ndarray's meaning.

use std::fmt;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::Layout;
use crate::{Error, Result};

/// Describes a slice, with one entry for each axis, as ndarray's macro of this name does.
///
/// | Entry | Takes |
/// |---|---|
/// | `2`, `-1` | one index, and removes the axis |
/// | `..`, `1..`, `..-1`, `1..=3` | a range; negative bounds count from the end |
/// | `..;2` | every second element of the range |
/// | `1..4;-1` | the range, backwards: 3, 2, 1 |
/// | [`NewAxis`] | nothing, and adds an axis of extent one |
///
/// ```
/// use kernsmith::{Array, NewAxis, s};
///
/// let a = Array::<f32>::zeros([4, 6])?;
/// assert_eq!(a.slice(s![-1, ..;2, NewAxis])?.shape(), [3, 1]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[macro_export]
macro_rules! s {
    (@entry $entry:expr) => {
        $crate::SliceElem::from($entry)
    };
    (@entry $range:expr; $step:expr) => {
        $crate::SliceElem::Slice($crate::Slice::from($range).step_by($step as isize))
    };
    ($($entry:expr $(; $step:expr)?),* $(,)?) => {{
        #[allow(clippy::reversed_empty_ranges)]
        let entries = [$($crate::s!(@entry $entry $(; $step)?)),*];
        entries
    }};
}

/// In [`s!`], adds an axis of extent one.
#[derive(Clone, Copy, Debug)]
pub struct NewAxis;

/// A range along one axis, with a step. Negative bounds count from the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    start: isize,
    end: Option<isize>,
    step: isize,
}

impl Slice {
    /// Takes every `step`th element: from the start of the range, or from its end if negative.
    #[must_use]
    pub fn step_by(self, step: isize) -> Self {
        Self { step: self.step.saturating_mul(step), ..self }
    }
}

/// One entry of [`s!`]. Build a list of these where the rank is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceElem {
    /// Keeps part of an axis.
    Slice(Slice),
    /// Takes one index and removes the axis.
    Index(isize),
    /// Adds an axis of extent one.
    NewAxis,
}

impl Layout {
    /// The layout of a slice, and the offset of its first element.
    pub fn sliced(&self, entries: &[SliceElem]) -> Result<(Self, isize)> {
        let invalid = |reason: String| {
            let entries: Vec<_> = entries.iter().map(ToString::to_string).collect();
            let slice = format!("s![{}]", entries.join(", "));
            Error::InvalidSlice { slice, shape: self.shape().to_vec(), reason }
        };
        let named = entries.iter().filter(|entry| **entry != SliceElem::NewAxis).count();
        if named != self.rank {
            return Err(invalid(format!("it names {named} of {} axes", self.rank)));
        }

        let (mut sliced, mut offset, mut axis) = (Self::SCALAR, 0, 0);
        for entry in entries {
            let position = |index: isize, slack: isize| {
                let extent = self.shape[axis] as isize;
                Some(if index < 0 { index + extent } else { index })
                    .filter(|&position| position >= 0 && position - slack < extent)
                    .ok_or_else(|| invalid(format!("{index} is out of range for axis {axis}")))
            };
            match *entry {
                SliceElem::NewAxis => {
                    sliced.push("slice", 1, 0)?;
                    continue;
                }
                SliceElem::Index(index) => offset += position(index, 0)? * self.strides[axis],
                SliceElem::Slice(Slice { step: 0, .. }) => {
                    return Err(invalid(format!("the step on axis {axis} is zero")));
                }
                SliceElem::Slice(Slice { start, end, step }) => {
                    let start = position(start, 1)?;
                    let end = position(end.unwrap_or(self.shape[axis] as isize), 1)?.max(start);
                    let extent = end.abs_diff(start).div_ceil(step.unsigned_abs());
                    let stride = self.strides[axis];
                    if extent > 0 {
                        offset += if step < 0 { end - 1 } else { start } * stride;
                    }
                    sliced.push(
                        "slice",
                        extent,
                        if extent > 1 { stride * step } else { stride },
                    )?;
                }
            }
            axis += 1;
        }
        Ok((sliced, if sliced.is_empty() { 0 } else { offset }))
    }
}

impl fmt::Display for SliceElem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NewAxis => f.write_str("NewAxis"),
            Self::Index(index) => write!(f, "{index}"),
            Self::Slice(Slice { start, end, step }) => {
                if start != 0 {
                    write!(f, "{start}")?;
                }
                f.write_str("..")?;
                if let Some(end) = end {
                    write!(f, "{end}")?;
                }
                if step != 1 {
                    write!(f, ";{step}")?;
                }
                Ok(())
            }
        }
    }
}

impl From<NewAxis> for SliceElem {
    fn from(_: NewAxis) -> Self {
        Self::NewAxis
    }
}

impl<R: Into<Slice>> From<R> for SliceElem {
    fn from(range: R) -> Self {
        Self::Slice(range.into())
    }
}

impl From<RangeFull> for Slice {
    fn from(_: RangeFull) -> Self {
        Self { start: 0, end: None, step: 1 }
    }
}

/// Saturates, so that a huge `usize` stays out of range and does not count from the end.
fn signed(index: impl TryInto<isize>) -> isize {
    index.try_into().unwrap_or(isize::MAX)
}

fn after(last: isize) -> Option<isize> {
    (last != -1).then(|| last.saturating_add(1))
}

macro_rules! indices {
    ($($index:ty),*) => {$(
        impl From<$index> for SliceElem {
            fn from(index: $index) -> Self {
                Self::Index(signed(index))
            }
        }

        impl From<Range<$index>> for Slice {
            fn from(range: Range<$index>) -> Self {
                Self { start: signed(range.start), end: Some(signed(range.end)), step: 1 }
            }
        }

        impl From<RangeInclusive<$index>> for Slice {
            fn from(range: RangeInclusive<$index>) -> Self {
                Self { start: signed(*range.start()), end: after(signed(*range.end())), step: 1 }
            }
        }

        impl From<RangeFrom<$index>> for Slice {
            fn from(range: RangeFrom<$index>) -> Self {
                Self { start: signed(range.start), end: None, step: 1 }
            }
        }

        impl From<RangeTo<$index>> for Slice {
            fn from(range: RangeTo<$index>) -> Self {
                Self::from(0..range.end)
            }
        }

        impl From<RangeToInclusive<$index>> for Slice {
            fn from(range: RangeToInclusive<$index>) -> Self {
                Self::from(0..=range.end)
            }
        }
    )*};
}

indices!(isize, usize, i32);
