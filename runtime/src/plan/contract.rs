//! Recognises reductions whose inputs broadcast like a matrix product, and plans their tiles.

use kernsmith_abi::plan::PanelsPlan;
use kernsmith_abi::reduce::{ContractPlan, MAX_LARGE_TILE_BYTES, MAX_SMALL_TILE_BYTES, Share};
use kernsmith_abi::space::packable;
use kernsmith_abi::tuning::contract::{
    BLOCK_COST_DEPTH, BUSY_THREADS, CHEAP_SMALL_TILE_THREADS, CONTRACT_THREADS, LARGE_TILE_SIDE,
    MIN_SIDE, SMALL_TILE_COST_PERCENT, SMALL_TILE_SIDE, SPLIT_COST_DEPTH, TILE_DEPTH,
};
use kernsmith_abi::tuning::reduce::PARTIALS_PER_THREAD;
use kernsmith_abi::{Entry, Traits};

use super::nest::MAX_NARROW;
use super::share::{Sharing, Team, word_bytes};
use super::{Launch, Nest, PlanBlock, Target};

/// The places of the dimensions that the kernel names.
pub(super) const DEPTH: usize = 0;
pub(super) const ROWS: usize = 1;
pub(super) const COLUMNS: usize = 2;

/// Two kept dimensions along which no input moves both ways, and some input moves each way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sides {
    pub rows: usize,
    pub columns: usize,
}

impl Sides {
    /// The largest such pair. The first input that moves along either follows the rows.
    pub(super) fn find(nest: &Nest) -> Option<Self> {
        let pairs = nest
            .kept_dims()
            .flat_map(|rows| nest.kept_dims().map(move |columns| Self { rows, columns }));
        let extents = |sides: &Self| (nest.extents[sides.rows], nest.extents[sides.columns]);
        let valid = pairs.filter(|sides| {
            let all = (1 << nest.inputs) - 1;
            let (down, across) =
                (all & !nest.repeated_along(sides.rows), all & !nest.repeated_along(sides.columns));
            down & across == 0 && across != 0 && down.trailing_zeros() < across.trailing_zeros()
        });
        valid.max_by_key(|sides| {
            let (rows, columns) = extents(sides);
            (rows.min(columns), rows * columns)
        })
    }

    /// Whether tiles of `side` would be at least as full as one of [`MIN_SIDE`] whole rows.
    pub(super) fn fill(self, nest: &Nest, side: usize) -> bool {
        let filled = |dim: usize| nest.extents[dim].min(side as u64) as usize;
        filled(self.rows) * filled(self.columns) >= MIN_SIDE * side
    }
}

/// One of the compiled tiles.
#[derive(Clone, Copy)]
struct Shape {
    entry: Entry,
    side: usize,
    threads: usize,
    /// The inputs that come through panels, as a mask.
    panels: u64,
    max_bytes: usize,
    cost_percent: usize,
}

impl Shape {
    fn all(inputs: usize, cheap: bool) -> [Self; 3] {
        let large = |entry, panels| Self {
            entry,
            side: LARGE_TILE_SIDE,
            threads: CONTRACT_THREADS,
            panels,
            max_bytes: MAX_LARGE_TILE_BYTES,
            cost_percent: 100,
        };
        let small = Self {
            entry: Entry::ContractSmall,
            side: SMALL_TILE_SIDE,
            threads: if cheap { CHEAP_SMALL_TILE_THREADS } else { CONTRACT_THREADS },
            panels: (1 << inputs) - 1,
            max_bytes: MAX_SMALL_TILE_BYTES,
            cost_percent: SMALL_TILE_COST_PERCENT * (inputs - 1),
        };
        [small, large(Entry::ContractLarge, 3), large(Entry::ContractLast, 3 << (inputs - 2))]
    }

    fn shared_bytes(&self, nest: &Nest, target: &Target) -> usize {
        let panels = nest.inputs().iter().enumerate().filter(|(k, _)| self.panels >> k & 1 != 0);
        let stage: usize =
            panels.map(|(_, input)| TILE_DEPTH * (self.side + 4) * input.bytes).sum();
        (2 * stage).max(64 * 65 * word_bytes(target))
    }

    fn suits(&self, nest: &Nest, sides: Sides, target: &Target) -> bool {
        let dims = nest.reduced_dims().chain([sides.rows, sides.columns]);
        let constant = dims.fold(u64::MAX, |mask, dim| mask & nest.repeated_along(dim));
        target.tries(self.entry, sides.fill(nest, SMALL_TILE_SIDE))
            && constant | self.panels == (1 << nest.inputs) - 1
            && nest
                .inputs()
                .iter()
                .all(|input| packable(input.bytes) && input.bytes <= self.max_bytes)
            && target.accumulator_bytes <= self.max_bytes
            && self.shared_bytes(nest, target) <= target.max_shared_bytes
    }

    /// The splits that take the least time, and that time in arbitrary units.
    fn best_splits(&self, tiles: u64, depth: u64, target: &Target) -> (f64, u64) {
        let time = |splits: u64| {
            let blocks = ((tiles * splits).div_ceil(target.multiprocessors) as f64)
                .max(BUSY_THREADS as f64 / self.threads as f64);
            let own = (depth / splits) as f64 + BLOCK_COST_DEPTH as f64;
            let combined = (splits - 1).min(2 * PARTIALS_PER_THREAD as u64) as f64;
            let shared =
                if splits > 1 { SPLIT_COST_DEPTH as f64 * (blocks + combined / 2.0) } else { 0.0 };
            (blocks * own + shared) * (self.side * self.side * self.cost_percent) as f64
        };
        let most = depth.div_ceil(TILE_DEPTH as u64);
        let candidates = [1, 2, 4, 8].map(|blocks| blocks * target.multiprocessors / tiles);
        let splits =
            candidates.into_iter().chain([2, 4, 8]).filter(|splits| (2..=most).contains(splits));
        splits
            .map(|splits| (time(splits), splits))
            .fold((time(1), 1), |best, it| if it < best { it } else { best })
    }
}

pub(super) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    if !target.entries.contains(Entry::ContractSmall) || nest.reduced == 0 {
        return None;
    }
    let sides = Sides::find(nest)?;
    // The kernel counts steps in 32 bits. So does the grid count the batch.
    let count = Some(nest.size(nest.reduced_dims())).filter(|&count| count <= MAX_NARROW)?;
    let along = |dim: usize, shape: &Shape| nest.extents[dim].div_ceil(shape.side as u64);
    let batch =
        nest.size(nest.kept_dims()) / nest.extents[sides.rows] / nest.extents[sides.columns];
    let shapes = Shape::all(nest.inputs, target.traits.has(Traits::CHEAP))
        .into_iter()
        .filter(|shape| shape.suits(nest, sides, target));
    let rated = shapes.map(|shape| {
        let (row_tiles, column_tiles) = (along(sides.rows, &shape), along(sides.columns, &shape));
        (
            shape.best_splits(batch * row_tiles * column_tiles, count, target),
            shape,
            row_tiles,
            column_tiles,
        )
    });
    let ((_, splits), shape, row_tiles, column_tiles) =
        rated.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;

    if !target.traits.has(Traits::KEEPS_ORDER) {
        let longest = nest.reduced_dims().rev().max_by_key(|&dim| nest.extents[dim])?;
        nest.move_inward(longest, DEPTH);
    }

    nest.move_inward(sides.rows, ROWS);
    nest.move_inward(sides.columns + usize::from(sides.columns < sides.rows), COLUMNS);

    let depth_tiles = nest.extents[DEPTH].div_ceil(TILE_DEPTH as u64);
    let reason = "the inputs broadcast like a matrix product";
    let mut launch =
        Launch::new(shape.entry, reason, batch * row_tiles * column_tiles, shape.threads);
    launch.shared_bytes = shape.shared_bytes(nest, target);
    let sharing = Sharing {
        team: Team { size: 1, pitch: shape.threads },
        steps: count / nest.extents[DEPTH] * depth_tiles,
        grain: 1,
        splits,
        accumulators: shape.side * shape.side / shape.threads,
        count,
    };
    let share = sharing.settle(nest, target, &mut launch);
    let share = Share { reduced_rank: nest.reduced as i32 + 2, ..share };
    let contract = ContractPlan {
        depth_tiles: depth_tiles as i64,
        row_tiles: row_tiles as u32,
        column_tiles: column_tiles as u32,
        ..layouts(nest)
    };
    PanelsPlan::write(block, &share, &contract, nest.narrow_loops().with_counter());
    Some(launch)
}

/// Which way each operand lies in memory.
fn layouts(nest: &Nest) -> ContractPlan {
    let output = nest.outputs()[0].strides.map(i64::unsigned_abs);
    let mut plan = ContractPlan {
        transposed_outputs: (output[ROWS] < output[COLUMNS]).into(),
        ..Default::default()
    };
    for (k, input) in nest.inputs().iter().enumerate() {
        let side = if input.strides[COLUMNS] != 0 { COLUMNS } else { ROWS };
        let (across, down) =
            (input.strides[side].unsigned_abs(), input.strides[DEPTH].unsigned_abs());
        let depth_major = down != 0 && (across == 0 || down < across);
        plan.column_inputs |= u32::from(side == COLUMNS) << k;
        plan.depth_major |= u32::from(depth_major) << k;
        plan.packed |= u32::from(input.packs_along(if depth_major { DEPTH } else { side }, 4)) << k;
    }
    plan
}
