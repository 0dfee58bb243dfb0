//! Plans a sum of products for the tensor cores.

use kernsmith_abi::Entry;
use kernsmith_abi::plan::{HopperPlan, WarpsPlan};
use kernsmith_abi::reduce::Share;
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tensor::{
    ACCESS_ALIGNED, ACCESS_ELEMENTS, ACCESS_SKEWED, BOX_SIDE, HOPPER_THREADS, MAX_HOPPER_WIDTH,
    MAX_MAPPED_BATCH_RANK, MappedHead, PATCH_BYTES, PATCH_ROWS, RESULT_PACK_BYTES, RING_ALIGNMENT,
    RING_BYTES, TENSOR_LINE_BYTES, TENSOR_ROWS, TENSOR_THREADS, TensorPlan,
};
use kernsmith_abi::tuning::tensor::{
    BOX_CYCLES, MAX_SPLIT_BYTES, MIN_TILE_RESULTS, PATCH_CYCLES, PIECE_CYCLES, SPLIT_CYCLES,
    SPLIT_FAN_IN, TENSOR_RESIDENT_BLOCKS, TENSOR_STAGES, WARPS_STEP_CYCLES,
};

use super::contract::{COLUMNS, DEPTH, ROWS, Sides};
use super::nest::MAX_NARROW;
use super::{Launch, Nest, Operand, PlanBlock, Target};

const BATCH: usize = COLUMNS + 1;
const STRIPS: usize = TENSOR_ROWS / PATCH_ROWS;
/// The ring, its alignment, a patch for each warp, and the barriers.
const HOPPER_SHARED_BYTES: usize = RING_BYTES + RING_ALIGNMENT + STRIPS * PATCH_BYTES + 128;
/// The limit of a tensor map's strides.
const MAX_MAPPED_STRIDE: i64 = 1 << 40;

/// The rows and columns of a product that suits the tensor cores, or else why it does not.
pub(crate) fn sides(nest: &Nest, target: &Target) -> Result<Sides, &'static str> {
    if !target.entries.contains(Entry::Tensor) {
        return Err("they need a GPU, and code, of compute capability 8.0 or later");
    }
    let sides = Sides::find(nest).filter(|_| nest.reduced > 0);
    let sides = sides.ok_or("the inputs do not broadcast like a product of matrices")?;
    let [rows, columns] = [sides.rows, sides.columns].map(|dim| contiguous_instead(nest, dim));
    let sides = Sides { rows, columns };
    let filled = |dim: usize| nest.extents[dim].min(TENSOR_ROWS as u64);
    let fills = filled(sides.rows) * filled(sides.columns) >= MIN_TILE_RESULTS;
    if !target.tries(Entry::Tensor, fills) && !target.tries(Entry::TensorHopper, fills) {
        return Err("the matrices have too few results to fill a tile");
    }
    // The kernels count depths, rows, columns and pieces in 32 bits.
    let [rows, columns] = [sides.rows, sides.columns].map(|dim| nest.extents[dim]);
    let batch = nest.size(nest.kept_dims()) / rows / columns;
    let tiles = batch * rows.div_ceil(32) * columns.div_ceil(32);
    if [nest.size(nest.reduced_dims()), rows, columns, tiles].iter().any(|&n| n > MAX_NARROW / 2) {
        return Err("the product has more than 2^30 depths, rows, columns or tiles");
    }
    Ok(sides)
}

/// `dim`, unless the input that moves along it alone is contiguous along another such that is not
/// far shorter. A long batch against one matrix would otherwise be read an element at a time.
fn contiguous_instead(nest: &Nest, dim: usize) -> usize {
    let suits = |&other: &usize| {
        nest.repeated_along(other) == nest.repeated_along(dim)
            && nest.inputs().iter().any(|input| input.is_contiguous_along(other))
            && 8 * nest.extents[other].min(TENSOR_ROWS as u64)
                >= nest.extents[dim].min(TENSOR_ROWS as u64)
    };
    nest.kept_dims().find(suits).unwrap_or(dim)
}

pub(super) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let sides = sides(nest, target).ok()?;
    let count = nest.size(nest.reduced_dims());
    let results = nest.size(nest.kept_dims());
    let layouts = arrange(nest, sides)?;
    let sum_bytes = nest.inputs()[0].bytes.max(size_of::<f32>());
    let depth_tiles =
        nest.extents[DEPTH].div_ceil((TENSOR_LINE_BYTES / nest.inputs()[0].bytes) as u64);
    let work = Work {
        row_tiles: nest.extents[ROWS].div_ceil(TENSOR_ROWS as u64),
        columns: nest.extents[COLUMNS],
        batch: results / nest.extents[ROWS] / nest.extents[COLUMNS],
        steps: count / nest.extents[DEPTH] * depth_tiles,
        patch_columns: (PATCH_BYTES / PATCH_ROWS / sum_bytes) as u64,
    };

    let is_mapped = target.tries(Entry::TensorHopper, true) && can_map(nest, &layouts);
    let cut = match is_mapped {
        true => work.for_hopper(nest.extents[ROWS], target)?,
        false => {
            let blocks = target.multiprocessors * TENSOR_RESIDENT_BLOCKS as u64;
            let step = WARPS_STEP_CYCLES[usize::from(layouts.access != [ACCESS_ALIGNED; 2])];
            work.split(2 * work.patch_columns, step, 4, blocks, target)?
        }
    };
    let (mut launch, stages) =
        if is_mapped { hopper_launch(&cut, target) } else { warps_launch(&cut, target) };
    launch.scratch_bytes = (cut.partials * PATCH_BYTES as u64) as usize;
    launch.counter_bytes = cut.partials as usize * size_of::<u32>();

    let pack = RESULT_PACK_BYTES / sum_bytes;
    let packed_outputs = Nest::lanes(nest.outputs(), 1).is_some()
        && nest.outputs().iter().all(|output| output.packs_along(COLUMNS, pack));
    let share = Share {
        results: results as i64,
        steps: work.steps as i64,
        steps_per_split: work.steps.div_ceil(cut.splits) as i64,
        count: count as i64,
        first_result: nest.first_result,
        reduced_rank: nest.reduced as i32 + 2,
        packed_outputs: packed_outputs.into(),
        ..Share::default()
    };
    let tensor = TensorPlan {
        pieces: cut.pieces as u32,
        splits: cut.splits as u32,
        tree_nodes: levels(cut.splits).sum::<u64>() as u32,
        row_tiles: work.row_tiles as u32,
        column_tiles: work.columns.div_ceil(cut.width) as u32,
        depth_tiles: depth_tiles as u32,
        width: cut.width as u32,
        stages: stages as u32,
        ..layouts
    };
    let loops = nest.narrow_loops().with_counter();
    match is_mapped {
        true => {
            HopperPlan::write(block, &MappedHead { share, tensor, ..Default::default() }, loops)
        }
        false => WarpsPlan::write(block, &share, &tensor, loops),
    }
    Some(launch)
}

/// Puts the dimensions where the kernels expect them, and says how each input lies.
fn arrange(nest: &mut Nest, Sides { mut rows, mut columns }: Sides) -> Option<TensorPlan> {
    let step = |dim: usize| nest.outputs()[0].strides[dim].unsigned_abs();
    if step(rows) < step(columns) {
        (rows, columns) = (columns, rows);
    }
    let longest = nest.reduced_dims().rev().max_by_key(|&dim| nest.extents[dim])?;
    nest.move_inward(longest, DEPTH);
    nest.move_inward(rows, ROWS);
    nest.move_inward(columns + usize::from(columns < rows), COLUMNS);

    let row_input = (nest.inputs()[0].strides[ROWS] == 0).into();
    let mut plan = TensorPlan { row_input, ..Default::default() };
    for (k, input) in nest.inputs().iter().enumerate() {
        let depth_major = input.is_contiguous_along(DEPTH)
            || input.strides[DEPTH].unsigned_abs() < input.strides[side_of(input)].unsigned_abs()
                && !input.is_contiguous_along(side_of(input));
        let along = if depth_major { DEPTH } else { side_of(input) };
        plan.depth_major[k] = depth_major.into();
        plan.access[k] = match input.is_contiguous_along(along) {
            true if input.has_aligned_rows(Some(along), WIDE_BYTES) => ACCESS_ALIGNED,
            true => ACCESS_SKEWED,
            false => ACCESS_ELEMENTS,
        };
    }
    Some(plan)
}

fn side_of(input: &Operand) -> usize {
    if input.strides[ROWS] != 0 { ROWS } else { COLUMNS }
}

/// Whether a tensor map can describe each input.
fn can_map(nest: &Nest, layouts: &TensorPlan) -> bool {
    let suits = |input: &Operand| {
        input.strides[DEPTH] != 0
            && input.strides.iter().all(|stride| (0..MAX_MAPPED_STRIDE).contains(stride))
    };
    nest.reduced == 1
        && nest.rank <= BATCH + MAX_MAPPED_BATCH_RANK
        && (nest.inputs()[0].bytes == 2 || layouts.depth_major == [1; 2])
        && layouts.access == [ACCESS_ALIGNED; 2]
        && nest.inputs().iter().all(suits)
}

/// An input of a planned nest, as its tensor map describes it: the extent and the step in bytes of
/// each dimension, from the contiguous one.
pub(crate) fn mapped_dims(nest: &Nest, input: &Operand) -> [(u64, u64); 5] {
    let side = side_of(input);
    let [inner, outer] =
        if input.is_contiguous_along(DEPTH) { [DEPTH, side] } else { [side, DEPTH] };
    [inner, outer, BATCH, BATCH + 1, BATCH + 2].map(|dim| match input.strides[dim] {
        0 => (1, WIDE_BYTES as u64),
        stride => (nest.extents[dim], stride as u64),
    })
}

/// The lines of an input's boxes. The copy engine is slow to fill lines with zeros, and only those
/// past the last depth need them.
pub(crate) fn box_lines(nest: &Nest, input: &Operand) -> u32 {
    let needed =
        if input.is_contiguous_along(DEPTH) { nest.extents[side_of(input)] } else { u64::MAX };
    needed.min(BOX_SIDE as u64) as u32
}

fn warps_launch(cut: &Cut, target: &Target) -> (Launch, usize) {
    let stage_bytes = (TENSOR_ROWS + cut.width as usize) * (TENSOR_LINE_BYTES + WIDE_BYTES);
    let room = target.forced.tile_bytes.unwrap_or(usize::MAX).min(target.max_shared_bytes);
    let stages = if TENSOR_STAGES * stage_bytes <= room { TENSOR_STAGES } else { 2 };
    let reason = match target.entries.contains(Entry::TensorHopper) {
        true => "it is a sum of products, in a layout that `wgmma` cannot take",
        false => "it is a sum of products of matrices",
    };
    let launch = Launch::new(Entry::Tensor, reason, cut.pieces, TENSOR_THREADS);
    (Launch { shared_bytes: stages * stage_bytes, ..launch }, stages)
}

fn hopper_launch(cut: &Cut, target: &Target) -> (Launch, usize) {
    let blocks = cut.pieces.min(target.multiprocessors);
    let reason = "it is a sum of products of aligned matrices";
    let launch = Launch::new(Entry::TensorHopper, reason, blocks, HOPPER_THREADS);
    (Launch { shared_bytes: HOPPER_SHARED_BYTES, ..launch }, RING_BYTES / ring_stage(cut.width))
}

fn ring_stage(width: u64) -> usize {
    (TENSOR_ROWS + width as usize) * TENSOR_LINE_BYTES
}

/// The partial sums at each level of the tree that `Epilogue::join_splits` climbs.
fn levels(splits: u64) -> impl Iterator<Item = u64> {
    let levels = std::iter::successors(Some(splits), |n| Some(n.div_ceil(SPLIT_FAN_IN as u64)));
    levels.take_while(|&nodes| nodes > 1)
}

/// A product, before it is cut into pieces.
struct Work {
    row_tiles: u64,
    columns: u64,
    batch: u64,
    steps: u64,
    patch_columns: u64,
}

/// One way to cut it.
struct Cut {
    cycles: u64,
    width: u64,
    splits: u64,
    pieces: u64,
    /// The patches of partial sums.
    partials: u64,
}

impl Work {
    fn for_hopper(&self, rows: u64, target: &Target) -> Option<Cut> {
        let side = BOX_SIDE as u64;
        let row_boxes = rows.min(TENSOR_ROWS as u64).div_ceil(side);
        let most = (MAX_HOPPER_WIDTH / BOX_SIDE) as u64;
        let choices = match target.forced.tile_bytes {
            Some(bytes) => {
                let fitting = (1..=most).rfind(|boxes| ring_stage(boxes * side) <= bytes);
                fitting.unwrap_or(1)..=fitting.unwrap_or(1)
            }
            None => 1..=most.min(self.columns.div_ceil(side)),
        };
        let cuts = choices.filter_map(|boxes| {
            let step = ((row_boxes + boxes) * BOX_CYCLES[0]).max(boxes * BOX_CYCLES[1]);
            self.split(boxes * side, step, boxes, target.multiprocessors, target)
        });
        cuts.min_by_key(|cut| cut.cycles)
    }

    /// The best split of tiles of `width`, of which `blocks` run at once and a warp has `patches`.
    fn split(
        &self,
        width: u64,
        step_cycles: u64,
        patches: u64,
        blocks: u64,
        target: &Target,
    ) -> Option<Cut> {
        let tiles = self.batch * self.row_tiles * self.columns.div_ceil(width);
        let cut = |wanted: u64| {
            let steps = self.steps.div_ceil(wanted.max(1));
            let splits = self.steps.div_ceil(steps);
            let join =
                |nodes: u64| SPLIT_CYCLES[0] + SPLIT_CYCLES[1] * nodes.min(SPLIT_FAN_IN as u64);
            let patch = PATCH_CYCLES + levels(splits).map(join).sum::<u64>();
            let piece = steps * step_cycles + PIECE_CYCLES + patches * patch;
            let (pieces, nodes) = (tiles * splits, levels(splits).sum::<u64>());
            let partials = tiles * STRIPS as u64 * (width / self.patch_columns) * nodes;
            let cycles = pieces.div_ceil(blocks).saturating_mul(piece);
            Cut { cycles, width, splits, pieces, partials }
        };
        if let Some(splits) = target.forced.splits {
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
