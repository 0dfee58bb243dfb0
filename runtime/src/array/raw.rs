//! A view without its element type, so that what handles it is compiled once.

use crate::fault::Region;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::{Result, SliceElem};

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

    pub(crate) fn region(&self) -> Region {
        Region::new(self.address, &self.layout, self.element_bytes)
    }

    /// The size of the elements, laid end to end.
    pub(crate) fn bytes(&self, operation: &'static str) -> Result<usize> {
        self.layout.bytes(operation, self.element_bytes)
    }
}
