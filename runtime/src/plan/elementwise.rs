//! Picks the schedule of an elementwise call.

use kernsmith_abi::elementwise::{DIRECT_OUTPUT_BYTES, LinePlan, PackPlan};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::{SmallDivisor, TILE_SLOTS};
use kernsmith_abi::tuning::elementwise::{
    ELEMENTWISE_THREADS as THREADS, MIN_TILED_ELEMENTS, PACKS_PER_THREAD,
    STRIDED_ELEMENTS_PER_THREAD, TILE_BYTES,
};
use kernsmith_abi::{Entry, Traits};

use super::tile::{Slots, Tile, count_tiles};
use super::{Launch, Nest, PlanBlock, Target};

/// Walks the nest in the order of its first output, unless the body reads `i`.
pub(crate) fn simplify(nest: &mut Nest, traits: Traits) {
    if !traits.has(Traits::KEEPS_ORDER) && !nest.operands.is_empty() {
        nest.follow(nest.inputs.min(nest.operands.len() - 1), 0..nest.rank);
    }
    nest.merge();
    if nest.rank == 0 {
        // A single element is a contiguous row.
        nest.rank = 1;
        let arrays = nest.operands.iter_mut().filter(|operand| operand.address != 0);
        arrays.for_each(|operand| operand.strides[0] = operand.bytes as i64);
    }
}

/// Plans a simplified nest that is not empty. This may rewrite its dimensions.
pub(crate) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Launch {
    let size = nest.size(0..nest.rank);
    if let Some(lanes) = Nest::lanes(&nest.operands, 1) {
        if target.tries(Entry::Flat, true)
            && let Some(launch) = flat(nest, lanes, target, block)
        {
            return launch;
        }
        if target.tries(Entry::Wide, true)
            && let Some(launch) = wide(nest, lanes, target, block)
        {
            return launch;
        }
    }
    let large = size >= MIN_TILED_ELEMENTS as u64;
    if target.tries(Entry::Tiled, large)
        && let Some(launch) = tiled(nest, target, block)
    {
        return launch;
    }

    nest.encode(target.forced.wide_indices, block);
    let each = if target.traits.has(Traits::HEAVY) { 1 } else { STRIDED_ELEMENTS_PER_THREAD };
    let blocks = size.div_ceil((THREADS * each) as u64);
    if target.tries(Entry::Dense, true) {
        return Launch::new(Entry::Dense, "every raw array is contiguous", blocks, THREADS);
    }
    let reason = match (target.entries.contains(Entry::Flat), large) {
        (false, _) => "the body subscripts a strided array, loops, is long or has many operands",
        (true, false) => "the operands are not aligned rows, and the call is too small for tiles",
        (true, true) => "the operands are not aligned rows, and `i` or their sizes rule out tiles",
    };
    Launch::new(Entry::Strided, reason, blocks, THREADS)
}

fn blocks_for(packs: u64, target: &Target) -> u64 {
    let each = if target.traits.has(Traits::CHEAP) { PACKS_PER_THREAD } else { 1 };
    packs.div_ceil((THREADS * each) as u64).max(1)
}

fn flat(nest: &Nest, lanes: usize, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let skew = nest.outputs()[0].skew(lanes)?;
    let mut moving =
        nest.inputs().iter().filter(|input| input.strides[0] != 0).chain(nest.outputs());
    if nest.rank != 1 || !moving.all(|it| it.is_contiguous_along(0) && it.skew(lanes) == Some(skew))
    {
        return None;
    }
    let head = ((lanes - skew) as u64 & (lanes as u64 - 1)).min(nest.extents[0]);
    let packs = (nest.extents[0] - head) >> lanes.trailing_zeros();
    block.push(&PackPlan {
        head: head as i64,
        packs: packs as i64,
        repeated: nest.repeated_along(0),
    });
    let reason = "the operands are contiguous and equally aligned";
    Some(Launch::new(Entry::Flat, reason, blocks_for(packs, target), THREADS))
}

fn wide(nest: &mut Nest, lanes: usize, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let mut moving =
        nest.inputs().iter().filter(|input| input.strides[0] != 0).chain(nest.outputs());
    if !nest.extents[0].is_multiple_of(lanes as u64) || !moving.all(|it| it.packs_along(0, lanes)) {
        return None;
    }
    if !nest.is_narrow_in(0, lanes) {
        return None;
    }
    nest.group(0, lanes as u64);
    let packs = nest.size(0..nest.rank);
    block.push(&PackPlan { head: 0, packs: packs as i64, repeated: nest.repeated_along(0) });
    nest.encode(false, block);
    let reason = "every operand's rows are aligned and contiguous, or repeat one value";
    Some(Launch::new(Entry::Wide, reason, blocks_for(packs, target), THREADS))
}

#[inline(never)]
fn tiled(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    if nest.operands.iter().any(|operand| operand.bytes > WIDE_BYTES) {
        return None;
    }
    let staged = nest.operands.iter().enumerate().fold(0, |mask, (k, operand)| {
        mask | u32::from(k < nest.inputs || operand.bytes < DIRECT_OUTPUT_BYTES) << k
    });
    let budget = target.forced.tile_bytes.unwrap_or(TILE_BYTES).min(target.max_shared_bytes);
    let tile = Tile::grow(nest, staged, |tile| {
        (tile.extended(0..nest.rank).len() <= TILE_SLOTS && tile.shared_bytes() <= budget)
            .then_some(1)
    });
    if !tile.is_usable(THREADS, target) {
        return None;
    }

    let dims = tile.extended(0..nest.rank);
    let slots: Slots = std::array::from_fn(|slot| dims.get(slot).copied());
    block.push(&lines(&tile, &slots, dims.len().max(1)));
    let (stages, shared_bytes, extents) = (tile.stages(&slots), tile.shared_bytes(), tile.extents);
    drop(tile);
    count_tiles(nest, &extents);
    nest.encode(false, block);
    stages.iter().for_each(|stage| block.push(stage));

    let reason = "operands are transposed, misaligned or have short rows";
    Some(Launch {
        shared_bytes,
        ..Launch::new(Entry::Tiled, reason, nest.size(0..nest.rank), THREADS)
    })
}

/// Cuts a tile into about a line for each thread, so that finding a line costs little beside it.
fn lines(tile: &Tile, slots: &Slots, slot_count: usize) -> LinePlan {
    /// What finding a line costs, in elements.
    const LINE_COST: usize = 4;
    let mut slots = tile.describe(slots);
    let elements: usize = slots.iter().map(|slot| slot.extent as usize).product();
    let cut = |slot: usize| {
        let extent = slots[slot].extent as usize;
        let across = elements / extent;
        // The first slot runs along the output, whose stores need whole warps side by side.
        let fewest = if slot == 0 { extent.min(32) } else { 1 };
        let lanes = (THREADS / across).clamp(fewest, extent);
        let cost = (across * lanes).div_ceil(THREADS) * (extent.div_ceil(lanes) + LINE_COST);
        (cost, std::cmp::Reverse(slot), lanes, across * lanes)
    };
    let (_, sweep, lanes, lines) = (1..slot_count).map(cut).fold(cut(0), Ord::min);
    slots[sweep.0].lanes = SmallDivisor::new(lanes);
    LinePlan { slots, slot_count: slot_count as i32, sweep: sweep.0 as i32, lines: lines as i64 }
}
