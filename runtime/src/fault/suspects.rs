//! Which calls' faults an array's downloads report: those whose outputs are not yet overwritten.

use std::ops::RangeInclusive;

use crate::layout::Layout;

/// The part of some memory that a call writes.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// The addresses of its lowest and highest elements.
    low: u64,
    high: u64,
    elements: usize,
}

impl Region {
    pub const ALL: Self = Self { low: 0, high: u64::MAX, elements: usize::MAX };

    pub fn new(address: u64, layout: &Layout, element_bytes: usize) -> Self {
        let mut region = Self { low: address, high: address, elements: layout.len() };
        for (extent, stride) in layout.axes().filter(|_| !layout.is_empty()) {
            let end = if stride < 0 { &mut region.low } else { &mut region.high };
            *end = end.wrapping_add_signed(((extent - 1) * element_bytes) as i64 * stride as i64);
        }
        region
    }

    /// Whether it reaches as far both ways, and has as many elements.
    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high && self.elements >= other.elements
    }

    fn joined(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            elements: self.elements.max(other.elements),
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
