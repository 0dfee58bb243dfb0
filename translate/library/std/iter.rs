mod adaptors;

use self::adaptors::*;
use crate::language::{uninitialized, Arithmetic, Greater, Ordering};

/// How an iterator gives its items to a loop that uses it up. nvcc does not see through the `Option`s
/// of `next`, so such a loop counts its turns, and asks for each item by number if it can.
pub(crate) mod access {
    /// By `next` alone.
    pub const SEQUENTIAL: u8 = 0;
    /// By number, each once and in order, since an item may have effects.
    pub const IN_ORDER: u8 = 1;
    /// By number, in any order.
    pub const RANDOM: u8 = 2;
}

pub trait Iterator {
    type Item;

    fn next(&mut self) -> Option<Self::Item>;

    const __ACCESS: u8 = access::SEQUENTIAL;
    /// The number of items, if they can be had by number. Otherwise there are no more than this.
    fn __turns(&self) -> usize { usize::MAX }
    /// The same for every `step`th item. It can be exact where `__turns` has overflowed.
    fn __strides(&self, step: usize) -> usize { if self.__turns() == 0 { 0 } else { (self.__turns() - 1).quotient(step) + 1 } }
    fn __at(&mut self, _: usize) -> Self::Item { uninitialized() }
    fn __at_back(&mut self, k: usize) -> Self::Item { self.__at(self.__turns() - 1 - k) }

    fn __turn(&mut self, k: usize) -> Option<Self::Item> {
        if Self::__ACCESS == access::SEQUENTIAL { self.next() } else { Some(self.__at(k)) }
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        for _ in 0..n {
            self.next()?;
        }
        self.next()
    }

    fn by_ref(&mut self) -> &mut Self { self }
    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F> { Map(self, f) }
    fn filter<P: FnMut(&Self::Item) -> bool>(self, test: P) -> Filter<Self, P> { Filter(self, test) }
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Self, F> { FilterMap(self, f) }
    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> Flatten<Map<Self, F>, U::IntoIter> { Flatten(Map(self, f), None, None) }
    fn flatten<U: IntoIterator>(self) -> Flatten<Self, U::IntoIter> where Self: Iterator<Item = U> { Flatten(self, None, None) }
    fn enumerate(self) -> Enumerate<Self> { Enumerate(self, 0) }
    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter> { Zip(self, other.into_iter()) }
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, U::IntoIter> { Chain(self, other.into_iter(), false, false) }
    fn rev(self) -> Rev<Self> { Rev(self) }
    fn take(self, n: usize) -> Take<Self> { Take(self, n) }
    fn skip(self, n: usize) -> Skip<Self> { Skip(self, n) }
    fn take_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> TakeWhile<Self, P> { TakeWhile(self, test, false) }
    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> SkipWhile<Self, P> { SkipWhile(self, test, false) }
    fn map_while<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> MapWhile<Self, F> { MapWhile(self, f) }
    fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(self, state: S, f: F) -> Scan<Self, S, F> { Scan(self, state, f) }
    fn copied(self) -> Copied<Self> { Copied(self) }
    fn cloned(self) -> Cloned<Self> { Cloned(self) }
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F> { Inspect(self, f) }
    fn fuse(self) -> Fuse<Self> { Fuse(self, false) }
    fn peekable(self) -> Peekable<Self> { Peekable(self, None) }
    fn cycle(self) -> Cycle<Self> where Self: Clone { Cycle(self.clone(), self) }

    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0, "assertion failed: step != 0");
        StepBy { items: self, gap: step - 1, is_first: true }
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut total: B, f: F) -> B {
        for item in self {
            total = f(total, item);
        }
        total
    }

    /// For `Option` alone.
    fn try_fold<B, F: FnMut(B, Self::Item) -> Option<B>>(&mut self, mut total: B, mut f: F) -> Option<B> {
        while let Some(item) = self.next() {
            total = f(total, item)?;
        }
        Some(total)
    }

    /// For `Option` alone.
    fn try_for_each<F: FnMut(Self::Item) -> Option<()>>(&mut self, mut f: F) -> Option<()> { self.try_fold((), |_, item| f(item)) }

    fn is_sorted(self) -> bool where Self::Item: PartialOrd { self.is_sorted_by(|a, b| a <= b) }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut are_in_order: F) -> bool {
        let Some(mut last) = self.next() else { return true };
        self.all(|item| are_in_order(&super::mem::replace(&mut last, item), &item))
    }

    fn ne<U: IntoIterator>(self, other: U) -> bool where Self::Item: PartialEq<U::Item> { !Iterator::eq(self, other) }

    fn eq<U: IntoIterator>(mut self, other: U) -> bool where Self::Item: PartialEq<U::Item> {
        let mut other = other.into_iter();
        self.all(|item| other.next().is_some_and(|its| item == its)) && other.next().is_none()
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, f: F) -> Option<Self::Item> {
        let first = self.next()?;
        Some(self.fold(first, f))
    }

    fn for_each<F: FnMut(Self::Item)>(self, f: F) { self.fold((), |_, item| f(item)) }
    fn sum<S: Sum<Self::Item>>(self) -> S { S::sum(self) }
    fn product<P: Product<Self::Item>>(self) -> P { P::product(self) }
    fn collect<B: FromIterator<Self::Item>>(self) -> B { B::from_iter(self) }
    fn count(self) -> usize { self.fold(0usize, |count, _| count + 1) }
    fn last(self) -> Option<Self::Item> { self.fold(None, |_, item| Some(item)) }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        for _ in 0..self.__turns() {
            if let Some(found) = f(self.next()?) {
                return Some(found);
            }
        }
        None
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut test: P) -> Option<Self::Item> {
        self.find_map(|item| test(&item).then_some(item))
    }

    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
        for at in 0..self.__turns() {
            if test(self.next()?) {
                return Some(at);
            }
        }
        None
    }

    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> Option<usize>
    where
        Self: ExactSizeIterator + DoubleEndedIterator,
    {
        while !test(self.next_back()?) {}
        Some(self.len())
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, test: F) -> bool { self.position(test).is_some() }
    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut test: F) -> bool { !self.any(|item| !test(item)) }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b) == Greater { a } else { b })
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(|a, b| if compare(&a, &b) == Greater { b } else { a })
    }

    fn max(self) -> Option<Self::Item> where Self::Item: Ord { self.max_by(Ord::cmp) }
    fn min(self) -> Option<Self::Item> where Self::Item: Ord { self.min_by(Ord::cmp) }

    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).max_by(|a, b| Ord::cmp(&a.0, &b.0))?.1)
    }

    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).min_by(|a, b| Ord::cmp(&a.0, &b.0))?.1)
    }
}

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        for _ in 0..n {
            self.next_back()?;
        }
        self.next_back()
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(self, total: B, f: F) -> B { self.rev().fold(total, f) }
    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, test: P) -> Option<Self::Item> { Rev(self).find(test) }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize;
}

/// Only users' types have it, since those of std allocate.
pub trait FromIterator<A> {
    fn from_iter<I: IntoIterator<Item = A>>(items: I) -> Self;
}

pub trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;

    fn into_iter(self) -> Self::IntoIter;
}

impl<I: Iterator> IntoIterator for I {
    type Item = <I as Iterator>::Item;
    type IntoIter = I;

    fn into_iter(self) -> I { self }
}

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> { Zip(a.into_iter(), b.into_iter()) }
pub fn once<T>(value: T) -> super::option::IntoIter<T> { Some(value).into_iter() }
pub fn repeat<T>(value: T) -> Repeat<T> { Repeat(value) }
pub fn repeat_n<T>(value: T, count: usize) -> Take<Repeat<T>> { Take(Repeat(value), count) }
pub fn repeat_with<T, F: FnMut() -> T>(f: F) -> RepeatWith<F> { RepeatWith(f) }
pub fn empty<T>() -> super::option::IntoIter<T> { None::<T>.into_iter() }
pub fn from_fn<T, F: FnMut() -> Option<T>>(f: F) -> FromFn<F> { FromFn(f) }
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, f: F) -> Successors<T, F> { Successors(first, f) }

macro_rules! totals {
    ($($Total:ident $total:ident $symbol:tt $start:expr;)*) => {$(
        pub trait $Total<A = Self> {
            fn $total<I: Iterator<Item = A>>(items: I) -> Self;
        }

        impl<T: Arithmetic> $Total for T {
            fn $total<I: Iterator<Item = T>>(items: I) -> T { items.fold($start, |a: T, b| a $symbol b) }
        }

        impl<T: crate::language::Operand + $Total> $Total<&T> for T {
            fn $total<I: Iterator<Item = &T>>(items: I) -> T { items.copied().$total() }
        }

        impl<T: $Total<U>, U> $Total<Option<U>> for Option<T> {
            fn $total<I: Iterator<Item = Option<U>>>(items: I) -> Option<T> {
                let mut is_whole = true;
                let total = T::$total(items.inspect(|item| is_whole &= item.is_some()).map_while(|item| item));
                is_whole.then_some(total)
            }
        }
    )*};
}
// A sum of floats starts at -0.
totals! { Sum sum + -(0 as T); Product product * 1 as T; }
