//! Plans lanes and segments on the host, where one thread runs a whole lane.

use kernsmith_abi::lane::{HOST_CHECK_OFFSETS, HOST_LANES, TeamPlan};
use kernsmith_abi::plan::LanesPlan;
use kernsmith_abi::tuning::elementwise::HOST_TASK_ELEMENTS;

use super::{Job, Scratch, unstaged};
use crate::plan::host::Pass;
use crate::plan::{Nest, PlanBlock};

/// Each task has scratch for its scans.
const MAX_TASKS: u64 = 256;

pub(crate) fn plan(nest: &Nest, job: &Job, block: &mut PlanBlock) -> ([Pass; 2], Scratch) {
    let (lanes, is_segmented) = (nest.size(nest.kept_dims()), job.offsets.is_some());
    let len = if is_segmented { job.len / lanes.max(1) } else { job.len };
    let grain = (HOST_TASK_ELEMENTS as u64 / (len + 1)).max(lanes.div_ceil(MAX_TASKS)).max(1);
    let teams = TeamPlan { part_len: grain as i64, ..job.head(nest) };
    LanesPlan::write(block, &teams, nest.loops(true).with_counter(), unstaged(nest).iter());
    let passes = [
        Pass { schedule: HOST_CHECK_OFFSETS, tasks: is_segmented.into(), grain: 1 },
        Pass { schedule: HOST_LANES, tasks: lanes, grain },
    ];
    (passes, if is_segmented { job.scratch(1, 1) } else { job.scratch(0, lanes.div_ceil(grain)) })
}
