//! Cuts a product into the pieces that should take the least time.

use kernsmith_abi::Traits;
use kernsmith_abi::tensor::{
    ACCESS_ALIGNED, BOX_SIDE, MAX_HOPPER_WIDTH, PATCH_BYTES, PATCH_ROWS, RING_BYTES,
    TENSOR_LINE_BYTES, TENSOR_ROWS, TURN_WIDTH, TensorPlan,
};
use kernsmith_abi::tuning::tensor::{
    BOX_CYCLES, COSTLY_PATCH_CYCLES, MAX_SPLIT_BYTES, PATCH_CYCLES, PIECE_CYCLES, SPLIT_CYCLES,
    SPLIT_FAN_IN, TENSOR_RESIDENT_BLOCKS, WARPS_STEP_CYCLES,
};

use super::{COLUMNS, DEPTH, Nest, ROWS, Target, packs_results};

/// The patches down a tile.
pub(super) const STRIPS: usize = TENSOR_ROWS / PATCH_ROWS;
const BOX: u64 = BOX_SIDE as u64;

/// A product, before it is cut into pieces.
pub(super) struct Work<'a> {
    target: &'a Target,
    rows: u64,
    columns: u64,
    batch: u64,
    pub depth_tiles: u64,
    pub steps: u64,
    pub packs_results: bool,
    is_aligned: bool,
    patch_columns: u64,
}

/// One way to cut it.
pub(super) struct Cut {
    cycles: u64,
    pub width: u64,
    pub takes_turns: bool,
    pub splits: u64,
    pub pieces: u64,
    /// The patches of partial sums.
    pub partials: u64,
}

impl<'a> Work<'a> {
    /// Of an arranged nest, whose `results` each add `count` products.
    pub(super) fn new(
        nest: &Nest,
        layouts: &TensorPlan,
        count: u64,
        results: u64,
        target: &'a Target,
    ) -> Self {
        let [depth, rows, columns] = [DEPTH, ROWS, COLUMNS].map(|dim| nest.extents[dim]);
        let factor_bytes = nest.inputs()[0].bytes;
        let sum_bytes = factor_bytes.max(size_of::<f32>());
        let depth_tiles = depth.div_ceil((TENSOR_LINE_BYTES / factor_bytes) as u64);
        Self {
            target,
            rows,
            columns,
            batch: results / rows / columns,
            depth_tiles,
            steps: count / depth * depth_tiles,
            packs_results: packs_results(nest, sum_bytes),
            is_aligned: layouts.access == [ACCESS_ALIGNED; 2],
            patch_columns: (PATCH_BYTES / PATCH_ROWS / sum_bytes) as u64,
        }
    }

    pub(super) fn for_warps(&self) -> Option<Cut> {
        let blocks = self.target.multiprocessors * TENSOR_RESIDENT_BLOCKS as u64;
        let step = WARPS_STEP_CYCLES[usize::from(!self.is_aligned)];
        self.split(2 * self.patch_columns, step, 4, blocks)
    }

    pub(super) fn for_hopper(&self) -> Option<Cut> {
        let (most, blocks) = (MAX_HOPPER_WIDTH as u64 / BOX, self.target.multiprocessors);
        let together = |boxes: u64| self.split(boxes * BOX, self.step_cycles(boxes), boxes, blocks);
        match self.target.forced.tile_bytes {
            Some(bytes) if bytes >= RING_BYTES => Some(self.in_turns()),
            Some(bytes) => {
                together((1..=most).rfind(|boxes| ring_stage(boxes * BOX) <= bytes).unwrap_or(1))
            }
            None => {
                let cuts = (1..=most.min(self.columns.div_ceil(BOX))).filter_map(together);
                let in_turns = self.target.forced.splits.is_none().then(|| self.in_turns());
                cuts.chain(in_turns).min_by_key(|cut| cut.cycles)
            }
        }
    }

    fn tiles(&self, width: u64) -> u64 {
        self.batch * self.rows.div_ceil(TENSOR_ROWS as u64) * self.columns.div_ceil(width)
    }

    /// Those of a step of `wgmma`, for a tile that is `boxes` wide.
    fn step_cycles(&self, boxes: u64) -> u64 {
        let row_boxes = self.rows.min(TENSOR_ROWS as u64).div_ceil(BOX);
        ((row_boxes + boxes) * BOX_CYCLES[0]).max(boxes * BOX_CYCLES[1])
    }

    fn patch_cycles(&self) -> u64 {
        let is_costly = self.target.traits.has(Traits::COSTLY_EPILOGUE);
        PATCH_CYCLES[usize::from(!self.packs_results)] + u64::from(is_costly) * COSTLY_PATCH_CYCLES
    }

    /// Each group of warps takes every other tile, so an epilogue may last as long as a tile's steps.
    fn in_turns(&self) -> Cut {
        let (width, boxes) = (TURN_WIDTH as u64, TURN_WIDTH as u64 / BOX);
        let steps = self.steps * self.step_cycles(boxes);
        let epilogue = PIECE_CYCLES + 2 * boxes * self.patch_cycles();
        let pieces = self.tiles(width);
        let later = pieces.div_ceil(self.target.multiprocessors) - 1;
        let cycles = later
            .saturating_mul(steps.max((steps + epilogue) / 2))
            .saturating_add(steps + epilogue);
        Cut { cycles, width, takes_turns: true, splits: 1, pieces, partials: 0 }
    }

    /// The best split of tiles of `width`, of which `blocks` run at once and a warp has `patches`.
    fn split(&self, width: u64, step_cycles: u64, patches: u64, blocks: u64) -> Option<Cut> {
        let tiles = self.tiles(width);
        let cut = |wanted: u64| {
            let steps = self.steps.div_ceil(wanted.max(1));
            let splits = self.steps.div_ceil(steps);
            let join =
                |nodes: u64| SPLIT_CYCLES[0] + SPLIT_CYCLES[1] * nodes.min(SPLIT_FAN_IN as u64);
            let patch = self.patch_cycles() + levels(splits).map(join).sum::<u64>();
            let piece = steps * step_cycles + PIECE_CYCLES + patches * patch;
            let (pieces, nodes) = (tiles * splits, levels(splits).sum::<u64>());
            let partials = tiles * STRIPS as u64 * (width / self.patch_columns) * nodes;
            let cycles = pieces.div_ceil(blocks).saturating_mul(piece);
            Cut { cycles, width, takes_turns: false, splits, pieces, partials }
        };
        if let Some(splits) = self.target.forced.splits {
            return Some(cut(splits));
        }
        let filling = blocks / tiles;
        let wanted = [2, 4, 8, filling / 2, filling * 3 / 4, filling];
        let splits = wanted.into_iter().filter(|splits| (2..=filling).contains(splits));
        let cuts = [1].into_iter().chain(splits).map(cut);
        cuts.filter(|cut| cut.partials * PATCH_BYTES as u64 <= MAX_SPLIT_BYTES)
            .min_by_key(|cut| cut.cycles)
    }
}

/// The bytes of a stage of `wgmma`.
pub(super) fn ring_stage(width: u64) -> usize {
    (TENSOR_ROWS + width as usize) * TENSOR_LINE_BYTES
}

/// The partial sums at each level of the tree that `Epilogue::join_splits` climbs.
pub(super) fn levels(splits: u64) -> impl Iterator<Item = u64> {
    let levels = std::iter::successors(Some(splits), |n| Some(n.div_ceil(SPLIT_FAN_IN as u64)));
    levels.take_while(|&nodes| nodes > 1)
}
