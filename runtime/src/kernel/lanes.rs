//! A call of a `#[kernel]` that runs once for each lane or segment.

use kernsmith_abi::lane::TeamPlan;
use kernsmith_abi::segmented::OffsetsSlot;
use kernsmith_abi::tuning::lane::MIN_GATHERED;
use kernsmith_abi::{Role, Traits};
use smallvec::SmallVec;

use super::arg::{ArrayRef, Kind};
use super::call::ArgBlock;
use super::lane_shapes::Shapes;
use super::{Arg, Axes, Call, Explanation, Variant, copy, segmented};
use crate::array::RawView;
use crate::layout::Layout;
use crate::memory::Storage;
use crate::plan::lane::{Job, Scratch};
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::{Submission, submit};
use crate::{Error, Result};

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
    with_sources(variant, args, |args| {
        let call = Call::new(variant, args)?;
        let shapes = Shapes::along(&call, &axes, over)?;
        // SAFETY: the caller's promise.
        let run = |call: Call<'_, '_>| unsafe { queue(call, &shapes, None) };
        if !gathers(&call, &shapes)? {
            return run(call);
        }
        let copy = |(param, arg)| {
            let array = shapes.scattered(param, arg);
            array.map(|array| copied(call.name(), array, shapes.whole)).transpose()
        };
        let copies: Vec<_> = match call.params().map(copy).collect() {
            // The copies only make it faster.
            Err(Error::OutOfMemory { .. }) => return run(call),
            copies => copies?,
        };
        let gathered =
            args.iter_mut().zip(&copies).map(|(arg, copy)| match (arg.reborrow(), copy) {
                (Arg(Kind::Array(array)), Some(storage)) => {
                    let (address, layout) = (storage.address(), &shapes.whole);
                    Arg(Kind::Array(ArrayRef { storage, address, layout, ..array }))
                }
                (other, _) => other,
            });
        run(Call::new(variant, &mut gathered.collect::<Vec<_>>())?)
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
    with_sources(variant, args, |args| {
        let call = Call::new(variant, args)?;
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
    run: impl FnOnce(&mut [Arg<'_>]) -> Result<()>,
) -> Result<()> {
    let kernel = variant.kernel();
    let all = || kernel.params.iter().zip(args.iter());
    let mut in_place = all().filter(|(_, arg)| matches!(arg.0, Kind::InPlace)).peekable();
    let result = in_place.peek().and_then(|_| all().find(|(param, _)| param.is_result()));
    let Some((result, &Arg(Kind::Array(mut source)))) = result else {
        return run(args);
    };

    let is_swept = result.is_lane && in_place.all(|(param, _)| param.is_lane);
    let (storage, layout);
    if !is_swept || kernel.traits.has(Traits::SUBSCRIPTS_LANES) {
        layout = Layout::contiguous(kernel.name, source.layout.shape())?;
        storage = copied(kernel.name, source, layout)?;
        source =
            ArrayRef { storage: &storage, address: storage.address(), layout: &layout, ..source };
    }
    let resolved = args.iter_mut().map(|arg| match arg.reborrow().0 {
        Kind::InPlace => Kind::Array(source),
        other => other,
    });
    run(&mut resolved.map(Arg).collect::<SmallVec<[_; 8]>>())
}

/// New storage with the elements of `array`, in the contiguous `layout`.
fn copied(operation: &'static str, array: ArrayRef, layout: Layout) -> Result<Storage> {
    let element_bytes = array.element_bytes;
    let bytes = layout.bytes(operation, element_bytes)?;
    let storage = submit(operation, |submission| submission.allocate(bytes))?;
    let output = RawView { storage: &storage, address: storage.address(), layout, element_bytes };
    // SAFETY: the elements have one size, and the storage is new.
    unsafe { copy::assign(operation, Arg(Kind::Array(array)), output) }?;
    Ok(storage)
}

/// Whether the call is faster after a copy of its scattered inputs into C order.
fn gathers(call: &Call<'_, '_>, shapes: &Shapes) -> Result<bool> {
    let is_scattered = |(param, arg)| shapes.scattered(param, arg).is_some();
    if shapes.whole.len() < MIN_GATHERED
        || shapes.has_no_results(call)
        || !call.params().any(is_scattered)
    {
        return Ok(false);
    }
    submit(call.name(), |submission| {
        Ok(submission.gpu().is_some_and(|gpu| {
            let is_awkward = |gathered| {
                let (mut nest, job) = (Nest::new(), job(call, shapes, None));
                shapes.fill_nest(call, gathered, &mut nest);
                plan::lane::is_awkward(&nest, &job, &call.variant.target(gpu))
            };
            is_awkward(false) && !is_awkward(true)
        }))
    })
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
        shapes.fill_nest(&call, false, &mut nest);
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
    let gathered = slot.is_none() && gathers(call, shapes)?;
    submit(call.name(), |submission| {
        if slot.is_none() && shapes.has_no_results(call) {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan, job) = (Nest::new(), PlanBlock::new(), job(call, shapes, slot));
        shapes.fill_nest(call, gathered, &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => {
                let target = call.variant.target(gpu);
                let (mut launch, _) = plan::lane::gpu(&mut nest, &job, &target, &mut plan);
                if gathered {
                    launch.reason = "the lanes are scattered, and are first copied into C order";
                }
                explanation.missing_tensor_cores(call.variant.info.near_miss).on_gpu(&launch)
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
