//! Picks the schedule of a reduction.

use kernsmith_abi::reduce::{MAX_COLUMNS_ACCUMULATOR_BYTES, Share};
use kernsmith_abi::tuning::reduce::{
    MIN_ROW_BYTES, MIN_TILED_ELEMENTS, REDUCE_LOADS, REDUCE_LOADS_COSTLY, REDUCE_THREADS as THREADS,
};
use kernsmith_abi::{Entry, Traits};

use super::share::{Sharing, Team, splits_to_fill, word_bytes};
use super::{Launch, Nest, Operand, PlanBlock, Target, contract, reduce_tiled};

const WARP: u64 = 32;
/// A scattered store costs little beside reading this many bytes for it.
const BYTES_PER_SCATTERED_STORE: u64 = 2048;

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
    if let Some(launch) = contract::plan(nest, target, block) {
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
    if target.tries(Entry::ReduceTiled, tiles)
        && let Some(launch) = reduce_tiled::plan(nest, target, block)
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

/// A team whose members lie `pitch` apart, and each have a round of loads to do.
fn team(steps: u64, pitch: u64, target: &Target) -> Team {
    let most = THREADS as u64 / pitch;
    let size = steps.div_ceil(loads_in_flight(target.traits)).min(most).next_power_of_two();
    Team { size: size as usize, pitch: pitch as usize }
}

/// A team for a nest whose neighbouring results are neighbours in memory.
fn team_across(nest: &Nest, steps: u64, target: &Target) -> Team {
    let pitch = nest.extents[nest.reduced].min(WARP).next_power_of_two();
    let resident_threads = target.multiprocessors * 2048;
    let wanted = (4 * resident_threads).div_ceil(nest.size(nest.kept_dims())).max(WARP / pitch);
    let team = team(steps, pitch, target);
    Team { size: team.size.min(wanted.next_power_of_two() as usize), ..team }
}

/// Finishes the plan of a schedule that reads straight from global memory.
struct Direct {
    entry: Entry,
    reason: &'static str,
    team: Team,
    accumulators: usize,
    count: u64,
}

impl Direct {
    fn encode(
        self,
        nest: &Nest,
        target: &Target,
        block: &mut PlanBlock,
        amend: impl Fn(&mut Share),
    ) -> Launch {
        let Self { entry, reason, team, accumulators, count } = self;
        let steps = if count == 0 { 0 } else { nest.size(nest.reduced_dims()) };
        let tiles = nest.size(nest.kept_dims()).div_ceil(team.per_block() as u64);
        let grain = team.size as u64 * loads_in_flight(target.traits);
        let splits = splits_to_fill(tiles, steps.div_ceil(grain), target);

        let shared_bytes = THREADS * word_bytes(target);
        let mut launch = Launch { shared_bytes, ..Launch::new(entry, reason, tiles, THREADS) };
        let mut share = Sharing { team, steps, grain, splits, accumulators, count }.settle(
            nest,
            target,
            &mut launch,
        );
        amend(&mut share);
        block.push(&share);
        nest.encode_with_counter(
            target.forced.wide_indices && entry == Entry::ReduceStrided,
            block,
        );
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
    nest.extents[0] += greatest_skew as u64;
    if !nest.is_narrow_in(0, lanes) {
        nest.extents[0] = run;
        return None;
    }
    nest.group(0, lanes as u64);
    let team = team(nest.size(nest.reduced_dims()), 1, target);
    let reason = "the inputs have long contiguous runs along a reduced axis";
    let direct = Direct { entry: Entry::ReduceRows, reason, team, accumulators: 1, count };
    Some(
        direct.encode(nest, target, block, |share| {
            (share.run, share.repeated) = (run as i64, repeated)
        }),
    )
}

fn columns(nest: &mut Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let dim = nest.reduced;
    if dim == nest.rank || target.accumulator_bytes > MAX_COLUMNS_ACCUMULATOR_BYTES {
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
    if !nest.is_narrow_in(dim, lanes) {
        return None;
    }
    let packed_outputs = Nest::lanes(nest.outputs(), 1).is_some()
        && nest.outputs().iter().all(|output| output.packs_along(dim, lanes));
    let repeated = nest.repeated_along(dim);

    nest.group(dim, lanes as u64);
    let team = team_across(nest, count, target);
    let reason = "the inputs have aligned rows along a kept axis";
    let direct = Direct { entry: Entry::ReduceColumns, reason, team, accumulators: lanes, count };
    Some(direct.encode(nest, target, block, |share| {
        (share.packed_outputs, share.repeated) = (packed_outputs.into(), repeated);
    }))
}

fn strided(nest: &Nest, count: u64, target: &Target, block: &mut PlanBlock) -> Launch {
    let innermost = nest.innermost(&nest.operands[nest.largest_input()]);
    let team = match innermost {
        Some(dim) if dim >= nest.reduced => team_across(nest, count, target),
        _ => team(count, 1, target),
    };
    let reason = match target.entries.contains(Entry::ReduceTiled) {
        true => {
            "the inputs are neither long runs nor aligned rows, and the call does not suit tiles"
        }
        false => "the code loops, is long or has many operands",
    };
    Direct { entry: Entry::ReduceStrided, reason, team, accumulators: 1, count }.encode(
        nest,
        target,
        block,
        |_| {},
    )
}
