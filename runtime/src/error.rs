//! The one error type.

use crate::layout::MAX_RANK;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in which kernel or method (`operation`), and with which values.
///
/// Only [`Error::Driver`] and [`Error::Forked`] can outlast the call that returned them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field appears in its variant's message")]
pub enum Error {
    /// A shape has more dimensions than an array may.
    #[error("{operation}: {rank} dimensions are more than the {MAX_RANK} that an array may have")]
    TooManyDimensions { operation: &'static str, rank: usize },

    /// A shape's elements, or their bytes, cannot be counted in an `isize`.
    #[error("{operation}: shape {shape:?} is too large: its size overflows")]
    ShapeOverflow { operation: &'static str, shape: Vec<usize> },

    /// The data is longer or shorter than the shape.
    #[error("{operation}: shape {shape:?} holds {expected} elements, but the data has {found}")]
    DataLength { operation: &'static str, shape: Vec<usize>, expected: usize, found: usize },

    /// An axis is past the last dimension.
    #[error("{operation}: axis {axis} is out of range for shape {shape:?}")]
    AxisOutOfRange { operation: &'static str, axis: isize, shape: Vec<usize> },

    /// A list of axes does not name each axis once.
    #[error("permuted_axes: {axes:?} does not name each axis of shape {shape:?} once")]
    NotAPermutation { axes: Vec<usize>, shape: Vec<usize> },

    /// A slice does not fit the array.
    #[error("slice: cannot take {slice} of shape {shape:?}: {reason}")]
    InvalidSlice { slice: String, shape: Vec<usize>, reason: String },

    /// One shape does not stretch to another.
    #[error("{operation}: shape {from:?} does not broadcast to {to:?}")]
    BroadcastTo { operation: &'static str, from: Vec<usize>, to: Vec<usize> },

    /// Two shapes hold different numbers of elements.
    #[error("reshape: shapes {from:?} and {to:?} hold different numbers of elements")]
    ReshapeLength { from: Vec<usize>, to: Vec<usize> },

    /// No strides give a view the new shape.
    #[error(
        "reshape: shape {from:?} with strides {strides:?} cannot be viewed as {to:?}; \
         copy it first with `to_owned`"
    )]
    ReshapeNeedsCopy { from: Vec<usize>, strides: Vec<isize>, to: Vec<usize> },

    /// Strides do not suit the operation, or their shape.
    #[error("{operation}: shape {shape:?} with strides {strides:?} {reason}")]
    InvalidStrides {
        operation: &'static str,
        shape: Vec<usize>,
        strides: Vec<isize>,
        reason: &'static str,
    },

    /// `item` was asked of an array that does not hold exactly one element.
    #[error("item: shape {shape:?} does not hold exactly one element")]
    NotOneElement { shape: Vec<usize> },
}
