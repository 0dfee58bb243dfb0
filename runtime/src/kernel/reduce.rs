//! A call of a `reduction!`.

use arrayvec::ArrayVec;
use kernsmith_abi::reduce::Share;
use kernsmith_abi::{Entry, Role, Traits};

use super::call::{ArgBlock, Axis};
use super::{Arg, Axes, Call, Explanation, Variant};
use crate::layout::{Layout, MAX_RANK};
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::{Submission, submit};
use crate::{Error, Result};

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// `variant` is a reduction's, `args` match its parameters in order and type, and its code is sound
/// for them.
pub unsafe fn reduce(variant: &'static Variant, args: &mut [Arg<'_>], axes: Axes) -> Result<()> {
    let mut call = Call::new(variant, args)?;
    let shapes = Shapes::new(&call, &axes)?;
    submit(call.name(), |submission| {
        call.declare(submission, &shapes.outputs)?;
        if shapes.outputs.is_empty() {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        shapes.fill_nest(&call, submission.gpu().is_none(), &mut nest);
        call.encode(submission, &nest, &shapes.inputs, shapes.outputs.len(), &mut args)?;
        match submission.gpu() {
            Some(gpu) => {
                let launch =
                    plan::reduce::plan(&mut nest, shapes.count, &variant.target(gpu), &mut plan);
                provide(submission, launch.scratch_bytes, launch.counter_bytes, &mut plan)?;
                if launch.entry == Entry::TensorHopper {
                    variant.map_factors(&nest, &mut plan)?;
                }
                // SAFETY: the caller's promise; the plan covers the declared arrays and no more.
                unsafe { variant.launch(submission, gpu, &launch, &args, &plan) }
            }
            None => {
                let bytes = variant.info.accumulator_bytes;
                let passes =
                    plan::host::reduce(&mut nest, shapes.count, call.traits(), bytes, &mut plan);
                provide(submission, passes.scratch_bytes, 0, &mut plan)?;
                // SAFETY: as above.
                unsafe { variant.run_on_host(submission, passes, &args, &plan) }
            }
        }
    })
}

/// Says what [`reduce()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`reduce()`].
pub unsafe fn explain_reduce(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
) -> Result<Explanation> {
    let call = Call::new(variant, args)?;
    let shapes = Shapes::new(&call, &axes)?;
    submit(call.name(), |submission| {
        if shapes.outputs.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        shapes.fill_nest(&call, submission.gpu().is_none(), &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        let (count, bytes) = (shapes.count, variant.info.accumulator_bytes);
        Ok(match submission.gpu() {
            Some(gpu) => {
                let target = variant.target(gpu);
                explanation
                    .missing_tensor_cores(variant.near_miss(&nest, &target))
                    .on_gpu(&plan::reduce::plan(&mut nest, count, &target, &mut plan))
            }
            None => explanation.on_host(&plan::host::reduce(
                &mut nest,
                count,
                call.traits(),
                bytes,
                &mut plan,
            )),
        })
    })
}

/// Gives a plan the scratch that it asks for.
#[inline]
fn provide(
    submission: &mut Submission<'_>,
    partial_bytes: usize,
    counter_bytes: usize,
    plan: &mut PlanBlock,
) -> Result<()> {
    let share = plan.first_mut::<Share>();
    if partial_bytes > 0 {
        share.partials = submission.scratch(partial_bytes)?;
    }
    if counter_bytes > 0 {
        share.counters = submission.counters(counter_bytes)?;
    }
    Ok(())
}

struct Shapes {
    /// The inputs, broadcast together.
    inputs: Layout,
    outputs: Layout,
    /// The reduced axes, as a mask.
    reduced: u32,
    keepdims: bool,
    /// The number of elements in each result.
    count: u64,
}

impl Shapes {
    #[inline]
    fn new(call: &Call<'_, '_>, axes: &Axes) -> Result<Self> {
        let operation = call.name();
        let inputs = call.broadcast(&[Role::Input], None)?;
        let reduced = axes.mask(operation, inputs.shape())?;
        let (mut kept, mut count) = (ArrayVec::<usize, MAX_RANK>::new(), 1);
        for (axis, &extent) in inputs.shape().iter().enumerate() {
            if reduced >> axis & 1 == 0 {
                kept.push(extent);
            } else {
                count *= extent as u64;
                kept.extend(axes.keepdims.then_some(1));
            }
        }
        let outputs = Layout::contiguous(operation, &kept)?;
        call.check_outputs(&kept)?;
        if count == 0 && !outputs.is_empty() && !call.traits().has(Traits::IDENTITY) {
            return Err(Error::NoIdentity { operation, shape: inputs.shape().to_vec() });
        }
        Ok(Self { inputs, outputs, reduced, keepdims: axes.keepdims, count })
    }

    #[inline]
    fn fill_nest(&self, call: &Call<'_, '_>, on_host: bool, nest: &mut Nest) {
        let (shape, traits) = (self.inputs.shape(), call.traits());
        let moving = |reduced: bool| {
            let axes = (0..shape.len()).rev();
            axes.filter(move |&axis| shape[axis] != 1 && (self.reduced >> axis & 1 != 0) == reduced)
        };
        let mut axes = ArrayVec::<Axis, MAX_RANK>::new();
        if self.count > 0 {
            axes.extend(moving(true).map(|axis| Axis { of_loop: axis, of_outputs: None }));
        }
        nest.reduced = axes.len();
        axes.extend(moving(false).map(|axis| {
            let removed =
                if self.keepdims { 0 } else { (self.reduced & ((1 << axis) - 1)).count_ones() };
            Axis { of_loop: axis, of_outputs: Some(axis - removed as usize) }
        }));
        call.fill_nest(nest, shape, &axes, &self.outputs);
        if !on_host && call.variant.info.entries.contains(Entry::ContractSmall) {
            call.add_per_result(nest);
        }
        plan::reduce::simplify(nest, traits, on_host);
    }
}
