//! One scan. Its loop has the other axes, and then the lane's as one.
//!
//! An array in which those cannot be one axis goes through a contiguous copy.

use arrayvec::ArrayVec;
use kernsmith_abi::Role;

use super::{Given, Shape, picked};
use crate::array::RawView;
use crate::kernel::arg::{ArrayRef, Kind};
use crate::kernel::{Arg, Axes, Explanation, Param, Variant, copy, explain_scan, scan};
use crate::layout::{Layout, MAX_RANK};
use crate::memory::Storage;
use crate::stream::submit;
use crate::{Error, Result};

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// As for [`scan()`]. Its parameters say which are lanes.
pub unsafe fn scan_lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<()> {
    let mut given = Given::new(variant, args);
    let lanes = Lanes::new(&given, axes, over)?;
    let mut layouts = ArrayVec::new();
    let mut args = given.relaid(&mut layouts, |param, layout| lanes.stretched(param, layout))?;
    if lanes.mask.count_ones() != 1 {
        // SAFETY: the caller's promise.
        return unsafe { lanes.scan_as_one_axis(variant, &mut args) };
    }
    args.push(Arg::over(lanes.whole.shape()));
    // SAFETY: the caller's promise; the new layouts have no other elements.
    unsafe { scan(variant, &mut args, lanes.mask.trailing_zeros() as isize, false) }
}

/// Says how [`scan_lanes`] would scan, and does nothing.
///
/// # Safety
///
/// As for [`scan_lanes`].
pub unsafe fn explain_scan_lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<Explanation> {
    let mut given = Given::new(variant, args);
    let lanes = Lanes::new(&given, axes, over)?;
    let (order, merged) = lanes.as_one_axis()?;
    let is_single = lanes.mask.count_ones() == 1;
    let mut layouts = ArrayVec::new();
    let mut args =
        given.relaid(&mut layouts, |param, layout| match lanes.stretched(param, layout)? {
            Some(layout) if !is_single => {
                Ok(Some(layout.permuted(&order)?.reshaped(merged.shape()).unwrap_or(merged)))
            }
            layout => Ok(layout),
        })?;
    let (shape, axis) = if is_single {
        (&lanes.whole, lanes.mask.trailing_zeros() as isize)
    } else {
        (&merged, -1)
    };
    args.push(Arg::over(shape.shape()));
    // SAFETY: the caller's promise, and nothing runs.
    unsafe { explain_scan(variant, &mut args, axis, false) }
}

struct Lanes {
    operation: &'static str,
    whole: Layout,
    mask: u32,
}

impl Lanes {
    fn new(given: &Given<'_, '_>, axes: Axes, over: Option<&[usize]>) -> Result<Self> {
        let (operation, shape) = (given.operation, given.lanes(over)?);
        Ok(Self {
            operation,
            whole: Layout::contiguous(operation, &shape)?,
            mask: axes.mask(operation, &shape)?,
        })
    }

    /// The layout of a plain input or output, in the lanes' whole shape.
    fn stretched(&self, param: &Param, layout: &Layout) -> Result<Option<Layout>> {
        let (operation, shape) = (self.operation, self.whole.shape());
        match param.role {
            Role::Input if param.is_lane => layout.broadcast(operation, shape).map(Some),
            Role::Input => {
                let outer = layout.broadcast(operation, &picked(shape, self.mask, false))?;
                let mut outer = outer.strides().iter().copied();
                let stride =
                    |axis: usize| if self.mask >> axis & 1 != 0 { Some(0) } else { outer.next() };
                let strides: ArrayVec<_, MAX_RANK> = (0..shape.len()).filter_map(stride).collect();
                Layout::new(operation, shape, &strides).map(Some)
            }
            Role::Output if layout.shape() == shape => Ok(Some(*layout)),
            Role::Output => Err(Error::OutputShape {
                operation,
                parameter: param.name,
                found: layout.shape().to_vec(),
                expected: shape.to_vec(),
            }),
            _ => Ok(None),
        }
    }

    /// The order of axes that puts the lane's last, and the layout in which those are then one.
    fn as_one_axis(&self) -> Result<(Shape, Layout)> {
        let shape = self.whole.shape();
        let axes = Shape::from_iter(0..shape.len());
        let order =
            picked(&axes, self.mask, false).into_iter().chain(picked(&axes, self.mask, true));
        let len = picked(shape, self.mask, true).iter().product();
        let merged = Vec::from_iter(picked(shape, self.mask, false).into_iter().chain([len]));
        Ok((order.collect(), Layout::contiguous(self.operation, &merged)?))
    }

    fn allocate(&self, element_bytes: usize) -> Result<Storage> {
        let bytes = self.whole.bytes(self.operation, element_bytes)?;
        submit(self.operation, |submission| submission.allocate(bytes))
    }

    /// # Safety
    ///
    /// As for [`scan_lanes`]. The plain arrays have the lanes' whole shape.
    unsafe fn scan_as_one_axis(
        &self,
        variant: &'static Variant,
        args: &mut [Arg<'_>],
    ) -> Result<()> {
        let (operation, params, (order, merged)) =
            (self.operation, variant.kernel().params, self.as_one_axis()?);
        let packed = Layout::contiguous(operation, self.whole.permuted(&order)?.shape())?;
        for arg in args.iter_mut() {
            if let Kind::Allocate { element_bytes, slot } = &mut arg.0 {
                slot.0 = Some((self.allocate(*element_bytes)?, self.whole));
            }
        }

        // Each plain array with the lane's axes last, and then with those as one or else its copy.
        let mut arrays = Vec::new();
        for (param, arg) in params.iter().zip(args.iter()) {
            let Some(ArrayRef { storage, address, layout, element_bytes }) =
                arg.as_array().filter(|_| !param.role.is_raw())
            else {
                arrays.push(None);
                continue;
            };
            let view =
                RawView { storage, address, layout: layout.permuted(&order)?, element_bytes };
            arrays.push(Some(match view.layout.reshaped(merged.shape()) {
                Ok(layout) => (view, layout, None),
                Err(_) => (view, merged, Some(self.allocate(element_bytes)?)),
            }));
        }
        let copy_all = |role: Role| {
            for (_, array) in params.iter().zip(&arrays).filter(|(param, _)| param.role == role) {
                let Some((view, _, Some(storage))) = array else { continue };
                let copy = RawView { storage, address: storage.address(), layout: packed, ..*view };
                let (from, to) = if role == Role::Input { (*view, copy) } else { (copy, *view) };
                // SAFETY: they have one type, and what is written is ours or an output.
                unsafe { copy::assign(operation, Arg::array(from, &from.layout), to)? };
            }
            Ok(())
        };

        let each = args.iter().zip(&arrays).map(|(arg, array)| match (array, &arg.0) {
            (Some((view, layout, None)), _) => Arg::array(*view, layout),
            (Some((view, layout, Some(storage))), _) => {
                Arg::array(RawView { storage, address: storage.address(), ..*view }, layout)
            }
            (None, &Kind::Array(array)) => Arg(Kind::Array(array)),
            (None, &Kind::Value(value)) => Arg(Kind::Value(value)),
            (None, _) => unreachable!("every output is an array by now"),
        });
        let mut merged_args = Vec::from_iter(each.chain([Arg::over(merged.shape())]));
        copy_all(Role::Input)?;
        // SAFETY: the caller's promise; each array has the same elements in the same order.
        unsafe { scan(variant, &mut merged_args, -1, false)? };
        copy_all(Role::Output)
    }
}
