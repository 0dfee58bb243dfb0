//! All the elements along some axes.

use std::ops::Index;

use super::number::{Convert, Number};
use super::totals::{Ranked, Summand};

/// As a parameter `&Lane<T>` of a [`kernel`](crate::kernel): all the elements along the axes that
/// the call names. The function runs once for each lane.
///
/// ```
/// use kernsmith::{Array, Lane, kernel};
///
/// #[kernel]
/// fn shares(x: &Lane<f32>) -> Lane<f32> {
///     let total = x.sum();
///     x.map(|v| v / total)
/// }
///
/// let x = Array::from_slice(&[1.0, 3.0, 2.0, 2.0], [2, 2])?;
/// assert_eq!(shares(&x, -1)?.to_vec()?, [0.25, 0.75, 0.5, 0.5]);
/// assert_eq!(shares::body(&Lane::from(vec![1.0, 3.0])).to_vec(), [0.25, 0.75]);
/// # Ok::<(), kernsmith::Error>(())
/// ```
///
/// A kernel never stores the lanes that methods give: it runs their closures wherever it needs an
/// element. It folds in an order of its own, so a sum of floats may round otherwise than in `body`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane<T> {
    elements: Vec<T>,
}

impl<T: Copy> Lane<T> {
    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The lane of what `f` makes of each element.
    pub fn map<U: Copy>(&self, f: impl Fn(T) -> U) -> Lane<U> {
        Lane { elements: self.each().map(f).collect() }
    }

    /// The lane of pairs.
    ///
    /// # Panics
    ///
    /// If the lengths differ, which in a kernel they never do.
    #[track_caller]
    pub fn zip<U: Copy>(&self, other: &Lane<U>) -> Lane<(T, U)> {
        let (ours, theirs) = (self.len(), other.len());
        assert!(ours == theirs, "lanes of {ours} and {theirs} elements cannot be paired");
        Lane { elements: self.each().zip(other.each()).collect() }
    }

    /// The lane of each element after its index.
    pub fn enumerate(&self) -> Lane<(usize, T)> {
        Lane { elements: self.each().enumerate().collect() }
    }

    /// Folds the elements in any order. `op` must be associative and commutative, and leave
    /// whatever it combines with `identity` as it is.
    pub fn reduce(&self, identity: T, op: impl Fn(T, T) -> T) -> T {
        self.reduce_ordered(identity, op)
    }

    /// As [`reduce`](Self::reduce), for an `op` that need not be commutative.
    pub fn reduce_ordered(&self, identity: T, op: impl Fn(T, T) -> T) -> T {
        pairwise(&self.elements, &op).unwrap_or(identity)
    }

    /// The lane of inclusive prefixes. `op` must be associative.
    pub fn scan(&self, op: impl Fn(T, T) -> T) -> Self {
        let step = |prefix: &mut Option<T>, element| {
            *prefix = Some(prefix.map_or(element, |before| op(before, element)));
            *prefix
        };
        Self { elements: self.each().scan(None, step).collect() }
    }

    /// Its elements: for what a kernel's `body` returns.
    pub fn to_vec(&self) -> Vec<T> {
        self.elements.clone()
    }

    fn each(&self) -> impl Iterator<Item = T> {
        self.elements.iter().copied()
    }
}

// The bounds are on the methods, where rustc gives the traits' own advice.
impl<T> Lane<T> {
    /// The sum. Integers wrap, and halves are added in `f32`.
    pub fn sum(&self) -> T
    where
        T: Summand,
    {
        T::__sum(self)
    }

    /// The product. Integers wrap, and halves are multiplied in `f32`.
    pub fn product(&self) -> T
    where
        T: Summand,
    {
        T::__product(self)
    }

    /// The sum of the products of pairs: an `f32` for halves, and otherwise a `T`.
    #[track_caller]
    pub fn dot(&self, other: &Self) -> T::Wide
    where
        T: Number,
    {
        let products = self.zip(other).map(|(a, b)| a.cast::<T::Wide>().__times(b.cast()));
        products.reduce(T::Wide::ZERO, Convert::__plus)
    }

    /// The least element, or NaN if there is one.
    ///
    /// # Panics
    ///
    /// If it has no elements.
    #[track_caller]
    pub fn min(&self) -> T
    where
        T: Ranked,
    {
        pairwise(&self.elements, &|a, b| if a < b || is_nan(a) { a } else { b })
            .expect("an empty lane has no `min`")
    }

    /// The greatest element, or NaN if there is one.
    ///
    /// # Panics
    ///
    /// If it has no elements.
    #[track_caller]
    pub fn max(&self) -> T
    where
        T: Ranked,
    {
        pairwise(&self.elements, &|a, b| if a > b || is_nan(a) { a } else { b })
            .expect("an empty lane has no `max`")
    }
}

/// For calling a kernel's `body`.
impl<T> From<Vec<T>> for Lane<T> {
    fn from(elements: Vec<T>) -> Self {
        Self { elements }
    }
}

/// An element, in C order.
impl<T> Index<usize> for Lane<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, at: usize) -> &T {
        &self.elements[at]
    }
}

fn is_nan<T: PartialOrd>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

/// Folds in halves, so that a long sum is as accurate as a kernel's.
fn pairwise<T: Copy>(elements: &[T], op: &impl Fn(T, T) -> T) -> Option<T> {
    if elements.len() < 2 {
        return elements.first().copied();
    }
    let (front, back) = elements.split_at(elements.len() / 2);
    Some(op(pairwise(front, op)?, pairwise(back, op)?))
}
