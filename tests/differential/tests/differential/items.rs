//! The types and functions that the written bodies use.

#![allow(dead_code, reason = "a small batch may not use them all")]

use std::ops::{Add, AddAssign};

use kernsmith::{Number, device};

#[device]
pub fn mix(all: u64, one: u64) -> u64 {
    (all.rotate_left(23) ^ one) * 0x9e37_79b9_7f4a_7c15 + 1
}

/// Depends on each item and on their order.
#[device]
pub fn digest(items: impl IntoIterator<Item = i32>) -> u64 {
    items.into_iter().fold(0, |all, item| mix(all, item as u64))
}

#[device]
pub fn float_bits(x: f64) -> u64 {
    if x.is_nan() { 1 } else { x.to_bits() }
}

#[device]
pub fn bump<T: Number>(x: &mut T) -> T {
    *x += T::ONE;
    *x
}

/// Composes two maps `v * scale + shift`, which tells each order from the others.
#[device]
pub fn compose<T: Number>(first: (T, T), then: (T, T)) -> (T, T) {
    (first.0 * then.0, first.1 * then.0 + then.1)
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Tagged<T>(pub u8, pub T);

#[device]
impl<T> Tagged<T> {
    pub fn if_odd_or(self, other: T) -> T {
        if self.0 & 1 == 1 { self.1 } else { other }
    }
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Sample {
    pub low: i16,
    pub high: u32,
    pub weight: f32,
}

#[device]
impl Add for Sample {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + 3 * other.low, high: self.high + other.high, ..other }
    }
}

#[device]
impl AddAssign for Sample {
    fn add_assign(&mut self, other: Self) {
        self.low += other.low;
        self.weight += other.weight;
    }
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Turn {
    Left = -200,
    Ahead,
    Right = 70_000,
}

#[device]
impl Turn {
    pub fn next(self) -> Self {
        match self {
            Self::Left => Self::Ahead,
            Self::Ahead => Self::Right,
            Self::Right => Self::Left,
        }
    }
}
