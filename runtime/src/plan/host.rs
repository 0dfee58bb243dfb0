//! Cuts calls into tasks for the host's threads. Results never depend on how many there are.

use kernsmith_abi::Traits;
use kernsmith_abi::plan::{DirectPlan, NestPlan};
use kernsmith_abi::reduce::{
    HOST_COLUMNS, HOST_CONTRACT, HOST_CONTRACT_AVX2, HOST_CONTRACT_SIDE, HOST_ROWS,
    MAX_HOST_CONTRACT_BYTES, Share,
};
use kernsmith_abi::tuning::host::{MAX_COLUMN_STEPS, MIN_COLUMNS, MIN_ROW};
use kernsmith_abi::tuning::{elementwise, reduce};

use super::contract::Sides;
use super::{Nest, PlanBlock};

/// One pass of a kernel's host entry point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass {
    pub schedule: u32,
    pub tasks: u64,
    /// The tasks that a thread takes at once.
    pub grain: u64,
}

/// A call on the host.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passes {
    pub name: &'static str,
    pub reason: &'static str,
    pub main: Pass,
    /// The tasks that then combine partials.
    pub combining_tasks: u64,
    pub scratch_bytes: usize,
}

pub(crate) fn elementwise(nest: &Nest, traits: Traits, block: &mut PlanBlock) -> Passes {
    NestPlan::write(block, nest.loops(true));
    let grain = match traits.has(Traits::HEAVY) {
        true => elementwise::HOST_HEAVY_TASK_ELEMENTS,
        false => elementwise::HOST_TASK_ELEMENTS,
    };
    let main = Pass { schedule: 0, tasks: nest.size(0..nest.rank), grain: grain as u64 };
    let reason = "the host has one elementwise schedule";
    Passes { name: "host", reason, main, combining_tasks: 0, scratch_bytes: 0 }
}

/// Plans a simplified nest that has results. The plan starts with a [`Share`].
pub(crate) fn reduce(
    nest: &mut Nest,
    count: u64,
    traits: Traits,
    accumulator_bytes: usize,
    block: &mut PlanBlock,
) -> Passes {
    let results = nest.size(nest.kept_dims());
    let mut share = Share {
        results: results as i64,
        steps: count as i64,
        count: count as i64,
        reduced_rank: nest.reduced as i32,
        ..Share::default()
    };
    let passes = contract(nest, traits, accumulator_bytes).unwrap_or_else(|| {
        let innermost = nest.innermost(&nest.operands[nest.largest_input()]);
        let across =
            innermost.is_some_and(|dim| dim >= nest.reduced && nest.extents[dim] >= MIN_COLUMNS);
        let budget = reduce::HOST_TASK_ELEMENTS as u64;
        let (name, reason, schedule, steps_per_split, least_run) =
            if across || (count < MIN_ROW && results >= MIN_COLUMNS) {
                (
                    "host columns",
                    "results lie side by side, or are short",
                    HOST_COLUMNS,
                    MAX_COLUMN_STEPS,
                    1024,
                )
            } else {
                ("host rows", "each result has long runs of its own", HOST_ROWS, budget, 1)
            };
        let run = (budget / count.clamp(1, steps_per_split)).max(least_run);
        (share.run, share.steps_per_split) = (run as i64, steps_per_split as i64);

        let (blocks, splits) = (results.div_ceil(run), count.div_ceil(steps_per_split).max(1));
        let partials = if splits > 1 { results * splits } else { 0 };
        Passes {
            name,
            reason,
            main: Pass { schedule, tasks: blocks * splits, grain: 1 },
            combining_tasks: if splits > 1 { blocks } else { 0 },
            scratch_bytes: (partials as usize).saturating_mul(accumulator_bytes),
        }
    });
    DirectPlan::write(block, &share, nest.loops(true).with_counter());
    passes
}

fn contract(nest: &mut Nest, traits: Traits, accumulator_bytes: usize) -> Option<Passes> {
    let sizes = nest.inputs().iter().map(|input| input.bytes).chain([accumulator_bytes]);
    let compiled =
        nest.inputs == 2 && traits.has(Traits::CHEAP) && sizes.max()? <= MAX_HOST_CONTRACT_BYTES;
    if !compiled || traits.has(Traits::RESULT_INDEX) || nest.reduced == 0 {
        return None;
    }
    let sides = Sides::find(nest).filter(|sides| sides.fill(nest, HOST_CONTRACT_SIDE))?;
    let first = nest.reduced;
    nest.move_inward(sides.columns, first);
    nest.move_inward(sides.rows + usize::from(sides.rows < sides.columns), first + 1);

    let blocks = |dim: usize| nest.extents[dim].div_ceil(HOST_CONTRACT_SIDE as u64);
    let tasks = blocks(first) * blocks(first + 1) * nest.size(first + 2..nest.rank);
    let schedule = if has_avx2() { HOST_CONTRACT_AVX2 } else { HOST_CONTRACT };
    Some(Passes {
        name: "host contract",
        reason: "the inputs broadcast like a matrix product",
        main: Pass { schedule, tasks, grain: 1 },
        combining_tasks: 0,
        scratch_bytes: 0,
    })
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
