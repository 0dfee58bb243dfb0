//! Plans lanes as contiguous rows: staged in shared memory where they fit, else where they lie.

use kernsmith_abi::Entry;
use kernsmith_abi::lane::{
    LaneOperand, MOVES_ANYHOW, MOVES_AS_RUN, MOVES_BY_ROW, NOT_STAGED, exchange_bytes,
};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tuning::lane::{
    ACROSS_BYTES, LANE_MAX_THREADS, LANE_PACKED_THREADS, LANE_THREADS, MAX_ROW_BYTES,
    MIN_PACKED_BYTES, MIN_ROW_TEAM, MIN_THREAD_ELEMENTS, MIN_WHOLE_BYTES, PART_PER_MILLE,
    THREAD_BYTES, TILE_BYTES, TILE_THREADS, TRANSPOSED_PART_PER_MILLE, WHOLE_TURNS_BYTES,
};

use super::grid::{Grid, Parts, resident_blocks, sheets, tiles};
use super::{Job, Operands, lies_across, neighbours, unstaged};
use crate::plan::{MAX_BLOCKS, Nest, Target};

const WARP: u64 = 32;
const THREADS: u64 = LANE_THREADS as u64;

struct Rows<'a> {
    nest: &'a Nest,
    job: &'a Job,
    target: &'a Target,
    operands: Operands,
    /// The elements of a pack.
    width: u64,
    /// Whether the kernel can shift rows that start anywhere.
    realigns: bool,
}

pub(super) fn grid(nest: &Nest, job: &Job, target: &Target, width: u64) -> Option<Grid> {
    let tries = |entry| target.tries(entry, true);
    let can_shift = tries(Entry::LaneRagged) || tries(Entry::LaneWhole);
    if !tries(Entry::LanePacked) && !can_shift {
        return None;
    }
    let outputs = job.lane_operands().filter(|&k| k >= nest.inputs).count();
    let realigns = can_shift
        && outputs <= 1
        && job.lane_operands().all(|k| nest.operands[k].bytes * width as usize == WIDE_BYTES);
    let rows = Rows { nest, job, target, operands: unstaged(nest), width, realigns };
    rows.whole().or_else(|| rows.on_chip()).or_else(|| rows.streamed())
}

impl Rows<'_> {
    /// Whether teams can take operand `k`'s rows in packs, as they lie.
    fn packs(&self, k: usize) -> bool {
        let operand = &self.nest.operands[k];
        self.nest.reduced == 1
            && operand.is_contiguous_along(0)
            && (self.realigns || operand.packs_along(0, self.width as usize))
    }

    /// Whether operand `k` packs, and is the same for every lane, so that the caches keep it.
    fn is_shared(&self, k: usize) -> bool {
        let strides = &self.nest.operands[k].strides[self.nest.kept_dims()];
        self.packs(k) && self.nest.rank > 1 && strides.iter().all(|&stride| stride == 0)
    }

    /// The leaner entry point, unless some row needs shifting.
    fn entry(&self, operands: &Operands, packed: bool) -> Entry {
        let is_ragged = |k: usize| match operands[k] {
            LaneOperand { offset: 0.., moves, pitch, .. }
                if moves == MOVES_ANYHOW || k >= self.nest.inputs =>
            {
                packed && !(pitch as usize).is_multiple_of(WIDE_BYTES)
            }
            _ => !self.nest.operands[k].packs_along(0, self.width as usize),
        };
        let needs_shifts = self.job.lane_operands().any(is_ragged);
        match self.realigns && self.target.tries(Entry::LaneRagged, needs_shifts) {
            true => Entry::LaneRagged,
            false => Entry::LanePacked,
        }
    }

    /// The bytes that are staged for each position in a lane.
    fn staged_bytes(&self) -> u64 {
        let inputs = self.job.lane_operands().filter(|&k| k < self.nest.inputs);
        let bytes = |k: usize| self.nest.operands[k].bytes as u64;
        inputs.filter(|&k| !self.is_shared(k)).map(bytes).sum::<u64>().max(2)
    }

    /// The threads for a lane, if each is to have its `share` of all elements, but at most `bytes`.
    fn team(&self, share: u64, bytes: usize) -> u64 {
        let each = match self.target.forced.tile_bytes {
            Some(bytes) => (bytes as u64 / 64).max(1),
            None => share.min(bytes as u64 / self.staged_bytes()).max(self.width),
        };
        self.job.len.div_ceil(each).next_power_of_two()
    }

    /// Teams that each fetch their own rows of the first input, where nothing else is staged.
    fn whole(&self) -> Option<Grid> {
        let (nest, len, most) = (self.nest, self.job.len, LANE_MAX_THREADS as u64);
        let row_bytes = len.saturating_mul(self.staged_bytes());
        let is_ragged = |k: usize| !nest.operands[k].packs_along(0, self.width as usize);
        let is_promising = row_bytes >= MIN_WHOLE_BYTES && self.job.lane_operands().any(is_ragged);
        let suits = self.realigns
            && row_bytes <= MAX_ROW_BYTES as u64
            && self.job.lane_operands().all(|k| self.packs(k))
            && nest.kept_dims().len() <= 2
            && sheets(nest) <= u16::MAX.into();
        if !suits || !self.target.tries(Entry::LaneWhole, is_promising) {
            return None;
        }

        let share =
            nest.size(nest.kept_dims()).saturating_mul(len) / (self.target.multiprocessors * most);
        let is_alone = 2 * row_bytes > MAX_ROW_BYTES as u64;
        let team =
            self.team(share, THREAD_BYTES).clamp(if is_alone { most } else { MIN_ROW_TEAM }, most);
        let abreast = if team > WARP { 1 } else { TILE_THREADS / team };
        let abreast = abreast.min(neighbours(nest).next_power_of_two()).max(WARP / team);
        let turns = (WHOLE_TURNS_BYTES * team / row_bytes).min(share * team / len);
        let turns = turns.min(neighbours(nest) / abreast).max(1);
        let grid = self.stage(team, abreast, abreast * turns, Parts::at_least(1, team), len)?;

        let first = self.job.lane_operands().next()?;
        let is_placed = |k: usize| match grid.operands[k].offset {
            NOT_STAGED => k != first,
            _ => k == first && grid.operands[k].moves == MOVES_BY_ROW,
        };
        let runs = self.job.lane_operands().all(is_placed)
            && grid.scans_offset.is_some()
            && tiles(nest, grid.tile_lanes) <= MAX_BLOCKS;
        let reason = "a lane is contiguous, and fits in shared memory";
        runs.then_some(Grid { entry: Entry::LaneWhole, reason, ..grid })
    }

    fn on_chip(&self) -> Option<Grid> {
        let (len, forced) = (self.job.len, self.target.forced);
        let bytes = |k: usize| self.nest.operands[k].bytes as u64;
        let element = self.staged_bytes();
        let across = self.job.lane_operands().filter(|&k| lies_across(&self.operands[k]));
        let least_abreast = across.map(|k| ACROSS_BYTES as u64 / bytes(k)).max().unwrap_or(1);
        let most_abreast = neighbours(self.nest).next_power_of_two();
        let least_abreast = least_abreast.min(most_abreast).min(WARP / 2);

        // Few lanes are spread over more threads.
        let all_threads = self.target.multiprocessors * LANE_PACKED_THREADS as u64;
        let lanes = self.nest.size(self.nest.kept_dims());
        let share = lanes.saturating_mul(len) / all_threads;
        let row_bytes = len.saturating_mul(element);
        let widest = match least_abreast {
            1 => {
                // The registers are to have room for about as many blocks as the shared memory has.
                let by_memory = self.target.max_shared_bytes as u64 / row_bytes;
                let blocks = by_memory.min(lanes.div_ceil(self.target.multiprocessors)).max(1);
                1 << (LANE_PACKED_THREADS as u64 * 5 / 4 / blocks).max(TILE_THREADS).ilog2()
            }
            _ => WARP,
        };
        let team = self.team(share, THREAD_BYTES).min(widest);
        let fits = row_bytes.saturating_mul(least_abreast) <= MAX_ROW_BYTES as u64;
        if forced.splits.map_or(fits, |splits| splits == 1 && fits) {
            // A block is at least a warp, and all its teams have lanes of their own.
            let abreast = if team > WARP { 1 } else { (TILE_THREADS / team).max(least_abreast) };
            let abreast = abreast.min(most_abreast).max(WARP / team);
            let turns = (TILE_BYTES as u64 / (abreast * len * element)).min(share * team / len);
            let turns = turns.min(neighbours(self.nest) / abreast).max(1);
            let grid = self.stage(team, abreast, abreast * turns, Parts::at_least(1, team), len);
            if grid.is_some() {
                return grid;
            }
        }

        self.in_parts(least_abreast, element)
    }

    /// A crew's tile of `abreast` lanes, of which `element` bytes are staged for each position.
    fn in_parts(&self, abreast: u64, element: u64) -> Option<Grid> {
        let team = if abreast == 1 { THREADS } else { (THREADS / abreast).min(WARP) };
        let stage = |parts: Parts| {
            let len = self.job.len.div_ceil(parts.count()).next_multiple_of(team * self.width);
            self.stage(team, abreast, abreast, parts, len)
        };
        let share = if abreast == 1 { PART_PER_MILLE } else { TRANSPOSED_PART_PER_MILLE };
        let each = self.target.max_shared_bytes as u64 * share / 1000 / THREADS / element;
        let fewest = self.job.len.div_ceil(team * each.max(1));
        let forced =
            self.target.forced.splits.map(|splits| splits.min(self.job.len.div_ceil(WARP)));
        let grid = stage(Parts::at_least(forced.unwrap_or(fewest), team))?;
        let room = resident_blocks(self.target, grid.entry, grid.threads, grid.shared_bytes);
        let crews = (room / grid.parts.count()).min(tiles(self.nest, abreast));
        // The crews share out the blocks that are left over.
        let wider = Parts::at_most(room.checked_div(crews)?.min(4 * fewest), 1, team);
        match forced {
            None if wider.count() > grid.parts.count() => stage(wider),
            _ => Some(grid),
        }
    }

    /// Gives operands their places in shared memory, if they fit.
    fn stage(&self, team: u64, abreast: u64, lanes: u64, parts: Parts, len: u64) -> Option<Grid> {
        let (inputs, limit) = (self.nest.inputs, self.target.max_shared_bytes);
        let largest = self.job.lane_operands().map(|k| self.nest.operands[k].bytes).max()?;
        let row_bytes = usize::try_from(len).ok().filter(|&len| len <= limit)? * largest;
        let packed = len.is_multiple_of(self.width)
            || self.realigns && row_bytes >= MIN_PACKED_BYTES
            || row_bytes >= 16 * MIN_PACKED_BYTES;
        let has_own_row = team >= MIN_ROW_TEAM || team >= 4 && row_bytes.is_multiple_of(32);
        let mut operands = self.operands.clone();
        let mut end = exchange_bytes(self.job.accumulator_bytes);
        let first_input = self.job.lane_operands().next()?;
        let mut spare = 0u64;
        for k in self.job.lane_operands() {
            let (bytes, is_own) = (self.nest.operands[k].bytes, has_own_row && self.packs(k));
            if if k < inputs { self.is_shared(k) } else { is_own } {
                continue;
            }
            let mut pitch = len as usize * bytes;
            let is_run = !is_own
                && self.nest.operands[k].is_contiguous_along(0)
                && operands[k].lane_step == pitch as i64;
            if let Some(j) = Job::overwritten(self.nest, &mut spare, k) {
                (operands[k].offset, operands[k].pitch) = (operands[j].offset, operands[j].pitch);
                if is_run && operands[k].pitch as usize == pitch {
                    operands[k].moves = MOVES_AS_RUN;
                }
                continue;
            }
            let is_one_row = k < inputs && operands[k].lane_step == 0 && lanes > 1;
            let is_aligned = self.nest.operands[k].has_aligned_rows(Some(0), WIDE_BYTES);
            let keeps_phase = is_own && !is_one_row && (is_aligned || self.realigns);
            // Rows that follow on in global memory do so here too, and are copied as one.
            let follows_on = is_run && (self.packs(k) || !packed) && !pitch.is_multiple_of(64);
            if packed && !follows_on {
                // An odd number of the teams' steps, so that a warp's teams are on different banks.
                let step = WIDE_BYTES * if team < 8 { team as usize } else { 1 };
                pitch += if keeps_phase && !is_aligned { WIDE_BYTES } else { 0 };
                pitch = (pitch.div_ceil(step) | 1) * step;
            } else if keeps_phase {
                pitch = pitch.next_multiple_of(WIDE_BYTES) + WIDE_BYTES;
            }
            operands[k].offset = i32::try_from(end).ok()?;
            operands[k].pitch = if is_one_row { 0 } else { pitch as i32 };
            operands[k].moves = match (keeps_phase, follows_on) {
                (true, _) => MOVES_BY_ROW,
                (_, true) => MOVES_AS_RUN,
                _ => MOVES_ANYHOW,
            };
            // The loads of a shifted row reach into its neighbours.
            let is_shifted = self.realigns && k != first_input;
            spare |= u64::from(!is_one_row && !is_shifted && (!keeps_phase || is_aligned)) << k;
            let rows = if is_one_row { 1 } else { lanes as usize };
            end += (pitch * rows).next_multiple_of(WIDE_BYTES);
            end += if follows_on { WIDE_BYTES } else { 0 };
        }

        let scans = self.job.scratch(0, abreast).scan_bytes;
        let scans_offset =
            (parts.count() == 1 && end.saturating_add(scans) <= limit).then_some(end);
        (end <= limit).then(|| Grid {
            entry: self.entry(&operands, packed),
            reason: match parts.count() {
                1 => "a lane fits in shared memory",
                _ => "a lane fits in the shared memory of several blocks",
            },
            team,
            abreast,
            tile_lanes: lanes,
            threads: team * abreast,
            parts,
            part_len: len,
            packed,
            operands,
            shared_bytes: end + scans_offset.map_or(0, |_| scans),
            scans_offset,
        })
    }

    fn streamed(&self) -> Option<Grid> {
        if !self.job.lane_operands().all(|k| self.packs(k)) {
            return None;
        }
        let shared_bytes = exchange_bytes(self.job.accumulator_bytes);
        let room = resident_blocks(self.target, Entry::LanePacked, THREADS, shared_bytes);
        let worthwhile = self.job.len / (THREADS * MIN_THREAD_ELEMENTS);
        let parts = Parts::at_most((room / tiles(self.nest, 1)).min(worthwhile).max(1), 1, THREADS);
        let part_len = self.job.len.div_ceil(parts.count()).next_multiple_of(THREADS * self.width);
        // Positions within a part have 32 bits, with room to step past its end.
        (part_len <= 1 << 30).then(|| Grid {
            entry: self.entry(&self.operands, true),
            reason: "a lane is too long for the chip, and is contiguous",
            team: THREADS,
            abreast: 1,
            tile_lanes: 1,
            threads: THREADS,
            parts,
            part_len,
            packed: true,
            operands: self.operands.clone(),
            shared_bytes,
            scans_offset: None,
        })
    }
}
