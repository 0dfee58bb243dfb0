//! Picks the schedule of a reduction.

use kernsmith_abi::plan::DirectPlan;
use kernsmith_abi::reduce::{MAX_COLUMNS_ACCUMULATOR_BYTES, Share};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tuning::reduce::{
    BYTES_PER_SCATTERED_STORE, COSTLY_ROUND_ELEMENTS, FEW_COLUMNS, LABORIOUS_ROW_ROUNDS,
    LONE_ROW_LOADS, LONG_COLUMN_ROUNDS, LONG_COLUMN_ROWS, MIN_ROUNDS, MIN_ROW_BYTES,
    MIN_TILED_ELEMENTS, REDUCE_LOADS, REDUCE_LOADS_COSTLY, REDUCE_THREADS as THREADS,
    THREADS_TO_FILL,
};
use kernsmith_abi::{Entry, Traits};

use super::nest::MAX_NARROW;
use super::share::{Sharing, Team, is_laborious, is_lean, splits_to_fill, word_bytes};
use super::{
    Launch, Nest, Operand, PlanBlock, Target, contract, lines, memo, pairs, reduce_tiled, tensor,
};

const WARP: u64 = 32;
/// The packs in a line of the cache.
const PACKS_PER_LINE: u64 = 8;

/// Takes a nest whose reduced and kept dimensions are each in C order, and walks it in the order of
/// its largest input as far as the code allows.
///
/// Where the code asks for positions, a GPU counts them, and the host keeps C order instead.
#[inline]
pub(crate) fn simplify(nest: &mut Nest, traits: Traits, on_host: bool) {
    let lead = nest.largest_input();
    for (dims, counted, ordered) in [
        (nest.reduced_dims(), traits.has(Traits::INDEX), traits.has(Traits::KEEPS_ORDER)),
        (nest.kept_dims(), traits.has(Traits::RESULT_INDEX), false),
    ] {
        if counted {
            dims.clone().for_each(|dim| nest.counter[dim] = nest.size(dims.start..dim) as i64);
        }
        if !(ordered || (counted && on_host)) {
            nest.follow(lead, dims);
        }
    }
    nest.merge();
}

/// Plans a simplified nest that has results, each of `count` elements. This may rewrite its
/// dimensions. The plan starts with a [`Share`], whose scratch addresses the caller fills in.
pub(crate) fn plan(nest: &mut Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Launch {
    if count == 0 {
        return strided(nest, count, target, block);
    }
    if let Some(launch) = tensor::plan(nest, target, block) {
        return launch;
    }
    if let Some(launch) = contract::plan(nest, target, block) {
        return launch;
    }
    if let Some(launch) = pairs::plan(nest, target, block) {
        return launch;
    }
    let lead = nest.operands[nest.largest_input()];
    let tiles = target.entries.contains(Entry::ReduceTiled)
        && nest.size(0..nest.rank) >= MIN_TILED_ELEMENTS as u64;
    let scatters = count.saturating_mul(lead.bytes as u64) < BYTES_PER_SCATTERED_STORE
        && nest.reduced < nest.rank
        && nest.innermost(&nest.outputs()[0]) != Some(nest.reduced);
    let direct = !(tiles && scatters);

    let long_runs = nest.extents[0].saturating_mul(lead.bytes as u64) >= MIN_ROW_BYTES as u64;
    if target.tries(Entry::ReduceRows, direct && long_runs && lead.strides[0] != 0)
        && let Some(launch) = rows(nest, count, target, block)
    {
        return launch;
    }
    if target.tries(Entry::ReduceColumns, direct && nest.innermost(&lead) == Some(nest.reduced))
        && let Some(launch) = columns(nest, count, target, block)
    {
        return launch;
    }
    if target.tries(Entry::ReduceShort, tiles)
        && let Some(launch) =
            memo::recall(Entry::ReduceShort, nest, target, block, |nest, block| {
                short(nest, target, block)
            })
    {
        return launch;
    }
    if target.tries(Entry::ReduceTiled, tiles)
        && let Some(launch) =
            memo::recall(Entry::ReduceTiled, nest, target, block, |nest, block| {
                reduce_tiled::plan(nest, target, block)
            })
    {
        return launch;
    }
    strided(nest, count, target, block)
}

fn loads_in_flight(traits: Traits) -> u64 {
    match (traits.has(Traits::HEAVY), traits.has(Traits::CHEAP)) {
        (true, _) => 1,
        (false, true) => REDUCE_LOADS as u64,
        (false, false) => REDUCE_LOADS_COSTLY as u64,
    }
}

/// The same for packs of `lanes` elements. `ks::reduce::packs_in_flight` is the C++ twin.
fn packs_in_flight(traits: Traits, lanes: usize) -> u64 {
    match !traits.has(Traits::HEAVY) && lanes * REDUCE_LOADS <= COSTLY_ROUND_ELEMENTS {
        true => REDUCE_LOADS as u64,
        false => loads_in_flight(traits),
    }
}

/// A team whose members lie `pitch` apart, for results that each need `rounds` rounds of loads.
///
/// Large teams fill the GPU when results are few, but combining costs each member about a round.
/// `fewest` members are needed to read whole lines of memory.
fn team(nest: &Nest, rounds: u64, pitch: u64, fewest: u64, target: &Target) -> Team {
    let to_fill = (target.multiprocessors * THREADS_TO_FILL).div_ceil(nest.size(nest.kept_dims()));
    let size = (rounds / (2 * MIN_ROUNDS as u64)).max(fewest).max(to_fill);
    let size = size.min(rounds).min(THREADS as u64 / pitch).next_power_of_two();
    Team { size: size as usize, pitch: pitch as usize }
}

/// A team for a nest whose neighbouring results are neighbours in memory. At most `widest` of those
/// lie side by side in a block.
fn team_across(nest: &Nest, rounds: u64, widest: u64, target: &Target) -> Team {
    let steps = &nest.operands[nest.largest_input()].strides;
    let follows_on =
        |&dim: &usize| steps[dim - 1].checked_mul(nest.extents[dim - 1] as i64) == Some(steps[dim]);
    let row_end = nest.reduced + 1 + (nest.reduced + 1..nest.rank).take_while(follows_on).count();
    let pitch = nest.size(nest.reduced..row_end).min(widest).next_power_of_two();
    team(nest, rounds, pitch, WARP / pitch, target)
}

/// The most packs of a row that a block of the columns schedule should take.
fn widest_columns(nest: &Nest, rounds: u64) -> u64 {
    let lead = &nest.operands[nest.largest_input()];
    let line_bytes = PACKS_PER_LINE * WIDE_BYTES as u64;
    let is_few = nest.size(nest.kept_dims()) <= FEW_COLUMNS as u64 && rounds >= THREADS as u64;
    // A narrow block would share the lines of misaligned rows with its neighbours.
    let is_aligned = lead.has_aligned_rows(Some(nest.reduced), line_bytes as usize);
    if !is_aligned || rounds < LONG_COLUMN_ROUNDS as u64 {
        return WARP;
    }
    let lines = if is_few { 1 } else { 2 };
    (lines * line_bytes / lead.strides[nest.reduced].unsigned_abs().max(1)).clamp(1, WARP)
}

/// Finishes the plan of a schedule that reads straight from global memory.
struct Direct {
    entry: Entry,
    reason: &'static str,
    team: Team,
    accumulators: usize,
    count: u64,
    /// The steps that a thread takes in one round of loads.
    steps_per_round: u64,
}

impl Direct {
    fn encode(
        self,
        nest: &Nest,
        target: &Target,
        block: &mut PlanBlock,
        amend: impl Fn(&mut Share),
    ) -> Launch {
        let Self { entry, reason, team, accumulators, count, steps_per_round } = self;
        let steps = if count == 0 { 0 } else { nest.size(nest.reduced_dims()) };
        let tiles = nest.size(nest.kept_dims()).div_ceil((THREADS / team.size) as u64);
        let grain = team.size as u64 * steps_per_round;
        let splits = splits_to_fill(nest, tiles, steps.div_ceil(grain), target);

        let shared_bytes = THREADS * word_bytes(target);
        let mut launch = Launch { shared_bytes, ..Launch::new(entry, reason, tiles, THREADS) };
        let mut share = Sharing { team, steps, grain, splits, accumulators, count }.settle(
            nest,
            target,
            &mut launch,
        );
        amend(&mut share);
        let force_wide = target.forced.wide_indices && entry == Entry::ReduceStrided;
        DirectPlan::write(block, &share, nest.loops(force_wide).with_counter());
        launch
    }
}

fn rows(nest: &mut Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let lanes = Nest::lanes(nest.inputs(), 1).filter(|_| nest.reduced > 0)?;
    // Where in a pack an input's first run starts, and how each dimension moves that.
    let phase = |input: &Operand| {
        let skew = input.skew(lanes).filter(|_| input.is_contiguous_along(0))?;
        let shift = input.bytes.trailing_zeros();
        let whole = input.strides.iter().all(|stride| stride.trailing_zeros() >= shift);
        whole.then(|| (skew, input.strides.map(|stride| (stride >> shift) as usize & (lanes - 1))))
    };
    let mut phases = nest.inputs().iter().filter(|input| input.strides[0] != 0).map(phase);
    let (skew, moves) = phases.next()??;
    if !phases.all(|other| other == Some((skew, moves))) {
        return None;
    }
    let grain = 1 << moves[1..].iter().fold(lanes, |bits, step| bits | step).trailing_zeros();
    let greatest_skew = skew % grain + lanes - grain;

    let (run, repeated) = (nest.extents[0], nest.repeated_along(0));
    let packs = (run + greatest_skew as u64).div_ceil(lanes as u64);
    if packs.saturating_mul(nest.size(1..nest.reduced)).max(nest.size(nest.kept_dims()))
        > MAX_NARROW
    {
        return None;
    }
    nest.group(0, lanes as u64);

    let loads = if is_lean(nest, target) && lanes <= 8 {
        LONE_ROW_LOADS as u64
    } else {
        packs_in_flight(target.traits, lanes)
    };
    let stretch = packs.div_ceil(loads);
    nest.extents[0] = if stretch > 8 * PACKS_PER_LINE {
        stretch.next_multiple_of(PACKS_PER_LINE)
    } else {
        stretch
    };
    let rounds = nest.size(nest.reduced_dims());
    let side_by_side = match lanes <= 8 && !is_laborious(target) {
        true => rounds.min(WARP),
        false => (rounds / LABORIOUS_ROW_ROUNDS as u64).min(WARP / 2),
    };
    let team = team(nest, rounds, 1, side_by_side.max(PACKS_PER_LINE / 2), target);
    let reason = "the inputs have long contiguous runs along a reduced axis";
    let direct = Direct {
        entry: Entry::ReduceRows,
        reason,
        team,
        accumulators: 1,
        count,
        steps_per_round: 1,
    };
    Some(
        direct.encode(nest, target, block, |share| {
            (share.run, share.repeated) = (run as i64, repeated)
        }),
    )
}

fn columns(nest: &mut Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let dim = nest.reduced;
    if dim == 0 || dim == nest.rank || target.accumulator_bytes > MAX_COLUMNS_ACCUMULATOR_BYTES {
        return None;
    }
    let lanes =
        Nest::lanes(nest.inputs(), target.accumulator_bytes.div_ceil(4).next_power_of_two())?;
    let mut moving = nest.inputs().iter().filter(|input| input.strides[dim] != 0);
    if !nest.extents[dim].is_multiple_of(lanes as u64)
        || !moving.all(|input| input.packs_along(dim, lanes))
    {
        return None;
    }
    if !nest.is_narrow_in(dim, lanes) || nest.inputs().iter().all(|input| input.strides[dim] == 0) {
        return None;
    }
    let packed_outputs = Nest::lanes(nest.outputs(), 1).is_some()
        && nest.outputs().iter().all(|output| output.packs_along(dim, lanes));
    let repeated = nest.repeated_along(dim);

    nest.group(dim, lanes as u64);
    let length = |&dim: &usize| nest.extents[dim].min(LONG_COLUMN_ROWS as u64);
    nest.move_inward(nest.reduced_dims().rev().max_by_key(length)?, 0);
    let run = nest.extents[0];
    nest.extents[0] = run.div_ceil(packs_in_flight(target.traits, lanes));
    let rounds = nest.size(nest.reduced_dims());
    let team = team_across(nest, rounds, widest_columns(nest, rounds), target);
    let reason = "the inputs have aligned rows along a kept axis";
    let direct = Direct {
        entry: Entry::ReduceColumns,
        reason,
        team,
        accumulators: lanes,
        count,
        steps_per_round: 1,
    };
    Some(direct.encode(nest, target, block, |share| {
        (share.run, share.packed_outputs, share.repeated) =
            (run as i64, packed_outputs.into(), repeated);
    }))
}

fn short(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let reason = "each result has few elements, in short, misaligned or transposed rows";
    lines::plan(nest, target, Entry::ReduceShort, reason, block)
}

fn strided(nest: &Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Launch {
    let steps_per_round = loads_in_flight(target.traits);
    let rounds = count.div_ceil(steps_per_round);
    let team = match nest.innermost(&nest.operands[nest.largest_input()]) {
        Some(dim) if dim >= nest.reduced => team_across(nest, rounds, WARP, target),
        _ => team(nest, rounds, 1, WARP, target),
    };
    let reason = match target.entries.contains(Entry::ReduceTiled) {
        true => {
            "the inputs are neither long runs nor aligned rows, and the call does not suit tiles"
        }
        false => "the code loops, is long or has many operands",
    };
    let direct = Direct {
        entry: Entry::ReduceStrided,
        reason,
        team,
        accumulators: 1,
        count,
        steps_per_round,
    };
    direct.encode(nest, target, block, |_| {})
}
