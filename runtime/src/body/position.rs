//! An element's place in the loop.

use kernsmith_abi::call::MAX_RANK;

/// As a parameter of a [`kernel`](macro@crate::kernel): the element's place in the loop. A call passes nothing for it.
///
/// ```
/// use kernsmith::{Position, kernel};
///
/// #[kernel]
/// fn identity(at: Position) -> f32 {
///     if at.axis(0) == at.axis(1) { 1.0 } else { 0.0 }
/// }
///
/// assert_eq!(identity::over([2, 2])?.to_vec()?, [1.0, 0.0, 0.0, 1.0]);
/// assert_eq!(identity::body(Position::new(3, &[2, 2])), 1.0);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Position {
    linear: usize,
    rank: usize,
    shape: [usize; MAX_RANK],
}

#[expect(clippy::len_without_is_empty, reason = "a loop with an element in it is not empty")]
impl Position {
    /// Element `linear` of a loop of this shape, in C order: for calling a kernel's `body`.
    ///
    /// # Panics
    ///
    /// If the loop has no such element, or more than 12 axes.
    pub fn new(linear: usize, shape: &[usize]) -> Self {
        assert!(shape.len() <= MAX_RANK, "a loop has at most {MAX_RANK} axes");
        let position = Self {
            linear,
            rank: shape.len(),
            shape: std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(1)),
        };
        assert!(linear < position.len(), "a loop of shape {shape:?} has no element {linear}");
        position
    }

    /// Its number, in C order.
    pub fn linear(self) -> usize {
        self.linear
    }

    /// Its coordinate along an axis.
    ///
    /// # Panics
    ///
    /// If the loop has no such axis.
    #[track_caller]
    pub fn axis(self, axis: usize) -> usize {
        assert!(axis < self.rank, "the loop has no such axis");
        self.linear / self.shape[axis + 1..].iter().product::<usize>() % self.shape[axis]
    }

    /// The number of elements in the loop.
    pub fn len(self) -> usize {
        self.shape.iter().product()
    }

    /// For the ready-made kernels, whose errors give values. In a kernel that has a place where it
    /// can panic, this reports `Error::IndexOutOfRange`, and the element runs on.
    #[doc(hidden)]
    pub fn __bad_index(self, index: i64) {
        panic!("index {index} is out of range");
    }

    /// The same for `Error::InvalidOffsets`.
    #[doc(hidden)]
    pub fn __bad_offset(self, position: usize) {
        panic!("offset {position} is wrong");
    }
}
