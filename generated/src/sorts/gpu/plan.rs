//! Grids and scratch for a sort, from what the host knows: sizes, but never the offsets' values.

use kernsmith_abi::tuning::sort::*;

use crate::sorts::call::{Bounds, Problem};

const RADIX: usize = 256;
pub const CONTROL_BYTES: usize = 48;
const LONG_SEGMENT_BYTES: usize = 32;

/// The launch that checks the offsets and sorts each segment that fits in a block.
pub struct Short {
    pub items: usize,
    pub blocks: usize,
    pub work_per_block: usize,
}

impl Short {
    pub fn new(problem: &Problem, multiprocessors: usize) -> Self {
        let &Problem { length, segments, bounds, .. } = problem;
        // Fewer keys for each thread finish sooner, and waste less on tiny segments.
        let few_fit = length <= SHORT_THREADS * FEW_ITEMS;
        let only_many_fit = !few_fit && length <= SHORT_THREADS * MANY_ITEMS;
        let tiny = length < segments.saturating_mul(MANY_ITEMS_MEAN);
        let items = if few_fit || tiny && !only_many_fit { FEW_ITEMS } else { MANY_ITEMS };

        let (work, per_round) = match bounds {
            Bounds::Rows { length } => (segments, (SHORT_THREADS / length.div_ceil(items)).max(1)),
            Bounds::Offsets(_) => (length + segments * SEGMENT_WORK, SHORT_THREADS * items),
        };
        let rounds = work.div_ceil(per_round).max(1);
        let rounds_per_block = rounds.div_ceil(multiprocessors * SHORT_BLOCKS);
        let (blocks, work_per_block) =
            (rounds.div_ceil(rounds_per_block), rounds_per_block * per_round);
        Self { items, blocks, work_per_block }
    }

    /// The most segments that can be too long for it.
    pub fn most_long_segments(&self, problem: &Problem) -> usize {
        let capacity = SHORT_THREADS * self.items;
        match problem.bounds {
            Bounds::Rows { length } if length <= capacity => 0,
            _ => problem.segments.min(problem.length / (capacity + 1)),
        }
    }
}

/// The radix passes over the long segments.
pub struct Radix {
    pub long_segments: usize,
    pub tile_keys: usize,
    pub tiles: usize,
    pub state_bytes: usize,
}

impl Radix {
    pub fn new(length: usize, long_segments: usize, key_bytes: usize, value_bytes: usize) -> Self {
        let tile_keys = RADIX_THREADS * radix_items(key_bytes, value_bytes);
        Self { long_segments, tile_keys, tiles: length / tile_keys + long_segments, state_bytes: 8 }
    }

    /// Reserves its control block, list, histograms, and the tiles' segments and states.
    pub fn reserve(&self, scratch: &mut Scratch, key_bytes: usize) -> [u64; 5] {
        [
            CONTROL_BYTES,
            self.long_segments * LONG_SEGMENT_BYTES,
            self.long_segments * key_bytes * RADIX * size_of::<u64>(),
            self.tiles * size_of::<u32>(),
            self.tiles * RADIX * self.state_bytes,
        ]
        .map(|bytes| scratch.reserve(bytes))
    }
}

/// Hands out consecutive, aligned parts of a call's scratch.
pub struct Scratch {
    pub end: u64,
}

impl Scratch {
    pub fn reserve(&mut self, bytes: usize) -> u64 {
        let address = self.end;
        self.end += bytes.next_multiple_of(256) as u64;
        address
    }
}
