//! Shapes and strides: the arithmetic behind every view. Nothing here touches a device.

mod reshape;
mod slice;
#[cfg(test)]
mod tests;

pub(crate) use kernsmith_abi::call::MAX_RANK;
pub use reshape::INFER;
pub use slice::{NewAxis, Slice, SliceElem};

use crate::{Error, Result};

/// Where each element of an array lies, in elements from the one whose coordinates are all zero.
///
/// The product of the non-zero extents fits an `isize`. Slots past the rank are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    rank: usize,
    len: usize,
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
}

impl Layout {
    /// The layout of a 0-d array.
    pub const SCALAR: Self = Self { rank: 0, len: 1, shape: [0; MAX_RANK], strides: [0; MAX_RANK] };

    /// C order, without gaps.
    #[inline]
    pub fn contiguous(operation: &'static str, shape: &[usize]) -> Result<Self> {
        if shape.len() > MAX_RANK {
            return Err(Error::TooManyDimensions { operation, rank: shape.len() });
        }
        let mut layout = Self { rank: shape.len(), ..Self::SCALAR };
        let mut stride = 1isize;
        for (axis, &extent) in shape.iter().enumerate().rev() {
            layout.shape[axis] = extent;
            layout.strides[axis] = stride;
            stride = isize::try_from(extent.max(1))
                .ok()
                .and_then(|extent| stride.checked_mul(extent))
                .ok_or_else(|| Error::ShapeOverflow { operation, shape: shape.to_vec() })?;
            layout.len *= extent;
        }
        Ok(layout)
    }

    /// Any strides, so long as the distance between any two elements fits an `isize`.
    pub fn new(operation: &'static str, shape: &[usize], strides: &[isize]) -> Result<Self> {
        let mut layout = Self::contiguous(operation, shape)?;
        let invalid = |reason| Error::InvalidStrides {
            operation,
            shape: shape.to_vec(),
            strides: strides.to_vec(),
            reason,
        };
        if strides.len() != shape.len() {
            return Err(invalid("does not have one stride for each axis"));
        }
        layout.strides[..shape.len()].copy_from_slice(strides);
        let span = layout.axes().try_fold(0isize, |span, (extent, stride)| {
            span.checked_add(stride.checked_abs()?.checked_mul(extent.saturating_sub(1) as isize)?)
        });
        span.map(|_| layout).ok_or_else(|| invalid("spans more than the address space"))
    }

    /// The extents.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.rank]
    }

    /// The strides, in elements.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.rank]
    }

    /// The number of dimensions.
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether some extent is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The size of a contiguous array of this shape.
    #[inline]
    pub fn bytes(&self, operation: &'static str, element_bytes: usize) -> Result<usize> {
        self.len
            .checked_mul(element_bytes)
            .filter(|&bytes| bytes <= isize::MAX as usize)
            .ok_or_else(|| Error::ShapeOverflow { operation, shape: self.shape().to_vec() })
    }

    /// Whether element `k` in C order lies at offset `k`.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        let mut expected = 1;
        self.is_empty()
            || self.axes().rev().all(|(extent, stride)| {
                let fits = extent == 1 || stride == expected;
                expected *= extent as isize;
                fits
            })
    }

    /// Whether two coordinates might name one element. Interleaved strides count as overlapping.
    pub fn may_overlap(&self) -> bool {
        let mut axes: Vec<_> = self.axes().filter(|&(extent, _)| extent > 1).collect();
        axes.sort_unstable_by_key(|&(_, stride)| stride.abs());
        let mut span = 0;
        !self.is_empty()
            && axes.into_iter().any(|(extent, stride)| {
                let overlaps = stride.abs() <= span;
                span += stride.abs() * (extent as isize - 1);
                overlaps
            })
    }

    /// The axes in reverse order.
    pub fn transposed(mut self) -> Self {
        self.shape[..self.rank].reverse();
        self.strides[..self.rank].reverse();
        self
    }

    /// Axis `k` of the result is axis `axes[k]` of `self`.
    pub fn permuted(&self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.rank || !(0..self.rank).all(|axis| axes.contains(&axis)) {
            return Err(Error::NotAPermutation {
                axes: axes.to_vec(),
                shape: self.shape().to_vec(),
            });
        }
        let mut permuted = *self;
        for (to, &from) in axes.iter().enumerate() {
            permuted.shape[to] = self.shape[from];
            permuted.strides[to] = self.strides[from];
        }
        Ok(permuted)
    }

    /// With a new axis of extent one at position `axis`.
    pub fn with_axis(mut self, axis: usize) -> Result<Self> {
        let operation = "insert_axis";
        if axis > self.rank {
            let axis = isize::try_from(axis).unwrap_or(isize::MAX);
            return Err(Error::AxisOutOfRange { operation, axis, shape: self.shape().to_vec() });
        }
        self.push(operation, 1, 0)?;
        self.shape[axis..self.rank].rotate_right(1);
        self.strides[axis..self.rank].rotate_right(1);
        Ok(self)
    }

    /// Stretched to `shape` by NumPy's rule.
    pub fn broadcast(&self, operation: &'static str, shape: &[usize]) -> Result<Self> {
        let mismatch =
            || Error::BroadcastTo { operation, from: self.shape().to_vec(), to: shape.to_vec() };
        let added = shape.len().checked_sub(self.rank).ok_or_else(mismatch)?;
        let mut stretched = Self { strides: [0; MAX_RANK], ..Self::contiguous(operation, shape)? };
        for (axis, (extent, stride)) in (added..).zip(self.axes()) {
            if extent == shape[axis] {
                stretched.strides[axis] = stride;
            } else if extent != 1 {
                return Err(mismatch());
            }
        }
        Ok(stretched)
    }

    /// The layout of the first of each element's `words`, or with `all` of every word, along one
    /// more axis.
    pub fn split_elements(&self, operation: &'static str, words: usize, all: bool) -> Result<Self> {
        let mut split =
            Self { strides: self.strides.map(|it| it.wrapping_mul(words as isize)), ..*self };
        if all {
            split.push(operation, words, 1)?;
        }
        Ok(split)
    }

    /// The extent and stride of each axis.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    fn push(&mut self, operation: &'static str, extent: usize, stride: isize) -> Result<()> {
        if self.rank == MAX_RANK {
            return Err(Error::TooManyDimensions { operation, rank: MAX_RANK + 1 });
        }
        self.shape[self.rank] = extent;
        self.strides[self.rank] = stride;
        self.rank += 1;
        self.len *= extent;
        Ok(())
    }
}
