//! The shapes of a lane kernel's call, and its loop nest.

use arrayvec::ArrayVec;
use kernsmith_abi::{Role, Traits};

use super::arg::{ArrayRef, Kind};
use super::call::ALIGNED_ADDRESS;
use super::{Arg, Axes, Call, Param};
use crate::layout::{Layout, MAX_RANK};
use crate::plan::{Nest, Operand};
use crate::{Error, Result};

type Shape = ArrayVec<usize, MAX_RANK>;

pub(super) struct Shapes {
    /// The lane arguments, broadcast together.
    pub whole: Layout,
    /// The axes of `whole` that a lane spans, as a mask.
    spanned: u32,
    /// One element for each lane: the other axes, broadcast with the plain arguments.
    pub results: Layout,
    /// The same with the spanned axes put back, if the call asks for that.
    allocated: Layout,
    /// The elements of a lane, or of all segments.
    pub len: u64,
    is_segmented: bool,
}

impl Shapes {
    pub fn along(call: &Call<'_, '_>, axes: &Axes, over: Option<&[usize]>) -> Result<Self> {
        let operation = call.name();
        let whole = whole(call, over)?;
        let spanned = axes.mask(operation, whole.shape())?;
        let extents = |of_lane: bool| {
            let all = whole.shape().iter().enumerate();
            all.filter(move |(axis, _)| (spanned >> axis & 1 != 0) == of_lane).map(|(_, &it)| it)
        };
        let kept: Shape = extents(false).collect();
        let returns_lane = call.params().any(|(param, _)| param.is_lane && param.is_result());
        let plain = || arrays(call, is_plain_argument);
        let results = match returns_lane {
            true => stretch_to(operation, plain(), &kept)?,
            false => {
                broadcast(operation, || [("the lanes", &kept[..])].into_iter().chain(plain()))?
            }
        };

        let rank = results.rank() + spanned.count_ones() as usize;
        if rank > MAX_RANK {
            return Err(Error::TooManyDimensions { operation, rank });
        }
        let mut allocated = Shape::from_iter(results.shape().iter().copied());
        for axis in (0..whole.rank()).filter(|axis| axes.keepdims && spanned >> axis & 1 != 0) {
            allocated.insert(results.rank() - kept.len() + axis, 1);
        }
        let allocated = Layout::contiguous(operation, &allocated)?;
        let len = extents(true).map(|extent| extent as u64).product();
        Self { whole, spanned, results, allocated, len, is_segmented: false }.checked(call)
    }

    pub fn of_segments(call: &Call<'_, '_>, segments: usize) -> Result<Self> {
        let operation = call.name();
        let lanes = || arrays(call, is_lane_argument);
        if let Some((parameter, shape)) = lanes().find(|(_, shape)| shape.len() != 1) {
            return Err(Error::RankMismatch {
                operation,
                parameter,
                expected: 1,
                found: shape.len(),
            });
        }
        let whole = whole(call, None)?;
        let results = stretch_to(operation, arrays(call, is_plain_argument), &[segments])?;
        // Positions on the path of elements and segments must fit a signed word.
        if whole.len().max(segments) >> 56 != 0 {
            return Err(Error::ShapeOverflow { operation, shape: vec![whole.len(), segments] });
        }
        let len = whole.len() as u64;
        Self { whole, spanned: 1, results, allocated: results, len, is_segmented: true }
            .checked(call)
    }

    fn checked(self, call: &Call<'_, '_>) -> Result<Self> {
        for (param, arg) in call.params().filter(|(param, _)| param.role == Role::Output) {
            let expected = if param.is_lane { self.whole.shape() } else { self.results.shape() };
            if let Some(found) = arg.as_array().filter(|array| array.layout.shape() != expected) {
                return Err(Error::OutputShape {
                    operation: call.name(),
                    parameter: param.name,
                    found: found.layout.shape().to_vec(),
                    expected: expected.to_vec(),
                });
            }
        }
        Ok(self)
    }

    /// The layout of an output that the call allocates.
    pub fn allocated(&self, output: &Param) -> &Layout {
        if output.is_lane { &self.whole } else { &self.allocated }
    }

    pub fn has_no_results(&self, call: &Call<'_, '_>) -> bool {
        let mut outputs = call.params().filter(|(param, _)| param.role == Role::Output).peekable();
        let has_outputs = outputs.peek().is_some();
        self.results.is_empty()
            || has_outputs && self.len == 0 && outputs.all(|(param, _)| param.is_lane)
    }

    /// The array that was passed for `param`, if it is a lane's whole input and is not in C order.
    pub fn scattered<'a>(&self, param: &Param, arg: &'a Arg<'_>) -> Option<ArrayRef<'a>> {
        arg.as_array().filter(|ArrayRef { layout, .. }| {
            is_lane_argument(param)
                && layout.len() == self.whole.len()
                && !layout.is_contiguous()
                && !layout.may_overlap()
        })
    }

    /// The lane's dimensions in C order, then the results' in the order of the largest lane's memory.
    /// With `gathered`, the nest is as it would be after a copy of each scattered input.
    pub fn fill_nest(&self, call: &Call<'_, '_>, gathered: bool, nest: &mut Nest) {
        // Each dimension's axis in `whole` and in `results`, counted from the end.
        let mut dims = ArrayVec::<(Option<usize>, Option<usize>), MAX_RANK>::new();
        let extent = |layout: &Layout, back: usize| layout.shape()[layout.rank() - 1 - back];
        let is_spanned = |back: &usize| self.spanned >> (self.whole.rank() - 1 - back) & 1 != 0;
        let moves = |extent: usize| self.is_segmented || extent != 1 && self.len > 0;
        for back in (0..self.whole.rank()).filter(is_spanned) {
            if moves(extent(&self.whole, back)) {
                nest.extents[dims.len()] = extent(&self.whole, back).max(1) as u64;
                dims.push((Some(back), None));
            }
        }
        nest.reduced = dims.len();
        let mut kept = (0..self.whole.rank()).filter(|back| !is_spanned(back));
        for (back, (extent, stride)) in self.results.axes().rev().enumerate() {
            let of_whole = kept.next();
            if self.is_segmented || extent != 1 {
                nest.extents[dims.len()] = extent as u64;
                if call.traits().has(Traits::RESULT_INDEX) {
                    nest.counter[dims.len()] = stride as i64;
                }
                dims.push((of_whole, Some(back)));
            }
        }
        nest.rank = dims.len();

        for (param, arg) in call.params() {
            let own = if param.is_lane { &self.whole } else { &self.results };
            let (address, layout, bytes) = match (param.role, &arg.0) {
                (_, Kind::Array(array)) if gathered && self.scattered(param, arg).is_some() => {
                    (ALIGNED_ADDRESS, own, array.element_bytes)
                }
                (Role::Input | Role::Output, Kind::Array(array)) => {
                    (array.address, array.layout, array.element_bytes)
                }
                (Role::Input, Kind::Value(value)) => (0, &Layout::SCALAR, value.len()),
                (_, Kind::Allocate { element_bytes, .. }) => {
                    (arg.as_array().map_or(ALIGNED_ADDRESS, |it| it.address), own, *element_bytes)
                }
                _ => continue,
            };
            let mut operand = Operand { address, bytes, strides: [0; MAX_RANK] };
            for (stride, &(of_whole, of_results)) in operand.strides.iter_mut().zip(&dims) {
                let back = if param.is_lane { of_whole } else { of_results };
                if let Some((2.., step)) = back.and_then(|back| layout.axes().nth_back(back)) {
                    *stride = (step as i64).wrapping_mul(bytes as i64);
                }
            }
            nest.inputs += usize::from(param.role == Role::Input);
            nest.operands.push(operand);
        }
        if !self.is_segmented {
            nest.sort(nest.largest_input(), nest.kept_dims());
            nest.merge();
        }
    }
}

fn is_lane_argument(param: &Param) -> bool {
    param.is_lane && param.role == Role::Input
}

fn is_plain_argument(param: &Param) -> bool {
    !param.is_lane && (param.role == Role::Input || param.role == Role::Output && param.is_updated)
}

/// The name and shape of each array that was passed for a `wanted` parameter.
fn arrays<'a>(
    call: &'a Call<'_, '_>,
    wanted: fn(&Param) -> bool,
) -> impl Iterator<Item = (&'static str, &'a [usize])> {
    call.params().filter_map(move |(param, arg)| match &arg.0 {
        Kind::Array(array) if wanted(param) => Some((param.name, array.layout.shape())),
        _ => None,
    })
}

fn whole(call: &Call<'_, '_>, over: Option<&[usize]>) -> Result<Layout> {
    let (operation, lanes) = (call.name(), || arrays(call, is_lane_argument));
    match over {
        Some(shape) => stretch_to(operation, lanes(), shape),
        None if lanes().next().is_none() => Err(Error::NoLoopShape { operation }),
        None => broadcast(operation, lanes),
    }
}

fn stretch_to<'a>(
    operation: &'static str,
    shapes: impl Iterator<Item = (&'static str, &'a [usize])>,
    to: &[usize],
) -> Result<Layout> {
    for (_, from) in shapes {
        Layout::contiguous(operation, from)?.broadcast(operation, to)?;
    }
    Layout::contiguous(operation, to)
}

fn broadcast<'a, Shapes: Iterator<Item = (&'static str, &'a [usize])>>(
    operation: &'static str,
    shapes: impl Fn() -> Shapes,
) -> Result<Layout> {
    let (mut extents, mut rank) = ([1; MAX_RANK], 0);
    for (_, shape) in shapes() {
        rank = rank.max(shape.len());
        for (so_far, &extent) in extents[MAX_RANK - shape.len()..].iter_mut().zip(shape) {
            if *so_far == 1 {
                *so_far = extent;
            } else if extent != *so_far && extent != 1 {
                let shapes = shapes().map(|(name, shape)| (name, shape.to_vec())).collect();
                return Err(Error::Broadcast { operation, shapes });
            }
        }
    }
    Layout::contiguous(operation, &extents[MAX_RANK - rank..])
}
