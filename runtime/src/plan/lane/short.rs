//! Plans short lanes: a thread for each, in a tile that holds every operand.

use kernsmith_abi::Entry;
use kernsmith_abi::lane::{MOVES_ANYHOW, MOVES_AS_RUN};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tuning::lane::{
    LANE_MAX_THREADS, LANE_SHORT_THREADS, SHORT_ROW_BYTES, SHORT_TILE_BYTES,
};

use super::grid::{Grid, Parts};
use super::{Job, lies_across, neighbours, unstaged};
use crate::plan::{Nest, Target};

const THREADS: u64 = LANE_SHORT_THREADS as u64;

pub(super) fn grid(nest: &Nest, job: &Job, target: &Target) -> Option<Grid> {
    let len = usize::try_from(job.len).ok().filter(|&len| len <= target.max_shared_bytes)?;
    let mut operands = unstaged(nest);
    let row_bytes = |k: usize| len * nest.operands[k].bytes;
    let inputs = job.lane_operands().filter(|&k| k < nest.inputs && operands[k].lane_step != 0);
    let lane_bytes = inputs.map(row_bytes).sum::<usize>().max(len);

    let lanes = nest.size(nest.kept_dims());
    let fills_the_chip =
        lanes >= target.multiprocessors * THREADS && neighbours(nest) >= THREADS / 2;
    let packs_well = |k: usize| {
        !lies_across(&operands[k])
            && row_bytes(k) > WIDE_BYTES
            && row_bytes(k).is_multiple_of(WIDE_BYTES)
    };
    let is_promising = lane_bytes <= SHORT_ROW_BYTES
        && (fills_the_chip || lane_bytes <= 2 * WIDE_BYTES)
        && !job.lane_operands().all(packs_well);
    if !target.tries(Entry::LaneShort, is_promising) {
        return None;
    }

    let tile_bytes = target.forced.tile_bytes.unwrap_or(SHORT_TILE_BYTES);
    let turns = (tile_bytes / lane_bytes) as u64 / THREADS;
    let turns = turns.min(lanes / (target.multiprocessors * LANE_MAX_THREADS as u64));
    let tile_lanes = (turns.max(1) * THREADS).min(neighbours(nest));

    // Rows that follow on in global memory do so here too, unless many would share a bank.
    let is_contiguous = |k: usize| len == 1 || nest.operands[k].is_contiguous_along(0);
    let follows_on = |k: usize| {
        is_contiguous(k)
            && operands[k].lane_step == row_bytes(k) as i64
            && !row_bytes(k).is_multiple_of(2 * WIDE_BYTES)
    };
    let is_dense = job.lane_operands().any(follows_on);
    let pitch_of = |bytes: usize| match bytes.max(4) {
        _ if is_dense => len * bytes,
        word => ((len * bytes).div_ceil(word) | 1) * word,
    };

    let (mut end, mut spare) = (0, 0);
    for k in job.lane_operands() {
        let (bytes, lane_step) = (nest.operands[k].bytes, operands[k].lane_step);
        let pitch = if k < nest.inputs && lane_step == 0 { 0 } else { pitch_of(bytes) };
        let is_run = is_contiguous(k) && lane_step == pitch as i64 && pitch <= row_bytes(k);
        operands[k].moves = if is_run { MOVES_AS_RUN } else { MOVES_ANYHOW };
        operands[k].pitch = pitch as i32;
        if let Some(input) = Job::overwritten(nest, &mut spare, k) {
            operands[k].offset = operands[input].offset;
            continue;
        }
        operands[k].offset = i32::try_from(end).ok()?;
        spare |= u64::from(pitch > 0) << k;
        let rows_bytes = (tile_lanes as usize - 1) * pitch + row_bytes(k);
        end += rows_bytes.next_multiple_of(WIDE_BYTES) + WIDE_BYTES;
    }

    let shared_bytes = end + job.scratch(0, THREADS).scan_bytes;
    (shared_bytes <= target.max_shared_bytes).then(|| Grid {
        entry: Entry::LaneShort,
        reason: "a lane is short enough for one thread",
        team: 1,
        abreast: THREADS,
        tile_lanes,
        threads: THREADS,
        parts: Parts::at_least(1, 1),
        part_len: job.len,
        packed: false,
        operands,
        shared_bytes,
        scans_offset: Some(end),
    })
}
