//! One fold of each segment.

use arrayvec::ArrayVec;
use kernsmith_abi::Role;

use super::{Given, per_result};
use crate::kernel::{Arg, Explanation, Variant, explain_segmented, segmented};
use crate::{Error, Result};

/// Queues `variant` on the current stream.
///
/// # Safety
///
/// As for [`segmented()`]. Its parameters say which are lanes, and which are read for each result.
pub unsafe fn fold_segments(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<()> {
    // SAFETY: the caller's promise; the new layouts have no other elements.
    as_segmented(variant, args, offsets, |args, offsets| unsafe {
        segmented(variant, args, offsets)
    })
}

/// Says what [`fold_segments`] would do, and does nothing.
///
/// # Safety
///
/// As for [`fold_segments`].
pub unsafe fn explain_fold_segments(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
) -> Result<Explanation> {
    // SAFETY: as above.
    as_segmented(variant, args, offsets, |args, offsets| unsafe {
        explain_segmented(variant, args, offsets)
    })
}

fn as_segmented<R>(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    offsets: Arg<'_>,
    run: impl FnOnce(&mut [Arg<'_>], Arg<'_>) -> Result<R>,
) -> Result<R> {
    let mut given = Given::new(variant, args);
    let (operation, found) = (given.operation, given.lanes(None)?.len());
    let mut lanes = given.arrays().filter(|(param, _)| param.is_lane && param.role == Role::Input);
    if let Some((param, _)) = lanes.find(|(_, array)| found != 1 && array.layout.rank() == found) {
        return Err(Error::RankMismatch { operation, parameter: param.name, expected: 1, found });
    }
    drop(lanes);
    let results = match offsets.as_array().map_or(&[][..], |array| array.layout.shape()) {
        &[count] if count > 0 => [count - 1],
        shape => return Err(Error::OffsetsShape { operation, shape: shape.to_vec() }),
    };
    let mut layouts = ArrayVec::new();
    let mut relaid = given.relaid(&mut layouts, |param, layout| {
        param.is_per_result.then(|| per_result(operation, layout, &results)).transpose()
    })?;
    run(&mut relaid, offsets)
}
