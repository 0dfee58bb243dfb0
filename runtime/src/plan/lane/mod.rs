//! Plans kernels that run once for each lane or segment. `kernsmith_abi::lane` explains the words.

mod grid;
mod host;
mod packed;
mod segments;
mod short;
mod strided;

use arrayvec::ArrayVec;
use kernsmith_abi::Entry;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::lane::{
    LaneOperand, MESSAGES_PER_TEAM, MOVES_ANYHOW, NOT_STAGED, TeamPlan, message_words,
};
use kernsmith_abi::segmented::OffsetsSlot;
use kernsmith_abi::tuning::lane::{
    MAX_ACROSS_PARTS, MAX_THREAD_BYTES, MIN_RUN_BYTES, MIN_TILE_BYTES,
};

use self::grid::Grid;
pub(crate) use self::host::plan as host;
use super::{Launch, Nest, PlanBlock, Target};

/// What a nest does not say of a call.
pub(crate) struct Job {
    /// The elements of a lane, or of all segments.
    pub len: u64,
    /// The nest's operands that are lanes, as a mask.
    pub lanes: u64,
    pub scans: usize,
    pub accumulator_bytes: usize,
    pub offsets: Option<OffsetsSlot>,
}

/// The working memory of a call: messages, which must be cleared, and then scans' results.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scratch {
    pub message_bytes: usize,
    pub scan_bytes: usize,
}

impl Scratch {
    /// Saturates, so that a size which overflows fails to be allocated.
    pub fn bytes(&self) -> usize {
        self.message_bytes.saturating_add(self.scan_bytes)
    }
}

/// The nest's operands, and then its counter.
type Operands = ArrayVec<LaneOperand, { MAX_PARAMS + 1 }>;

/// Writes a `LanesPlan` for a nest that has results, or for segments.
pub(crate) fn gpu(
    nest: &mut Nest,
    job: &Job,
    target: &Target,
    block: &mut PlanBlock,
) -> (Launch, Scratch) {
    if job.offsets.is_some() {
        return segments::plan(nest, job, target, block);
    }
    grid(nest, job, target).write(nest, job, target, block)
}

fn grid(nest: &Nest, job: &Job, target: &Target) -> Grid {
    let staged = pack_width(nest, job).and_then(|width| {
        short::grid(nest, job, target).or_else(|| packed::grid(nest, job, target, width))
    });
    staged.unwrap_or_else(|| strided::grid(nest, job, target))
}

/// Whether the best schedule would still take longer than a copy and a pass over contiguous rows.
pub(crate) fn is_awkward(nest: &Nest, job: &Job, target: &Target) -> bool {
    let (grid, neighbours) = (grid(nest, job, target), neighbours(nest));
    let is_staged = grid.entry != Entry::LaneStrided;
    let lanes = grid.tile_lanes.min(neighbours);
    let transposes_well = is_staged
        && grid.shared_bytes <= grid.threads as usize * MAX_THREAD_BYTES
        && grid.parts.count() <= MAX_ACROSS_PARTS;
    let is_scattered = |k: usize| {
        let (place, bytes) = (&grid.operands[k], nest.operands[k].bytes as u64);
        let follows = |step: i64, elements: u64| step.unsigned_abs() == elements * bytes;
        let run = match lies_across(place) {
            true if !transposes_well => return true,
            true if follows(place.step, lanes) => lanes * job.len,
            true => neighbours,
            false if follows(place.lane_step, job.len) => lanes * job.len,
            false => job.len,
        };
        let least = if k < nest.inputs { MIN_RUN_BYTES } else { 4 * MIN_RUN_BYTES };
        place.lane_step != 0 && run.saturating_mul(bytes) < least
    };
    let row_bytes = job.len.saturating_mul(nest.operands[nest.largest_input()].bytes as u64);
    let has_small_tiles = is_staged && neighbours.saturating_mul(row_bytes) < MIN_TILE_BYTES;
    nest.reduced > 1 || has_small_tiles || job.lane_operands().any(is_scattered)
}

/// The elements of a pack, if the lanes can be staged.
fn pack_width(nest: &Nest, job: &Job) -> Option<u64> {
    let lanes: ArrayVec<_, MAX_PARAMS> = job.lane_operands().map(|k| nest.operands[k]).collect();
    let width = Nest::lanes(&lanes, 0)? as u64;
    let moves_whole = lanes.iter().all(|it| it.address != 0 && it.skew(1).is_some());
    (nest.reduced <= 1 && job.len > 0 && moves_whole).then_some(width)
}

impl Job {
    /// The numbers of the operands that are lanes.
    fn lane_operands(&self) -> impl Iterator<Item = usize> + Clone {
        let mask = self.lanes;
        (0..(u64::BITS - mask.leading_zeros()) as usize).filter(move |k| mask >> k & 1 != 0)
    }

    /// The input among `spare` whose place result `k` can take, as each thread reads before it writes.
    fn overwritten(nest: &Nest, spare: &mut u64, k: usize) -> Option<usize> {
        let fits =
            |&j: &usize| *spare >> j & 1 != 0 && nest.operands[j].bytes == nest.operands[k].bytes;
        let input = (0..nest.inputs).find(fits).filter(|_| k >= nest.inputs)?;
        *spare &= !(1 << input);
        Some(input)
    }

    /// The room for one scan of one lane.
    fn scan_bytes(&self) -> usize {
        (self.len as usize).saturating_mul(self.accumulator_bytes).saturating_add(15) & !15
    }

    /// The scratch for the messages of `teams` teams, and for the scans of `lanes` lanes.
    fn scratch(&self, teams: u64, lanes: u64) -> Scratch {
        let each = MESSAGES_PER_TEAM * message_words(self.accumulator_bytes) * size_of::<u64>();
        Scratch {
            message_bytes: teams as usize * each,
            scan_bytes: self.scan_bytes().saturating_mul(self.scans).saturating_mul(lanes as usize),
        }
    }

    /// What every schedule's plan says.
    fn head(&self, nest: &Nest) -> TeamPlan {
        TeamPlan {
            len: self.len as i64,
            lanes: neighbours(nest) as i64,
            scan_bytes: self.scan_bytes() as i64,
            offsets: self.offsets.unwrap_or_default(),
            lane_rank: nest.reduced as i32,
            ..TeamPlan::default()
        }
    }
}

/// The lanes along the first kept dimension, within which a tile lies.
fn neighbours(nest: &Nest) -> u64 {
    nest.extents[nest.kept_dims()].first().copied().unwrap_or(1)
}

/// Every operand, where it lies in global memory.
fn unstaged(nest: &Nest) -> Operands {
    let strides = nest.operands.iter().map(|operand| &operand.strides).chain([&nest.counter]);
    let first = |strides: &[i64]| strides.first().copied().unwrap_or(0);
    strides
        .map(|strides| LaneOperand {
            step: first(&strides[nest.reduced_dims()]),
            lane_step: first(&strides[nest.kept_dims()]),
            offset: NOT_STAGED,
            pitch: 0,
            moves: MOVES_ANYHOW,
        })
        .collect()
}

/// Whether neighbouring lanes are closer in memory than a lane's neighbouring elements.
fn lies_across(operand: &LaneOperand) -> bool {
    operand.lane_step != 0 && operand.lane_step.unsigned_abs() < operand.step.unsigned_abs()
}
