//! Cuts a loop with windows into tiles, for either device.

use std::array;

use arrayvec::ArrayVec;
use kernsmith_abi::Entry;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::plan::StencilPlan;
use kernsmith_abi::space::{Divisor, packable};
use kernsmith_abi::stencil::{
    MAX_STENCIL_BYTES, Reach, StencilTiles, TILE_AXES, WindowStage, chunk_elements,
};
use kernsmith_abi::tuning::elementwise::HOST_TASK_ELEMENTS;
use kernsmith_abi::tuning::stencil::{
    HOST_TILE, MIN_DEEP_TILES, ROW_PREFERENCE, ROW_THREADS, STENCIL_ELEMENTS_PER_THREAD,
    STENCIL_THREADS, TURNS,
};

use super::host::{Pass, Passes};
use super::nest::MAX_NARROW;
use super::{Launch, Nest, PlanBlock, Target};

const WARP: u64 = 32;

/// An input that is a window.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub operand: usize,
    pub reach: Reach,
    pub border: i32,
}

/// What a nest does not say. That is in C order, and its first `dims` dimensions are the windows'.
pub(crate) struct Job<'a> {
    pub dims: usize,
    pub windows: &'a [Window],
    pub is_dense: bool,
}

/// A number for each axis of a tile. The batch follows the windows' axes, and any others are one.
type Sides = [u64; TILE_AXES];

pub(crate) fn on_gpu(job: &Job, nest: &Nest, target: &Target, block: &mut PlanBlock) -> Launch {
    let (extents, march) = (job.extents(nest), job.dims - 1);
    let each: Sides =
        array::from_fn(|axis| if axis == march { STENCIL_ELEMENTS_PER_THREAD as u64 } else { 1 });
    let wanted: Sides = array::from_fn(|axis| extents[axis].div_ceil(each[axis]));

    // Rows get no more than their share of threads at first, and then any that are left.
    let (mut threads, mut left) = ([1; TILE_AXES], STENCIL_THREADS as u64);
    for axis in 0..=job.dims {
        let most = if axis == 0 { row_threads(wanted[0], ROW_THREADS[march]) } else { left };
        threads[axis] = wanted[axis].min(most).next_power_of_two();
        left /= threads[axis];
    }
    threads[0] *= left;

    let budget = target.forced.tile_bytes.unwrap_or(MAX_STENCIL_BYTES).min(MAX_STENCIL_BYTES);
    let shallow: Sides = array::from_fn(|axis| threads[axis] * each[axis]);
    let mut deep = shallow;
    deep[march] *= TURNS[march];
    let deep_tiles = nest.size(0..nest.rank) / deep.iter().product::<u64>();
    let is_large = deep_tiles >= MIN_DEEP_TILES * target.multiprocessors;
    let is_deep = target.forced.splits.map_or(is_large, |splits| splits > 1)
        && job.bytes(nest, deep) <= budget;
    let sides = job.fit(nest, if is_deep { deep } else { shallow }, budget);
    let tiles = job.write(nest, sides, threads, target.forced.wide_indices, block);
    let launch = Launch::new(Entry::Stencil, "the body takes windows", tiles, STENCIL_THREADS);
    Launch { shared_bytes: job.bytes(nest, sides), ..launch }
}

pub(crate) fn on_host(job: &Job, nest: &Nest, block: &mut PlanBlock) -> Passes {
    let start =
        array::from_fn(|axis| HOST_TILE[if axis < job.dims { axis } else { TILE_AXES - 1 }]);
    let sides = job.fit(nest, start, MAX_STENCIL_BYTES);
    let tasks = job.write(nest, sides, [1; TILE_AXES], true, block);
    let grain = (HOST_TASK_ELEMENTS as u64).div_ceil(sides.iter().product());
    let (main, reason) = (Pass { schedule: 0, tasks, grain }, "the body takes windows");
    Passes { name: "host stencil", reason, main, combining_tasks: 0, scratch_bytes: 0 }
}

/// Of a warp up to `most` threads along a row, the number that idles fewest, or nearly.
fn row_threads(wanted: u64, most: u64) -> u64 {
    let halves =
        std::iter::successors(Some(most), |&threads| (threads > WARP).then_some(threads / 2));
    // A narrow tile has more halo for each element.
    halves
        .min_by_key(|&threads| wanted.div_ceil(threads).saturating_mul(threads + WARP / 4))
        .unwrap_or(most)
}

impl Job<'_> {
    fn extents(&self, nest: &Nest) -> Sides {
        let mut extents = [1; TILE_AXES];
        extents[..self.dims].copy_from_slice(&nest.extents[..self.dims]);
        extents[self.dims] = nest.size(self.dims..nest.rank);
        extents
    }

    fn bytes_of(nest: &Nest, window: &Window, sides: Sides) -> usize {
        window.reach.bytes(sides.map(|side| side as usize), nest.operands[window.operand].bytes)
    }

    fn bytes(&self, nest: &Nest, sides: Sides) -> usize {
        self.windows.iter().map(|window| Self::bytes_of(nest, window, sides)).sum()
    }

    /// Cuts a tile down to the loop, and until its copies take `budget` or it is one element.
    fn fit(&self, nest: &Nest, mut sides: Sides, budget: usize) -> Sides {
        sides
            .iter_mut()
            .zip(self.extents(nest))
            .for_each(|(side, extent)| *side = extent.min(*side));
        while self.bytes(nest, sides) > budget {
            // Cutting the batch adds no halo.
            let length = |&axis: &usize| {
                (axis == self.dims, sides[axis] * if axis == 0 { 1 } else { ROW_PREFERENCE })
            };
            let Some(axis) = (0..TILE_AXES).filter(|&axis| sides[axis] > 1).max_by_key(length)
            else {
                break;
            };
            sides[axis] = sides[axis].next_power_of_two() / 2;
        }
        sides
    }

    /// Writes the plan, and returns the number of tiles.
    fn write(
        &self,
        nest: &Nest,
        sides: Sides,
        threads: Sides,
        is_wide: bool,
        block: &mut PlanBlock,
    ) -> u64 {
        let (extents, march) = (self.extents(nest), self.dims - 1);
        let counts: Sides = array::from_fn(|axis| extents[axis].div_ceil(sides[axis]));
        let tiles = StencilTiles {
            extents: extents.map(|extent| extent as i64),
            // Only the host has so many tiles, and it divides by the extent itself.
            counts: array::from_fn(|axis| Divisor::new(counts[axis], counts[axis] > MAX_NARROW)),
            sides: sides.map(|side| side as i32),
            threads_log: threads.map(|threads| threads.ilog2() as i32),
            is_dense: self.is_dense.into(),
            turns: sides[march].div_ceil(threads[march] * STENCIL_ELEMENTS_PER_THREAD as u64)
                as i32,
        };

        let mut stages: ArrayVec<_, MAX_PARAMS> =
            nest.operands.iter().map(|_| WindowStage::default()).collect();
        let mut offset = 0;
        for window @ &Window { operand, reach, border } in self.windows {
            let bytes = nest.operands[operand].bytes;
            let mut padded: [usize; TILE_AXES] =
                array::from_fn(|axis| reach.padded(axis, sides[axis] as usize, bytes));
            let pitches =
                array::from_fn(|axis| (padded[..=axis].iter().product::<usize>() * bytes) as i32);
            let chunk = chunk_elements(bytes);
            let is_packed = packable(bytes)
                && sides[0].is_multiple_of(chunk as u64)
                && nest.operands[operand].packs_along(0, chunk);
            padded[0] /= chunk;
            stages[operand] = WindowStage {
                offset: offset as i32,
                border,
                radius: reach.radius as i32,
                chunks: padded.iter().product::<usize>() as i32,
                is_packed: is_packed.into(),
                halo: array::from_fn(|axis| reach.halo(axis, bytes) as i32),
                sides: array::from_fn(|axis| padded[axis] as i32),
                reciprocals: array::from_fn(|axis| (1 << 31) / padded[axis] as u32 + 1),
                pitches,
            };
            offset += Self::bytes_of(nest, window, sides);
        }
        StencilPlan::write(block, &tiles, nest.loops(is_wide), stages.iter());
        counts.iter().product()
    }
}
