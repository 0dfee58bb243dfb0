//! Recognises reductions whose results all fold the same elements, and plans their sweep.

use kernsmith_abi::plan::PairsPlan;
use kernsmith_abi::reduce::SweepPlan;
use kernsmith_abi::tuning::pairs::{
    MIN_RESULTS, MIN_SCATTERED_STEPS, MIN_SPLIT_STEPS, MIN_STEPS, PAIRS_RUN, PAIRS_THREADS,
    THREADS_TO_BALANCE,
};
use kernsmith_abi::{Entry, Traits};

use super::share::{Sharing, Team};
use super::{Launch, Nest, PlanBlock, Target};

const WARP: u64 = 32;

pub(super) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    if !target.entries.contains(Entry::ReducePairs) {
        return None;
    }
    let moving = |dim: usize| !nest.repeated_along(dim) & ((1 << nest.inputs) - 1);
    let swept = nest.reduced_dims().fold(0, |mask, dim| mask | moving(dim));
    // The kept dimensions along which all results fold the same elements.
    let shared =
        nest.kept_dims().fold(0, |mask, dim| mask | u32::from(moving(dim) & swept == 0) << dim);
    let is_shared = |dim: &usize| shared >> dim & 1 != 0;
    let results: u64 = nest.kept_dims().filter(is_shared).map(|dim| nest.extents[dim]).product();
    let steps = nest.size(nest.reduced_dims());

    let is_compact = nest.innermost(&nest.outputs()[0]) == nest.kept_dims().find(is_shared);
    let fewest_steps = if is_compact { MIN_STEPS } else { MIN_SCATTERED_STEPS };
    if !target.tries(Entry::ReducePairs, results >= MIN_RESULTS && steps >= fewest_steps)
        || !nest.is_narrow_in(0, 1)
    {
        return None;
    }
    let counts_evenly = nest
        .reduced_dims()
        .all(|dim| nest.counter[dim] == nest.counter[0] * nest.size(0..dim) as i64);
    if swept == 0 || (target.traits.has(Traits::INDEX) && !counts_evenly) {
        return None;
    }

    for (place, dim) in (nest.reduced..).zip(nest.kept_dims().filter(is_shared)) {
        nest.move_inward(dim, place);
    }
    let tiles = results.div_ceil(PAIRS_THREADS as u64);
    let threads = results.div_ceil(tiles).next_multiple_of(WARP);
    let blocks = nest.size(nest.kept_dims()) / results * tiles;
    let reason = "many results fold the same elements";
    let mut launch = Launch::new(Entry::ReducePairs, reason, blocks, threads as usize);

    let to_balance = target.multiprocessors * THREADS_TO_BALANCE / (blocks * threads);
    let sharing = Sharing {
        team: Team { size: 1, pitch: launch.threads },
        steps,
        grain: PAIRS_RUN as u64,
        splits: to_balance.min(steps / MIN_SPLIT_STEPS),
        accumulators: 1,
        count: steps,
    };
    let share = sharing.settle(nest, target, &mut launch);
    let sweep =
        SweepPlan { swept: swept as u32, results: results as u32, tiles: tiles as u32, padding: 0 };
    PairsPlan::write(block, &share, &sweep, nest.narrow_loops().with_counter());
    Some(launch)
}
