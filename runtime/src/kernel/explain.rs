//! Shows the planner's choice, and lets tests make it.

use std::cell::Cell;
use std::fmt;

use kernsmith_abi::{Entry, EntrySet};
use smallvec::{SmallVec, smallvec};

use crate::plan::host::{Pass, Passes};
use crate::plan::{Forced, Launch, Nest};

/// The schedule that a call gets on the current device, and why. `f::explain(…)` returns it.
///
/// It is for people to read: schedules and wording change as the planner improves.
#[derive(Clone, Debug)]
pub struct Explanation {
    operation: &'static str,
    schedule: &'static str,
    reason: &'static str,
    /// Why it just misses the tensor cores; else empty.
    near_miss: &'static str,
    /// The loops that remain after merging, outermost first.
    kept: Extents,
    reduced: Extents,
    work: Work,
}

// Nothing is allocated or formatted until it is shown, so that timing `explain` times the planner.
type Extents = SmallVec<[u64; 4]>;

#[derive(Clone, Debug)]
enum Work {
    None,
    Gpu { blocks: u64, splits: u32, threads: usize, shared_bytes: usize, scratch_bytes: usize },
    Host { tasks: u64, scratch_bytes: usize },
}

impl Explanation {
    /// The schedule's name, which on a GPU also ends the kernel's name in profilers.
    pub fn schedule(&self) -> &str {
        self.schedule
    }

    /// Why the planner chose it.
    pub fn reason(&self) -> &str {
        self.reason
    }

    pub(crate) fn nothing(operation: &'static str) -> Self {
        let (schedule, reason, work) = ("none", "there are no results", Work::None);
        let (kept, reduced) = (smallvec![0], Extents::new());
        Self { operation, schedule, reason, near_miss: "", kept, reduced, work }
    }

    pub(crate) fn of_nest(operation: &'static str, nest: &Nest) -> Self {
        let outermost_first = |extents: &[u64]| extents.iter().rev().copied().collect();
        Self {
            kept: outermost_first(&nest.extents[nest.kept_dims()]),
            reduced: outermost_first(&nest.extents[nest.reduced_dims()]),
            ..Self::nothing(operation)
        }
    }

    pub(crate) fn missing_tensor_cores(self, near_miss: &'static str) -> Self {
        Self { near_miss, ..self }
    }

    pub(crate) fn on_gpu(self, launch: &Launch) -> Self {
        let Launch { blocks, splits, threads, shared_bytes, scratch_bytes, .. } = *launch;
        let work = Work::Gpu { blocks, splits, threads, shared_bytes, scratch_bytes };
        Self { schedule: launch.entry.name(), reason: launch.reason, work, ..self }
    }

    /// For a kind of kernel that has one schedule on the host.
    pub(crate) fn in_passes(
        self,
        schedule: &'static str,
        passes: &[Pass],
        scratch_bytes: usize,
    ) -> Self {
        let tasks = passes.iter().map(|pass| pass.tasks.div_ceil(pass.grain)).sum();
        let reason = "the host has one schedule for such kernels";
        Self { schedule, reason, work: Work::Host { tasks, scratch_bytes }, ..self }
    }

    pub(crate) fn on_host(self, passes: &Passes) -> Self {
        let tasks = passes.main.tasks.div_ceil(passes.main.grain);
        let work = Work::Host { tasks, scratch_bytes: passes.scratch_bytes };
        Self { schedule: passes.name, reason: passes.reason, work, ..self }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, schedule, reason, near_miss, kept, reduced, work } = self;
        write!(formatter, "{operation}: `{schedule}`, because {reason}; loops over {kept:?}")?;
        if !reduced.is_empty() {
            write!(formatter, " and reduces {reduced:?}")?;
        }
        if !near_miss.is_empty() {
            write!(formatter, "; no tensor cores, as {near_miss}")?;
        }
        match work {
            Work::None => write!(formatter, "; no launch"),
            Work::Gpu { blocks, splits, threads, shared_bytes, scratch_bytes } => write!(
                formatter,
                "; {blocks} x {splits} blocks of {threads} threads, \
                 {shared_bytes} bytes of shared memory, {scratch_bytes} of scratch"
            ),
            Work::Host { tasks, scratch_bytes } => {
                write!(formatter, "; {tasks} tasks, {scratch_bytes} bytes of scratch")
            }
        }
    }
}

thread_local! {
    static FORCED: Cell<Forced> =
        const { Cell::new(Forced { entry: None, tile_bytes: None, splits: None, wide_indices: false }) };
    static LAUNCHED: Cell<EntrySet> = const { Cell::new(EntrySet(0)) };
}

#[inline]
pub(super) fn forced() -> Forced {
    FORCED.get()
}

#[inline]
pub(super) fn note_launch(entry: Entry) {
    LAUNCHED.set(LAUNCHED.get().with(entry));
}

/// Runs `f` with some of the GPU planner's choices made for it, on this thread. Returns the entry
/// points that it launched.
pub fn with_forced(forced: Forced, f: impl FnOnce()) -> EntrySet {
    struct Restore(Forced);
    impl Drop for Restore {
        fn drop(&mut self) {
            FORCED.set(self.0);
        }
    }
    let _restore = Restore(FORCED.replace(forced));
    LAUNCHED.take();
    f();
    LAUNCHED.get()
}
