//! Stable sorts: along an axis or within segments, of keys, of their positions, or of pairs.
//!
//! Each function of [`forms`] erases its types into a [`Call`], which checks the shapes, makes the rows
//! contiguous, and hands the work to [`gpu`] or to [`host`].

mod call;
mod forms;
mod gpu;
mod host;
mod key;

pub use call::{Call, Segments, Target};
pub use gpu::{Gather, Job, Kernels, Widths, for_key, preload, variant};
pub use key::SortKey;
pub(crate) use key::{Coding, Kind};

/// The direction of a sort. In both, NaN comes last and equal keys keep their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}
