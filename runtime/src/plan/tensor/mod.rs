//! Plans a sum of products for the tensor cores.

mod cut;
mod mapping;

use kernsmith_abi::Entry;
use kernsmith_abi::plan::{HopperPlan, WarpsPlan};
use kernsmith_abi::reduce::Share;
use kernsmith_abi::space::{Divisor, WIDE_BYTES, packable};
use kernsmith_abi::tensor::{
    ACCESS_ALIGNED, ACCESS_ELEMENTS, ACCESS_SKEWED, HOPPER_THREADS, MappedHead, PATCH_BYTES,
    RESULT_PACK_BYTES, RING_ALIGNMENT, RING_BYTES, TENSOR_LINE_BYTES, TENSOR_ROWS, TENSOR_THREADS,
    TensorPlan,
};
use kernsmith_abi::tuning::tensor::{
    BAND_TILES, MIN_REPACKED_BYTES_PER_BLOCK, MIN_TILE_RESULTS, TENSOR_STAGES,
};

use super::contract::{COLUMNS, DEPTH, ROWS, Sides};
use super::nest::MAX_NARROW;
use super::{Launch, Nest, Operand, PlanBlock, Target};
use cut::{Cut, STRIPS, Work, levels, ring_stage};
pub(crate) use mapping::Mapping;
use mapping::Repacking;

const BATCH: usize = COLUMNS + 1;
/// The ring, its alignment, a patch for each warp, and the barriers.
const HOPPER_SHARED_BYTES: usize = RING_BYTES + RING_ALIGNMENT + STRIPS * PATCH_BYTES + 256;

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
    let (count, results) = (nest.size(nest.reduced_dims()), nest.size(nest.kept_dims()));
    let layouts = arrange(nest, sides)?;
    let work = Work::new(nest, &layouts, count, results, target);
    let repacking =
        Repacking::of(nest, &layouts).filter(|_| target.tries(Entry::TensorHopper, true));
    let cut = if repacking.is_some() { work.for_hopper() } else { work.for_warps() }?;

    let share = Share {
        results: results as i64,
        steps: work.steps as i64,
        steps_per_split: work.steps.div_ceil(cut.splits) as i64,
        count: count as i64,
        first_result: nest.first_result,
        reduced_rank: nest.reduced as i32 + 2,
        packed_outputs: work.packs_results.into(),
        ..Share::default()
    };
    let down = nest.extents[ROWS].div_ceil(TENSOR_ROWS as u64);
    let (across, band) = (nest.extents[COLUMNS].div_ceil(cut.width), BAND_TILES as u64);
    let tensor = TensorPlan {
        pieces: cut.pieces as u32,
        tree_nodes: levels(cut.splits).sum::<u64>() as u32,
        whole_bands: (down / band) as u32,
        splits: Divisor::new(cut.splits, false),
        in_product: Divisor::new(down * across, false),
        in_band: Divisor::new(band * across, false),
        last_height: Divisor::new((down % band).max(1), false),
        depth_tiles: work.depth_tiles as u32,
        width: cut.width as u32,
        takes_turns: cut.takes_turns.into(),
        ..layouts
    };
    let loops = nest.narrow_loops().with_per_result().with_counter();
    let addresses = nest.operands.iter().chain(&nest.per_result).map(|it| &it.address).chain([&0]);
    Some(match repacking {
        Some(repacking) => {
            let (launch, head) = for_hopper(&cut, &repacking, share, tensor, target);
            HopperPlan::write(block, &head, loops, addresses);
            launch
        }
        None => {
            let (launch, stages) = for_warps(&cut, target);
            WarpsPlan::write(block, &share, &TensorPlan { stages, ..tensor }, loops, addresses);
            launch
        }
    })
}

/// Whether the epilogue can move whole packs of every output and argument.
fn packs_results(nest: &Nest, sum_bytes: usize) -> bool {
    let packs =
        |it: &Operand| packable(it.bytes) && it.packs_along(COLUMNS, RESULT_PACK_BYTES / sum_bytes);
    nest.outputs().iter().all(packs)
        && nest.per_result.iter().all(|it| it.strides[COLUMNS] == 0 || packs(it))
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

/// A launch with the scratch that `cut` needs.
fn launch(entry: Entry, reason: &'static str, threads: usize, cut: &Cut) -> Launch {
    Launch {
        scratch_bytes: cut.partials as usize * PATCH_BYTES,
        counter_bytes: cut.partials as usize * size_of::<u32>(),
        ..Launch::new(entry, reason, cut.pieces, threads)
    }
}

/// The launch, and its stages.
fn for_warps(cut: &Cut, target: &Target) -> (Launch, u32) {
    let stage_bytes = (TENSOR_ROWS + cut.width as usize) * (TENSOR_LINE_BYTES + WIDE_BYTES);
    let room = target.forced.tile_bytes.unwrap_or(usize::MAX).min(target.max_shared_bytes);
    let stages = if TENSOR_STAGES * stage_bytes <= room { TENSOR_STAGES } else { 2 };
    let reason = match target.entries.contains(Entry::TensorHopper) {
        true => "it is a sum of products, in a layout that `wgmma` cannot take",
        false => "it is a sum of products of matrices",
    };
    let launch = launch(Entry::Tensor, reason, TENSOR_THREADS, cut);
    (Launch { shared_bytes: stages * stage_bytes, ..launch }, stages as u32)
}

/// The launch, and the plan's head but for its maps.
fn for_hopper(
    cut: &Cut,
    repacking: &Repacking,
    share: Share,
    tensor: TensorPlan,
    target: &Target,
) -> (Launch, MappedHead) {
    let reason = "it is a sum of products of aligned matrices";
    let mut launch = launch(Entry::TensorHopper, reason, HOPPER_THREADS, cut);
    launch.blocks = cut.pieces.min(target.multiprocessors);
    launch.shared_bytes = HOPPER_SHARED_BYTES;
    let (start, stages) = (launch.scratch_bytes as u64, RING_BYTES / ring_stage(cut.width));
    let head = MappedHead {
        share,
        tensor: TensorPlan { stages: stages as u32, depth_major: repacking.depth_major, ..tensor },
        pitches: repacking.pitches,
        copies: [start, start + repacking.sizes[0]],
        repacked_counter: cut.partials,
        ..MappedHead::default()
    };
    if repacking.bytes() > 0 {
        launch.reason = "it is a sum of products of matrices, which it first repacks";
        let copying = repacking.bytes().div_ceil(MIN_REPACKED_BYTES_PER_BLOCK);
        launch.blocks = cut.pieces.max(copying).min(target.multiprocessors);
        launch.is_cooperative = true;
        launch.scratch_bytes += repacking.bytes() as usize;
        launch.counter_bytes += size_of::<u32>();
    }
    (launch, head)
}
