//! Plans scans. A scan's nest comes with its axis as the one reduced dimension.

mod gpu;
mod host;
mod tile;
mod walk;

#[cfg(test)]
pub(super) mod tests;

pub(crate) use gpu::plan as gpu;
pub(crate) use host::plan as host;
pub(crate) use tile::block_shape;

use super::Nest;

/// Puts the lines in the order of the first output's memory, and merges their dimensions. Returns
/// how many of those lie closer in that memory than the axis does.
pub(crate) fn arrange(nest: &mut Nest) -> usize {
    let lead = nest.inputs.min(nest.operands.len() - 1);
    nest.follow(lead, nest.kept_dims());
    nest.merge();
    let distance = |dim: usize| nest.operands[lead].strides[dim].unsigned_abs();
    nest.kept_dims().take_while(|&dim| nest.extents[0] == 1 || distance(dim) < distance(0)).count()
}
