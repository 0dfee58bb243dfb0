//! Whether one write replaces all that another wrote.

use std::hash::{DefaultHasher, Hash, Hasher};

use arrayvec::ArrayVec;

use crate::layout::{Layout, MAX_RANK};

/// The bytes that a call writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    start: u64,
    end: u64,
    pattern: Pattern,
}

/// Which of the bytes between the ends are meant.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Pattern {
    Solid,
    /// A hash of the steps and counts, which is the same for every arrangement of the same bytes.
    Gaps(u64),
}

impl Region {
    pub const ALL: Self = Self { start: 0, end: u64::MAX, pattern: Pattern::Solid };

    pub fn new(address: u64, layout: &Layout, element_bytes: usize) -> Self {
        if layout.is_empty() {
            return Self { start: address, end: address, pattern: Pattern::Solid };
        }
        let bytes = element_bytes as u64;
        let (mut start, mut end) = (address, address + bytes);
        let mut axes = ArrayVec::<(u64, u64), MAX_RANK>::new();
        for (extent, stride) in layout.axes().filter(|&(extent, stride)| extent > 1 && stride != 0)
        {
            let step = stride.unsigned_abs() as u64 * bytes;
            let reach = step * (extent as u64 - 1);
            if stride < 0 {
                start -= reach
            } else {
                end += reach
            }
            axes.push((step, extent as u64));
        }
        if end - start == axes.iter().map(|&(_, count)| count).product::<u64>() * bytes {
            return Self { start, end, pattern: Pattern::Solid };
        }
        axes.sort_unstable();
        let (mut hasher, mut run) = (DefaultHasher::new(), (1, bytes));
        for (step, count) in axes {
            if step == run.0 * run.1 {
                run.1 *= count;
            } else {
                std::mem::replace(&mut run, (step, count)).hash(&mut hasher);
            }
        }
        run.hash(&mut hasher);
        Self { start, end, pattern: Pattern::Gaps(hasher.finish()) }
    }

    /// Whether it is the same bytes, or a solid range around them.
    pub fn covers(self, other: Self) -> bool {
        let surrounds = self.start <= other.start && other.end <= self.end;
        self == other || (self.pattern == Pattern::Solid && surrounds)
    }

    /// The smallest solid range around both.
    pub fn joined(self, other: Self) -> Self {
        let (start, end) = (self.start.min(other.start), self.end.max(other.end));
        Self { start, end, pattern: Pattern::Solid }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn region(address: u64, shape: &[usize], strides: &[isize], bytes: usize) -> Region {
        Region::new(address, &Layout::new("test", shape, strides).unwrap(), bytes)
    }

    #[test]
    fn the_same_bytes_cover_each_other_however_they_are_arranged() {
        let column = region(1000, &[6], &[4], 8);
        assert!(region(1160, &[6], &[-4], 8).covers(column));
        assert!(region(1000, &[3, 2], &[4, 12], 8).covers(column));
        assert!(region(1000, &[6, 2], &[8, 1], 4).covers(column));
    }

    #[test]
    fn other_bytes_between_the_same_ends_do_not() {
        assert!(!region(0, &[2, 2], &[4, 1], 4).covers(region(0, &[2, 2], &[3, 2], 4)));
        assert!(!region(0, &[4], &[1], 4).covers(region(0, &[2], &[1], 12)));
    }
}
