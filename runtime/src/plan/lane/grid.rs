//! Lays teams, crews and tiles out as a launch.

use kernsmith_abi::Entry;
use kernsmith_abi::lane::{NOT_STAGED, TeamPlan};
use kernsmith_abi::plan::LanesPlan;
use kernsmith_abi::tuning::lane::{AHEAD_BYTES, LANE_MAX_THREADS, LANE_PACKED_THREADS};

use super::{Job, Operands, Scratch, neighbours};
use crate::plan::{Launch, MAX_BLOCKS, Nest, PlanBlock, Target};

/// The fewest blocks that any multiprocessor has slots for.
const MAX_RESIDENT_BLOCKS: usize = 16;
/// What the driver takes of shared memory for each block, and the most that it rounds up by.
const SHARED_OVERHEAD: usize = 1024 + 256;

/// A schedule's choices. The counts of threads and teams are powers of two.
pub(super) struct Grid {
    pub entry: Entry,
    pub reason: &'static str,
    pub team: u64,
    /// The lanes that a block runs at once.
    pub abreast: u64,
    pub tile_lanes: u64,
    pub threads: u64,
    pub parts: Parts,
    pub part_len: u64,
    pub packed: bool,
    pub operands: Operands,
    pub shared_bytes: usize,
    /// Where scans lie in shared memory, if they do.
    pub scans_offset: Option<usize>,
}

/// The parts of a lane: `groups` of `group`, so that no team reads many messages in a round.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    group: u64,
    groups: u64,
}

impl Parts {
    /// At least `wanted`, and not many more.
    pub fn at_least(wanted: u64, team: u64) -> Self {
        let group = if wanted <= 4 * team { wanted.max(1) } else { wanted.isqrt() };
        Self { group, groups: wanted.div_ceil(group).max(1) }
    }

    /// Those of at most `blocks` blocks, and not many fewer, that have `each` parts.
    pub fn at_most(blocks: u64, each: u64, team: u64) -> Self {
        let parts = blocks * each;
        let in_group = if parts <= 4 * team { blocks } else { (parts.isqrt() / each).max(1) };
        Self { group: in_group * each, groups: blocks / in_group }
    }

    pub fn count(self) -> u64 {
        self.group * self.groups
    }
}

/// The blocks that are sure to run at once. One that fits at all counts for each multiprocessor.
pub(super) fn resident_blocks(
    target: &Target,
    entry: Entry,
    threads: u64,
    shared_bytes: usize,
) -> u64 {
    let by_memory = target.max_shared_bytes / (shared_bytes + SHARED_OVERHEAD);
    let is_packed = matches!(entry, Entry::LanePacked | Entry::LaneRagged);
    let by_registers = if is_packed { LANE_PACKED_THREADS } else { LANE_MAX_THREADS };
    let each = by_memory.min(by_registers / threads as usize).clamp(1, MAX_RESIDENT_BLOCKS);
    target.multiprocessors * each as u64
}

/// The number of tiles of `tile_lanes` lanes.
pub(super) fn tiles(nest: &Nest, tile_lanes: u64) -> u64 {
    sheets(nest) * neighbours(nest).div_ceil(tile_lanes)
}

/// The positions in the kept dimensions after the first.
pub(super) fn sheets(nest: &Nest) -> u64 {
    nest.size(nest.kept_dims()) / neighbours(nest)
}

impl Grid {
    /// How many tiles ahead of each of `blocks` the cache fetches, and how much of each row.
    fn lookahead(&self, nest: &Nest, job: &Job, blocks: u64) -> Option<(u64, u64)> {
        let first = job.lane_operands().next()?;
        let (place, bytes) = (&self.operands[first], nest.operands[first].bytes as i64);
        // The cache takes rows as one range, gaps included.
        let is_close = (1..=self.part_len as i64 * bytes * 9 / 8).contains(&place.lane_step);
        let follows_on = place.step == bytes && (self.tile_lanes == 1 || is_close);
        // Crews that transpose gain nothing by it.
        let transposes = place.lane_step == bytes
            && place.step > bytes
            && self.entry != Entry::LaneShort
            && self.parts.count() == 1;
        if place.offset == NOT_STAGED || !follows_on && !transposes {
            return None;
        }
        // One position of each row, in all the parts of a tile.
        let slice = self.tile_lanes * self.parts.count() * bytes as u64;
        Some(match self.parts.count() {
            1 => (AHEAD_BYTES.div_ceil(slice * self.part_len), self.part_len),
            _ => (blocks, (AHEAD_BYTES / (slice * blocks)).min(self.part_len)),
        })
    }

    pub fn write(
        self,
        nest: &mut Nest,
        job: &Job,
        target: &Target,
        block: &mut PlanBlock,
    ) -> (Launch, Scratch) {
        let (tiles, parts) = (tiles(nest, self.tile_lanes), self.parts.count());
        let splits = parts / (self.threads / (self.team * self.abreast));
        let has_global_scans = job.scans > 0 && self.scans_offset.is_none();
        let mut blocks = tiles.min(MAX_BLOCKS);
        if parts > 1 || has_global_scans {
            // Each block then has scratch, and those of a crew wait for one another.
            let most =
                resident_blocks(target, self.entry, self.threads, self.shared_bytes) / splits;
            blocks = tiles.div_ceil(tiles.div_ceil(most));
        }
        let lanes = blocks * self.abreast;
        let scratch = job.scratch(
            if parts > 1 { lanes * parts } else { 0 },
            if has_global_scans { lanes } else { 0 },
        );

        let (tiles_ahead, len_ahead) = self.lookahead(nest, job, blocks).unwrap_or_default();
        let teams = TeamPlan {
            part_len: self.part_len as i64,
            tiles: tiles as i64,
            scans_offset: self.scans_offset.unwrap_or(0) as i32,
            tile_lanes: self.tile_lanes as i32,
            abreast_log: self.abreast.ilog2() as i32,
            team_log: self.team.ilog2() as i32,
            parts: parts as i32,
            group: self.parts.group as i32,
            packed: self.packed.into(),
            lanes_ahead: (tiles_ahead * self.tile_lanes) as i32,
            len_ahead: len_ahead as i32,
            ..job.head(nest)
        };
        let sheets = if self.entry == Entry::LaneWhole { sheets(nest) } else { 1 };
        if nest.reduced < nest.rank {
            nest.group(nest.reduced, self.tile_lanes);
        }
        let loops = nest
            .loops(target.forced.wide_indices || self.entry != Entry::LaneStrided)
            .with_counter();
        LanesPlan::write(block, &teams, loops, self.operands.iter());
        let launch = Launch {
            splits: (splits * sheets) as u32,
            shared_bytes: self.shared_bytes,
            scratch_bytes: scratch.bytes(),
            is_cooperative: splits > 1,
            ..Launch::new(self.entry, self.reason, blocks / sheets, self.threads as usize)
        };
        (launch, scratch)
    }
}
