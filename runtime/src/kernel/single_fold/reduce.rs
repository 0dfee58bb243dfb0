//! One fold along axes. The reduction's loop has the results' axes, and then the lane's.

use arrayvec::ArrayVec;
use kernsmith_abi::Role;

use super::{Given, broadcast, per_result, picked};
use crate::Result;
use crate::kernel::arg::Kind;
use crate::kernel::{Allocated, Arg, Axes, Explanation, Param, Variant, explain_reduce, reduce};
use crate::layout::{Layout, MAX_RANK};

/// Two lists of axes, which together may be too many for a layout.
type Joined<T> = ArrayVec<T, { 2 * MAX_RANK }>;

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// As for [`reduce()`]. Its parameters say which are lanes, and which are read for each result.
pub unsafe fn fold_lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<()> {
    // SAFETY: the caller's promise; the new layouts have no other elements.
    as_reduction(variant, args, axes, over, |args, axes| unsafe { reduce(variant, args, axes) })
}

/// Says what [`fold_lanes`] would do, and does nothing.
///
/// # Safety
///
/// As for [`fold_lanes`].
pub unsafe fn explain_fold_lanes(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
) -> Result<Explanation> {
    // SAFETY: as above.
    as_reduction(variant, args, axes, over, |args, axes| unsafe {
        explain_reduce(variant, args, axes)
    })
}

fn as_reduction<R>(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    axes: Axes,
    over: Option<&[usize]>,
    run: impl FnOnce(&mut [Arg<'_>], Axes) -> Result<R>,
) -> Result<R> {
    let mut given = Given::new(variant, args);
    let (operation, lanes) = (given.operation, given.lanes(over)?);
    let mask = axes.mask(operation, &lanes)?;
    let (kept, folded) = (picked(&lanes, mask, false), picked(&lanes, mask, true));
    let is_plain = |param: &Param| {
        !param.is_lane && (param.role == Role::Input || param.is_per_result || param.is_updated)
    };
    let plain = given.arrays().filter(|(param, _)| is_plain(param));
    let plain = plain.map(|(param, array)| (param.name, array.layout.shape()));
    let results = broadcast(operation, [("the lanes", &kept[..])].into_iter().chain(plain))?;
    let (shape, added) =
        (Joined::from_iter(results.iter().chain(&folded).copied()), results.len() - kept.len());

    let mut layouts = ArrayVec::new();
    let mut relaid = given.relaid(&mut layouts, |param, layout| {
        let strides: Joined<_> = match param.role {
            _ if param.is_per_result => return per_result(operation, layout, &results).map(Some),
            Role::Input if param.is_lane => {
                let whole = layout.broadcast(operation, &lanes)?;
                let outer = kept.iter().zip(picked(whole.strides(), mask, false));
                let outer = outer.map(|(&extent, stride)| if extent == 1 { 0 } else { stride });
                std::iter::repeat_n(0, added)
                    .chain(outer)
                    .chain(picked(whole.strides(), mask, true))
                    .collect()
            }
            Role::Input => {
                let stretched = layout.broadcast(operation, &results)?;
                stretched.strides().iter().copied().chain(folded.iter().map(|_| 0)).collect()
            }
            _ => return Ok(None),
        };
        Layout::new(operation, &shape, &strides).map(Some)
    })?;
    relaid.push(Arg(Kind::Loop { shape: &shape, positioned: results.len() }));
    let outcome = run(&mut relaid, Axes::from(&Joined::from_iter(results.len()..shape.len())[..]))?;

    if axes.keepdims {
        let mut extents = results.iter().copied();
        let is_folded = |axis: usize| axis >= added && mask >> (axis - added) & 1 != 0;
        let whole = (0..shape.len())
            .filter_map(|axis| if is_folded(axis) { Some(1) } else { extents.next() });
        let whole = Layout::contiguous(operation, &Joined::from_iter(whole))?;
        for arg in &mut relaid {
            if let Kind::Allocate { slot: Allocated(Some((_, layout))), .. } = &mut arg.0 {
                *layout = whole;
            }
        }
    }
    Ok(outcome)
}
