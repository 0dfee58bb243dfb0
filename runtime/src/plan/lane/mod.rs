//! Plans kernels that run once for each lane or segment. `kernsmith_abi::lane` explains the words.

mod grid;
mod host;
mod packed;
mod segments;
mod strided;

use arrayvec::ArrayVec;
use kernsmith_abi::Entry;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::lane::{LaneOperand, MESSAGES_PER_TEAM, NOT_STAGED, TeamPlan, message_words};
use kernsmith_abi::segmented::OffsetsSlot;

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
    let packed = (target.tries(Entry::LanePacked, true) || target.tries(Entry::LaneRagged, true))
        .then(|| packed::grid(nest, job, target));
    packed
        .flatten()
        .unwrap_or_else(|| strided::grid(nest, job, target))
        .write(nest, job, target, block)
}

impl Job {
    /// The numbers of the operands that are lanes.
    fn lane_operands(&self) -> impl Iterator<Item = usize> + Clone {
        let mask = self.lanes;
        (0..(u64::BITS - mask.leading_zeros()) as usize).filter(move |k| mask >> k & 1 != 0)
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
            keeps_phase: 0,
        })
        .collect()
}

/// Whether neighbouring lanes are closer in memory than a lane's neighbouring elements.
fn lies_across(operand: &LaneOperand) -> bool {
    operand.lane_step != 0 && operand.lane_step.unsigned_abs() < operand.step.unsigned_abs()
}
