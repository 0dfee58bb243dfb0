//! Grids and scratch for a sort, from what the host knows: sizes, but never the offsets' values.

use kernsmith::Launch;
use kernsmith_abi::sort::{Control, LongSegment, RADIX};
use kernsmith_abi::tuning::sort::*;

use super::job::Job;
use crate::sorts::call::{Bounds, Problem};

pub const CONTROL_BYTES: usize = size_of::<Control>();

fn launch(blocks: usize, threads: usize) -> Launch {
    Launch::new(blocks.max(1) as u32, threads as u32)
}

/// For a kernel that strides through `count` items.
pub fn strided(count: usize, multiprocessors: usize) -> Launch {
    launch(count.div_ceil(SHORT_THREADS).min(multiprocessors * SHORT_BLOCKS), SHORT_THREADS)
}

/// The one launch that sorts by counting, if the problem is small enough for it.
pub fn tiny(problem: &Problem) -> Option<Launch> {
    let few_offsets =
        matches!(problem.bounds, Bounds::Rows { .. }) || problem.segments < TINY_THREADS;
    (problem.length <= TINY_KEYS && few_offsets)
        .then(|| launch((problem.length * TINY_LANES).div_ceil(TINY_THREADS), TINY_THREADS))
}

/// The launch that checks the offsets and sorts each segment that fits in a block.
pub struct Short {
    pub launch: Launch,
    pub items: usize,
    pub work_per_block: usize,
    /// The most segments that can be too long for it.
    pub long_segments: usize,
}

impl Short {
    pub fn new(problem: &Problem, multiprocessors: usize) -> Self {
        let &Problem { length, segments, bounds, .. } = problem;
        let few = length < segments.saturating_mul(MANY_ITEMS_MEAN);
        let items = if few { FEW_ITEMS } else { MANY_ITEMS };
        let capacity = SHORT_THREADS * items;

        let (work, per_round, long_segments) = match bounds {
            Bounds::Rows { length } if length > capacity => (segments, 1, segments),
            Bounds::Rows { length } => (segments, SHORT_THREADS / length.div_ceil(items), 0),
            Bounds::Offsets(_) => {
                (length + segments * SEGMENT_WORK, capacity, segments.min(length / (capacity + 1)))
            }
        };
        let rounds = work.div_ceil(per_round).max(1);
        let rounds_per_block =
            rounds.div_ceil((multiprocessors * SHORT_BLOCKS).min(segments.max(1)));
        let launch = launch(rounds.div_ceil(rounds_per_block), SHORT_THREADS);
        Self { launch, items, work_per_block: rounds_per_block * per_round, long_segments }
    }
}

/// The radix passes over the long segments.
pub struct Radix {
    pub multiprocessors: usize,
    pub length: usize,
    pub long_segments: usize,
    pub key_bytes: usize,
    pub value_bytes: usize,
}

impl Radix {
    pub fn histogram(&self) -> Launch {
        launch(self.tiles().min(HISTOGRAM_BLOCKS * self.multiprocessors), HISTOGRAM_THREADS)
    }

    pub fn pass(&self) -> Launch {
        let tile_bytes = self.tile_capacity() * (self.key_bytes + self.value_bytes);
        launch(self.tiles().min(RADIX_BLOCKS * self.multiprocessors), RADIX_THREADS)
            .shared_bytes(tile_bytes as u32)
    }

    /// Gives `job` all that the passes need, with the control block first in `scratch`.
    pub fn prepare(&self, job: &mut Job, scratch: &mut Scratch) {
        let &Self { length, long_segments, key_bytes, value_bytes, .. } = self;
        job.tile_keys = self.tile_keys() as u32;
        job.most_long_segments = long_segments as u64;
        job.control = scratch.reserve(CONTROL_BYTES);
        job.long_segments = scratch.reserve(long_segments * size_of::<LongSegment>());
        job.histograms = scratch.reserve(long_segments * key_bytes * RADIX * size_of::<u64>());
        job.tile_segments = scratch.reserve(self.tiles() * size_of::<u32>());
        job.tile_states = scratch.reserve(self.tiles() * RADIX * size_of::<u64>());

        // A single pass goes straight from the input to the output.
        let mut spare = |bytes| scratch.reserve(if key_bytes > 1 { length * bytes } else { 0 });
        let last_keys = if job.sorted_keys == 0 { spare(key_bytes) } else { job.sorted_keys };
        let last_values = if job.values == 0 { spare(value_bytes) } else { job.sorted_values };
        job.key_buffers = [last_keys, spare(key_bytes)];
        job.value_buffers = [last_values, spare(value_bytes)];
    }

    /// Less than a block can hold, where full tiles would leave multiprocessors idle.
    fn tile_keys(&self) -> usize {
        let share = self.length.div_ceil(self.multiprocessors);
        share.next_multiple_of(RADIX_BATCH * RADIX_THREADS).min(self.tile_capacity())
    }

    fn tile_capacity(&self) -> usize {
        RADIX_THREADS * radix_items(self.key_bytes, self.value_bytes)
    }

    /// At most. Each segment may end in a partial one.
    fn tiles(&self) -> usize {
        self.length / self.tile_keys() + self.long_segments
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
