//! How Hopper's copy engine finds each factor: where it lies, or in a repacked copy.

use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tensor::{
    ACCESS_ALIGNED, BOX_SIDE, MAX_MAPPED_BATCH_RANK, MappedHead, TENSOR_LINE_BYTES, TensorPlan,
};
use kernsmith_abi::tuning::tensor::MAX_REPACKED_BYTES;

use super::{BATCH, DEPTH, Nest, Operand, side_of};

/// The limit of a tensor map's strides.
const MAX_MAPPED_STRIDE: i64 = 1 << 40;

/// The copies that a launch makes of the factors that no tensor map can describe.
#[derive(Default)]
pub(super) struct Repacking {
    /// The bytes between the lines of each input's copy, and in all of it. Zeros if it has none.
    pub pitches: [u64; 2],
    pub sizes: [u64; 2],
    /// How each input, or its copy, lies.
    pub depth_major: [u32; 2],
}

impl Repacking {
    /// `None` if not even copies would do, or if they would be too large.
    pub(super) fn of(nest: &Nest, layouts: &TensorPlan) -> Option<Self> {
        if nest.reduced != 1 || nest.rank > BATCH + MAX_MAPPED_BATCH_RANK {
            return None;
        }
        let mut repacking = Self::default();
        for (k, input) in nest.inputs().iter().enumerate() {
            // Only halves can be read across the depth.
            let depth_major = layouts.depth_major[k] | u32::from(input.bytes > 2);
            repacking.depth_major[k] = depth_major;
            let can_map = layouts.access[k] == ACCESS_ALIGNED
                && layouts.depth_major[k] == depth_major
                && input.strides[DEPTH] != 0
                && input.strides.iter().all(|stride| (0..MAX_MAPPED_STRIDE).contains(stride));
            if !can_map {
                let [length, others @ ..] = extents(nest, input, depth_major);
                let pitch =
                    (length * input.bytes as u64).next_multiple_of(TENSOR_LINE_BYTES as u64);
                repacking.pitches[k] = pitch;
                repacking.sizes[k] = others.into_iter().fold(pitch, u64::saturating_mul);
            }
        }
        (repacking.bytes() <= MAX_REPACKED_BYTES).then_some(repacking)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.sizes[0].saturating_add(self.sizes[1])
    }
}

/// What a tensor map says of a factor.
pub(crate) struct Mapping {
    pub address: u64,
    /// The extent and the step in bytes of each dimension, from the contiguous one.
    pub dims: [(u64, u64); 5],
    /// The copy engine is slow to fill lines with zeros, and only those past the last depth need them.
    pub box_lines: u32,
}

impl Mapping {
    /// That of input `k` of a planned nest, once `head` has its scratch.
    pub(crate) fn of(nest: &Nest, head: &MappedHead, k: usize) -> Self {
        let (input, depth_major) = (&nest.inputs()[k], head.tensor.depth_major[k]);
        let extents = extents(nest, input, depth_major);
        let (address, steps) = match head.pitches[k] {
            0 => (input.address, dims(input, depth_major).map(|dim| input.strides[dim] as u64)),
            pitch => {
                let step = |dim: usize| match dim {
                    0 => input.bytes as u64,
                    _ => pitch * extents[1..dim].iter().product::<u64>(),
                };
                (head.share.partials + head.copies[k], std::array::from_fn(step))
            }
        };
        let step = |dim: usize| if steps[dim] == 0 { WIDE_BYTES as u64 } else { steps[dim] };
        let needed = if depth_major != 0 { extents[1] } else { u64::MAX };
        Self {
            address,
            dims: std::array::from_fn(|dim| (extents[dim], step(dim))),
            box_lines: needed.min(BOX_SIDE as u64) as u32,
        }
    }
}

/// The nest's dimensions in a map's order.
fn dims(input: &Operand, depth_major: u32) -> [usize; 5] {
    let [inner, outer] =
        if depth_major != 0 { [DEPTH, side_of(input)] } else { [side_of(input), DEPTH] };
    [inner, outer, BATCH, BATCH + 1, BATCH + 2]
}

/// Their extents. A map has one position along a batch that its input broadcasts over.
fn extents(nest: &Nest, input: &Operand, depth_major: u32) -> [u64; 5] {
    let is_broadcast = |dim: usize| dim >= BATCH && input.strides[dim] == 0;
    dims(input, depth_major).map(|dim| if is_broadcast(dim) { 1 } else { nest.extents[dim] })
}
