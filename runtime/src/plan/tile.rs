//! Chooses a tile that gives every operand long runs of memory.

use std::ops::Range;

use arrayvec::ArrayVec;
use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::tile::{
    MAX_TILE_ELEMENTS, MAX_TILED_OPERANDS, SmallDivisor, TILE_SLOTS, TileSlot,
};
use kernsmith_abi::tuning::tiles::{MAX_BALANCED_TILES, RUN_BYTES_PER_USE};

use super::{Nest, Target};

type Dims = ArrayVec<usize, MAX_RANK>;

/// The dimension in each of a tile's slots.
pub(crate) type Slots = [Option<usize>; TILE_SLOTS];

/// A box of a nest.
#[derive(Clone, Debug)]
pub(crate) struct Tile<'a> {
    pub nest: &'a Nest,
    /// Each operand's dimensions, from its shortest step to its longest.
    pub orders: ArrayVec<Dims, MAX_TILED_OPERANDS>,
    /// The operands that pass through shared memory, as a mask.
    pub staged: u32,
    pub extents: [usize; MAX_RANK],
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

    /// Grows for as long as `rate` accepts it. Past a dimension's last doubling, it grows only where
    /// that does not lower its rating. Outputs want runs `output_weight` times as long as inputs do.
    pub(crate) fn grown(self, output_weight: usize, rate: impl Fn(&Self) -> Option<u32>) -> Self {
        let (nest, mut tile) = (self.nest, self);
        let rate =
            |tile: &Self| (tile.elements(0..nest.rank) <= MAX_TILE_ELEMENTS).then(|| rate(tile))?;

        let mut stuck = 0u32;
        while let Some(dim) = tile.neediest(stuck, output_weight) {
            let (now, whole) = (tile.extents[dim], nest.extents[dim] as usize);
            let grown = (whole <= 3 * now && tile.resize(dim, whole, |tile| rate(tile).is_some()))
                || (whole > 2 * now && tile.resize(dim, 2 * now, |tile| rate(tile).is_some()));
            // Covering a dimension can lift a rule that held another back.
            stuck = match grown {
                true if tile.covers(dim) => 0,
                true => stuck,
                false => stuck | 1 << dim,
            };
            // What room is left goes to the shortest runs, before others double into it.
            if !grown && nest.reduced == 0 {
                tile.top_up(dim, &rate);
            }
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
    /// comes from the cache, so its runs count as that many times longer. But every block reads
    /// the same few lines of it, so a tile should also use each of its elements several times.
    pub(super) fn neediest(&self, stuck: u32, output_weight: usize) -> Option<usize> {
        let open = |dim: &usize| !self.covers(*dim) && stuck >> dim & 1 == 0;
        let needs = self.nest.operands.iter().zip(&self.orders).enumerate().filter_map(
            |(k, (operand, order))| {
                let next = order.iter().position(open)?;
                let run: usize = order[..=next].iter().map(|&dim| self.extents[dim]).product();
                let weight = if k < self.nest.inputs { output_weight } else { 1 };
                let need = self.uses(k).saturating_mul((run * operand.bytes * weight) as u64);
                Some((need, order[next]))
            },
        );
        let repeats =
            self.nest.inputs().iter().filter(|input| input.address != 0).filter_map(|input| {
                let dims = || (0..self.nest.rank).filter(|&dim| input.strides[dim] == 0);
                Some(((self.elements(dims()) * RUN_BYTES_PER_USE) as u64, dims().find(open)?))
            });
        needs.chain(repeats).min().map(|(_, dim)| dim).or_else(|| (0..self.nest.rank).find(open))
    }

    /// How many times over the whole nest uses each element of operand `k`.
    pub(super) fn uses(&self, k: usize) -> u64 {
        let broadcast = |&dim: &usize| self.nest.operands[k].strides[dim] == 0;
        (0..self.nest.rank).filter(broadcast).map(|dim| self.nest.extents[dim]).product()
    }

    /// The length of operand `k`'s runs, counting those that follow each other across a gap as one.
    pub(super) fn run_bytes(&self, k: usize) -> usize {
        let order = &self.orders[k];
        let within =
            order.iter().position(|&dim| !self.covers(dim)).map_or(order.len(), |at| at + 1);
        self.elements(order[..within].iter().copied()) * self.nest.operands[k].bytes
    }

    /// Whether its positions in `dims` give each of `threads` one, keep them `busy_percent` busy
    /// over all their turns, and 32 bits can count its like.
    pub(crate) fn is_usable(
        &self,
        dims: Range<usize>,
        threads: usize,
        busy_percent: usize,
        target: &Target,
    ) -> bool {
        let positions = self.elements(dims);
        let busy = positions >= threads
            && 100 * positions >= busy_percent * positions.next_multiple_of(threads);
        (busy || target.forced.entry.is_some()) && self.nest.is_narrow(&self.extents)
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

    /// Describes `slots`, with a lane for each element.
    pub(crate) fn describe(&self, slots: &Slots) -> [TileSlot; TILE_SLOTS] {
        slots.map(|dim| dim.map_or(whole_slot(1), |dim| self.slot(dim)))
    }

    pub(crate) fn slot(&self, dim: usize) -> TileSlot {
        let last = (self.nest.extents[dim] - 1) % self.extents[dim] as u64 + 1;
        TileSlot { last: last as i32, dim_bit: 1 << dim, ..whole_slot(self.extents[dim]) }
    }
}

/// A slot that is the same in every tile.
pub(crate) fn whole_slot(extent: usize) -> TileSlot {
    TileSlot {
        extent: extent as i32,
        last: extent as i32,
        dim_bit: 0,
        lanes: SmallDivisor::new(extent),
    }
}

/// Makes `nest` count tiles of `extents`.
pub(crate) fn count_tiles(nest: &mut Nest, extents: &[usize; MAX_RANK]) {
    for (dim, &extent) in extents.iter().enumerate().take(nest.rank) {
        nest.group(dim, extent as u64);
    }
}
