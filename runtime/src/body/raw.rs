//! A whole array of a known rank.

use std::ops::Index;

/// As a parameter `&Raw<T, N>` of a [`kernel`](macro@crate::kernel): a whole array of rank `N`, with any strides.
///
/// ```
/// use kernsmith::{Array, Raw, kernel};
///
/// #[kernel]
/// fn diagonal(matrix: &Raw<f32, 2>, k: u32) -> f32 {
///     matrix[[k as usize, k as usize]]
/// }
///
/// let (matrix, k) = (Array::from_slice(&[1.0, 2.0, 3.0, 4.0], [2, 2])?, Array::from_slice(&[1, 0], [2])?);
/// assert_eq!(diagonal(&matrix, &k)?.to_vec()?, [4.0, 1.0]);
/// assert_eq!(diagonal::body(&Raw::new(vec![1.0, 2.0, 3.0, 4.0], [2, 2]), 1), 4.0);
/// # Ok::<(), kernsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Raw<T, const N: usize> {
    elements: Vec<T>,
    shape: [usize; N],
}

impl<T, const N: usize> Raw<T, N> {
    /// One of these elements, in C order: for calling a kernel's `body`.
    ///
    /// # Panics
    ///
    /// If the shape is not that of so many elements.
    pub fn new(elements: Vec<T>, shape: [usize; N]) -> Self {
        let len = shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent));
        assert!(
            len == Some(elements.len()),
            "{} elements do not have the shape {shape:?}",
            elements.len()
        );
        Self { elements, shape }
    }

    /// Its extent along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The element at these coordinates, if there is one.
    pub fn get(&self, at: [usize; N]) -> Option<&T> {
        let step = |linear, (k, extent): (usize, usize)| (k < extent).then(|| linear * extent + k);
        self.elements.get(at.into_iter().zip(self.shape).try_fold(0, step)?)
    }

    /// The element at these coordinates, which a kernel does not check.
    ///
    /// # Safety
    ///
    /// Each is less than its axis's extent.
    pub unsafe fn get_unchecked(&self, at: [usize; N]) -> &T {
        &self[at]
    }
}

impl<T, const N: usize> Index<[usize; N]> for Raw<T, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, at: [usize; N]) -> &T {
        self.get(at).expect("index out of bounds")
    }
}
