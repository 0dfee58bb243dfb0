//! Plans the schedules whose blocks each walk one tile in lines: elementwise calls, and reductions
//! whose results fit a tile whole.

use std::cmp::Reverse;

use kernsmith_abi::Entry;
use kernsmith_abi::reduce::REDUCED_SLOTS;
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::{LinePlan, SmallDivisor, TILE_SLOTS};
use kernsmith_abi::tuning::lines::{DIRECT_OUTPUT_BYTES, LINE_THREADS as THREADS, TILE_BYTES};

use super::stage::unstaged;
use super::tile::{Slots, Tile, count_tiles};
use super::{Launch, Nest, PlanBlock, Target};

/// What finding a line costs, in elements.
const LINE_COST: usize = 6;
/// With fewer elements than this in each result, the order of stores matters more than of reads.
const FEW_ELEMENTS: usize = 32;
const WARP: usize = 32;

/// `preface` writes whatever precedes the tiles' plan.
pub(super) fn plan(
    nest: &mut Nest,
    target: &Target,
    entry: Entry,
    reason: &'static str,
    block: &mut PlanBlock,
    preface: impl FnOnce(&Nest, &mut PlanBlock),
) -> Option<Launch> {
    let folds = entry == Entry::ReduceShort;
    if nest.operands.iter().any(|operand| operand.bytes > WIDE_BYTES)
        || nest.reduced > REDUCED_SLOTS
    {
        return None;
    }
    let staged = nest.operands.iter().enumerate().fold(0, |mask, (k, operand)| {
        mask | u32::from(k < nest.inputs || operand.bytes < DIRECT_OUTPUT_BYTES) << k
    });
    let kept_slots = if folds { TILE_SLOTS - REDUCED_SLOTS } else { TILE_SLOTS };
    let budget = target.forced.tile_bytes.unwrap_or(TILE_BYTES).min(target.max_shared_bytes);
    let tile = Tile::covering(nest, staged, nest.reduced_dims())?.grown(|tile| {
        (tile.extended(nest.kept_dims()).len() <= kept_slots && tile.shared_bytes() <= budget)
            .then_some(1)
    });
    let shared_bytes = tile.shared_bytes();
    if !tile.is_usable(nest.kept_dims(), THREADS, target) || shared_bytes > target.max_shared_bytes
    {
        return None;
    }

    let (mut kept, count) = (tile.extended(nest.kept_dims()), tile.elements(nest.reduced_dims()));
    if staged >> nest.inputs & 1 == 0 && count < FEW_ELEMENTS {
        kept.sort_by_key(|&dim| nest.outputs()[0].strides[dim].unsigned_abs());
    }
    let slots: Slots = std::array::from_fn(|slot| match slot.checked_sub(kept_slots) {
        None => kept.get(slot).copied(),
        Some(dim) => (dim < nest.reduced).then_some(dim),
    });
    preface(nest, block);
    block.push(&lines(&tile, &slots, kept.len().max(1), count));
    let (stages, counter, extents) =
        (tile.stages(&slots, THREADS), unstaged(&nest.counter, &slots), tile.extents);
    drop(tile);

    count_tiles(nest, &extents);
    nest.encode(false, block);
    if folds {
        block.push(&nest.counter);
    }
    stages.iter().chain(folds.then_some(&counter)).for_each(|stage| block.push(stage));
    Some(Launch { shared_bytes, ..Launch::new(entry, reason, nest.size(0..nest.rank), THREADS) })
}

/// Cuts a tile into about a line for each thread, so that finding a line costs little beside it.
/// Each result on a line has `count` elements.
fn lines(tile: &Tile, slots: &Slots, slot_count: usize, count: usize) -> LinePlan {
    let mut slots = tile.describe(slots);
    let results: usize = slots[..slot_count].iter().map(|slot| slot.extent as usize).product();
    let cut = |slot: usize| {
        let extent = slots[slot].extent as usize;
        let across = results / extent;
        // Threads side by side along the first slot meet in the fewest banks.
        let fewest = if slot == 0 { extent.min(WARP) } else { 1 };
        let lanes = (THREADS / across).clamp(fewest, extent);
        let cost =
            (across * lanes).div_ceil(THREADS) * (extent.div_ceil(lanes) * count + LINE_COST);
        (cost, Reverse(slot), lanes, across * lanes)
    };
    let (_, Reverse(sweep), lanes, lines) = (1..slot_count).map(cut).fold(cut(0), Ord::min);
    slots[sweep].lanes = SmallDivisor::new(lanes);
    LinePlan { slots, slot_count: slot_count as i32, sweep: sweep as i32, lines: lines as i64 }
}
