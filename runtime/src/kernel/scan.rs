//! A call of a `scan!`.

use arrayvec::ArrayVec;
use kernsmith_abi::scan::{HostScanPlan, ScanPlan};
use kernsmith_abi::{Role, Traits};

use super::call::{ArgBlock, Axis};
use super::{Arg, Call, Explanation, Variant, axes};
use crate::layout::{Layout, MAX_RANK};
use crate::plan::{self, Launch, Nest, PlanBlock};
use crate::stream::{Submission, submit};
use crate::{Error, Result};

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// `variant` is a scan's, `args` match its parameters in order and type, and its code is sound for
/// them.
pub unsafe fn scan(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axis: isize,
    exclusive: bool,
) -> Result<()> {
    let mut call = Call::new(variant, args)?;
    let operation = call.name();
    let (layout, axis) = shape(&call, axis, exclusive)?;
    submit(operation, |submission| {
        call.declare(submission, &layout)?;
        if layout.is_empty() {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        fill_nest(&call, &layout, axis, &mut nest);
        let closer = plan::scan::arrange(&mut nest);
        call.encode(submission, &nest, &layout, layout.len(), &mut args)?;

        if let Some(gpu) = submission.gpu() {
            let target = variant.target(gpu);
            let launch = plan::scan::gpu(&mut nest, closer, &target, &mut plan);
            let head = plan.first_mut::<ScanPlan>();
            head.exclusive = exclusive.into();
            provide_messages(submission, &launch, head)?;
            // SAFETY: the caller's promise; the plan covers the declared arrays and no more.
            unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
        } else {
            let bytes = variant.info.accumulator_bytes;
            let (passes, scratch_bytes) = plan::scan::host(&nest, closer, bytes, &mut plan);
            let head = plan.first_mut::<HostScanPlan>();
            head.exclusive = exclusive.into();
            if scratch_bytes > 0 {
                head.totals = submission.scratch(scratch_bytes)?;
            }
            // SAFETY: as above.
            unsafe { variant.run_passes(submission, passes, &args, &plan) }
        }
    })
}

/// Says what [`scan()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`scan()`].
pub unsafe fn explain_scan(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axis: isize,
    exclusive: bool,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let (layout, axis) = shape(&call, axis, exclusive)?;
    submit(call.name(), |submission| {
        if layout.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        fill_nest(&call, &layout, axis, &mut nest);
        let closer = plan::scan::arrange(&mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => explanation.on_gpu(&plan::scan::gpu(
                &mut nest,
                closer,
                &variant.target(gpu),
                &mut plan,
            )),
            None => {
                let bytes = variant.info.accumulator_bytes;
                let (passes, scratch_bytes) = plan::scan::host(&nest, closer, bytes, &mut plan);
                explanation.in_passes("host scan", &passes, scratch_bytes)
            }
        })
    })
}

/// The shape of the inputs and outputs, and the axis counted from the start.
#[inline]
fn shape(call: &Call<'_, '_>, axis: isize, exclusive: bool) -> Result<(Layout, usize)> {
    let operation = call.name();
    let layout = call.broadcast(&[Role::Input], None)?;
    let axis = axes::resolve(operation, axis, layout.shape())?;
    call.check_outputs(layout.shape())?;
    if exclusive && !call.traits().has(Traits::IDENTITY) {
        return Err(Error::ExclusiveWithoutIdentity { operation });
    }
    Ok((layout, axis))
}

/// The axis comes first, whatever its length.
fn fill_nest(call: &Call<'_, '_>, layout: &Layout, axis: usize, nest: &mut Nest) {
    let shape = layout.shape();
    let others = (0..shape.len()).rev().filter(|&other| other != axis && shape[other] != 1);
    let axes: ArrayVec<_, MAX_RANK> = std::iter::once(axis)
        .chain(others)
        .map(|axis| Axis { of_loop: axis, of_outputs: Some(axis) })
        .collect();
    call.fill_nest(nest, shape, &axes, layout);
    nest.reduced = 1;
    if call.traits().has(Traits::RESULT_INDEX) {
        for (step, axis) in nest.counter.iter_mut().zip(&axes) {
            *step = layout.strides()[axis.of_loop] as i64;
        }
    }
}

/// Gives the look-back memory that is zero when the kernel starts, also in a graph's replays.
fn provide_messages(
    submission: &mut Submission<'_>,
    launch: &Launch,
    plan: &mut ScanPlan,
) -> Result<()> {
    if launch.counter_bytes > 0 {
        plan.counter = submission.counters(launch.counter_bytes)?;
        plan.messages = plan.counter + size_of::<u64>() as u64;
    } else if launch.scratch_bytes > 0 {
        plan.messages = submission.scratch(launch.scratch_bytes)?;
        // SAFETY: those are the bytes that were just provided.
        unsafe { submission.memset(plan.messages, 0, launch.scratch_bytes)? };
    }
    Ok(())
}
