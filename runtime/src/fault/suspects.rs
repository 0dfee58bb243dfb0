//! Which calls' faults an array's downloads report: those whose outputs are not yet overwritten.

use std::ops::RangeInclusive;

use crate::layout::Layout;

/// The part of some memory that a call writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Region {
    /// The addresses of its lowest and highest elements.
    low: u64,
    high: u64,
    elements: usize,
    has_gaps: bool,
}

impl Region {
    pub const ALL: Self = Self { low: 0, high: u64::MAX, elements: usize::MAX, has_gaps: false };

    pub fn new(address: u64, layout: &Layout, element_bytes: usize) -> Self {
        let (mut low, mut high, elements) = (address, address, layout.len());
        for (extent, stride) in layout.axes().filter(|_| !layout.is_empty()) {
            let end = if stride < 0 { &mut low } else { &mut high };
            *end = end.wrapping_add_signed(((extent - 1) * element_bytes) as i64 * stride as i64);
        }
        let has_gaps = high.wrapping_sub(low) as usize / element_bytes.max(1) + 1 != elements;
        Self { low, high, elements, has_gaps }
    }

    /// Whether it is the same part, or a solid one around it.
    pub fn covers(self, other: Self) -> bool {
        self == other || (!self.has_gaps && self.low <= other.low && other.high <= self.high)
    }

    fn joined(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            elements: self.elements.max(other.elements),
            has_gaps: self.has_gaps || self != other,
        }
    }
}

/// The calls that can fault and have written some memory, since one write last covered them all.
#[derive(Clone, Default)]
pub(crate) struct Suspects(Option<(RangeInclusive<u64>, Region)>);

impl Suspects {
    /// Their tags, if there are any.
    pub fn tags(&self) -> Option<RangeInclusive<u64>> {
        self.0.as_ref().map(|(tags, _)| tags.clone())
    }

    /// `tag` is later than all the others.
    pub fn add(&mut self, tag: u64, written: Region) {
        self.0 = Some(match self.0.take() {
            Some((tags, region)) => (*tags.start()..=tag, region.joined(written)),
            None => (tag..=tag, written),
        });
    }

    #[inline]
    pub fn overwrite(&mut self, written: impl FnOnce() -> Region) {
        self.0.take_if(|(_, region)| written().covers(*region));
    }
}
