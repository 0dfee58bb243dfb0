use super::access::{IN_ORDER, RANDOM, SEQUENTIAL};

/// The access of an adaptor that passes over items, or takes them out of order.
const fn leaping(access: u8) -> u8 { if access == RANDOM { RANDOM } else { SEQUENTIAL } }

impl<I: Iterator> Iterator for &mut I {
    type Item = I::Item;
    fn __turns(&self) -> usize { I::__turns(*self) }
    fn next(&mut self) -> Option<I::Item> { I::next(*self) }
    fn nth(&mut self, n: usize) -> Option<I::Item> { I::nth(*self, n) }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> { I::next_back(*self) }
}

/// An adaptor that changes each item, from either end.
macro_rules! one_for_one {
    ($([$($generics:tt)*] $Adaptor:ty => $Item:ty, $access:ident, |$this:ident, $item:ident| $change:expr;)*) => {$(
        impl<$($generics)*> Iterator for $Adaptor {
            type Item = $Item;

            const __ACCESS: u8 = I::__ACCESS.min($access);
            fn __turns(&self) -> usize { self.0.__turns() }

            fn __at(&mut self, k: usize) -> $Item {
                let ($item, $this) = (self.0.__at(k), self);
                $change
            }

            fn fold<A, G: FnMut(A, $Item) -> A>(mut self, total: A, mut g: G) -> A {
                let $this = &mut self;
                $this.0.fold(total, |total, $item| g(total, $change))
            }

            fn next(&mut self) -> Option<$Item> {
                let ($item, $this) = (self.0.next()?, self);
                Some($change)
            }
        }

        impl<$($generics)*> DoubleEndedIterator for $Adaptor where I: DoubleEndedIterator {
            fn next_back(&mut self) -> Option<$Item> {
                let ($item, $this) = (self.0.next_back()?, self);
                Some($change)
            }
        }

        impl<$($generics)*> ExactSizeIterator for $Adaptor where I: ExactSizeIterator {
            fn len(&self) -> usize { self.0.len() }
        }
    )*};
}

pub struct Map<I, F>(I, F);
pub struct Inspect<I, F>(I, F);
#[derive(Clone)]
pub struct Copied<I>(I);
#[derive(Clone)]
pub struct Cloned<I>(I);

one_for_one! {
    [B, I: Iterator, F: FnMut(I::Item) -> B] Map<I, F> => B, IN_ORDER, |this, item| (this.1)(item);
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F> => I::Item, IN_ORDER, |this, item| { (this.1)(&item); item };
    [T, I: Iterator<Item = &T>] Copied<I> => T, RANDOM, |this, item| *item;
    [T: Clone, I: Iterator<Item = &T>] Cloned<I> => T, RANDOM, |this, item| T::clone(item);
}

impl<I: Clone, F> Clone for Map<I, F> {
    fn clone(&self) -> Self { Map(self.0.clone(), self.1) }
}

pub struct Filter<I, P>(I, P);

impl<I: Clone, P> Clone for Filter<I, P> {
    fn clone(&self) -> Self { Filter(self.0.clone(), self.1) }
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { self.0.find(&mut self.1) }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, total: A, mut g: G) -> A {
        self.0.fold(total, |total, item| if (self.1)(&item) { g(total, item) } else { total })
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn next_back(&mut self) -> Option<I::Item> { self.0.rfind(&mut self.1) }
}

pub struct FilterMap<I, F>(I, F);

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { self.0.find_map(&mut self.1) }

    fn fold<A, G: FnMut(A, B) -> A>(mut self, total: A, mut g: G) -> A {
        self.0.fold(total, |total, item| if let Some(kept) = (self.1)(item) { g(total, kept) } else { total })
    }
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> Option<B>> DoubleEndedIterator for FilterMap<I, F> {
    fn next_back(&mut self) -> Option<B> { Rev(&mut self.0).find_map(&mut self.1) }
}

/// With the part that is open at each end.
pub struct Flatten<I, J>(I, Option<J>, Option<J>);

impl<U: IntoIterator<IntoIter = J>, J: Iterator, I: Iterator<Item = U>> Iterator for Flatten<I, J> {
    type Item = <J as Iterator>::Item;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(inner) = &mut self.1 && let Some(item) = J::next(inner) {
                return Some(item);
            }
            let Some(part) = self.0.next() else { return J::next(self.2.as_mut()?) };
            self.1 = Some(part.into_iter());
        }
    }
}

impl<U: IntoIterator<IntoIter = J>, J: DoubleEndedIterator, I: DoubleEndedIterator<Item = U>> DoubleEndedIterator for Flatten<I, J> {
    fn next_back(&mut self) -> Option<<J as Iterator>::Item> {
        loop {
            if let Some(inner) = &mut self.2 && let Some(item) = J::next_back(inner) {
                return Some(item);
            }
            let Some(part) = self.0.next_back() else { return J::next_back(self.1.as_mut()?) };
            self.2 = Some(part.into_iter());
        }
    }
}

#[derive(Clone)]
pub struct Enumerate<I>(I, usize);

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);

    const __ACCESS: u8 = I::__ACCESS;
    fn __turns(&self) -> usize { self.0.__turns() }
    fn __at(&mut self, k: usize) -> Self::Item { (self.1 + k, self.0.__at(k)) }

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.0.next()?;
        self.1 += 1;
        Some((self.1 - 1, item))
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.0.next_back()?;
        Some((self.1 + self.0.len(), item))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Enumerate<I> {
    fn len(&self) -> usize { self.0.len() }
}

#[derive(Clone)]
pub struct Zip<A, B>(A, B);

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const __ACCESS: u8 = A::__ACCESS.min(B::__ACCESS);
    fn __turns(&self) -> usize { if Self::__ACCESS == SEQUENTIAL { usize::MAX } else { self.0.__turns().min(self.1.__turns()) } }
    fn __at(&mut self, k: usize) -> Self::Item { (self.0.__at(k), self.1.__at(k)) }
    fn next(&mut self) -> Option<Self::Item> { Some((self.0.next()?, self.1.next()?)) }
}

impl<A: DoubleEndedIterator + ExactSizeIterator, B: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Zip<A, B> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let (a, b) = (self.0.len(), self.1.len());
        if a > b {
            self.0.nth_back(a - b - 1);
        } else if b > a {
            self.1.nth_back(b - a - 1);
        }
        Some((self.0.next_back()?, self.1.next_back()?))
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {
    fn len(&self) -> usize { self.0.len().min(self.1.len()) }
}

/// With whether each part has ended.
#[derive(Clone)]
pub struct Chain<A, B>(A, B, bool, bool);

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        let first = if self.2 { None } else { self.0.next() };
        self.2 = first.is_none();
        if self.2 && !self.3 { self.1.next() } else { first }
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator for Chain<A, B> {
    fn next_back(&mut self) -> Option<A::Item> {
        let last = if self.3 { None } else { self.1.next_back() };
        self.3 = last.is_none();
        if self.3 && !self.2 { self.0.next_back() } else { last }
    }
}

#[derive(Clone)]
pub struct Rev<I>(I);

impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    type Item = I::Item;
    const __ACCESS: u8 = leaping(I::__ACCESS);
    fn __turns(&self) -> usize { self.0.__turns() }
    fn __strides(&self, step: usize) -> usize { self.0.__strides(step) }
    fn __at(&mut self, k: usize) -> I::Item { self.0.__at_back(k) }
    fn __at_back(&mut self, k: usize) -> I::Item { self.0.__at(k) }
    fn next(&mut self) -> Option<I::Item> { self.0.next_back() }
    fn nth(&mut self, n: usize) -> Option<I::Item> { self.0.nth_back(n) }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> { self.0.next() }
    fn nth_back(&mut self, n: usize) -> Option<I::Item> { self.0.nth(n) }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Rev<I> {
    fn len(&self) -> usize { self.0.len() }
}

#[derive(Clone)]
pub struct StepBy<I> {
    items: I,
    gap: usize,
    is_first: bool,
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;

    const __ACCESS: u8 = leaping(I::__ACCESS);
    fn __at(&mut self, k: usize) -> I::Item { self.items.__at(k * (self.gap + 1) + if self.is_first { 0 } else { self.gap }) }

    fn __turns(&self) -> usize {
        if Self::__ACCESS == SEQUENTIAL {
            usize::MAX
        } else if self.is_first {
            self.items.__strides(self.gap + 1)
        } else {
            self.items.__turns().quotient(self.gap + 1)
        }
    }

    fn next(&mut self) -> Option<I::Item> {
        let skipped = if self.is_first { 0 } else { self.gap };
        self.is_first = false;
        self.items.nth(skipped)
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let after_last = (self.items.len() + if self.is_first { self.gap } else { 0 }) % (self.gap + 1);
        self.items.nth_back(after_last)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {
    fn len(&self) -> usize { if self.is_first { self.items.len().div_ceil(self.gap + 1) } else { self.items.len() / (self.gap + 1) } }
}

#[derive(Clone)]
pub struct Take<I>(I, usize);

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;

    const __ACCESS: u8 = I::__ACCESS;
    fn __turns(&self) -> usize { if I::__ACCESS == SEQUENTIAL { self.1 } else { self.0.__turns().min(self.1) } }
    fn __at(&mut self, k: usize) -> I::Item { self.0.__at(k) }

    fn next(&mut self) -> Option<I::Item> {
        self.1 = self.1.checked_sub(1)?;
        self.0.next()
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let beyond = self.0.len().saturating_sub(self.1);
        self.1 = self.1.checked_sub(1)?;
        self.0.nth_back(beyond)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Take<I> {
    fn len(&self) -> usize { self.0.len().min(self.1) }
}

#[derive(Clone)]
pub struct Skip<I>(I, usize);

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    const __ACCESS: u8 = leaping(I::__ACCESS);
    fn __turns(&self) -> usize { if Self::__ACCESS == SEQUENTIAL { usize::MAX } else { self.0.__turns().saturating_sub(self.1) } }
    fn __at(&mut self, k: usize) -> I::Item { self.0.__at(self.1 + k) }
    fn next(&mut self) -> Option<I::Item> { self.0.nth(crate::std::mem::take(&mut self.1)) }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> { if self.0.len() > self.1 { self.0.next_back() } else { None } }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {
    fn len(&self) -> usize { self.0.len().saturating_sub(self.1) }
}

/// With whether the test has failed.
pub struct TakeWhile<I, P>(I, P, bool);

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = if self.2 { return None } else { self.0.next()? };
        self.2 = !(self.1)(&item);
        (!self.2).then_some(item)
    }
}

pub struct SkipWhile<I, P>(I, P, bool);

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        loop {
            let item = self.0.next()?;
            self.2 = self.2 || !(self.1)(&item);
            if self.2 {
                return Some(item);
            }
        }
    }
}

pub struct MapWhile<I, F>(I, F);

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for MapWhile<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { (self.1)(self.0.next()?) }
}

pub struct Scan<I, S, F>(I, S, F);

impl<B, I: Iterator, S, F: FnMut(&mut S, I::Item) -> Option<B>> Iterator for Scan<I, S, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { (self.2)(&mut self.1, self.0.next()?) }
}

/// With what `peek` has taken.
pub struct Peekable<I: Iterator>(I, Option<Option<I::Item>>);

impl<I: Iterator> Peekable<I> {
    pub fn peek(&mut self) -> Option<&I::Item> { self.1.get_or_insert_with(|| self.0.next()).as_ref() }
    pub fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> { if test(self.peek()?) { self.next() } else { None } }
}

impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { self.1.take().unwrap_or_else(|| self.0.next()) }
}

/// As it began, and as it is.
#[derive(Clone)]
pub struct Cycle<I>(I, I);

impl<I: Clone + Iterator> Iterator for Cycle<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.1.next().or_else(|| {
            self.1 = self.0.clone();
            self.1.next()
        })
    }
}

#[derive(Clone)]
pub struct Repeat<T>(T);

impl<T> Iterator for Repeat<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { Some(self.0) }
}

pub struct RepeatWith<F>(F);

impl<T, F: FnMut() -> T> Iterator for RepeatWith<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> { Some((self.0)()) }
}

/// With whether it has ended.
pub struct Fuse<I>(I, bool);

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = if self.1 { None } else { self.0.next() };
        self.1 = item.is_none();
        item
    }
}

pub struct FromFn<F>(F);

impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> { (self.0)() }
}

pub struct Successors<T, F>(Option<T>, F);

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let item = self.0?;
        self.0 = (self.1)(&item);
        Some(item)
    }
}
