//! Plans a scan on the host.

use kernsmith_abi::plan::SweepsPlan;
use kernsmith_abi::scan::{
    HOST_SCAN_BLOCK_BYTES, HOST_SCAN_CARRIES, HOST_SCAN_LINES, HOST_SCAN_TOTALS, HostScanPlan,
};
use kernsmith_abi::tuning::host::{PLENTY_OF_BLOCKS, SCAN_TASK_ELEMENTS, SHORTEST_LONE_LINE};

use crate::plan::host::Pass;
use crate::plan::{Nest, PlanBlock};

/// Writes a [`SweepsPlan`] for an arranged nest with at least one element, of whose
/// dimensions `closer` lie closer in memory than the axis. Returns the passes and the scratch bytes.
pub(crate) fn plan(
    nest: &Nest,
    closer: usize,
    accumulator_bytes: usize,
    block: &mut PlanBlock,
) -> ([Pass; 3], usize) {
    let (length, across) = (nest.extents[0], nest.extents[1]);
    let most = across.min((HOST_SCAN_BLOCK_BYTES / accumulator_bytes) as u64);
    let width = match (closer, length) {
        (1.., _) => most,
        (0, ..SHORTEST_LONE_LINE) => most.min(SHORTEST_LONE_LINE),
        (0, _) => 1,
    };
    let blocks = across.div_ceil(width) * nest.size(2..nest.rank.max(2));
    let split_length = match blocks {
        PLENTY_OF_BLOCKS.. => length,
        _ => (SCAN_TASK_ELEMENTS / width).max(length.isqrt()).min(length),
    };
    let tasks = blocks * length.div_ceil(split_length);

    let scan = HostScanPlan {
        split_length: split_length as i64,
        first_result: nest.first_result,
        width: width as i32,
        ..HostScanPlan::default()
    };
    SweepsPlan::write(block, &scan, nest.loops(true).with_counter());

    let grain = (SCAN_TASK_ELEMENTS / (split_length * width)).max(1);
    let if_split = |count| if tasks > blocks { count } else { 0 };
    let passes = [
        Pass { schedule: HOST_SCAN_TOTALS, tasks: if_split(tasks), grain },
        Pass { schedule: HOST_SCAN_CARRIES, tasks: if_split(blocks), grain: 1 },
        Pass { schedule: HOST_SCAN_LINES, tasks, grain },
    ];
    (passes, if_split(tasks * width) as usize * accumulator_bytes)
}
