//! Plans segments on a GPU. The kernel deals them to teams itself, as only it sees their lengths.

use kernsmith_abi::Entry;
use kernsmith_abi::lane::{TeamPlan, exchange_bytes};
use kernsmith_abi::plan::LanesPlan;
use kernsmith_abi::tuning::lane::{LANE_THREADS, MIN_STRETCH, SEGMENT_WEIGHT};

use super::grid::resident_blocks;
use super::{Job, Scratch, neighbours, unstaged};
use crate::plan::{Launch, Nest, PlanBlock, Target};

pub(super) fn plan(
    nest: &Nest,
    job: &Job,
    target: &Target,
    block: &mut PlanBlock,
) -> (Launch, Scratch) {
    let shared_bytes = exchange_bytes(job.accumulator_bytes);
    let path = job.len + neighbours(nest) * SEGMENT_WEIGHT as u64;
    let room = resident_blocks(target, Entry::LaneSegments, LANE_THREADS as u64, shared_bytes);
    let blocks = target.forced.splits.unwrap_or(path / MIN_STRETCH).clamp(1, room);
    // Positions within a part have 32 bits. The driver refuses a grid that this makes too large.
    let blocks = blocks.max(path.div_ceil(1 << 29));
    let teams = TeamPlan { part_len: path.div_ceil(blocks).max(1) as i64, ..job.head(nest) };
    LanesPlan::write(block, &teams, nest.loops(true).with_counter(), unstaged(nest).iter());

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
