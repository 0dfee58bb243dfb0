//! A call of an `#[elementwise]` kernel.

use arrayvec::ArrayVec;
use kernsmith_abi::tuning::elementwise::MIN_TURNED_ELEMENTS;
use kernsmith_abi::{Entry, EntrySet, Role, Traits};

use super::call::{ArgBlock, Axis};
use super::turned::Turned;
use super::{Arg, Call, Explanation, Variant};
use crate::driver::Gpu;
use crate::fault::FaultSource;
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

/// As [`elementwise()`], with errors in the name of `source`.
///
/// # Safety
///
/// As for [`elementwise()`].
pub unsafe fn elementwise_as(
    source: &'static FaultSource,
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { queue(Call::new(variant, args)?.on_behalf_of(source), over) }
}

/// # Safety
///
/// As for [`elementwise()`].
pub(super) unsafe fn queue(mut call: Call<'_, '_>, over: Option<&[usize]>) -> Result<()> {
    let shape = Loop::new(&call, over)?;
    // SAFETY: the caller's promise.
    unsafe {
        if shape.may_turn() {
            turn_and_launch(&mut call, &shape, 0)
        } else {
            launch(&mut call, &shape)
        }
    }
}

/// First copies the inputs that the planner finds awkward, but for those in the mask `copied`.
///
/// # Safety
///
/// As for [`launch()`].
#[inline(never)]
unsafe fn turn_and_launch(call: &mut Call<'_, '_>, shape: &Loop, copied: u64) -> Result<()> {
    let awkward = shape.awkward_input(call)?.filter(|(operand, _)| copied >> operand & 1 == 0);
    // SAFETY: the caller's promise, and a copy has the input's type and shape.
    unsafe {
        if let Some((operand, entry)) = awkward
            && let Some(turned) = Turned::new(call, operand.into(), &shape.layout, entry)?
        {
            let rest =
                |call: &mut Call<'_, '_>| turn_and_launch(call, shape, copied | 1 << operand);
            return call.replacing(turned.position, turned.as_input(), rest);
        }
        launch(call, shape)
    }
}

/// # Safety
///
/// As for [`elementwise()`], and `shape` is the call's.
unsafe fn launch(call: &mut Call<'_, '_>, shape: &Loop) -> Result<()> {
    let (variant, layout) = (call.variant, &shape.layout);
    submit(call.name(), |submission| {
        call.declare(submission, layout)?;
        if layout.is_empty() {
            return Ok(());
        }
        let (mut nest, mut args, mut plan) = (Nest::new(), ArgBlock::new(), PlanBlock::new());
        shape.fill_nest(call, submission.gpu().is_some(), &mut nest);
        call.encode(submission, &nest, layout, layout.len(), &mut args)?;
        match submission.gpu() {
            Some(gpu) => {
                let launch = plan::elementwise::plan(&mut nest, &target(call, gpu), &mut plan);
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
    let shape = Loop::new(&call, over)?;
    let layout = &shape.layout;
    submit(call.name(), |submission| {
        if layout.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
        shape.fill_nest(&call, submission.gpu().is_some(), &mut nest);
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => {
                let mut launch = plan::elementwise::plan(&mut nest, &target(&call, gpu), &mut plan);
                if shape.may_turn() && launch.awkward_input.is_some() {
                    launch.reason = match launch.entry {
                        Entry::Tiled => "operands lie in three orders, and one is first copied",
                        _ => "the kernel has no tiles, so a transposed input is first copied",
                    };
                }
                explanation.on_gpu(&launch)
            }
            None => explanation.on_host(&plan::host::elementwise(&nest, call.traits(), &mut plan)),
        })
    })
}

/// What the planner may choose from, given this call's raw arrays.
#[inline]
fn target(call: &Call<'_, '_>, gpu: &Gpu) -> Target {
    let mut target = call.variant.target(gpu);
    let dense = EntrySet::default().with(Entry::Dense).with(Entry::Gathered);
    if target.entries.0 & dense.0 != 0 && !call.is_dense() {
        target.entries.0 &= !dense.0;
    }
    target
}

struct Loop {
    layout: Layout,
    /// Every array is contiguous and has the loop's shape, so there is nothing to simplify.
    is_one_row: bool,
}

impl Loop {
    #[inline(always)]
    fn new(call: &Call<'_, '_>, over: Option<&[usize]>) -> Result<Self> {
        if over.is_none()
            && let Some(shape) = call.common_contiguous_shape()
        {
            return Ok(Self { layout: Layout::contiguous(call.name(), shape)?, is_one_row: true });
        }
        if over.is_none() && !call.has_shape() {
            return Err(Error::NoLoopShape { operation: call.name() });
        }
        let layout = call.broadcast(&[Role::Input, Role::Output], over)?;
        call.check_outputs(layout.shape())?;
        Ok(Self { layout, is_one_row: false })
    }

    #[inline]
    fn fill_nest(&self, call: &Call<'_, '_>, on_gpu: bool, nest: &mut Nest) {
        // A GPU's threads take their coordinates from the nest.
        let keeps_axes = on_gpu && call.traits().has(Traits::COORDINATES);
        if self.is_one_row && !keeps_axes {
            return call.fill_row(nest, self.layout.len());
        }
        let shape = self.layout.shape();
        let moving = (0..shape.len()).rev().filter(|&axis| keeps_axes || shape[axis] != 1);
        let axes: ArrayVec<_, MAX_RANK> =
            moving.map(|axis| Axis { of_loop: axis, of_outputs: Some(axis) }).collect();
        call.fill_nest(nest, shape, &axes, &self.layout);
        if !keeps_axes {
            plan::elementwise::simplify(nest, call.traits());
        }
    }

    #[inline]
    fn may_turn(&self) -> bool {
        !self.is_one_row && self.layout.len() as u64 >= MIN_TURNED_ELEMENTS
    }

    /// The plain input that a copy would put in better order, and the schedule that wants it.
    fn awkward_input(&self, call: &Call<'_, '_>) -> Result<Option<(u8, Entry)>> {
        submit(call.name(), |submission| {
            Ok(submission.gpu().and_then(|gpu| {
                let (mut nest, mut plan) = (Nest::new(), PlanBlock::new());
                self.fill_nest(call, true, &mut nest);
                let launch = plan::elementwise::plan(&mut nest, &target(call, gpu), &mut plan);
                Some((launch.awkward_input?, launch.entry))
            }))
        })
    }
}
