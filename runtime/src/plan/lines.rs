//! Plans the schedules whose blocks each walk one tile in lines: elementwise calls, and reductions
//! whose results fit a tile whole.

use std::cmp::Reverse;
use std::ops::Range;

use kernsmith_abi::plan::{LinesPlan, ShortPlan};
use kernsmith_abi::reduce::{REDUCED_SLOTS, Share};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::{LinePlan, SECTOR_BYTES, SmallDivisor, TILE_SLOTS};
use kernsmith_abi::tuning::elementwise::{MIN_TILED_RUN_BYTES, MIN_TURNED_BYTES};
use kernsmith_abi::tuning::lines::{
    DIRECT_OUTPUT_BYTES, FEW_ELEMENTS, LINE_COST, LINE_THREADS as THREADS, MIN_BUSY_PERCENT,
    MISALIGNED_RUN_WEIGHT, OUTPUT_RUN_WEIGHT, PASS_COST, RESIDENT_TILES,
};
use kernsmith_abi::{Entry, Traits};

use super::stage::unstaged;
use super::tile::{Slots, Tile, count_tiles};
use super::{Launch, Nest, Operand, PlanBlock, Target, group};

/// The shared memory that the driver keeps for each block.
const RESERVED_SHARED_BYTES: usize = 1 << 10;
const WARP: usize = 32;

pub(super) fn plan(
    nest: &mut Nest,
    target: &Target,
    entry: Entry,
    reason: &'static str,
    block: &mut PlanBlock,
) -> Option<Launch> {
    let folds = entry == Entry::ReduceShort;
    if nest.operands.iter().any(|operand| operand.bytes > WIDE_BYTES)
        || nest.reduced > REDUCED_SLOTS
    {
        return None;
    }
    // Writing part of a sector is slow, but folds write too little for it to matter.
    let in_sectors =
        |output| Operand::has_aligned_rows(output, nest.innermost(output), SECTOR_BYTES);
    let misaligned = !folds && !nest.outputs().iter().all(in_sectors);
    let staged = staged(nest, misaligned);
    let kept_slots = if folds { TILE_SLOTS - REDUCED_SLOTS } else { TILE_SLOTS };
    let share = (target.max_shared_bytes / RESIDENT_TILES).saturating_sub(RESERVED_SHARED_BYTES);
    let budget = target.forced.tile_bytes.unwrap_or(share).min(target.max_shared_bytes);
    let weight = if misaligned { MISALIGNED_RUN_WEIGHT } else { OUTPUT_RUN_WEIGHT };
    let tile = Tile::covering(nest, staged, nest.reduced_dims())?.grown(weight, |tile| {
        (tile.extended(nest.kept_dims()).len() <= kept_slots && tile.shared_bytes() <= budget)
            .then_some(1)
    });
    let shared_bytes = tile.shared_bytes();
    let busy_percent = if folds { MIN_BUSY_PERCENT } else { 0 };
    if !tile.is_usable(nest.kept_dims(), THREADS, busy_percent, target)
        || shared_bytes > target.max_shared_bytes
    {
        return None;
    }

    let (mut kept, count) = (tile.extended(nest.kept_dims()), tile.elements(nest.reduced_dims()));
    let stores_lead = staged >> nest.inputs & 1 == 0 && count < FEW_ELEMENTS;
    if stores_lead {
        kept.sort_by_key(|&dim| nest.outputs()[0].strides[dim].unsigned_abs());
    }
    let slots: Slots = std::array::from_fn(|slot| match slot.checked_sub(kept_slots) {
        None => kept.get(slot).copied(),
        Some(dim) => (dim < nest.reduced).then_some(dim),
    });
    let lines = lines(&tile, &slots, kept.len().max(1), count, stores_lead);
    let (stages, counter) = (tile.stages(&slots, THREADS), unstaged(&nest.counter, &slots));
    let awkward_input = if folds { None } else { awkward_input(&tile) };
    let (group, extents) = group::plan(tile, &slots);

    count_tiles(nest, &extents);
    if folds {
        let Nest { first_index, first_result, .. } = *nest;
        let one_step = Share { steps: 1, steps_per_split: 1, ..Share::default() };
        let share = Share { count: count as i64, first_index, first_result, ..one_step };
        let loops = nest.loops(false).with_counter();
        ShortPlan::write(block, &share, &lines, &group, loops, stages.iter().chain([&counter]));
    } else if target.traits.has(Traits::KEEPS_ORDER) {
        let loops = nest.loops(false).with_counter();
        LinesPlan::write(block, &lines, &group, loops, stages.iter().chain([&counter]));
    } else {
        LinesPlan::write(block, &lines, &group, nest.loops(false), stages.iter());
    }
    let blocks = nest.size(0..nest.rank) * group.size.extent;
    Some(Launch { shared_bytes, awkward_input, ..Launch::new(entry, reason, blocks, THREADS) })
}

/// Where two large inputs and the output each run their own way, no tile gives all of them long
/// runs. This is then the input that is smaller, or else has the shorter ones.
fn awkward_input(tile: &Tile) -> Option<u8> {
    let nest = tile.nest;
    let bytes = |k: usize| nest.footprint(&nest.operands[k]);
    let large = |operands: Range<usize>| operands.filter(|&k| bytes(k) >= MIN_TURNED_BYTES);
    let shared = |k: usize, other: usize| {
        tile.orders[k].iter().filter(move |&&dim| nest.operands[other].strides[dim] != 0)
    };
    let differ = |a: usize, b: usize| shared(a, b).ne(shared(b, a));
    let own_way = || large(0..nest.inputs).filter(|&k| differ(k, nest.inputs));
    let worst = own_way().min_by_key(|&k| (bytes(k), tile.run_bytes(k)))?;
    let shortest = large(0..nest.operands.len()).map(|k| tile.run_bytes(k)).min()?;
    (own_way().any(|k| differ(k, worst)) && shortest < MIN_TILED_RUN_BYTES).then_some(worst as u8)
}

/// The operands that pass through shared memory, as a mask.
///
/// Misaligned outputs do, since each warp's own store would end in two partial sectors. But operands
/// in three orders need all the room for a longer tile.
fn staged(nest: &Nest, misaligned: bool) -> u32 {
    let innermost = nest.operands.iter().filter_map(|operand| nest.innermost(operand));
    let orders = innermost.fold(0u32, |dims, dim| dims | 1 << dim).count_ones();
    let narrow = nest.outputs().iter().any(|output| output.bytes < DIRECT_OUTPUT_BYTES);
    (1 << if narrow || (misaligned && orders < 3) { nest.operands.len() } else { nest.inputs }) - 1
}

/// Cuts a tile into about a line for each thread, so that finding a line costs little beside it.
/// Each result on a line has `count` elements. Where `stores_lead`, the slots are in the output's
/// order, and a warp takes consecutive results so that it stores whole sectors.
pub(super) fn lines(
    tile: &Tile,
    slots: &Slots,
    slot_count: usize,
    count: usize,
    stores_lead: bool,
) -> LinePlan {
    let mut slots = tile.describe(slots);
    let results: usize = slots[..slot_count].iter().map(|slot| slot.extent as usize).product();
    let extent = |slot: usize| slots[slot].extent as usize;
    // The lanes that a warp needs along a slot. Along the first, they also meet in the fewest banks.
    let fewest = |slot: usize| match stores_lead || slot == 0 {
        true => WARP.div_ceil((0..slot).map(extent).product()).min(extent(slot)),
        false => 1,
    };
    let cut = |(sweep, repeat): (usize, Option<usize>)| {
        let passes = repeat.map_or(1, extent);
        let across = results / (extent(sweep) * passes);
        let lanes = (THREADS / across).clamp(fewest(sweep), extent(sweep));
        let lines = across * lanes;
        let each = passes * (extent(sweep).div_ceil(lanes) * count + PASS_COST) + LINE_COST;
        // The work of all warps counts, and so does how long the busiest holds the tile.
        let warps = lines.div_ceil(WARP) + lines.next_multiple_of(THREADS) / WARP;
        (warps * each, Reverse(sweep), repeat, lanes, lines)
    };
    let choices = (0..slot_count).flat_map(|sweep| {
        let repeats =
            (1..slot_count).filter(move |&slot| slot != sweep && fewest(slot) == 1).map(Some);
        repeats.chain([None]).map(move |repeat| (sweep, repeat))
    });
    let (_, Reverse(sweep), repeat, lanes, lines) = choices.map(cut).fold(cut((0, None)), Ord::min);
    slots[sweep].lanes = SmallDivisor::new(lanes);
    if let Some(slot) = repeat {
        slots[slot].lanes = SmallDivisor::new(1);
    }
    LinePlan {
        slots,
        slot_count: slot_count as i32,
        sweep: sweep as i32,
        repeat: repeat.map_or(-1, |slot| slot as i32),
        lines: lines as i32,
    }
}
