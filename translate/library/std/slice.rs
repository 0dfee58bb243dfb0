use crate::language::*;
use crate::std::iter::access::RANDOM;
use crate::std::mem;

impl<T> [T] {
    #[cheap]
    #[steady]
    pub fn len(&self) -> usize;
    #[cheap]
    fn element(&self, at: usize) -> &mut T;
    #[cheap]
    fn subslice(&self, start: usize, len: usize) -> &mut [T];

    pub fn is_empty(&self) -> bool { self.len() == 0 }
    pub fn iter(&self) -> Iter<T> { Iter(self, 0..self.len()) }
    pub fn iter_mut(&mut self) -> IterMut<T> { IterMut(self, 0..self.len()) }
    pub fn get<I: SliceIndex<T>>(&self, index: I) -> Option<&I::Output> { Some(index.within(self)?) }
    pub fn get_mut<I: SliceIndex<T>>(&mut self, index: I) -> Option<&mut I::Output> { index.within(self) }
    pub fn get_unchecked<I: SliceIndex<T>>(&self, index: I) -> &I::Output { index.of(self) }
    pub fn get_unchecked_mut<I: SliceIndex<T>>(&mut self, index: I) -> &mut I::Output { index.of(self) }
    pub fn first(&self) -> Option<&T> { self.iter().next() }
    pub fn first_mut(&mut self) -> Option<&mut T> { self.iter_mut().next() }
    pub fn last(&self) -> Option<&T> { self.iter().next_back() }
    pub fn last_mut(&mut self) -> Option<&mut T> { self.iter_mut().next_back() }
    pub fn split_first(&self) -> Option<(&T, &[T])> { Some((self.first()?, self.subslice(1, self.len() - 1))) }
    pub fn split_last(&self) -> Option<(&T, &[T])> { Some((self.last()?, self.subslice(0, self.len() - 1))) }
    pub fn split_at(&self, mid: usize) -> (&[T], &[T]) { (&self[..mid], &self[mid..]) }
    pub fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) { (&mut self[..mid], &mut self[mid..]) }
    pub fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])> { (mid <= self.len()).then(|| self.split_at(mid)) }
    pub fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> { Some((self.first_mut()?, self.subslice(1, self.len() - 1))) }
    pub fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> { Some((self.last_mut()?, self.subslice(0, self.len() - 1))) }
    pub fn contains(&self, value: &T) -> bool where T: PartialEq { self.iter().any(|item| item == value) }
    pub fn starts_with(&self, part: &[T]) -> bool where T: PartialEq { self.get(..part.len()) == Some(part) }
    pub fn ends_with(&self, part: &[T]) -> bool where T: PartialEq { self.get(self.len() - part.len()..) == Some(part) }
    pub fn is_sorted(&self) -> bool where T: PartialOrd { self.windows(2).all(|pair| pair[0] <= pair[1]) }
    pub fn is_sorted_by<F: FnMut(&T, &T) -> bool>(&self, mut test: F) -> bool { self.iter().is_sorted_by(|a, b| test(*a, *b)) }
    pub fn is_sorted_by_key<F: FnMut(&T) -> K, K: PartialOrd>(&self, key: F) -> bool { self.iter().map(key).is_sorted() }
    pub fn swap(&mut self, a: usize, b: usize) { mem::swap(&mut self[a], &mut self[b]) }
    pub fn fill(&mut self, value: T) { self.iter_mut().for_each(|item| *item = value) }
    pub fn fill_with<F: FnMut() -> T>(&mut self, mut f: F) { self.iter_mut().for_each(|item| *item = f()) }

    pub fn windows(&self, size: usize) -> Parts<&[T]> {
        assert!(size != 0, "window size must be non-zero");
        Parts { whole: self, size, step: 1, left: 0..(self.len() + 1).saturating_sub(size) }
    }

    pub fn chunks(&self, size: usize) -> Parts<&[T]> { Parts::of(self, size, self.len().saturating_add(size - 1)) }
    pub fn chunks_mut(&mut self, size: usize) -> Parts<&mut [T]> { Parts::of(self, size, self.len().saturating_add(size - 1)) }
    pub fn chunks_exact(&self, size: usize) -> Parts<&[T]> { Parts::of(self, size, self.len()) }
    pub fn chunks_exact_mut(&mut self, size: usize) -> Parts<&mut [T]> { Parts::of(self, size, self.len()) }

    pub fn copy_from_slice(&mut self, source: &[T]) {
        assert!(self.len() == source.len(), "the slices' lengths differ");
        self.iter_mut().zip(source).for_each(|(to, from)| *to = *from)
    }

    pub fn clone_from_slice(&mut self, source: &[T]) where T: Clone {
        assert!(self.len() == source.len(), "the slices' lengths differ");
        self.iter_mut().zip(source).for_each(|(to, from)| *to = T::clone(from))
    }

    pub fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "the slices' lengths differ");
        self.iter_mut().zip(other).for_each(|(a, b)| mem::swap(a, b))
    }

    pub fn copy_within<R: SliceIndex<T, Output = [T]>>(&mut self, source: R, to: usize) {
        let (from, count) = (source.offset(), self[source].len());
        assert!(to <= self.len() - count, "dest is out of bounds");
        for turn in 0..count {
            let at = if to < from { turn } else { count - 1 - turn };
            *self.element(to + at) = *self.element(from + at);
        }
    }

    pub fn reverse(&mut self) {
        for at in 0..self.len() / 2 {
            mem::swap(self.element(at), self.element(self.len() - 1 - at));
        }
    }

    pub fn rotate_left(&mut self, mid: usize) {
        self[..mid].reverse();
        self[mid..].reverse();
        self.reverse();
    }

    pub fn rotate_right(&mut self, count: usize) { self.rotate_left(self.len() - count) }

    /// Of several equal elements it finds the last, as std does.
    pub fn binary_search_by<F: FnMut(&T) -> Ordering>(&self, mut compare: F) -> Result<usize, usize> {
        let (mut low, mut count) = (0, self.len());
        if count == 0 {
            return Err(0);
        }
        while count > 1 {
            let middle = low + count / 2;
            low = if compare(self.element(middle)).is_gt() { low } else { middle };
            count -= count / 2;
        }
        match compare(self.element(low)) {
            Equal => Ok(low),
            order => Err(low + order.is_lt() as usize),
        }
    }

    pub fn binary_search(&self, value: &T) -> Result<usize, usize> where T: Ord { self.binary_search_by(|item| T::cmp(item, value)) }

    pub fn binary_search_by_key<B: Ord, F: FnMut(&T) -> B>(&self, value: &B, mut key: F) -> Result<usize, usize> {
        self.binary_search_by(|item| B::cmp(&key(item), value))
    }

    pub fn partition_point<P: FnMut(&T) -> bool>(&self, mut test: P) -> usize {
        self.binary_search_by(|item| if test(item) { Less } else { Greater }).unwrap_or_else(|at| at)
    }

    /// By insertion, which suits the few elements that one thread holds.
    pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        for sorted in 1..self.len() {
            let mut at = sorted;
            while at > 0 && compare(self.element(at), self.element(at - 1)).is_lt() {
                mem::swap(self.element(at), self.element(at - 1));
                at -= 1;
            }
        }
    }

    pub fn sort(&mut self) where T: Ord { self.sort_by(T::cmp) }
    pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) { self.sort_by(|a, b| K::cmp(&key(a), &key(b))) }
    pub fn sort_unstable(&mut self) where T: Ord { self.sort() }
    pub fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) { self.sort_by(compare) }
    pub fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) { self.sort_by_key(key) }

    pub fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, at: usize, compare: F) -> (&mut [T], &mut T, &mut [T]) {
        self.sort_by(compare);
        (&mut self[..at], &mut self[at], &mut self[at + 1..])
    }

    pub fn select_nth_unstable(&mut self, at: usize) -> (&mut [T], &mut T, &mut [T]) where T: Ord { self.select_nth_unstable_by(at, T::cmp) }

    pub fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, at: usize, mut key: F) -> (&mut [T], &mut T, &mut [T]) {
        self.select_nth_unstable_by(at, |a, b| K::cmp(&key(a), &key(b)))
    }
}

impl<T: PartialEq> PartialEq for [T] {
    fn eq(&self, other: &[T]) -> bool { self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a == b) }
}

impl<T: PartialOrd> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering> {
        let mut orders = self.iter().zip(other).map(|(a, b)| T::partial_cmp(a, b));
        orders.find(|order| *order != Some(Equal)).unwrap_or(Some(self.len().cmp(&other.len())))
    }
}

trait SliceIndex<T> {
    type Output;

    fn offset(&self) -> usize;
    fn fits(&self, len: usize) -> bool;
    fn of(self, slice: &[T]) -> &mut Self::Output;
    fn within(self, slice: &[T]) -> Option<&mut Self::Output> { if self.fits(slice.len()) { Some(self.of(slice)) } else { None } }

    /// Past an `Option`, nvcc no longer sees that a slice is contiguous.
    fn checked(self, slice: &[T]) -> &mut Self::Output {
        assert!(self.fits(slice.len()), "index out of bounds");
        self.of(slice)
    }
}

impl<T> SliceIndex<T> for usize {
    type Output = T;
    fn offset(&self) -> usize { *self }
    fn fits(&self, len: usize) -> bool { *self < len }
    fn of(self, slice: &[T]) -> &mut T { slice.element(self) }
}

macro_rules! ranges {
    ($($Range:ty, |$range:ident, $len:ident| $start:expr, $end:expr, $fits:expr;)*) => {$(
        impl<T> SliceIndex<T> for $Range {
            type Output = [T];

            fn offset(&self) -> usize {
                let $range = self;
                $start
            }

            fn fits(&self, $len: usize) -> bool {
                let $range = self;
                $fits && $start <= $end
            }

            fn of(self, slice: &[T]) -> &mut [T] {
                let ($range, $len) = (self, slice.len());
                slice.subslice($start, $end - $start)
            }
        }
    )*};
}
ranges! {
    Range<usize>, |range, len| range.start, range.end, range.end <= len;
    RangeInclusive<usize>, |range, len| range.start, range.end + 1, range.end < len;
    RangeFrom<usize>, |range, len| range.start, len, true;
    RangeTo<usize>, |range, len| 0, range.end, range.end <= len;
    RangeToInclusive<usize>, |range, len| 0, range.end + 1, range.end < len;
    RangeFull, |range, len| 0, len, true;
}

impl<T, I: SliceIndex<T>> Index<I> for [T] {
    type Output = I::Output;
    fn index(&self, index: I) -> &I::Output { index.checked(self) }
}

impl<T, I: SliceIndex<T>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut I::Output { index.checked(self) }
}

macro_rules! iterators {
    ($($Iter:ident [$($reference:tt)*] $iter:ident;)*) => {$(
        pub struct $Iter<'a, T>($($reference)* [T], Range<usize>);

        impl<T> Iterator for $Iter<T> {
            type Item = $($reference)* T;
            const __ACCESS: u8 = RANDOM;
            fn __turns(&self) -> usize { self.1.len() }
            fn __at(&mut self, k: usize) -> Self::Item { self.0.element(self.1.start + k) }
            fn next(&mut self) -> Option<Self::Item> { Some(self.0.element(self.1.next()?)) }
            fn nth(&mut self, n: usize) -> Option<Self::Item> { Some(self.0.element(self.1.nth(n)?)) }
        }

        impl<T> DoubleEndedIterator for $Iter<T> {
            fn next_back(&mut self) -> Option<Self::Item> { Some(self.0.element(self.1.next_back()?)) }
            fn nth_back(&mut self, n: usize) -> Option<Self::Item> { Some(self.0.element(self.1.nth_back(n)?)) }
        }

        impl<T> ExactSizeIterator for $Iter<T> {
            fn len(&self) -> usize { self.1.len() }
        }

        impl<T> IntoIterator for $($reference)* [T] {
            type Item = $($reference)* T;
            type IntoIter = $Iter<T>;
            fn into_iter(self) -> $Iter<T> { self.$iter() }
        }

        impl<T> Parts<$($reference)* [T]> {
            fn part(&self, at: usize) -> $($reference)* [T] {
                self.whole.subslice(at * self.step, self.size.min(self.whole.len() - at * self.step))
            }
        }

        impl<T> Iterator for Parts<$($reference)* [T]> {
            type Item = $($reference)* [T];
            const __ACCESS: u8 = RANDOM;
            fn __turns(&self) -> usize { self.left.len() }
            fn __at(&mut self, k: usize) -> Self::Item { self.part(self.left.start + k) }
            fn next(&mut self) -> Option<Self::Item> { self.left.next().map(|at| self.part(at)) }
        }

        impl<T> DoubleEndedIterator for Parts<$($reference)* [T]> {
            fn next_back(&mut self) -> Option<Self::Item> { self.left.next_back().map(|at| self.part(at)) }
        }

        impl<T> ExactSizeIterator for Parts<$($reference)* [T]> {
            fn len(&self) -> usize { self.left.len() }
        }
    )*};
}
iterators! { Iter [&] iter; IterMut [&mut] iter_mut; }

impl<T> Clone for Iter<T> {
    fn clone(&self) -> Self { *self }
}

impl<T> Iter<T> {
    pub fn as_slice(&self) -> &[T] { self.0.subslice(self.1.start, self.1.len()) }
}

impl<T> Clone for Parts<&[T]> {
    fn clone(&self) -> Self { *self }
}

impl<T> Parts<&[T]> {
    pub fn remainder(&self) -> &[T] { &self.whole[self.whole.len() / self.size * self.size..] }
}

impl<T> Parts<&mut [T]> {
    pub fn into_remainder(self) -> &mut [T] { &mut self.whole[self.whole.len() / self.size * self.size..] }
}

pub type Windows<T> = Parts<&[T]>;
pub type Chunks<T> = Parts<&[T]>;
pub type ChunksExact<T> = Parts<&[T]>;
pub type ChunksMut<T> = Parts<&mut [T]>;
pub type ChunksExactMut<T> = Parts<&mut [T]>;

/// Windows or chunks.
struct Parts<S> {
    whole: S,
    size: usize,
    step: usize,
    left: Range<usize>,
}

impl<S> Parts<S> {
    /// As many chunks as `covered` elements fill.
    fn of(whole: S, size: usize, covered: usize) -> Self {
        assert!(size != 0, "chunk size must be non-zero");
        Parts { whole, size, step: size, left: 0..covered / size }
    }
}
