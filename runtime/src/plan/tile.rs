//! Chooses a tile that gives every operand long runs of memory, and lays it out in shared memory.

use std::ops::Range;

use arrayvec::ArrayVec;
use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::tile::{
    MAX_TILE_ELEMENTS, MAX_TILED_OPERANDS, SECTOR_BYTES, SmallDivisor, Stage, StageRow, TILE_SLOTS,
    TileSlot,
};
use kernsmith_abi::tuning::lines::OUTPUT_RUN_WEIGHT;

use super::{Nest, Operand, Target};

const CHUNK: usize = 16;
/// An input's gaps up to this size are read along with it, since they share its sectors.
const MAX_GAP_BYTES: usize = 32;
/// With more tiles than this along a dimension, a short last one hardly matters.
const MAX_BALANCED_TILES: u64 = 16;

type Dims = ArrayVec<usize, MAX_RANK>;

/// The dimension in each of a tile's slots.
pub(crate) type Slots = [Option<usize>; TILE_SLOTS];

/// A box of a nest.
#[derive(Clone, Debug)]
pub(crate) struct Tile<'a> {
    nest: &'a Nest,
    /// Each operand's dimensions, from its shortest step to its longest.
    orders: ArrayVec<Dims, MAX_TILED_OPERANDS>,
    /// The operands that pass through shared memory, as a mask.
    staged: u32,
    pub extents: [usize; MAX_RANK],
}

/// Where one operand's tile lies in shared memory.
struct Placement {
    /// The step along each dimension.
    steps: [i32; MAX_RANK],
    /// The dimensions within a run, as a mask.
    run_dims: u32,
    run_bytes: usize,
    /// The room before the first element, for negative steps.
    before: usize,
    bytes: usize,
}

impl<'a> Tile<'a> {
    /// The smallest tile that covers `dims`, unless that has too many elements.
    pub(crate) fn covering(nest: &'a Nest, staged: u32, dims: Range<usize>) -> Option<Self> {
        if nest.size(dims.clone()) > MAX_TILE_ELEMENTS as u64 {
            return None;
        }
        let orders = nest.operands.iter().map(|operand| {
            let mut dims: Dims = (0..nest.rank).filter(|&dim| operand.strides[dim] != 0).collect();
            dims.sort_unstable_by_key(|&dim| operand.strides[dim].unsigned_abs());
            dims
        });
        let extents =
            std::array::from_fn(
                |dim| if dims.contains(&dim) { nest.extents[dim] as usize } else { 1 },
            );
        Some(Self { nest, orders: orders.collect(), staged, extents })
    }

    /// Grows for as long as `rate` accepts it. Past the last doubling, it grows only where that
    /// does not lower its rating.
    pub(crate) fn grown(self, rate: impl Fn(&Self) -> Option<u32>) -> Self {
        let (nest, mut tile) = (self.nest, self);
        let rate =
            |tile: &Self| (tile.elements(0..nest.rank) <= MAX_TILE_ELEMENTS).then(|| rate(tile))?;

        let mut stuck = 0u32;
        while let Some(dim) = tile.neediest(stuck) {
            let (now, whole) = (tile.extents[dim], nest.extents[dim] as usize);
            let grown = (whole <= 3 * now && tile.resize(dim, whole, |tile| rate(tile).is_some()))
                || (whole > 2 * now && tile.resize(dim, 2 * now, |tile| rate(tile).is_some()));
            // Covering a dimension can lift a rule that held another back.
            stuck = match grown {
                true if tile.covers(dim) => 0,
                true => stuck,
                false => stuck | 1 << dim,
            };
        }
        for dim in (0..nest.rank).rev() {
            tile.top_up(dim, &rate);
        }
        tile
    }

    fn resize(&mut self, dim: usize, extent: usize, accept: impl Fn(&Self) -> bool) -> bool {
        let before = std::mem::replace(&mut self.extents[dim], extent);
        let accepted = accept(self);
        if !accepted {
            self.extents[dim] = before;
        }
        accepted
    }

    /// Adds up to three quarters to a partial dimension, then evens out its tiles.
    fn top_up(&mut self, dim: usize, rate: &impl Fn(&Self) -> Option<u32>) {
        let (now, whole) = (self.extents[dim], self.nest.extents[dim]);
        if now == 1 || self.covers(dim) {
            return;
        }
        let rating = rate(self);
        let mut larger = (5..8).rev().map(|quarters| (now * quarters / 4).min(whole as usize));
        larger.any(|extent| self.resize(dim, extent, |tile| rate(tile) >= rating));
        let tiles = whole.div_ceil(self.extents[dim] as u64);
        if tiles <= MAX_BALANCED_TILES {
            self.resize(dim, whole.div_ceil(tiles) as usize, |tile| rate(tile).is_some());
        }
    }

    /// The dimension that lengthens the shortest runs. An operand that is read many times over
    /// comes from the cache, so its runs count as that many times longer.
    fn neediest(&self, stuck: u32) -> Option<usize> {
        let open = |dim: &usize| !self.covers(*dim) && stuck >> dim & 1 == 0;
        let size = self.nest.size(0..self.nest.rank);
        let needs = self.nest.operands.iter().zip(&self.orders).enumerate().filter_map(
            |(k, (operand, order))| {
                let next = order.iter().position(open)?;
                let run: usize = order[..=next].iter().map(|&dim| self.extents[dim]).product();
                let reuse = size / order.iter().map(|&dim| self.nest.extents[dim]).product::<u64>();
                let weight = if k < self.nest.inputs { OUTPUT_RUN_WEIGHT } else { 1 };
                Some((reuse.saturating_mul((run * operand.bytes * weight) as u64), order[next]))
            },
        );
        needs.min().map(|(_, dim)| dim).or_else(|| (0..self.nest.rank).find(open))
    }

    /// Whether it has a position in `dims` for each of `threads`, and 32 bits can count its like.
    pub(crate) fn is_usable(&self, dims: Range<usize>, threads: usize, target: &Target) -> bool {
        let busy = self.elements(dims) >= threads || target.forced.entry.is_some();
        busy && self.nest.is_narrow(&self.extents)
    }

    pub(crate) fn covers(&self, dim: usize) -> bool {
        self.extents[dim] as u64 == self.nest.extents[dim]
    }

    pub(crate) fn elements(&self, dims: impl Iterator<Item = usize>) -> usize {
        dims.map(|dim| self.extents[dim]).product()
    }

    /// Those of `dims` along which the tile extends.
    pub(crate) fn extended(&self, dims: impl Iterator<Item = usize>) -> Dims {
        dims.filter(|&dim| self.extents[dim] > 1).collect()
    }

    pub(crate) fn shared_bytes(&self) -> usize {
        let staged = (0..self.orders.len()).filter(|k| self.staged >> k & 1 != 0);
        staged.map(|k| self.place(k).bytes).sum()
    }

    fn place(&self, k: usize) -> Placement {
        let operand = &self.nest.operands[k];
        let mut placement = Placement {
            steps: [0; MAX_RANK],
            run_dims: 0,
            run_bytes: operand.bytes,
            before: 0,
            bytes: 0,
        };
        let (mut span, mut in_run, mut after) = (operand.bytes, true, operand.bytes);
        for &dim in self.orders[k].iter().filter(|&&dim| self.extents[dim] > 1) {
            let stride = operand.strides[dim].unsigned_abs() as usize;
            let adjoins =
                if k < self.nest.inputs { stride <= span + MAX_GAP_BYTES } else { stride == span };
            // A step of an even number of chunks would put a column in a few banks.
            in_run &= adjoins && !stride.is_multiple_of(2 * CHUNK);
            let step = if in_run {
                stride
            } else {
                // No chunk may hold bytes of two runs.
                let least = span + CHUNK - 1;
                let step = least + stride.wrapping_sub(least) % CHUNK;
                if step.is_multiple_of(2 * CHUNK) { step + CHUNK } else { step }
            };
            let reach = (self.extents[dim] - 1) * step;
            span += reach;
            if in_run {
                placement.run_dims |= 1 << dim;
                placement.run_bytes = span;
            }
            *(if operand.strides[dim] < 0 { &mut placement.before } else { &mut after }) += reach;
            placement.steps[dim] = step as i32 * operand.strides[dim].signum() as i32;
        }
        placement.before = placement.before.next_multiple_of(CHUNK);
        placement.bytes = placement.before + (after + CHUNK - 1).next_multiple_of(CHUNK);
        placement
    }

    /// The most chunks that it takes to cover one of operand `k`'s runs.
    fn chunks(&self, k: usize, placement: &Placement) -> usize {
        let (operand, run_dims) = (&self.nest.operands[k], placement.run_dims);
        let alignment = if k < self.nest.inputs { CHUNK } else { SECTOR_BYTES };
        let moves = (0..self.nest.rank).fold(alignment as i64, |bits, dim| {
            let stride = operand.strides[dim];
            bits | match run_dims >> dim & 1 != 0 && stride > 0 {
                true if self.covers(dim) => 0,
                true => stride * self.extents[dim] as i64,
                false => stride,
            }
        });
        let grain = 1 << moves.trailing_zeros();
        let greatest_skew = operand.address as usize % grain + alignment - grain;
        (placement.run_bytes + greatest_skew).next_multiple_of(alignment) / CHUNK
    }

    /// Every operand's stage, one after another in shared memory.
    pub(crate) fn stages(&self, slots: &Slots) -> ArrayVec<Stage, MAX_TILED_OPERANDS> {
        let mut start = 0;
        let stage = |(k, operand): (usize, &Operand)| {
            let mut stage = unstaged(&operand.strides, slots);
            if self.staged >> k & 1 == 0 {
                return stage;
            }
            let placement = self.place(k);
            let chunks = self.chunks(k, &placement);
            stage.origin = (start + placement.before) as i32;
            stage.chunks = SmallDivisor::new(chunks);
            stage.total = chunks as i32;
            start += placement.bytes;
            for &dim in &self.orders[k] {
                let Some(slot) = slots.iter().position(|&held| held == Some(dim)) else { continue };
                stage.shared[slot] = placement.steps[dim];
                if placement.run_dims >> dim & 1 != 0 {
                    stage.run_slots |= 1 << slot;
                    continue;
                }
                stage.rows[stage.row_count as usize] = StageRow {
                    global: operand.strides[dim],
                    shared: placement.steps[dim],
                    slot: slot as i32,
                    extent: SmallDivisor::new(self.extents[dim]),
                };
                stage.row_count += 1;
                stage.total *= self.extents[dim] as i32;
            }
            stage
        };
        self.nest.operands.iter().enumerate().map(stage).collect()
    }

    /// Describes `slots`, with a lane for each element.
    pub(crate) fn describe(&self, slots: &Slots) -> [TileSlot; TILE_SLOTS] {
        slots.map(|dim| {
            let extent = dim.map_or(1, |dim| self.extents[dim]);
            let last = dim.map_or(1, |dim| (self.nest.extents[dim] - 1) % extent as u64 + 1);
            TileSlot {
                extent: extent as i32,
                last: last as i32,
                dim_bit: dim.map_or(0, |dim| 1 << dim),
                lanes: SmallDivisor::new(extent),
            }
        })
    }
}

/// The stage of an operand that stays in global memory.
pub(crate) fn unstaged(strides: &[i64; MAX_RANK], slots: &Slots) -> Stage {
    Stage { global: slots.map(|dim| dim.map_or(0, |dim| strides[dim])), ..Stage::default() }
}

/// Makes `nest` count tiles of `extents`.
pub(crate) fn count_tiles(nest: &mut Nest, extents: &[usize; MAX_RANK]) {
    for (dim, &extent) in extents.iter().enumerate().take(nest.rank) {
        nest.group(dim, extent as u64);
    }
}
