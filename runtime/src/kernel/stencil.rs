//! A call of a kernel that takes windows.

use arrayvec::ArrayVec;
use kernsmith_abi::Role;
use kernsmith_abi::call::MAX_PARAMS;

use super::call::{ArgBlock, Axis};
use super::{Arg, Call, Explanation, Variant};
use crate::layout::{Layout, MAX_RANK};
use crate::plan::stencil::{Job, Window};
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::submit;
use crate::{Error, Result};

/// Queues `variant` on the current stream, over the shape `over` or else that of its arrays.
///
/// # Safety
///
/// `variant` is of a kernel with windows, `args` match its parameters in order and type and end
/// with the windows' borders, and its code is sound for them.
pub unsafe fn stencil(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<()> {
    let mut call = Call::new(variant, args)?;
    let (layout, windows) = (loop_layout(&call, over)?, windows(&call));
    submit(call.name(), |submission| {
        call.declare(submission, &layout)?;
        if layout.is_empty() {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        let job = job(&call, &layout, &windows, &mut nest);
        call.encode(submission, &nest, &layout, layout.len(), &mut args)?;
        match submission.gpu() {
            Some(gpu) => {
                let launch = plan::stencil::on_gpu(&job, &nest, &variant.target(gpu), &mut plan);
                // SAFETY: the caller's promise; the plan covers the declared arrays and no more.
                unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
            }
            None => {
                let passes = plan::stencil::on_host(&job, &nest, &mut plan);
                // SAFETY: as above.
                unsafe { variant.run_on_host(submission, passes, &args, &plan) }
            }
        }
    })
}

/// Says what [`stencil()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`stencil()`].
pub unsafe fn explain_stencil(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let (layout, windows) = (loop_layout(&call, over)?, windows(&call));
    submit(call.name(), |submission| {
        if layout.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        let job = job(&call, &layout, &windows, &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => explanation.on_gpu(&plan::stencil::on_gpu(
                &job,
                &nest,
                &variant.target(gpu),
                &mut plan,
            )),
            None => explanation.on_host(&plan::stencil::on_host(&job, &nest, &mut plan)),
        })
    })
}

fn loop_layout(call: &Call<'_, '_>, over: Option<&[usize]>) -> Result<Layout> {
    let layout = call.broadcast(&[Role::Input, Role::Output], over)?;
    call.check_outputs(layout.shape())?;
    for (param, arg) in call.params() {
        let (Some(reach), Some(array)) = (param.reach, arg.as_array()) else { continue };
        let (own, whole) = (array.layout.shape(), layout.shape());
        let spanned = own.len().checked_sub(reach.dims).map(|batch| &own[batch..]);
        if !spanned.is_some_and(|spanned| whole.ends_with(spanned)) {
            return Err(Error::WindowShape {
                operation: call.name(),
                parameter: param.name,
                dims: reach.dims,
                found: own.to_vec(),
                shape: whole.to_vec(),
            });
        }
    }
    Ok(layout)
}

fn windows(call: &Call<'_, '_>) -> ArrayVec<Window, MAX_PARAMS> {
    let inputs = call.params().enumerate().filter(|(_, (param, _))| param.role == Role::Input);
    let window = |(operand, (position, (param, _))): (usize, (usize, (&super::Param, _)))| {
        Some(Window { operand, reach: param.reach?, border: call.border(position)?.0 })
    };
    inputs.enumerate().filter_map(window).collect()
}

/// Fills `nest`, which stays in C order.
fn job<'a>(
    call: &Call<'_, '_>,
    layout: &Layout,
    windows: &'a [Window],
    nest: &mut Nest,
) -> Job<'a> {
    let dims = windows.iter().map(|window| window.reach.dims).max().unwrap_or(0);
    let shape = layout.shape();
    let kept =
        (0..shape.len()).rev().filter(|&axis| axis + dims >= shape.len() || shape[axis] != 1);
    let axes: ArrayVec<_, MAX_RANK> =
        kept.map(|axis| Axis { of_loop: axis, of_outputs: Some(axis) }).collect();
    call.fill_nest(nest, shape, &axes, layout);
    Job { dims, windows, is_dense: call.is_dense() }
}
