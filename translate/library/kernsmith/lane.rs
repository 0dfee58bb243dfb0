use super::Number;
use crate::language::*;

/// `S` says how its elements come about. Users never write it, and rustc's `Lane` does not have it.
pub struct Lane<T, S>(S);

pub trait Source<T> {
    /// The element at the place that the team is visiting.
    fn current(&self) -> T;
}

/// The kernel's `K`th lane parameter.
pub struct LaneInput<const K: usize>;
struct Mapped<T, S, F>(S, F);
struct Zipped<A, B>(A, B);
struct Enumerated<S>(S);
#[intrinsic]
struct Prefixes<T>;

/// Where lanes meet after a branch.
pub enum Either<A, B> {
    First(A),
    Second(B),
}

#[team] #[cheap] fn lane_len() -> usize;
#[team] #[cheap] fn lane_index() -> usize;
#[team] #[cheap] fn read<T, const K: usize>() -> T;
#[team] #[cheap] fn prefix<T>(prefixes: Prefixes<T>) -> T;
#[team] #[cheap] fn visit<T, F: Fn() -> T>(at: usize, element: &F) -> T;
#[team] #[cheap] fn fold<T, F: Fn() -> T, G: Fn(T, T) -> T>(identity: T, element: &F, op: &G) -> T;
#[team] #[cheap] fn fold_ordered<T, F: Fn() -> T, G: Fn(T, T) -> T>(identity: T, element: &F, op: &G) -> T;
#[team] #[cheap] fn scan<T, F: Fn() -> T, G: Fn(T, T) -> T>(element: &F, op: &G) -> Prefixes<T>;

#[cheap] fn least<T>(a: T, b: T) -> T;
#[cheap] fn greatest<T>(a: T, b: T) -> T;

impl<T, const K: usize> Source<T> for LaneInput<K> {
    fn current(&self) -> T { read::<T, K>() }
}

impl<T, U, S: Source<T>, F: Fn(T) -> U> Source<U> for Mapped<T, S, F> {
    fn current(&self) -> U { (self.1)(<S as Source<T>>::current(&self.0)) }
}

impl<T, U, A: Source<T>, B: Source<U>> Source<(T, U)> for Zipped<A, B> {
    fn current(&self) -> (T, U) { (<A as Source<T>>::current(&self.0), <B as Source<U>>::current(&self.1)) }
}

impl<T, S: Source<T>> Source<(usize, T)> for Enumerated<S> {
    fn current(&self) -> (usize, T) { (lane_index(), <S as Source<T>>::current(&self.0)) }
}

impl<T> Source<T> for Prefixes<T> {
    fn current(&self) -> T { prefix(*self) }
}

impl<T, A: Source<T>, B: Source<T>> Source<T> for Either<A, B> {
    fn current(&self) -> T {
        match self {
            Either::First(source) => <A as Source<T>>::current(source),
            Either::Second(source) => <B as Source<T>>::current(source),
        }
    }
}

impl<T, S> Clone for Lane<T, S> {
    fn clone(&self) -> Self { *self }
}

impl<T, S: Source<T>> Lane<T, S> {
    fn here(&self) -> T { <S as Source<T>>::current(&self.0) }

    /// `self[at]`, which has no place in memory.
    fn subscript(&self, at: usize) -> T {
        assert!(at < lane_len(), "index out of bounds");
        visit(at, &|| self.here())
    }

    /// Instantiation wraps the source in the `Either`s that make it an `R`.
    fn join<R>(self) -> Lane<T, R>;

    pub fn len(&self) -> usize { lane_len() }
    pub fn is_empty(&self) -> bool { lane_len() == 0 }

    pub fn map<U, F: Fn(T) -> U>(&self, f: F) -> Lane<U, Mapped<T, S, F>> { Lane(Mapped(self.0, f)) }
    pub fn zip<U, R>(&self, other: &Lane<U, R>) -> Lane<(T, U), Zipped<S, R>> { Lane(Zipped(self.0, other.0)) }
    pub fn enumerate(&self) -> Lane<(usize, T), Enumerated<S>> { Lane(Enumerated(self.0)) }

    pub fn reduce<F: Fn(T, T) -> T>(&self, identity: T, op: F) -> T {
        fold(identity, &|| self.here(), &move |a: T, b: T| op(a, b))
    }

    pub fn reduce_ordered<F: Fn(T, T) -> T>(&self, identity: T, op: F) -> T {
        fold_ordered(identity, &|| self.here(), &move |a: T, b: T| op(a, b))
    }

    pub fn scan<F: Fn(T, T) -> T>(&self, op: F) -> Lane<T, Prefixes<T>> {
        Lane(scan(&|| self.here(), &move |a: T, b: T| op(a, b)))
    }
}

impl<T: Number, S: Source<T>> Lane<T, S> {
    pub fn dot<R>(&self, other: &Lane<T, R>) -> T::Wide where R: Source<T> {
        self.zip(other).map(|(a, b): (T, T)| a.cast::<T::Wide>() * b.cast::<T::Wide>()).reduce(<T::Wide>::ZERO, |a, b| a + b)
    }
}

impl<T: Summand, S: Source<T>> Lane<T, S> {
    pub fn sum(&self) -> T { T::narrowed(self.map(|v: T| v.widened()).reduce(T::NO_TERMS, |a, b| a + b)) }
    pub fn product(&self) -> T { T::narrowed(self.map(|v: T| v.widened()).reduce(T::NO_FACTORS, |a, b| a * b)) }
}

impl<T: Ranked, S: Source<T>> Lane<T, S> {
    pub fn min(&self) -> T {
        let found = self.map(|v: T| v.widened()).reduce(T::TOP, |a, b| least(a, b));
        assert!(lane_len() > 0, "an empty lane has no `min`");
        T::narrowed(found)
    }

    pub fn max(&self) -> T {
        let found = self.map(|v: T| v.widened()).reduce(T::BOTTOM, |a, b| greatest(a, b));
        assert!(lane_len() > 0, "an empty lane has no `max`");
        T::narrowed(found)
    }
}

trait Summand: Copy {
    /// What it is folded in.
    type Total: Copy + Add<Output = Self::Total> + Mul<Output = Self::Total>;

    const NO_TERMS: Self::Total;
    const NO_FACTORS: Self::Total;
    fn widened(self) -> Self::Total;
    fn narrowed(total: Self::Total) -> Self;
}

trait Ranked: Summand {
    const BOTTOM: Self::Total;
    const TOP: Self::Total;
}

impl<T: Number> Summand for T {
    type Total = T::Wide;

    const NO_TERMS: T::Wide = <T::Wide>::ZERO;
    const NO_FACTORS: T::Wide = <T::Wide>::ONE;
    fn widened(self) -> T::Wide { self.cast::<T::Wide>() }
    fn narrowed(total: T::Wide) -> T { total.cast::<T>() }
}

impl<T: Number> Ranked for T {
    const BOTTOM: T::Wide = <T::Wide>::__BOTTOM;
    const TOP: T::Wide = <T::Wide>::__TOP;
}

macro_rules! own_totals {
    ($($T:ty, $zero:expr, $one:expr;)*) => {$(
        impl Summand for $T {
            type Total = $T;

            const NO_TERMS: $T = $zero;
            const NO_FACTORS: $T = $one;
            fn widened(self) -> $T { self }
            fn narrowed(total: $T) -> $T { total }
        }
    )*};
}
own_totals! {
    usize, 0, 1;
    isize, 0, 1;
    Complex<f32>, Self::ZERO, Self::ONE;
    Complex<f64>, Self::ZERO, Self::ONE;
}

impl Ranked for usize {
    const BOTTOM: usize = usize::MIN;
    const TOP: usize = usize::MAX;
}

impl Ranked for isize {
    const BOTTOM: isize = isize::MIN;
    const TOP: isize = isize::MAX;
}
