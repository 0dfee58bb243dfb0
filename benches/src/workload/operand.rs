//! How an input lies in its allocation.

use std::fmt;

use kernsmith::{Array, Element, Result, SliceElem, View, s};
use serde::{Deserialize, Serialize};

/// A window of a contiguous array, with its axes permuted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub shape: Vec<usize>,
    /// The axes, from the outermost in memory to the innermost.
    order: Vec<usize>,
    /// By axis, how much longer the array is than the window.
    padding: Vec<usize>,
    /// In elements; zero where the extent is one.
    pub strides: Vec<usize>,
    /// The elements before the first.
    pub offset: usize,
    /// The elements allocated.
    pub len: usize,
}

impl Operand {
    pub fn new(shape: &[usize], order: &[usize], padding: &[usize], offset: usize) -> Self {
        let mut strides = vec![0; shape.len()];
        let mut len = 1;
        for &axis in order.iter().rev() {
            strides[axis] = if shape[axis] == 1 { 0 } else { len };
            len *= shape[axis] + padding[axis];
        }
        let (shape, order, padding) = (shape.into(), order.into(), padding.into());
        Self { shape, order, padding, strides, offset, len: offset + len }
    }

    pub fn contiguous(shape: &[usize]) -> Self {
        Self::permuted(shape, &Vec::from_iter(0..shape.len()))
    }

    pub fn permuted(shape: &[usize], order: &[usize]) -> Self {
        Self::new(shape, order, &vec![0; shape.len()], 0)
    }

    pub fn starting_at(&self, offset: usize) -> Self {
        Self::new(&self.shape, &self.order, &self.padding, offset)
    }

    pub fn resized(&self, resize: impl Fn(usize) -> usize) -> Self {
        let shape: Vec<_> = self.shape.iter().copied().map(resize).collect();
        Self::new(&shape, &self.order, &self.padding, self.offset)
    }

    /// This operand within `buffer`, made as a user would make it: without naming a stride.
    pub fn view<'a, T: Element>(&self, buffer: &'a Array<T>) -> Result<View<'a, T>> {
        let in_memory = || self.order.iter().map(|&axis| (self.shape[axis], self.padding[axis]));
        let whole: Vec<_> = in_memory().map(|(extent, padding)| extent + padding).collect();
        let window: Vec<_> = in_memory().map(|(extent, _)| SliceElem::from(..extent)).collect();
        let mut places = Vec::from_iter(0..self.order.len());
        places.sort_by_key(|&place| self.order[place]);
        buffer.slice(s![self.offset..])?.reshape(whole)?.slice(window)?.permuted_axes(places)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.strides)?;
        if self.offset > 0 { write!(f, "+{}", self.offset) } else { Ok(()) }
    }
}
