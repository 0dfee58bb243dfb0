//! An output that any element may update.

use std::cell::Cell;

use super::Number;

/// As a parameter `&Scatter<T>` of a [`kernel`](macro@crate::kernel): a whole output, in C order, whose cells any
/// element may update atomically.
///
/// Updates come in no set order, so a sum of floats may differ in its last bits from run to run.
/// Each panics if there is no cell `at`.
///
/// ```
/// use kernsmith::{Array, Scatter, kernel};
///
/// #[kernel]
/// fn tally(byte: u8, counts: &Scatter<u32>) {
///     counts.add(byte as usize, 1)
/// }
///
/// let mut counts = Array::zeros([3])?;
/// tally(&Array::from_slice(&[2, 0, 2], [3])?, &mut counts)?;
/// assert_eq!(counts.to_vec()?, [1, 0, 2]);
///
/// let cells = Scatter::from(vec![0; 3]);
/// tally::body(1, &cells);
/// assert_eq!(cells.to_vec(), [0, 1, 0]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scatter<T: Number>(Vec<Cell<T>>);

impl<T: Number> Scatter<T> {
    /// Adds to a cell. An integer wraps.
    #[track_caller]
    pub fn add(&self, at: usize, value: T) {
        self.0[at].update(|old| old.__plus(value));
    }

    /// Keeps the lesser. A NaN loses to a number.
    #[track_caller]
    pub fn min(&self, at: usize, value: T) {
        self.0[at].update(|old| if value < old || is_nan(old) { value } else { old });
    }

    /// Keeps the greater. A NaN loses to a number.
    #[track_caller]
    pub fn max(&self, at: usize, value: T) {
        self.0[at].update(|old| if value > old || is_nan(old) { value } else { old });
    }

    /// Sets a cell. Of several values for one cell, any may stay.
    #[track_caller]
    pub fn store(&self, at: usize, value: T) {
        self.0[at].set(value);
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The cells, after a call of a kernel's `body`. A kernel cannot read them.
    pub fn to_vec(&self) -> Vec<T> {
        self.0.iter().map(Cell::get).collect()
    }
}

/// For calling a kernel's `body`.
impl<T: Number> From<Vec<T>> for Scatter<T> {
    fn from(cells: Vec<T>) -> Self {
        Self(cells.into_iter().map(Cell::new).collect())
    }
}

fn is_nan<T: Number>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}
