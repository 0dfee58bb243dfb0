//! A kernel with its arguments: what every kind of call does before and after planning.

use std::mem;

use kernsmith_abi::args::{Member, for_each_member};
use kernsmith_abi::call::{
    CallHead, FaultOrigin, LoopShape, MAX_ELEMENT_BYTES, MAX_PARAMS, MAX_RANK, RawSlot,
};
use kernsmith_abi::{Role, Traits};

use super::arg::{ArrayRef, Kind};
use super::{Arg, Param, Variant};
use crate::fault::FaultSource;
use crate::layout::Layout;
use crate::plan::{Block, Nest, Operand};
use crate::stream::Submission;
use crate::{Error, Result};

/// Room for the largest argument block: each parameter has an address and a slot.
pub(crate) type ArgBlock = Block<{ (MAX_PARAMS * (8 + MAX_ELEMENT_BYTES) + 256) / 8 }>;

const _: () = assert!(size_of::<RawSlot>() <= MAX_ELEMENT_BYTES);
const _: () = assert!(size_of::<(CallHead, LoopShape, FaultOrigin, u64)>() <= 256);

/// Stands for an output that is not allocated, when a call is only explained.
pub(super) const ALIGNED_ADDRESS: u64 = 256;

/// How the dimensions of a nest relate to the axes of the loop shape.
pub(crate) struct Axis {
    /// The axis of the loop shape.
    pub of_loop: usize,
    /// The axis of the outputs, if they have it.
    pub of_outputs: Option<usize>,
}

/// A call in progress.
pub(crate) struct Call<'a, 'b> {
    /// What errors call it: the kernel, or the method that uses it.
    name: &'static str,
    /// What its faults name, if not the kernel.
    source: Option<&'static FaultSource>,
    pub variant: &'static Variant,
    args: &'a mut [Arg<'b>],
}

impl<'a, 'b> Call<'a, 'b> {
    /// `args` match the variant's parameters in number, order and type.
    #[inline]
    pub(crate) fn new(variant: &'static Variant, args: &'a mut [Arg<'b>]) -> Result<Self> {
        let call = Self { name: variant.kernel().name, source: None, variant, args };
        for (param, arg) in
            call.params().filter(|(param, _)| param.role.is_raw() && !param.is_per_result)
        {
            let (operation, parameter) = (call.name, param.name);
            let Kind::Array(array) = &arg.0 else {
                return Err(Error::NeedsArray { operation, parameter });
            };
            let found = array.layout.rank();
            if let Some(expected) = param.rank.filter(|&expected| expected != found) {
                return Err(Error::RankMismatch { operation, parameter, expected, found });
            }
        }
        Ok(call)
    }

    #[inline]
    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(super) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    #[inline]
    pub(super) fn on_behalf_of(self, source: &'static FaultSource) -> Self {
        Self { name: source.kernel, source: Some(source), ..self }
    }

    /// Has `make` make the call with `array` for the parameter at `position`.
    pub(super) fn replacing<R>(
        &mut self,
        position: usize,
        array: ArrayRef<'_>,
        make: impl FnOnce(&mut Call<'_, '_>) -> R,
    ) -> R {
        let mut args: Vec<_> = self.args.iter_mut().map(Arg::reborrow).collect();
        args[position] = Arg(Kind::Array(array));
        make(&mut Call {
            name: self.name,
            source: self.source,
            variant: self.variant,
            args: &mut args,
        })
    }

    #[inline]
    pub(crate) fn traits(&self) -> Traits {
        self.variant.kernel().traits
    }

    #[inline]
    pub(super) fn params(&self) -> impl Iterator<Item = (&'static Param, &Arg<'b>)> {
        self.variant.kernel().params.iter().zip(self.args.iter())
    }

    /// The shape that follows the arguments, if one does, and how many axes a `Position` has.
    #[inline]
    pub(super) fn given_loop(&self) -> Option<(&'b [usize], usize)> {
        match self.args.last()?.0 {
            Kind::Loop { shape, positioned } => Some((shape, positioned)),
            _ => None,
        }
    }

    /// The mode and the constant of the window at `position`, if that is one.
    #[inline]
    pub(super) fn border(&self, position: usize) -> Option<(i32, Option<&'b [u8]>)> {
        let params = self.variant.kernel().params;
        params[position].reach?;
        let earlier = params[..position].iter().filter(|param| param.reach.is_some()).count();
        match self.args.get(params.len() + earlier)?.0 {
            Kind::Border { mode, constant } => Some((mode, constant)),
            _ => None,
        }
    }

    /// Whether every raw array is contiguous, and has from 1 to 2^31 - 1 elements.
    #[inline]
    pub(super) fn is_dense(&self) -> bool {
        let raw = self.params().filter(|(param, _)| param.role.is_raw());
        raw.filter_map(|(_, arg)| arg.as_array()).all(|array| {
            array.layout.is_contiguous() && (1..=i32::MAX as usize).contains(&array.layout.len())
        })
    }

    /// Orders the submission against every array, and allocates the missing outputs as `outputs`.
    #[inline]
    pub(crate) fn declare(
        &mut self,
        submission: &mut Submission<'_>,
        outputs: &Layout,
    ) -> Result<()> {
        self.declare_each(submission, |_| outputs)
    }

    /// As [`Self::declare`], where the outputs differ in layout.
    #[inline]
    pub(super) fn declare_each<'l>(
        &mut self,
        submission: &mut Submission<'_>,
        layout_of: impl Fn(&Param) -> &'l Layout,
    ) -> Result<()> {
        let kernel = self.variant.kernel();
        let updates_all = kernel.traits.has(Traits::UPDATES_OUTPUTS);
        let mut in_place = false;
        for (param, arg) in kernel.params.iter().zip(self.args.iter_mut()) {
            match &mut arg.0 {
                Kind::Array(array) if !param.role.is_output() => submission.read(array.storage)?,
                Kind::Array(array) => {
                    if !param.is_result() || mem::take(&mut in_place) || updates_all {
                        submission.update(array.storage)?
                    } else {
                        submission.write(array.storage)?
                    }
                }
                Kind::Allocate { element_bytes, slot } => {
                    let outputs = layout_of(param);
                    slot.0 = Some((
                        submission.allocate(outputs.bytes(kernel.name, *element_bytes)?)?,
                        *outputs,
                    ));
                }
                Kind::InPlace => in_place = true,
                Kind::Value(_) | Kind::Loop { .. } | Kind::Border { .. } => {}
            }
        }
        if kernel.traits.has(Traits::FAULTS) {
            submission.expect_faults();
        }
        if submission.follows_faults() {
            let outputs = self.params().filter(|(param, _)| param.role.is_output());
            for output in outputs.filter_map(|(_, arg)| arg.as_array()) {
                submission.produce(output.storage, || output.region());
            }
        }
        Ok(())
    }

    /// Gives `nest` a dimension for each of `axes`, innermost first, and every plain operand.
    /// `outputs` is the layout of those that the call allocates.
    #[inline]
    pub(crate) fn fill_nest(
        &self,
        nest: &mut Nest,
        shape: &[usize],
        axes: &[Axis],
        outputs: &Layout,
    ) {
        nest.rank = axes.len();
        for (extent, axis) in nest.extents.iter_mut().zip(axes) {
            *extent = shape[axis.of_loop] as u64;
        }
        self.push_operands(nest, outputs, |is_input, layout, bytes, strides| {
            for (stride, axis) in strides.iter_mut().zip(axes) {
                let own = if is_input {
                    (axis.of_loop + layout.rank()).checked_sub(shape.len())
                } else {
                    axis.of_outputs
                };
                if let Some(own) = own.filter(|&own| layout.shape()[own] != 1 && !layout.is_empty())
                {
                    *stride = layout.strides()[own] as i64 * bytes;
                }
            }
        });
    }

    /// As [`Self::fill_nest`], where every plain array is one row of `len` adjacent elements.
    #[inline]
    pub(super) fn fill_row(&self, nest: &mut Nest, len: usize) {
        (nest.rank, nest.extents[0]) = (1, len as u64);
        self.push_operands(nest, &Layout::SCALAR, |_, _, bytes, strides| strides[0] = bytes);
    }

    /// `set_strides` is told whether each array is an input, its layout, and its element's size.
    #[inline(always)]
    fn push_operands(
        &self,
        nest: &mut Nest,
        outputs: &Layout,
        set_strides: impl Fn(bool, &Layout, i64, &mut [i64; MAX_RANK]),
    ) {
        for (param, arg) in self.params() {
            let is_input = match param.role {
                Role::Input => true,
                Role::Output => false,
                _ => continue,
            };
            nest.inputs += usize::from(is_input);
            let arg = if matches!(arg.0, Kind::InPlace) {
                self.first_result().unwrap_or(arg)
            } else {
                arg
            };
            let (address, layout, bytes) = match (&arg.0, arg.as_array()) {
                (_, Some(array)) => (array.address, Some(array.layout), array.element_bytes),
                (Kind::Allocate { element_bytes, .. }, _) => {
                    (ALIGNED_ADDRESS, Some(outputs), *element_bytes)
                }
                (Kind::Value(value), _) => (0, None, value.len()),
                _ => continue,
            };
            nest.operands.push(Operand { address, bytes, strides: [0; MAX_RANK] });
            if let (Some(layout), Some(operand)) = (layout, nest.operands.last_mut()) {
                set_strides(is_input, layout, bytes as i64, &mut operand.strides);
            }
        }
    }

    fn first_result(&self) -> Option<&Arg<'b>> {
        self.params().find(|(param, _)| param.is_result()).map(|(_, arg)| arg)
    }

    /// Writes the argument block. Follows [`Self::declare`].
    #[inline]
    pub(crate) fn encode(
        &self,
        submission: &mut Submission<'_>,
        nest: &Nest,
        loop_layout: &Layout,
        results: usize,
        block: &mut ArgBlock,
    ) -> Result<()> {
        let plain =
            self.params().filter(|(param, _)| matches!(param.role, Role::Input | Role::Output));
        let fresh = plain.enumerate().fold(0, |mask, (operand, (_, arg))| {
            mask | u64::from(matches!(arg.0, Kind::Allocate { .. })) << operand
        });
        let head = CallHead { size: loop_layout.len() as i64, results: results as i64, fresh };
        let params = self.variant.kernel().params;
        let mut inputs = nest.inputs().iter();
        let roles = params.iter().map(|param| param.role);
        for_each_member(
            roles,
            self.traits(),
            #[inline(always)]
            |member| {
                match member {
                    Member::Head => block.push(&head),
                    Member::Addresses if nest.operands.is_empty() => block.push(&0u64),
                    Member::Addresses => {
                        nest.operands.iter().for_each(|it| block.push(&it.address))
                    }
                    Member::Value(position) => {
                        let input = (params[position].role == Role::Input).then(|| inputs.next());
                        match (&self.args[position].0, input.flatten()) {
                            (Kind::Value(value), _) => block.push_bytes(value),
                            (_, Some(it)) => match self.border(position) {
                                Some((_, Some(constant))) => block.push_bytes(constant),
                                _ => (0..it.bytes.div_ceil(8)).for_each(|_| block.push(&0u64)),
                            },
                            (_, None) => unreachable!("a scalar is passed by value"),
                        }
                    }
                    Member::Raw(position) => match &self.args[position].0 {
                        Kind::Array(array) => block.push(&raw_slot(array)),
                        Kind::Value(value) => block.push(&value_slot(value)),
                        _ => unreachable!("`Call::new` checks that it is an array"),
                    },
                    Member::Shape => block.push(&LoopShape {
                        rank: self.given_loop().map_or(loop_layout.rank(), |(_, rank)| rank) as i64,
                        shape: padded(loop_layout.shape().iter().map(|&extent| extent as i64)),
                    }),
                    Member::Faults => {
                        let own = || self.variant.info.kernel.fault_source();
                        block.push(&submission.watch_faults(self.source.unwrap_or_else(own))?);
                    }
                }
                Ok(())
            },
        )
    }
}

fn raw_slot(array: &ArrayRef<'_>) -> RawSlot {
    let layout = array.layout;
    let bytes = array.element_bytes as i64;
    RawSlot {
        data: array.address,
        size: layout.len() as i64,
        rank: layout.rank() as i32,
        contiguous: layout.is_contiguous().into(),
        shape: padded(layout.shape().iter().map(|&extent| extent as i64)),
        strides: padded(layout.strides().iter().map(|&stride| (stride as i64).wrapping_mul(bytes))),
    }
}

/// A value that is read for each result stands where an array's shape and strides would.
fn value_slot(value: &[u8]) -> RawSlot {
    let mut words = value
        .chunks(8)
        .map(|bytes| i64::from_ne_bytes(std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0))));
    RawSlot {
        data: 0,
        size: 1,
        rank: 0,
        contiguous: 1,
        shape: padded(&mut words),
        strides: padded(words),
    }
}

fn padded(mut values: impl Iterator<Item = i64>) -> [i64; MAX_RANK] {
    std::array::from_fn(|_| values.next().unwrap_or(0))
}
