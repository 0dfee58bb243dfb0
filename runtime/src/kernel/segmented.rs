//! A call of a `segmented_reduction!`.

use arrayvec::ArrayVec;
use kernsmith_abi::Role;
use kernsmith_abi::segmented::{OffsetsSlot, SegmentedPlan};

use super::arg::{ArrayRef, Kind};
use super::call::{ArgBlock, Axis};
use super::{Arg, Call, Explanation, Variant};
use crate::layout::{Layout, MAX_RANK};
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::{Submission, submit};
use crate::{Error, Result};

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// `variant` is a segmented reduction's, `args` match its parameters in order and type, and its code
/// is sound for them. `offsets` comes from [`Offsets`](crate::Offsets).
pub unsafe fn segmented(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<()> {
    let mut call = Call::new(variant, args)?;
    let operation = call.name();
    let (offsets, segments) = offsets_of(operation, &offsets)?;
    let (inputs, outputs, path) = shapes(&call, segments)?;
    let slot = slot(&offsets);

    submit(operation, |submission| {
        submission.read(offsets.storage)?;
        call.declare(submission, &outputs)?;
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        fill_nest(&call, &inputs, &outputs, &mut nest);
        call.encode(submission, &nest, &inputs, segments, &mut args)?;

        if let Some(gpu) = submission.gpu() {
            let target = variant.target(gpu);
            let launch = plan::segmented::gpu(&nest, path, &target, &mut plan);
            provide(submission, slot, launch.scratch_bytes, launch.counter_bytes, &mut plan)?;
            // SAFETY: the caller's promise; the kernel checks each offset before it relies on it.
            unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
        } else {
            let bytes = variant.info.accumulator_bytes;
            let (passes, scratch_bytes) = plan::segmented::host(&nest, path, bytes, &mut plan);
            provide(submission, slot, scratch_bytes, 0, &mut plan)?;
            // SAFETY: as above.
            unsafe { variant.run_passes(submission, passes, &args, &plan) }
        }
    })
}

/// Says what [`segmented()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`segmented()`].
pub unsafe fn explain_segmented(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let (_, segments) = offsets_of(call.name(), &offsets)?;
    let (inputs, outputs, path) = shapes(&call, segments)?;
    submit(call.name(), |submission| {
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        fill_nest(&call, &inputs, &outputs, &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => explanation.on_gpu(&plan::segmented::gpu(
                &nest,
                path,
                &variant.target(gpu),
                &mut plan,
            )),
            None => {
                let bytes = variant.info.accumulator_bytes;
                let (passes, scratch_bytes) = plan::segmented::host(&nest, path, bytes, &mut plan);
                explanation.in_passes("host segmented", &passes, scratch_bytes)
            }
        })
    })
}

/// The array of offsets, and the number of segments.
pub(super) fn offsets_of<'a>(
    operation: &'static str,
    offsets: &Arg<'a>,
) -> Result<(ArrayRef<'a>, usize)> {
    let Kind::Array(offsets) = offsets.0 else {
        return Err(Error::NeedsArray { operation, parameter: "offsets" });
    };
    match *offsets.layout.shape() {
        [count] if count > 0 => Ok((offsets, count - 1)),
        ref shape => Err(Error::OffsetsShape { operation, shape: shape.to_vec() }),
    }
}

pub(super) fn slot(offsets: &ArrayRef<'_>) -> OffsetsSlot {
    let bytes = offsets.element_bytes as i64;
    let step = (offsets.layout.strides()[0] as i64).wrapping_mul(bytes);
    OffsetsSlot { data: offsets.address, step, bytes }
}

/// The shapes of the inputs and of the outputs, and the length of the path.
fn shapes(call: &Call<'_, '_>, segments: usize) -> Result<(Layout, Layout, usize)> {
    let operation = call.name();
    let inputs = call.broadcast(&[Role::Input], None)?;
    let outputs = Layout::contiguous(operation, &[segments])?;
    call.check_outputs(outputs.shape())?;
    let path = plan::segmented::path_length(inputs.len(), segments)
        .ok_or_else(|| Error::ShapeOverflow { operation, shape: vec![inputs.len(), segments] })?;
    Ok((inputs, outputs, path))
}

/// The inputs' dimensions are merged on their own. Then the outputs get their one step.
fn fill_nest(call: &Call<'_, '_>, inputs: &Layout, outputs: &Layout, nest: &mut Nest) {
    let shape = inputs.shape();
    let moving = (0..shape.len()).rev().filter(|&axis| shape[axis] != 1 && !inputs.is_empty());
    let axes: ArrayVec<_, MAX_RANK> =
        moving.map(|axis| Axis { of_loop: axis, of_outputs: None }).collect();
    call.fill_nest(nest, shape, &axes, outputs);
    nest.merge();

    let results = call.params().filter(|(param, _)| param.role == Role::Output);
    let arrays = results.filter_map(|(_, arg)| arg.as_array());
    for (operand, array) in nest.operands[nest.inputs..].iter_mut().zip(arrays) {
        operand.strides[0] = (array.layout.strides()[0] as i64).wrapping_mul(operand.bytes as i64);
    }
}

/// Gives a plan its offsets, and the working memory that it asks for.
fn provide(
    submission: &mut Submission<'_>,
    offsets: OffsetsSlot,
    seam_bytes: usize,
    counter_bytes: usize,
    plan: &mut PlanBlock,
) -> Result<()> {
    let head = plan.first_mut::<SegmentedPlan>();
    head.offsets = offsets;
    if seam_bytes > 0 {
        head.seams = submission.scratch(seam_bytes)?;
    }
    if counter_bytes > 0 {
        head.counter = submission.counters(counter_bytes)?;
    }
    Ok(())
}
