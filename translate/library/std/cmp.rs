use crate::language::{Bits, Equal, Greater, Less, Scalar};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(i8)]
pub enum Ordering {
    Less = -1,
    Equal,
    Greater,
}

impl Ordering {
    pub fn is_eq(self) -> bool { self as i8 == 0 }
    pub fn is_ne(self) -> bool { self as i8 != 0 }
    pub fn is_lt(self) -> bool { (self as i8) < 0 }
    pub fn is_le(self) -> bool { self as i8 <= 0 }
    pub fn is_gt(self) -> bool { self as i8 > 0 }
    pub fn is_ge(self) -> bool { self as i8 >= 0 }
    pub fn reverse(self) -> Self { 0.cmp(&(self as i32)) }
    pub fn then(self, other: Self) -> Self { if self.is_eq() { other } else { self } }
    pub fn then_with<F: FnOnce() -> Self>(self, other: F) -> Self { if self.is_eq() { other() } else { self } }
}

pub trait PartialEq<R = Self> {
    fn eq(&self, other: &R) -> bool;
    fn ne(&self, other: &R) -> bool { !PartialEq::eq(self, other) }
}

#[builtin]
pub trait Eq: PartialEq {}

pub trait PartialOrd<R = Self>: PartialEq<R> {
    fn partial_cmp(&self, other: &R) -> Option<Ordering>;
    fn lt(&self, other: &R) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Less)) }
    fn le(&self, other: &R) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Less | Equal)) }
    fn gt(&self, other: &R) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Greater)) }
    fn ge(&self, other: &R) -> bool { matches!(PartialOrd::partial_cmp(self, other), Some(Greater | Equal)) }
}

pub trait Ord: Eq + PartialOrd {
    fn cmp(&self, other: &Self) -> Ordering;
    fn max(self, other: Self) -> Self { if other < self { self } else { other } }
    fn min(self, other: Self) -> Self { if other < self { other } else { self } }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "assertion failed: min <= max");
        if self < min { min } else if self > max { max } else { self }
    }
}

pub fn max<T: Ord>(a: T, b: T) -> T { Ord::max(a, b) }
pub fn min<T: Ord>(a: T, b: T) -> T { Ord::min(a, b) }
pub fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T { if compare(&a, &b).is_gt() { a } else { b } }
pub fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T { if compare(&a, &b).is_gt() { b } else { a } }
pub fn max_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T { max_by(a, b, |a, b| K::cmp(&key(a), &key(b))) }
pub fn min_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T { min_by(a, b, |a, b| K::cmp(&key(a), &key(b))) }

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reverse<T>(pub T);

impl<T: PartialOrd> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> { T::partial_cmp(&other.0, &self.0) }
}

impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering { T::cmp(&other.0, &self.0) }
}

impl<T: Scalar> PartialEq for T {
    fn eq(&self, other: &T) -> bool { *self == *other }
}

impl<T: Scalar> PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        if *self < *other { Some(Less) } else if *self > *other { Some(Greater) } else if *self == *other { Some(Equal) } else { None }
    }

    fn lt(&self, other: &T) -> bool { *self < *other }
    fn le(&self, other: &T) -> bool { *self <= *other }
    fn gt(&self, other: &T) -> bool { *self > *other }
    fn ge(&self, other: &T) -> bool { *self >= *other }
}

impl<T: Bits> Ord for T {
    fn cmp(&self, other: &T) -> Ordering { if *self < *other { Less } else if *self == *other { Equal } else { Greater } }
}

macro_rules! references {
    ($([$($a:tt)*] [$($b:tt)*])*) => {$(
        impl<A: PartialEq<B>, B> PartialEq<$($b)* B> for $($a)* A {
            fn eq(&self, other: &$($b)* B) -> bool { **self == **other }
        }
    )*};
}
references! { [&] [&] [&] [&mut] [&mut] [&] [&mut] [&mut] }

impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A {
    fn partial_cmp(&self, other: &&B) -> Option<Ordering> { PartialOrd::partial_cmp(*self, *other) }
}

impl<A: Ord> Ord for &A {
    fn cmp(&self, other: &Self) -> Ordering { Ord::cmp(*self, *other) }
}
