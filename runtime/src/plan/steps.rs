//! Plans the elementwise schedules in which a thread takes a few elements at equal steps.

use arrayvec::ArrayVec;
use kernsmith_abi::call::{MAX_PARAMS, MAX_RANK};
use kernsmith_abi::elementwise::StepPlan;
use kernsmith_abi::plan::StepsPlan;
use kernsmith_abi::space::packable;
use kernsmith_abi::tuning::elementwise::{
    ELEMENTWISE_THREADS as THREADS, GATHERING_BATCHES, GATHERING_BLOCKS, HEAVY_STEPS, LEAN_STEPS,
    MAX_LEAN_STEP_BYTES, MIN_PACKED_LOOPING_ELEMENTS, MIN_ROUNDED_PACE, MIN_STEPPED_ROW,
    MIN_STEPPED_RUN_BYTES, MIN_TURNED_BYTES, STEPS,
};
use kernsmith_abi::{Entry, Traits};

use super::nest::MAX_NARROW;
use super::{Launch, Nest, Operand, PlanBlock, Target};

const WARP: u64 = 32;

/// Whether the loop, and each operand's span, have few enough elements for [`Entry::Dense`].
pub(super) fn is_narrow(nest: &Nest) -> bool {
    let span = |operand: &Operand| -> u64 {
        let along = |dim: usize| operand.strides[dim].unsigned_abs() * (nest.extents[dim] - 1);
        (0..nest.rank).map(along).sum()
    };
    nest.size(0..nest.rank) <= MAX_NARROW
        && nest.operands.iter().all(|operand| span(operand) < MAX_NARROW * operand.bytes as u64)
}

pub(super) fn plan(
    nest: &mut Nest,
    target: &Target,
    entry: Entry,
    reason: &'static str,
    block: &mut PlanBlock,
) -> Launch {
    let count = steps(nest, target, entry);
    let (dim, spread, pace) = direction(nest, count);
    let awkward_input = awkward_input(nest, target, (dim, spread));
    if entry == Entry::Dense {
        for Operand { strides, bytes, .. } in &mut nest.operands {
            strides[..nest.rank].iter_mut().for_each(|stride| *stride /= *bytes as i64);
        }
    }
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
        arrays: nest.inputs().iter().rfold(0, |mask, it| mask << 1 | u64::from(it.address != 0)),
        dim: dim as i32,
        count: count as i32,
    };
    let is_wide = target.forced.wide_indices && entry != Entry::Dense;
    StepsPlan::write(block, &steps, nest.loops(is_wide).with_counter(), paces.iter());
    Launch {
        awkward_input,
        ..Launch::new(entry, reason, threads.div_ceil(THREADS as u64), THREADS)
    }
}

/// In a kernel without tiles, the first large input of whose sectors a block reads only a little.
/// Each thread takes `spread` neighbours along `along`.
fn awkward_input(nest: &Nest, target: &Target, (along, spread): (usize, u64)) -> Option<u8> {
    // A copy takes the order of the output, or of the loop, and so must the walk.
    let has_order = !nest.outputs().is_empty() || target.traits.has(Traits::KEEPS_ORDER);
    if nest.rank < 2 || !has_order || target.entries.contains(Entry::Tiled) {
        return None;
    }
    let (mut covered, mut threads) = ([1; MAX_RANK], THREADS as u64);
    for (dim, covered) in covered[..nest.rank].iter_mut().enumerate() {
        let each = if dim == along { spread } else { 1 };
        *covered = nest.extents[dim].min(threads * each);
        threads = threads.div_ceil(covered.div_ceil(each));
    }
    let run_bytes = |input: &Operand| {
        let mut run = input.bytes as u64;
        let continues =
            |dim: usize, run| nest.extents[dim] > 1 && input.strides[dim].unsigned_abs() == run;
        while let Some(dim) = (0..nest.rank).find(|&dim| continues(dim, run)) {
            run *= covered[dim];
            if covered[dim] < nest.extents[dim] {
                return Some(run);
            }
        }
        // It has gaps, which a copy would read too.
        None
    };
    let is_awkward = |input: &Operand| {
        packable(input.bytes)
            && nest.footprint(input) >= MIN_TURNED_BYTES
            && run_bytes(input).is_some_and(|run| run < MIN_STEPPED_RUN_BYTES)
    };
    nest.inputs().iter().position(is_awkward).map(|at| at as u8)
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
    let batch = (if is_lean { LEAN_STEPS } else { STEPS }) as u64;
    if entry != Entry::Gathered {
        return batch;
    }
    // Each thread starts at least twice, so that the last turn is not half empty.
    let batches =
        nest.size(0..nest.rank) / (2 * most_gathering_blocks(target) * THREADS as u64 * batch);
    batch * batches.clamp(1, GATHERING_BATCHES)
}

pub(super) fn most_gathering_blocks(target: &Target) -> u64 {
    target.forced.splits.unwrap_or(target.multiprocessors * GATHERING_BLOCKS)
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
