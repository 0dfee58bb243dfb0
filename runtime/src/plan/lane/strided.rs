//! Plans lanes of any layout, which each fold reads again.

use kernsmith_abi::Entry;
use kernsmith_abi::lane::exchange_bytes;
use kernsmith_abi::tuning::lane::{LANE_SINGLE_LOADS, LANE_THREADS, MIN_THREAD_ELEMENTS};

use super::grid::{Grid, Parts, resident_blocks, tiles};
use super::{Job, lies_across, neighbours, unstaged};
use crate::plan::{Nest, Target};

pub(super) fn grid(nest: &Nest, job: &Job, target: &Target) -> Grid {
    let (operands, threads) = (unstaged(nest), LANE_THREADS as u64);
    let most_abreast = neighbours(nest).next_power_of_two();
    let by_length = job.len.div_ceil(LANE_SINGLE_LOADS as u64).next_power_of_two();
    let team = match by_length {
        // A warp spans a sector or more of neighbouring lanes.
        _ if lies_across(&operands[nest.largest_input()]) => {
            by_length.min(32 / most_abreast.min(8))
        }
        ..=64 => by_length.min(32),
        _ => threads,
    };
    let abreast = (threads / team).min(most_abreast);

    let shared_bytes = exchange_bytes(job.accumulator_bytes);
    let room = resident_blocks(target, Entry::LaneStrided, threads, shared_bytes);
    let each = threads / (team * abreast);
    let worthwhile = job.len / (team * each * MIN_THREAD_ELEMENTS);
    let forced = target.forced.splits.map(|splits| splits.min(job.len / 32 + 1));
    let blocks = forced.unwrap_or((room / tiles(nest, abreast)).min(worthwhile));
    // Teams that have no lane of their own take parts, where those are long enough.
    let (abreast, threads, parts) = match blocks.min(room) {
        0 if worthwhile == 0 => {
            let threads = (team * abreast).max(32);
            (threads / team, threads, Parts::at_least(1, team))
        }
        blocks => (abreast, threads, Parts::at_most(blocks.max(1), each, team)),
    };
    Grid {
        entry: Entry::LaneStrided,
        reason: "the lanes cannot be made contiguous on the chip",
        team,
        abreast,
        tile_lanes: abreast,
        threads,
        parts,
        part_len: job.len.div_ceil(parts.count()).next_multiple_of(team),
        packed: false,
        operands,
        shared_bytes,
        scans_offset: None,
    }
}
