//! Plans a reduction through tiles in shared memory.

use kernsmith_abi::plan::PiecesPlan;
use kernsmith_abi::reduce::{PiecePlan, REDUCED_SLOTS};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::{SmallDivisor, TILE_SLOTS};
use kernsmith_abi::tuning::lines::OUTPUT_RUN_WEIGHT;
use kernsmith_abi::tuning::reduce::{BOX_LINE_COST, REDUCE_THREADS as THREADS, TILE_BYTES};
use kernsmith_abi::{Entry, Traits};

use super::share::{Sharing, Team, splits_to_fill, word_bytes};
use super::stage::unstaged;
use super::tile::{Slots, Tile, count_tiles};
use super::{Launch, Nest, Operand, PlanBlock, Target};

pub(super) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let exchange_bytes = THREADS * word_bytes(target);
    let room = target.max_shared_bytes.checked_sub(exchange_bytes)?;
    let budget = target.forced.tile_bytes.map_or(2 * TILE_BYTES, |bytes| 2 * bytes).min(room);
    if nest.inputs().iter().any(|input| input.bytes > WIDE_BYTES) {
        return None;
    }
    let ordered = target.traits.has(Traits::KEEPS_ORDER);
    let tile = Tile::covering(nest, (1 << nest.inputs) - 1, 0..0)?
        .grown(OUTPUT_RUN_WEIGHT, |tile| rate(tile, nest, ordered, budget));
    let shared_bytes = buffers(&tile, nest) * tile.shared_bytes() + exchange_bytes;
    if !tile.is_usable(0..nest.rank, THREADS, 0, target) || shared_bytes > target.max_shared_bytes {
        return None;
    }

    let (count, lead) = (nest.size(nest.reduced_dims()), &nest.operands[nest.largest_input()]);
    let slots = slots(&tile, nest, ordered);
    let tile_results = tile.elements(nest.kept_dims());
    let teams = tile_results.next_power_of_two();
    let team = Team { size: THREADS / teams, pitch: teams };
    let pieces = PiecePlan {
        tile_results: tile_results as i32,
        buffer_bytes: tile.shared_bytes() as i32,
        exchange: (shared_bytes - exchange_bytes) as i32,
        ..pieces(&tile, &slots, team, lead, ordered)
    };
    let (stages, counter, extents) =
        (tile.stages(&slots, THREADS), unstaged(&nest.counter, &slots), tile.extents);
    drop(tile);

    count_tiles(nest, &extents);
    let (tiles, steps) = (nest.size(nest.kept_dims()), nest.size(nest.reduced_dims()));
    let reason = match ordered {
        true => "the operator keeps order",
        false => {
            "the inputs have short or misaligned rows, or differ in order from each other or the output"
        }
    };
    let mut launch =
        Launch { shared_bytes, ..Launch::new(Entry::ReduceTiled, reason, tiles, THREADS) };
    let splits = splits_to_fill(nest, tiles, steps, target);
    let sharing = Sharing { team, steps, grain: 1, splits, accumulators: 1, count };
    let share = sharing.settle(nest, target, &mut launch);
    let loops = nest.loops(false).with_counter();
    PiecesPlan::write(block, &share, &pieces, loops, stages.iter().chain([&counter]));
    Some(launch)
}

/// A tile that holds whole results is its block's only one.
fn buffers(tile: &Tile, nest: &Nest) -> usize {
    if nest.reduced_dims().all(|dim| tile.covers(dim)) { 1 } else { 2 }
}

/// The percentage of threads that have a result to work on, if the kernel can take the tile.
fn rate(tile: &Tile, nest: &Nest, ordered: bool, budget: usize) -> Option<u32> {
    let (reduced, results) = (tile.extended(nest.reduced_dims()), tile.elements(nest.kept_dims()));
    let buffers = buffers(tile, nest);
    let in_order =
        reduced.last().is_none_or(|&outermost| (0..outermost).all(|dim| tile.covers(dim)));
    let allowed = reduced.len() <= REDUCED_SLOTS
        && tile.extended(nest.kept_dims()).len() <= TILE_SLOTS - REDUCED_SLOTS
        && results <= THREADS
        && (in_order || !ordered)
        && buffers * tile.shared_bytes() <= budget;
    allowed.then_some((100 * results / results.next_power_of_two()) as u32)
}

fn slots(tile: &Tile, nest: &Nest, ordered: bool) -> Slots {
    let (mut reduced, kept) = (tile.extended(nest.reduced_dims()), tile.extended(nest.kept_dims()));
    if !ordered {
        reduced.sort_by_key(|&dim| std::cmp::Reverse(tile.extents[dim]));
    }
    std::array::from_fn(|slot| match slot.checked_sub(REDUCED_SLOTS) {
        None => reduced.get(slot).copied(),
        Some(slot) => kept.get(slot).copied(),
    })
}

/// Cuts the reduced slots into a box for each of the team's members.
fn pieces(tile: &Tile, dims: &Slots, team: Team, lead: &Operand, ordered: bool) -> PiecePlan {
    let mut slots = tile.describe(dims);
    // Where a warp's threads lie along a line, an odd number of words apart, or of steps where
    // those are longer, puts them in different banks.
    let per_word = 4 >> dims[0].map_or(0, |dim| lead.strides[dim]).trailing_zeros().min(2);
    let spread = |span: usize| match team.pitch < 32 {
        true => (span.div_ceil(per_word) | 1) * per_word,
        false => span,
    };
    // Gives each slot in turn as many of the remaining members as it can use.
    let cut = |order: [usize; REDUCED_SLOTS]| {
        let (mut members, mut spans) = (team.size, [0; REDUCED_SLOTS]);
        for slot in order {
            let extent = slots[slot].extent as usize;
            let span = extent.div_ceil(members);
            spans[slot] = if slot == 0 { spread(span).min(extent) } else { span };
            // A box of several lines must hold them whole, to be a stretch in C order.
            members = if ordered && span > 1 { 1 } else { members / extent.div_ceil(spans[slot]) };
        }
        (spans[2] * spans[1] * (spans[0] + BOX_LINE_COST), spans)
    };
    let others = [[1, 2, 0], [0, 1, 2], [0, 2, 1]].into_iter().filter(|_| !ordered);
    let (_, spans) = others.map(cut).fold(cut([2, 1, 0]), Ord::min);
    for (slot, span) in slots.iter_mut().zip(spans) {
        slot.lanes = SmallDivisor::new((slot.extent as usize).div_ceil(span));
    }
    PiecePlan { slots, spans: spans.map(|span| span as i32), ..PiecePlan::default() }
}
