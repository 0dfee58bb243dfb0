//! Plans the elementwise schedules in which a thread takes a few elements at equal steps.

use arrayvec::ArrayVec;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::elementwise::StepPlan;
use kernsmith_abi::plan::StepsPlan;
use kernsmith_abi::tuning::elementwise::{
    ELEMENTWISE_THREADS as THREADS, HEAVY_STEPS, LEAN_STEPS, MAX_LEAN_STEP_BYTES,
    MIN_PACKED_LOOPING_ELEMENTS, MIN_ROUNDED_PACE, MIN_STEPPED_ROW, STEPS,
};
use kernsmith_abi::{Entry, Traits};

use super::{Launch, Nest, PlanBlock, Target};

const WARP: u64 = 32;

pub(super) fn plan(
    nest: &mut Nest,
    target: &Target,
    entry: Entry,
    reason: &'static str,
    block: &mut PlanBlock,
) -> Launch {
    let count = steps(nest, target, entry);
    let (dim, spread, pace) = direction(nest, count);
    let strides = nest.operands.iter().map(|operand| &operand.strides).chain([&nest.counter]);
    let paces: ArrayVec<_, { MAX_PARAMS + 1 }> =
        strides.map(|strides| (strides[dim] as u64).wrapping_mul(pace)).collect();

    let extent = nest.extents[dim];
    nest.group(dim, spread);
    if spread == 1 {
        nest.extents[dim] = pace;
    }
    let threads = nest.size(0..nest.rank);
    let steps = StepPlan {
        threads: threads as i64,
        extent: extent as i64,
        spread: spread as i64,
        pace: pace as i64,
        dim: dim as i32,
        count: count as i32,
    };
    let is_wide = target.forced.wide_indices && entry != Entry::Dense;
    StepsPlan::write(block, &steps, nest.loops(is_wide).with_counter(), paces.iter());
    Launch::new(entry, reason, threads.div_ceil(THREADS as u64), THREADS)
}

/// The elements of a thread. Where they are in flight together, `ks::elementwise::Steps` has the twin.
fn steps(nest: &Nest, target: &Target, entry: Entry) -> u64 {
    if target.traits.has(Traits::HEAVY) {
        let is_large = nest.size(0..nest.rank) >= MIN_PACKED_LOOPING_ELEMENTS;
        return target.forced.splits.unwrap_or(if is_large { HEAVY_STEPS } else { 1 });
    }
    let is_lean = (entry == Entry::Gathered
        || entry == Entry::Dense && target.traits.has(Traits::CHEAP))
        && nest.operands.iter().map(|operand| operand.bytes).sum::<usize>() <= MAX_LEAN_STEP_BYTES;
    (if is_lean { LEAN_STEPS } else { STEPS }) as u64
}

/// The dimension of a thread's `count` steps, the distance along it between threads, and a step's.
fn direction(nest: &Nest, count: u64) -> (usize, u64, u64) {
    let is_long = |&dim: &usize| nest.extents[dim] >= 4 * count;
    let has_rows = |&dim: &usize| nest.size(0..dim) >= MIN_STEPPED_ROW;
    // Neighbours along an input's own rows share their sectors, and along any, those of shifted views.
    let moving = nest.inputs().iter().filter(|input| input.strides[0] != 0);
    let across = moving.filter_map(|input| nest.innermost(input));
    if count > 1
        && let Some(dim) = across.chain(1..nest.rank).filter(has_rows).find(is_long)
    {
        return (dim, count, 1);
    }
    let dim = (0..nest.rank).max_by_key(|&dim| nest.extents[dim]).unwrap_or(0);
    match nest.extents[dim].div_ceil(count) {
        pace if pace >= MIN_ROUNDED_PACE && count > 1 => (dim, 1, pace.next_multiple_of(WARP)),
        pace => (dim, 1, pace),
    }
}
