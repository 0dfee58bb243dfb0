use crate::language::*;
use crate::std::iter::access::RANDOM;
use crate::std::slice::{Iter, IterMut};

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F) -> [T; N] {
    let mut array: [T; N] = uninitialized();
    for at in 0..N {
        array[at] = f(at);
    }
    array
}

impl<T, const N: usize> [T; N] {
    pub fn map<F: FnMut(T) -> U, U>(self, mut f: F) -> [U; N] {
        let mut mapped: [U; N] = uninitialized();
        for at in 0..N {
            mapped[at] = f(self[at]);
        }
        mapped
    }

    pub fn each_ref(&self) -> [&T; N] { from_fn(|at| &self[at]) }
    pub fn as_slice(&self) -> &[T] { self }
    pub fn as_mut_slice(&mut self) -> &mut [T] { self }
}

impl<T: Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self { from_fn(|at| T::clone(self.element(at))) }
}

impl<T: Default, const N: usize> Default for [T; N] {
    fn default() -> Self { from_fn(|_| T::default()) }
}

impl<T: PartialEq, const N: usize> PartialEq for [T; N] {
    fn eq(&self, other: &Self) -> bool {
        for at in 0..N {
            if self[at] != other[at] {
                return false;
            }
        }
        true
    }
}

impl<T: PartialEq, const N: usize> PartialEq<[T; N]> for [T] {
    fn eq(&self, other: &[T; N]) -> bool { self == other.as_slice() }
}

impl<T: PartialEq, const N: usize> PartialEq<[T; N]> for &[T] {
    fn eq(&self, other: &[T; N]) -> bool { *self == other.as_slice() }
}

impl<T: PartialOrd, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        for at in 0..N {
            match PartialOrd::partial_cmp(&self[at], &other[at]) {
                Some(Equal) => {}
                order => return order,
            }
        }
        Some(Equal)
    }
}

impl<T: Ord, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &Self) -> Ordering { self.iter().zip(other).fold(Equal, |order, (a, b)| order.then_with(|| T::cmp(a, b))) }
}

#[derive(Clone)]
pub struct IntoIter<T, const N: usize>([T; N], Range<usize>);

impl<T, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;
    const __ACCESS: u8 = RANDOM;
    fn __turns(&self) -> usize { self.1.len() }
    fn __at(&mut self, k: usize) -> T { *self.0.element(self.1.start + k) }
    fn next(&mut self) -> Option<T> { Some(*self.0.element(self.1.next()?)) }
}

impl<T, const N: usize> DoubleEndedIterator for IntoIter<T, N> {
    fn next_back(&mut self) -> Option<T> { Some(*self.0.element(self.1.next_back()?)) }
}

impl<T, const N: usize> ExactSizeIterator for IntoIter<T, N> {
    fn len(&self) -> usize { self.1.len() }
}

impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = IntoIter<T, N>;
    fn into_iter(self) -> IntoIter<T, N> { IntoIter(self, 0..N) }
}

impl<T, const N: usize> IntoIterator for &[T; N] {
    type Item = &T;
    type IntoIter = Iter<T>;
    fn into_iter(self) -> Iter<T> { self.iter() }
}

impl<T, const N: usize> IntoIterator for &mut [T; N] {
    type Item = &mut T;
    type IntoIter = IterMut<T>;
    fn into_iter(self) -> IterMut<T> { self.iter_mut() }
}
