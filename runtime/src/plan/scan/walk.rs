//! Plans how a block's threads cover its tile, in the order of a group of operands' memory.

use arrayvec::ArrayVec;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::scan::{SIDES, Walk, WalkSteps, pack_lanes};
use kernsmith_abi::space::WIDE_BYTES;
use kernsmith_abi::tile::SmallDivisor;

use crate::plan::{Nest, Operand};

/// Those of each operand, and of the counter.
pub(super) type Steps = ArrayVec<WalkSteps, { MAX_PARAMS + 1 }>;

/// A side of the tile, or several merged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The dimension of the array that it lies along.
    pub dim: usize,
    pub extent: usize,
    /// Whether the tile spans that whole dimension.
    pub whole: bool,
    pub slot_step: usize,
    /// The sides that it stands for, as a mask.
    pub sides: u32,
}

impl Edge {
    const UNIT: Self = Self { dim: 0, extent: 1, whole: true, slot_step: 0, sides: 0 };
}

/// The inputs, or the outputs.
pub(super) struct Group<'a> {
    nest: &'a Nest,
    operands: &'a [Operand],
    /// The operand with the most memory.
    lead: Option<&'a Operand>,
    are_inputs: bool,
}

impl<'a> Group<'a> {
    pub fn new(nest: &'a Nest, operands: &'a [Operand], are_inputs: bool) -> Self {
        let lead = operands.iter().rev().max_by_key(|operand| nest.footprint(operand));
        Self { nest, operands, lead, are_inputs }
    }

    /// The dimension along which neighbours lie closest in memory.
    pub fn nearest(&self) -> Option<usize> {
        let dims = (0..self.nest.rank).filter(|&dim| self.nest.extents[dim] > 1);
        dims.filter(|&dim| self.distance(dim) < u64::MAX).min_by_key(|&dim| self.distance(dim))
    }

    /// Orders dimensions by their steps in memory. One along which the lead repeats comes last.
    fn distance(&self, dim: usize) -> u64 {
        self.lead.map_or(0, |lead| lead.strides[dim].unsigned_abs()).wrapping_sub(1)
    }

    /// Plans the walk, and appends each operand's own to `steps`.
    pub fn walk(
        &self,
        sides: [Edge; SIDES],
        threads: usize,
        accumulator_bytes: usize,
        steps: &mut Steps,
    ) -> Walk {
        let edges = self.merge(sides);
        // Neighbouring threads take the inner dimensions, so each goes on along an outer one.
        let paced = edges.iter().rposition(|edge| edge.extent >= 4).unwrap_or(0);
        let sizes = self.operands.iter().map(|operand| operand.bytes).chain([accumulator_bytes]);
        let lanes = pack_lanes(sizes);
        let packed = lanes > 1
            && (paced == 0 || edges[0].extent.is_multiple_of(lanes))
            && self.can_pack(&edges, &sides, lanes);
        let lanes = if packed { lanes } else { 1 };

        let mut spread = edges.map(|edge| edge.extent);
        spread[paced] = 1;
        let pace = threads * lanes / spread.iter().product::<usize>();
        let pace = match paced {
            0 => (1 << pace.max(32 * lanes).ilog2()).min(edges[0].extent.next_multiple_of(lanes)),
            _ => pace.clamp(1, edges[paced].extent),
        };
        spread[paced] = pace;

        let mut repeated = 0;
        for (number, operand) in self.operands.iter().enumerate() {
            let step = edges.map(|edge| operand.strides[edge.dim]);
            repeated |= u64::from(step[0] == 0) << number;
            steps.push(WalkSteps { step, pace: step[paced].wrapping_mul(pace as i64) });
        }
        Walk {
            repeated,
            sides: edges.map(|edge| edge.sides),
            slot_steps: edges.map(|edge| edge.slot_step as i32),
            spread: [spread[0], spread[1]].map(SmallDivisor::new),
            starts: spread.iter().product::<usize>() as i32,
            paced: paced as i32,
            pace: pace as i32,
            slot_pace: (pace * edges[paced].slot_step) as i32,
            packed: packed.into(),
        }
    }

    /// Puts the sides in memory order, and joins those that follow each other in every operand.
    fn merge(&self, mut sides: [Edge; SIDES]) -> [Edge; SIDES] {
        sides.sort_unstable_by_key(|side| (self.distance(side.dim), side.sides));
        let mut edges = [Edge::UNIT; SIDES];
        let mut count = 0;
        for side in sides.into_iter().filter(|side| side.extent > 1) {
            let continues = |inner: &&mut Edge| {
                let follows = |operand: &Operand| {
                    operand.strides[inner.dim].checked_mul(inner.extent as i64)
                        == Some(operand.strides[side.dim])
                };
                inner.whole
                    && inner.slot_step * inner.extent == side.slot_step
                    && self.operands.iter().all(follows)
            };
            if let Some(inner) = edges[..count].last_mut().filter(continues) {
                inner.extent *= side.extent;
                inner.whole = side.whole;
                inner.sides |= side.sides;
            } else {
                edges[count] = side;
                count += 1;
            }
        }
        edges
    }

    /// Whether every pack of every tile is contiguous and aligned, here and in shared memory.
    fn can_pack(&self, edges: &[Edge; SIDES], sides: &[Edge; SIDES], lanes: usize) -> bool {
        let inner = edges[0];
        let packs = |operand: &Operand| {
            if self.are_inputs && operand.strides[inner.dim] == 0 {
                return true;
            }
            // Within the inner edge packs start a whole number of tiles apart; elsewhere anywhere.
            let starts =
                (0..self.nest.rank).filter(|&dim| self.nest.extents[dim] > 1).map(
                    |dim| match sides
                        .iter()
                        .find(|side| side.dim == dim && side.sides & inner.sides != 0)
                    {
                        Some(side) if side.whole => 0,
                        Some(side) => {
                            (operand.strides[dim] as u64).wrapping_mul(side.extent as u64)
                        }
                        None => operand.strides[dim] as u64,
                    },
                );
            let alignment = (lanes * operand.bytes).min(WIDE_BYTES) as u64;
            operand.is_contiguous_along(inner.dim)
                && starts.fold(operand.address, |all, start| all | start) % alignment == 0
        };
        inner.slot_step == 1
            && edges[1..].iter().all(|edge| edge.slot_step % lanes == 0)
            && self.operands.iter().all(packs)
    }
}
