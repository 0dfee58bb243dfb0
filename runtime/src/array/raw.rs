//! A view without its element type, so that what handles it is compiled once.

use crate::fault::Region;
use crate::layout::{Layout, MAX_RANK};
use crate::memory::Storage;
use crate::{Error, Result, SliceElem};

/// Where a view's elements are. Whoever holds one knows whether they may be written.
#[derive(Clone, Copy)]
pub struct RawView<'a> {
    pub(crate) storage: &'a Storage,
    /// The address of the element whose coordinates are all zero.
    pub(crate) address: u64,
    pub(crate) layout: Layout,
    pub(crate) element_bytes: usize,
}

impl RawView<'_> {
    /// Another arrangement of the same elements.
    pub(super) fn with(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    pub(super) fn sliced(self, entries: &[SliceElem]) -> Result<Self> {
        let (layout, offset) = self.layout.sliced(entries)?;
        let address = self.address.wrapping_add_signed(offset as i64 * self.element_bytes as i64);
        Ok(Self { address, layout, ..self })
    }

    /// The parts before `index` on `axis`, and from there on.
    pub(super) fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        let (operation, shape) = ("split_at", self.layout.shape());
        let Some(&extent) = shape.get(axis) else {
            let axis = axis.try_into().unwrap_or(isize::MAX);
            return Err(Error::AxisOutOfRange { operation, axis, shape: shape.to_vec() });
        };
        if index > extent {
            let reason = format!("index {index} is past the end of axis {axis} of shape {shape:?}");
            return Err(Error::InvalidArgument { operation, reason });
        }
        let part = |range: std::ops::Range<usize>| {
            let mut entries = [SliceElem::from(..); MAX_RANK];
            entries[axis] = range.into();
            self.sliced(&entries[..shape.len()])
        };
        Ok((part(0..index)?, part(index..extent)?))
    }

    pub(crate) fn region(&self) -> Region {
        Region::new(self.address, &self.layout, self.element_bytes)
    }

    /// The size of the elements, laid end to end.
    pub(crate) fn bytes(&self, operation: &'static str) -> Result<usize> {
        self.layout.bytes(operation, self.element_bytes)
    }
}
