//! A call of a `#[kernel]` that runs once for each lane or segment.

use kernsmith_abi::lane::TeamPlan;
use kernsmith_abi::segmented::OffsetsSlot;
use kernsmith_abi::{Role, Traits};
use smallvec::SmallVec;

use super::arg::{ArrayRef, Kind};
use super::call::ArgBlock;
use super::lane_shapes::Shapes;
use super::{Arg, Axes, Call, Explanation, Variant, copy, segmented};
use crate::Result;
use crate::array::RawView;
use crate::layout::Layout;
use crate::plan::lane::{Job, Scratch};
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::{Submission, submit};

/// Queues `variant` on the current stream, for each lane along `axes` of the shape `over`, or else
/// of its lane arguments.
///
/// # Safety
///
/// `variant` is a lane kernel's, `args` match its parameters in order and type, and its code is
/// sound for them.
pub unsafe fn lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<()> {
    with_sources(variant, args, |call| {
        let shapes = Shapes::along(&call, &axes, over)?;
        // SAFETY: the caller's promise.
        unsafe { queue(call, &shapes, None) }
    })
}

/// Queues `variant` on the current stream, for each segment.
///
/// # Safety
///
/// As for [`lanes()`], of a segmented kernel. `offsets` comes from [`Offsets`](crate::Offsets).
pub unsafe fn segments(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<()> {
    with_sources(variant, args, |call| {
        let (offsets, count) = segmented::offsets_of(call.name(), &offsets)?;
        let shapes = Shapes::of_segments(&call, count)?;
        // SAFETY: the caller's promise.
        unsafe { queue(call, &shapes, Some(offsets)) }
    })
}

/// Says what [`lanes()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`lanes()`].
pub unsafe fn explain_lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    explain(&call, &Shapes::along(&call, &axes, over)?, None)
}

/// Says what [`segments()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`segments()`].
pub unsafe fn explain_segments(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let (offsets, count) = segmented::offsets_of(call.name(), &offsets)?;
    explain(&call, &Shapes::of_segments(&call, count)?, Some(segmented::slot(&offsets)))
}

/// Makes the call with an array for each `InPlace`: the first result, or a copy of it where one
/// thread could write an element that another has yet to read.
fn with_sources(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    run: impl FnOnce(Call<'_, '_>) -> Result<()>,
) -> Result<()> {
    let kernel = variant.kernel();
    let all = || kernel.params.iter().zip(args.iter());
    let mut in_place = all().filter(|(_, arg)| matches!(arg.0, Kind::InPlace)).peekable();
    let result = in_place.peek().and_then(|_| all().find(|(param, _)| param.is_result()));
    let Some((result, &Arg(Kind::Array(mut source)))) = result else {
        return run(Call::new(variant, args)?);
    };

    let is_swept = result.is_lane && in_place.all(|(param, _)| param.is_lane);
    let (storage, layout);
    if !is_swept || kernel.traits.has(Traits::SUBSCRIPTS_LANES) {
        let element_bytes = source.element_bytes;
        layout = Layout::contiguous(kernel.name, source.layout.shape())?;
        let bytes = layout.bytes(kernel.name, element_bytes)?;
        storage = submit(kernel.name, |submission| submission.allocate(bytes))?;
        let address = storage.address();
        let output = RawView { storage: &storage, address, layout, element_bytes };
        // SAFETY: the elements have one size, and the storage is new.
        unsafe { copy::assign(kernel.name, Arg(Kind::Array(source)), output) }?;
        source = ArrayRef { storage: &storage, address, layout: &layout, element_bytes };
    }
    let resolved = args.iter_mut().map(|arg| match arg.reborrow().0 {
        Kind::InPlace => Kind::Array(source),
        other => other,
    });
    run(Call::new(variant, &mut resolved.map(Arg).collect::<SmallVec<[_; 8]>>())?)
}

/// # Safety
///
/// As for [`lanes()`], and `shapes` are the call's.
unsafe fn queue(mut call: Call<'_, '_>, shapes: &Shapes, offsets: Option<ArrayRef>) -> Result<()> {
    let variant = call.variant;
    submit(call.name(), |submission| {
        offsets.map_or(Ok(()), |offsets| submission.read(offsets.storage))?;
        call.declare_each(submission, |param| shapes.allocated(param))?;
        if offsets.is_none() && shapes.has_no_results(&call) {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        shapes.fill_nest(&call, &mut nest);
        call.encode(submission, &nest, &shapes.results, shapes.results.len(), &mut args)?;
        let job = job(&call, shapes, offsets.as_ref().map(segmented::slot));
        if let Some(gpu) = submission.gpu() {
            let (launch, scratch) =
                plan::lane::gpu(&mut nest, &job, &variant.target(gpu), &mut plan);
            provide(submission, scratch, &mut plan)?;
            // SAFETY: the caller's promise; the plan covers the declared arrays and no more, and
            // the kernel checks the offsets before it relies on them.
            unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
        } else {
            let (passes, scratch) = plan::lane::host(&nest, &job, &mut plan);
            provide(submission, scratch, &mut plan)?;
            // SAFETY: as above.
            unsafe { variant.run_passes(submission, passes, &args, &plan) }
        }
    })
}

fn explain(call: &Call<'_, '_>, shapes: &Shapes, slot: Option<OffsetsSlot>) -> Result<Explanation> {
    submit(call.name(), |submission| {
        if slot.is_none() && shapes.has_no_results(call) {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan, job) = (Nest::new(), PlanBlock::new(), job(call, shapes, slot));
        shapes.fill_nest(call, &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => {
                let target = call.variant.target(gpu);
                explanation
                    .missing_tensor_cores(call.variant.info.near_miss)
                    .on_gpu(&plan::lane::gpu(&mut nest, &job, &target, &mut plan).0)
            }
            None => {
                let (passes, scratch) = plan::lane::host(&nest, &job, &mut plan);
                explanation.in_passes("host lanes", &passes, scratch.bytes())
            }
        })
    })
}

fn job(call: &Call<'_, '_>, shapes: &Shapes, offsets: Option<OffsetsSlot>) -> Job {
    let params = call.params().map(|(param, _)| param);
    let operands = params.filter(|param| matches!(param.role, Role::Input | Role::Output));
    Job {
        len: shapes.len,
        lanes: operands.enumerate().fold(0, |mask, (k, it)| mask | u64::from(it.is_lane) << k),
        scans: call.traits().scans(),
        accumulator_bytes: call.variant.info.accumulator_bytes,
        offsets,
    }
}

fn provide(submission: &mut Submission<'_>, scratch: Scratch, plan: &mut PlanBlock) -> Result<()> {
    if scratch.bytes() > 0 {
        let (head, address) = (plan.first_mut::<TeamPlan>(), submission.scratch(scratch.bytes())?);
        head.messages = address;
        head.scans =
            if scratch.scan_bytes > 0 { address + scratch.message_bytes as u64 } else { 0 };
        // SAFETY: these are among the bytes that were just provided.
        unsafe { submission.memset(address, 0, scratch.message_bytes) }?;
    }
    Ok(())
}
