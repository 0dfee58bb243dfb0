//! Picks the schedule of an elementwise call.

use kernsmith_abi::elementwise::PackPlan;
use kernsmith_abi::plan::WidePlan;
use kernsmith_abi::tuning::elementwise::{
    ELEMENTWISE_THREADS as THREADS, GATHER_BYTES, MIN_GATHERED_ELEMENTS,
    MIN_PACKED_LOOPING_ELEMENTS, MIN_SHIFTED_VIEWS, MIN_STEPPED_ROW, MIN_TILED_ELEMENTS,
    PACKS_PER_THREAD,
};
use kernsmith_abi::{Entry, Traits};

use super::{Launch, Nest, Operand, PlanBlock, Target, lines, memo, steps};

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

/// Plans a nest that is not empty, and may rewrite its dimensions. It is simplified, unless the body
/// reads coordinates: then it has a dimension for each axis.
pub(crate) fn plan(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Launch {
    let size = nest.size(0..nest.rank);
    let packs = !target.traits.has(Traits::HEAVY) || size >= MIN_PACKED_LOOPING_ELEMENTS;
    if let Some(lanes) = Nest::lanes(&nest.operands, 1) {
        if target.tries(Entry::Flat, packs)
            && let Some(launch) = flat(nest, lanes, target, block)
        {
            return launch;
        }
        if target.tries(Entry::Wide, packs)
            && let Some(launch) = wide(nest, lanes, target, block)
        {
            return launch;
        }
    }
    if target.traits.has(Traits::KEEPS_ORDER) {
        (0..nest.rank).for_each(|dim| nest.counter[dim] = nest.size(0..dim) as i64);
    }
    let large = packs && size >= MIN_TILED_ELEMENTS as u64;
    let is_stencil = large && has_shifted_views(nest);
    if target.tries(Entry::Tiled, large && !is_stencil)
        && let Some(launch) = tiled(nest, target, block)
    {
        return launch;
    }

    if target.tries(Entry::Dense, true) && steps::is_narrow(nest) {
        return steps::plan(nest, target, Entry::Dense, "every raw array is contiguous", block);
    }
    if target.tries(Entry::Gathered, size >= MIN_GATHERED_ELEMENTS) {
        let launch = steps::plan(nest, target, Entry::Gathered, "the body scatters", block);
        let most = steps::most_gathering_blocks(target);
        return Launch { blocks: launch.blocks.min(most), shared_bytes: GATHER_BYTES, ..launch };
    }
    let reason = match (target.entries.contains(Entry::Wide), large) {
        _ if target.entries.contains(Entry::Gathered) => "the call is too small to gather updates",
        (false, _) => "the body subscripts a strided or huge array, is long or has many operands",
        (true, _) if !packs => "the body loops, and a thread for each element fills the GPU",
        (true, _) if is_stencil => "several inputs are shifted views of one array",
        (true, false) => "the operands are not aligned rows, and the call is too small for tiles",
        (true, true) => {
            "the operands are not aligned rows, and coordinates or their sizes rule out tiles"
        }
    };
    steps::plan(nest, target, Entry::Strided, reason, block)
}

/// Whether all operands have long rows, and several inputs mostly read the same memory.
fn has_shifted_views(nest: &Nest) -> bool {
    let has_rows = |it: &Operand| it.strides[0] == 0 || it.is_contiguous_along(0);
    let views_of = |first: &Operand| {
        let reach = nest.footprint(first) / 2;
        let is_near = |it: &&Operand| {
            it.strides == first.strides && it.address.abs_diff(first.address) < reach
        };
        nest.inputs().iter().filter(is_near).count()
    };
    let mut moving = nest.inputs().iter().filter(|input| input.strides[0] != 0);
    nest.extents[0] >= MIN_STEPPED_ROW
        && nest.operands.iter().all(has_rows)
        && moving.any(|input| views_of(input) >= MIN_SHIFTED_VIEWS)
}

fn blocks_for(packs: u64, target: &Target) -> u64 {
    let has_several = target.traits.has(Traits::CHEAP) || target.traits.has(Traits::HEAVY);
    packs.div_ceil((THREADS * if has_several { PACKS_PER_THREAD } else { 1 }) as u64).max(1)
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
    let plan = PackPlan { head: 0, packs: packs as i64, repeated: nest.repeated_along(0) };
    WidePlan::write(block, &plan, nest.loops(false));
    let reason = "every operand's rows are aligned and contiguous, or repeat one value";
    Some(Launch::new(Entry::Wide, reason, blocks_for(packs, target), THREADS))
}

fn tiled(nest: &mut Nest, target: &Target, block: &mut PlanBlock) -> Option<Launch> {
    let reason = "operands are transposed, misaligned or have short rows";
    memo::recall(Entry::Tiled, nest, target, block, |nest, block| {
        lines::plan(nest, target, Entry::Tiled, reason, block)
    })
}
