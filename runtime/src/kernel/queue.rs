//! Hands a planned call to its device.

use kernsmith_abi::HostEntry;
use kernsmith_abi::reduce::HOST_COMBINE;
use smallvec::SmallVec;

use super::Variant;
use super::call::ArgBlock;
use super::module::Jit;
use crate::driver::Gpu;
use crate::plan::host::{Pass, Passes};
use crate::plan::{Launch, MAX_BLOCKS, PlanBlock, Target};
use crate::stream::Submission;
use crate::{Error, Result, host};

impl Variant {
    /// What the planner needs to know to schedule this variant on `gpu`.
    #[inline]
    pub(crate) fn target(&self, gpu: &Gpu) -> Target {
        Target {
            entries: self.entries_on(gpu),
            traits: self.kernel().traits,
            accumulator_bytes: self.info.accumulator_bytes,
            arch: gpu.compute_capability.0 * 10 + gpu.compute_capability.1,
            multiprocessors: gpu.multiprocessors.into(),
            max_shared_bytes: gpu.max_shared_bytes as usize,
            forced: super::explain::forced(),
        }
    }

    pub(crate) fn host_entry(&self) -> Result<HostEntry> {
        self.info
            .host
            .map_err(|diagnostic| Error::GpuOnly { operation: self.kernel().name, diagnostic })
    }

    /// # Safety
    ///
    /// `args` and `plan` are what `launch`'s entry point takes, and name only memory that the
    /// submission has declared.
    #[inline]
    pub(crate) unsafe fn launch(
        &self,
        submission: &mut Submission<'_>,
        gpu: &Gpu,
        launch: &Launch,
        args: &ArgBlock,
        plan: &PlanBlock,
    ) -> Result<()> {
        let operation = self.kernel().name;
        if launch.blocks > MAX_BLOCKS {
            return Err(Error::TooManyBlocks {
                operation,
                blocks: launch.blocks,
                limit: MAX_BLOCKS,
            });
        }
        super::explain::note_launch(launch.entry);
        let shared_bytes = launch.shared_bytes as u32;
        let function =
            self.function(gpu, launch.entry, Jit::Forbidden)?.allowing(operation, shared_bytes)?;
        let function = if launch.is_cooperative { function.cooperative() } else { function };
        let (grid, block) =
            ([launch.blocks as u32, launch.splits, 1], [launch.threads as u32, 1, 1]);
        // SAFETY: the caller's promise.
        unsafe {
            submission.launch(
                function,
                grid,
                block,
                shared_bytes,
                &mut [args.as_param(), plan.as_param()],
            )
        }
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], of the host entry point.
    pub(crate) unsafe fn run_on_host(
        &self,
        submission: &mut Submission<'_>,
        passes: Passes,
        args: &ArgBlock,
        plan: &PlanBlock,
    ) -> Result<()> {
        let combining = Pass { schedule: HOST_COMBINE, tasks: passes.combining_tasks, grain: 1 };
        // SAFETY: the caller's promise.
        unsafe { self.run_passes(submission, [passes.main, combining], args, plan) }
    }

    /// Runs each pass after the one before has ended.
    ///
    /// # Safety
    ///
    /// As for [`Self::run_on_host`].
    pub(crate) unsafe fn run_passes<const N: usize>(
        &self,
        submission: &mut Submission<'_>,
        passes: [Pass; N],
        args: &ArgBlock,
        plan: &PlanBlock,
    ) -> Result<()> {
        let entry = self.host_entry()?;
        // Only kernels of many operands overflow these to the heap.
        let args = SmallVec::<[u64; 96]>::from_slice(args.words());
        let plan = SmallVec::<[u64; 128]>::from_slice(plan.words());
        let job = move || {
            for Pass { schedule, tasks, grain } in passes {
                host::parallel_for(tasks.div_ceil(grain) as usize, |index| {
                    let begin = index as u64 * grain;
                    let end = tasks.min(begin + grain);
                    // SAFETY: the caller's promise; a pass's tasks write distinct elements.
                    unsafe {
                        entry(
                            schedule,
                            args.as_ptr().cast(),
                            plan.as_ptr().cast(),
                            begin as i64,
                            end as i64,
                        )
                    };
                });
            }
        };
        // SAFETY: the caller's promise.
        unsafe { submission.run_on_host(job) }
    }
}
