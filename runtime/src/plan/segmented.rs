//! Plans segmented reductions. The offsets are on the device, so only the counts decide.
//!
//! The nest is the inputs' dimensions in C order. The outputs step along its first dimension, a
//! segment at a time.

use kernsmith_abi::Entry;
use kernsmith_abi::plan::StretchesPlan;
use kernsmith_abi::scan::pack_lanes;
use kernsmith_abi::segmented::{
    HOST_SEGMENTED_SEAMS, HOST_SEGMENTED_STRETCHES, SegmentedPlan, TILE_ALIGNMENT, seam_bytes,
};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::SmallDivisor;
use kernsmith_abi::tuning::host::STRETCH_ELEMENTS;
use kernsmith_abi::tuning::scan::FEWEST_ITEMS;
use kernsmith_abi::tuning::segmented::{
    END_WEIGHT, SEGMENTED_RESIDENT_BLOCKS, SEGMENTS_PER_THREAD,
};

use super::host::Pass;
use super::scan::block_shape;
use super::{Launch, Nest, Operand, PlanBlock, Target};

/// Keeps positions in a block's stretch well within 32 bits.
const LONGEST_STRETCH: usize = 1 << 28;

/// The length of the path, unless positions on it could overflow.
pub(crate) fn path_length(elements: usize, segments: usize) -> Option<usize> {
    let length = segments.checked_mul(END_WEIGHT)?.checked_add(elements)?;
    (length < 1 << 60).then_some(length)
}

/// Writes a [`StretchesPlan`]. Returns the passes and the scratch bytes.
pub(crate) fn host(
    nest: &Nest,
    path: usize,
    accumulator_bytes: usize,
    block: &mut PlanBlock,
) -> ([Pass; 2], usize) {
    let plan = stretches(path, STRETCH_ELEMENTS.max(path >> 16));
    StretchesPlan::write(block, &plan, nest.loops(true));
    let tasks = plan.stretches as u64;
    let passes = [
        Pass { schedule: HOST_SEGMENTED_STRETCHES, tasks, grain: 1 },
        Pass { schedule: HOST_SEGMENTED_SEAMS, tasks: (tasks > 1).into(), grain: 1 },
    ];
    (passes, scratch_bytes(&plan, accumulator_bytes))
}

/// Writes a [`StretchesPlan`].
pub(crate) fn gpu(nest: &Nest, path: usize, target: &Target, block: &mut PlanBlock) -> Launch {
    let (threads, most_items) = block_shape(target.accumulator_bytes);
    // An odd number of items avoids bank conflicts.
    let most_items = most_items - 1;
    let fewest_items = (FEWEST_ITEMS - 1).min(most_items);
    let filling = |items: usize| (threads * items).saturating_sub(TILE_ALIGNMENT);
    let stretch = if path <= filling(most_items) {
        path
    } else {
        let share = path.div_ceil(SEGMENTED_RESIDENT_BLOCKS * target.multiprocessors as usize);
        share.clamp(filling(fewest_items), LONGEST_STRETCH)
    };
    let elements = nest.size(0..nest.rank) as usize;
    let segments = path.saturating_sub(elements) / END_WEIGHT;
    let uncrowded = elements.saturating_mul(SEGMENTS_PER_THREAD) / segments.max(1);
    let most_items =
        if stretch < path { uncrowded.clamp(fewest_items, most_items) | 1 } else { most_items };
    // Equal tiles, so that no block ends on a sliver.
    let span = stretch + TILE_ALIGNMENT;
    let items = span.div_ceil(span.div_ceil(threads * most_items) * threads) | 1;

    let phase = phase(nest, target.accumulator_bytes);
    let plan = SegmentedPlan {
        items: SmallDivisor::new(items),
        repeated: nest.repeated_along(0),
        packed: phase.is_some().into(),
        phase: phase.unwrap_or(0) as i32,
        ..stretches(path, stretch)
    };
    StretchesPlan::write(block, &plan, nest.loops(false));

    let reason = "every segmented reduction divides the merged path";
    Launch {
        shared_bytes: threads * items * target.accumulator_bytes,
        scratch_bytes: scratch_bytes(&plan, target.accumulator_bytes),
        counter_bytes: if plan.stretches > 1 { size_of::<u32>() } else { 0 },
        ..Launch::new(Entry::Segmented, reason, plan.stretches as u64, threads)
    }
}

fn stretches(path: usize, stretch: usize) -> SegmentedPlan {
    // A segment must have elements in every stretch that it spans, so no stretch may fit between
    // its last element and its end.
    let stretch = stretch.max(END_WEIGHT + 2);
    SegmentedPlan {
        end_weight: END_WEIGHT as i64,
        stretch: stretch as i64,
        stretches: path.div_ceil(stretch).max(1) as i64,
        ..SegmentedPlan::default()
    }
}

fn scratch_bytes(plan: &SegmentedPlan, accumulator_bytes: usize) -> usize {
    if plan.stretches > 1 { plan.stretches as usize * seam_bytes(accumulator_bytes) } else { 0 }
}

/// How many elements past an aligned address all the inputs start, if they can be read in packs.
fn phase(nest: &Nest, accumulator_bytes: usize) -> Option<usize> {
    let inputs = nest.inputs().iter();
    let lanes = pack_lanes(inputs.clone().map(|input| input.bytes).chain([accumulator_bytes]));
    let mut arrays = inputs.filter(|input| input.strides[0] != 0);
    let phase = arrays.clone().next().map_or(0, |x| x.address as usize / x.bytes % TILE_ALIGNMENT);
    let packs = |input: &Operand| {
        let start = (input.address as usize).wrapping_sub(phase * input.bytes);
        input.is_contiguous_along(0) && start.is_multiple_of((lanes * input.bytes).min(WIDE_BYTES))
    };
    (nest.rank <= 1 && lanes > 1 && arrays.all(packs)).then_some(phase)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::scan::tests::target;

    fn planned(path: usize, inputs: &[Operand], bytes: usize) -> (SegmentedPlan, Launch) {
        let mut nest = Nest::new();
        (nest.rank, nest.inputs) = (1, inputs.len());
        nest.operands.extend(inputs.iter().copied());
        let mut block = PlanBlock::new();
        let launch = gpu(&nest, path, &target(bytes, 132), &mut block);
        (*block.first_mut(), launch)
    }

    #[test]
    fn stretches_cover_the_path_and_tiles_fit_a_block() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (path, bytes) = (2f64.powf(rng.f64() * 45.0) as usize - 1, rng.usize(1..=256));
            let (plan, launch) = planned(path, &[], bytes >> rng.u32(..=bytes.ilog2()));
            let case = format!("{path}: {plan:?}");
            assert!(plan.stretch * plan.stretches >= path as i64, "{case}");
            assert!(plan.stretch * (plan.stretches - 1) < path.max(1) as i64, "{case}");
            assert!(plan.stretch > plan.end_weight + 1 && plan.stretch < 1 << 31, "{case}");
            assert!(plan.items.extent < 32 && launch.shared_bytes <= 40 << 10, "{case}");
            assert_eq!(launch.scratch_bytes == 0, launch.blocks == 1, "{case}");
        }
    }

    #[test]
    fn inputs_are_packed_only_where_they_align_together() {
        let input = |skew: u64, bytes: usize, step: i64| {
            let mut input =
                Operand { address: 4096 + skew * bytes as u64, bytes, ..Operand::default() };
            input.strides[0] = step * bytes as i64;
            input
        };
        let phase = |inputs: &[Operand]| {
            let (plan, _) = planned(1 << 20, inputs, 4);
            (plan.packed != 0).then_some(plan.phase)
        };
        assert_eq!(phase(&[input(37, 4, 1), input(1, 2, 1), input(2, 4, 0)]), Some(5));
        assert_eq!(phase(&[input(1, 4, 1), input(2, 4, 1)]), None);
        assert_eq!(phase(&[input(0, 4, 2)]), None);
        assert_eq!(phase(&[input(0, 4, -1)]), None);
        assert_eq!(phase(&[input(0, 12, 1)]), None);
    }
}
