use crate::language::Integer;
use crate::std::iter::access::{RANDOM, SEQUENTIAL};

#[derive(Clone, PartialEq)]
pub struct Range<T> {
    pub start: T,
    pub end: T,
}

#[derive(Clone)]
pub struct RangeInclusive<T> {
    start: T,
    end: T,
    is_spent: bool,
}

#[derive(Clone)]
pub struct RangeFrom<T> {
    pub start: T,
}

#[derive(Clone, Copy)]
pub struct RangeTo<T> {
    pub end: T,
}

#[derive(Clone, Copy)]
pub struct RangeToInclusive<T> {
    pub end: T,
}

#[derive(Clone, Copy)]
pub struct RangeFull;

impl<T: PartialOrd> Range<T> {
    pub fn contains(&self, value: &T) -> bool { self.start <= *value && *value < self.end }
    pub fn is_empty(&self) -> bool { !(self.start < self.end) }
}

impl<T: PartialOrd> RangeInclusive<T> {
    pub fn start(&self) -> &T { &self.start }
    pub fn end(&self) -> &T { &self.end }
    pub fn is_empty(&self) -> bool { self.is_spent || !(self.start <= self.end) }

    pub fn contains(&self, value: &T) -> bool {
        self.start <= *value && if self.is_spent { *value < self.end } else { *value <= self.end }
    }
}

impl<T: PartialOrd> RangeFrom<T> {
    pub fn contains(&self, value: &T) -> bool { self.start <= *value }
}

impl<T: PartialOrd> RangeTo<T> {
    pub fn contains(&self, value: &T) -> bool { *value < self.end }
}

impl<T: PartialOrd> RangeToInclusive<T> {
    pub fn contains(&self, value: &T) -> bool { *value <= self.end }
}

impl usize {
    /// A division that is known not to be by zero, and so cannot panic.
    fn quotient(self, divisor: usize) -> usize;
}

/// `end - start`, where that is not negative.
fn distance<T: Integer>(start: T, end: T) -> usize {
    if T::BITS > 64 && (end - start) as u128 >> 64 != 0 { usize::MAX } else { end as usize - start as usize }
}

impl<T: Integer> Iterator for Range<T> {
    type Item = T;

    const __ACCESS: u8 = if T::BITS > 64 { SEQUENTIAL } else { RANDOM };
    fn __turns(&self) -> usize { self.len() }
    fn __at(&mut self, k: usize) -> T { self.start + k as T }
    fn __at_back(&mut self, k: usize) -> T { self.end - 1 - k as T }

    fn next(&mut self) -> Option<T> {
        if self.start >= self.end {
            return None;
        }
        self.start += 1;
        Some(self.start - 1)
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        if n >= self.len() {
            self.start = self.end;
            return None;
        }
        self.start += n as T + 1;
        Some(self.start - 1)
    }
}

impl<T: Integer> DoubleEndedIterator for Range<T> {
    fn next_back(&mut self) -> Option<T> {
        if self.start >= self.end {
            return None;
        }
        self.end -= 1;
        Some(self.end)
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        if n >= self.len() {
            self.end = self.start;
            return None;
        }
        self.end -= n as T + 1;
        Some(self.end)
    }
}

impl<T: Integer> ExactSizeIterator for Range<T> {
    fn len(&self) -> usize { if self.start < self.end { distance(self.start, self.end) } else { 0 } }
}

impl<T: Integer> Iterator for RangeInclusive<T> {
    type Item = T;

    const __ACCESS: u8 = if T::BITS > 64 { SEQUENTIAL } else { RANDOM };
    fn __turns(&self) -> usize { self.__strides(1) }
    fn __at(&mut self, k: usize) -> T { self.start + k as T }
    fn __at_back(&mut self, k: usize) -> T { self.end - k as T }

    fn __strides(&self, step: usize) -> usize {
        if self.is_spent || self.start > self.end { 0 } else { distance(self.start, self.end).quotient(step).saturating_add(1) }
    }

    fn next(&mut self) -> Option<T> { self.nth(0) }

    fn nth(&mut self, n: usize) -> Option<T> {
        if self.is_spent || self.start > self.end || n > distance(self.start, self.end) {
            self.is_spent = true;
            return None;
        }
        let value = self.start + n as T;
        self.is_spent = value == self.end;
        self.start = value + !self.is_spent as T;
        Some(value)
    }
}

impl<T: Integer> DoubleEndedIterator for RangeInclusive<T> {
    fn next_back(&mut self) -> Option<T> { self.nth_back(0) }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        if self.is_spent || self.start > self.end || n > distance(self.start, self.end) {
            self.is_spent = true;
            return None;
        }
        let value = self.end - n as T;
        self.is_spent = value == self.start;
        self.end = value - !self.is_spent as T;
        Some(value)
    }
}

impl<T: Integer> ExactSizeIterator for RangeInclusive<T> {
    fn len(&self) -> usize { if self.is_spent || self.start > self.end { 0 } else { distance(self.start, self.end) + 1 } }
}

impl<T: Integer> Iterator for RangeFrom<T> {
    type Item = T;

    const __ACCESS: u8 = if T::BITS > 64 { SEQUENTIAL } else { RANDOM };
    fn __strides(&self, _: usize) -> usize { usize::MAX }
    fn __at(&mut self, k: usize) -> T { self.start + k as T }

    fn next(&mut self) -> Option<T> { self.nth(0) }

    fn nth(&mut self, n: usize) -> Option<T> {
        self.start += n as T + 1;
        Some(self.start - 1)
    }
}
