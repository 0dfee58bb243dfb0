//! Plans segments on a GPU. The kernel deals them to teams itself, as only it sees their lengths.

use arrayvec::ArrayVec;
use kernsmith_abi::Entry;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::lane::{TeamPlan, exchange_bytes};
use kernsmith_abi::plan::LanesPlan;
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tuning::lane::{
    BATCH_BYTES, LANE_MAX_THREADS, LANE_THREADS, MIN_STRETCH, SEGMENT_WEIGHT,
};

use super::grid::resident_blocks;
use super::{Job, Operands, Scratch, neighbours, pack_width, unstaged};
use crate::plan::{Launch, Nest, PlanBlock, Target};

pub(super) fn plan(
    nest: &Nest,
    job: &Job,
    target: &Target,
    block: &mut PlanBlock,
) -> (Launch, Scratch) {
    let (operands, batch, shared_bytes) = batches(nest, job, target);
    let path = job.len + neighbours(nest) * SEGMENT_WEIGHT as u64;
    let room = resident_blocks(target, Entry::LaneSegments, LANE_THREADS as u64, shared_bytes);
    let blocks = target.forced.splits.unwrap_or(path / MIN_STRETCH).clamp(1, room);
    // Positions within a part have 32 bits. The driver refuses a grid that this makes too large.
    let blocks = blocks.max(path.div_ceil(1 << 29));
    let is_contiguous = pack_width(nest, job).is_some()
        && job.lane_operands().all(|k| nest.operands[k].is_contiguous_along(0));
    let teams = TeamPlan {
        part_len: path.div_ceil(blocks).max(1) as i64,
        batch: batch as i64,
        packed: is_contiguous.into(),
        ..job.head(nest)
    };
    LanesPlan::write(block, &teams, nest.loops(true).with_counter(), operands.iter());

    let scratch = job.scratch(if blocks > 1 { blocks } else { 0 }, 1);
    let reason = "segments have one schedule";
    let launch = Launch {
        shared_bytes,
        scratch_bytes: scratch.bytes(),
        is_cooperative: blocks > 1,
        ..Launch::new(Entry::LaneSegments, reason, blocks, LANE_THREADS)
    };
    (launch, scratch)
}

/// Gives each operand a row of shared memory for each warp. Returns them, the elements of such a
/// row, and the block's shared memory.
fn batches(nest: &Nest, job: &Job, target: &Target) -> (Operands, usize, usize) {
    const WARP: usize = 32;
    let mut spare = job.lanes;
    let places: ArrayVec<_, MAX_PARAMS> =
        job.lane_operands().map(|k| (k, Job::overwritten(nest, &mut spare, k))).collect();
    let own = places.iter().filter(|(_, input)| input.is_none());
    let element: usize = own.map(|&(k, _)| nest.operands[k].bytes).sum();
    // As many blocks are to fit the shared memory as fit the registers.
    let share = target.max_shared_bytes / (LANE_MAX_THREADS / WARP) * 7 / 8;
    let batch = target.forced.tile_bytes.unwrap_or(BATCH_BYTES.min(share)) / element;

    let (mut operands, mut end) = (unstaged(nest), exchange_bytes(job.accumulator_bytes));
    for (k, input) in places {
        let pitch = (batch * nest.operands[k].bytes).next_multiple_of(WIDE_BYTES) + WIDE_BYTES;
        operands[k].pitch = pitch as i32;
        operands[k].offset = input.map_or(end as i32, |input| operands[input].offset);
        end += if input.is_none() { pitch * (LANE_THREADS / WARP) } else { 0 };
    }
    (operands, batch, end)
}
