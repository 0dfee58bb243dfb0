//! A call of an `#[elementwise]` kernel.

use arrayvec::ArrayVec;
use kernsmith_abi::{Entry, Role};

use super::call::{ArgBlock, Axis};
use super::{Arg, Call, Explanation, Variant};
use crate::driver::Gpu;
use crate::layout::{Layout, MAX_RANK};
use crate::plan::{self, Nest, PlanBlock, Target};
use crate::stream::submit;
use crate::{Error, Result};

/// Queues `variant` on the current stream, over the shape `over` or else that of its arrays.
///
/// # Safety
///
/// `variant` is an elementwise kernel's, `args` match its parameters in order and type, and its
/// code is sound for them.
pub unsafe fn elementwise(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { queue(Call::new(variant, args)?, over) }
}

/// # Safety
///
/// As for [`elementwise()`].
pub(super) unsafe fn queue(mut call: Call<'_, '_>, over: Option<&[usize]>) -> Result<()> {
    let variant = call.variant;
    let layout = loop_layout(&call, over)?;
    submit(call.name(), |submission| {
        call.declare(submission, &layout)?;
        if layout.is_empty() {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        fill_nest(&call, &layout, &mut nest);
        call.encode(submission, &nest, &layout, layout.len(), &mut args)?;
        match submission.gpu() {
            Some(gpu) => {
                let launch = plan::elementwise::plan(&mut nest, &target(&call, gpu), &mut plan);
                // SAFETY: the caller's promise; the plan covers the declared arrays and no more.
                unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
            }
            None => {
                let passes = plan::host::elementwise(&nest, call.traits(), &mut plan);
                // SAFETY: as above.
                unsafe { variant.run_on_host(submission, passes, &args, &plan) }
            }
        }
    })
}

/// Says what [`elementwise()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`elementwise()`].
pub unsafe fn explain_elementwise(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let layout = loop_layout(&call, over)?;
    submit(call.name(), |submission| {
        if layout.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        fill_nest(&call, &layout, &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => explanation.on_gpu(&plan::elementwise::plan(
                &mut nest,
                &target(&call, gpu),
                &mut plan,
            )),
            None => explanation.on_host(&plan::host::elementwise(&nest, call.traits(), &mut plan)),
        })
    })
}

/// What the planner may choose from, given this call's raw arrays.
#[inline]
fn target(call: &Call<'_, '_>, gpu: &Gpu) -> Target {
    let mut target = call.variant.target(gpu);
    if target.entries.contains(Entry::Dense) {
        let raw = call.params().filter(|(param, _)| param.role.is_raw());
        if !raw.filter_map(|(_, arg)| arg.as_array()).all(|array| array.layout.is_contiguous()) {
            target.entries = target.entries.iter().filter(|&entry| entry != Entry::Dense).collect();
        }
    }
    target
}

#[inline]
fn loop_layout(call: &Call<'_, '_>, over: Option<&[usize]>) -> Result<Layout> {
    if over.is_none() && !call.has_shape() {
        return Err(Error::NoLoopShape { operation: call.name() });
    }
    let layout = call.broadcast(&[Role::Input, Role::Output], over)?;
    call.check_outputs(layout.shape())?;
    Ok(layout)
}

#[inline]
fn fill_nest(call: &Call<'_, '_>, layout: &Layout, nest: &mut Nest) {
    let shape = layout.shape();
    let moving = (0..shape.len()).rev().filter(|&axis| shape[axis] != 1);
    let axes: ArrayVec<_, MAX_RANK> =
        moving.map(|axis| Axis { of_loop: axis, of_outputs: Some(axis) }).collect();
    call.fill_nest(nest, shape, &axes, layout);
    plan::elementwise::simplify(nest, call.traits());
}
