//! A loop nest over strided operands, and the rewrites that leave its meaning alone.

use std::cmp::Ordering;
use std::ops::Range;

use arrayvec::ArrayVec;
use kernsmith_abi::call::{MAX_PARAMS, MAX_RANK};
use kernsmith_abi::plan::Loops;
use kernsmith_abi::space::{Divisor, Space, WIDE_BYTES, lanes, packable};

/// The most positions that 32-bit indices serve.
pub(super) const MAX_NARROW: u64 = i32::MAX as u64;

/// An array that a nest steps through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operand {
    /// The address of its element at the nest's origin; zero for an input passed by value.
    pub address: u64,
    /// The size of an element.
    pub bytes: usize,
    /// The step along each dimension, in bytes.
    pub strides: [i64; MAX_RANK],
}

impl Operand {
    pub(crate) fn is_contiguous_along(&self, dim: usize) -> bool {
        self.strides[dim] == self.bytes as i64
    }

    /// How far its first element is into a pack of `lanes`, if elements align with packs at all.
    pub(crate) fn skew(&self, lanes: usize) -> Option<usize> {
        let address = self.address as usize;
        (address & (self.bytes - 1) == 0)
            .then_some((address >> self.bytes.trailing_zeros()) & (lanes - 1))
    }

    /// Whether packs of `lanes` elements along `dim` are contiguous and aligned everywhere.
    pub(crate) fn packs_along(&self, dim: usize, lanes: usize) -> bool {
        let alignment = (lanes * self.bytes).min(WIDE_BYTES);
        self.is_contiguous_along(dim) && self.has_aligned_rows(Some(dim), alignment)
    }

    /// Whether every row along `dim` starts at a multiple of `alignment`, a power of two.
    pub(crate) fn has_aligned_rows(&self, dim: Option<usize>, alignment: usize) -> bool {
        let others = self.strides.iter().enumerate().filter(|&(other, _)| Some(other) != dim);
        let bits = others.fold(self.address, |bits, (_, &stride)| bits | stride as u64);
        bits & (alignment as u64 - 1) == 0
    }
}

/// Dimensions, innermost first, and the operands that step along them.
#[derive(Clone, Debug)]
pub(crate) struct Nest {
    pub rank: usize,
    /// The first this many dimensions are reduced.
    pub reduced: usize,
    pub extents: [u64; MAX_RANK],
    /// The first this many operands are inputs.
    pub inputs: usize,
    /// The inputs, then the outputs.
    pub operands: ArrayVec<Operand, MAX_PARAMS>,
    /// What a fold's `post` reads for each result, where the tensor cores may step through it.
    pub per_result: ArrayVec<Operand, MAX_PARAMS>,
    /// A fold's steps in `_index` along reduced dimensions, and in results along the others. They
    /// are zero where the code does not ask.
    pub counter: [i64; MAX_RANK],
    /// `_index` at the origin.
    pub first_index: i64,
    /// The result's position at the origin.
    pub first_result: i64,
}

impl Nest {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self {
            rank: 0,
            reduced: 0,
            extents: [1; MAX_RANK],
            inputs: 0,
            operands: ArrayVec::new(),
            per_result: ArrayVec::new(),
            counter: [0; MAX_RANK],
            first_index: 0,
            first_result: 0,
        }
    }

    pub(crate) fn inputs(&self) -> &[Operand] {
        &self.operands[..self.inputs]
    }

    pub(crate) fn outputs(&self) -> &[Operand] {
        &self.operands[self.inputs..]
    }

    pub(crate) fn reduced_dims(&self) -> Range<usize> {
        0..self.reduced
    }

    pub(crate) fn kept_dims(&self) -> Range<usize> {
        self.reduced..self.rank
    }

    /// The number of positions in `dims`.
    pub(crate) fn size(&self, dims: Range<usize>) -> u64 {
        self.extents[dims].iter().product()
    }

    /// The bytes of `operand` that the nest touches.
    pub(crate) fn footprint(&self, operand: &Operand) -> u64 {
        let dims = (0..self.rank).filter(|&dim| operand.strides[dim] != 0);
        dims.map(|dim| self.extents[dim]).product::<u64>().saturating_mul(operand.bytes as u64)
    }

    /// The first of the inputs with the largest footprint.
    pub(crate) fn largest_input(&self) -> usize {
        (0..self.inputs).rev().max_by_key(|&k| self.footprint(&self.operands[k])).unwrap_or(0)
    }

    /// The dimension along which `operand` takes its shortest step.
    pub(crate) fn innermost(&self, operand: &Operand) -> Option<usize> {
        let dims = (0..self.rank).filter(|&dim| operand.strides[dim] != 0);
        dims.min_by_key(|&dim| operand.strides[dim].unsigned_abs())
    }

    /// The inputs that do not move along `dim`, as a mask.
    pub(crate) fn repeated_along(&self, dim: usize) -> u64 {
        let inputs = self.inputs().iter().enumerate();
        inputs.fold(0, |mask, (k, input)| mask | u64::from(input.strides[dim] == 0) << k)
    }

    /// The elements in a pack of `operands`, if they can be packed. A `weight` above their sizes
    /// narrows the pack.
    pub(crate) fn lanes(operands: &[Operand], weight: usize) -> Option<usize> {
        // Packable sizes are powers of two, so their union tells the least and the greatest.
        let sizes = operands.iter().try_fold(0, |sizes, operand| {
            packable(operand.bytes).then_some(sizes | operand.bytes)
        })?;
        let largest = 1 << sizes.checked_ilog2()?;
        Some(lanes(1 << sizes.trailing_zeros(), weight.max(largest)))
    }

    fn for_each_row(&mut self, mut change: impl FnMut(&mut [i64; MAX_RANK])) {
        self.operands.iter_mut().for_each(|operand| change(&mut operand.strides));
        self.per_result.iter_mut().for_each(|operand| change(&mut operand.strides));
        change(&mut self.counter);
    }

    /// Moves dimension `from` to place `to`, which is not after it.
    pub(crate) fn move_inward(&mut self, from: usize, to: usize) {
        if from != to {
            self.extents[to..=from].rotate_right(1);
            self.for_each_row(|strides| strides[to..=from].rotate_right(1));
        }
    }

    /// Makes `dim` count groups of `group` elements.
    pub(crate) fn group(&mut self, dim: usize, group: u64) {
        self.extents[dim] = self.extents[dim].div_ceil(group);
        self.for_each_row(|strides| strides[dim] = strides[dim].wrapping_mul(group as i64));
    }

    /// Walks `dims` in the order of operand `lead`'s memory, forwards.
    pub(crate) fn follow(&mut self, lead: usize, dims: Range<usize>) {
        for dim in dims.clone() {
            if self.operands[lead].strides[dim] < 0 {
                self.reverse(dim);
            }
        }
        self.sort(lead, dims);
    }

    /// Puts `dims` in the order of operand `lead`'s memory, and keeps their directions.
    pub(crate) fn sort(&mut self, lead: usize, dims: Range<usize>) {
        for dim in dims.clone() {
            let mut place = dim;
            while place > dims.start && self.order(lead, place - 1, dim) == Ordering::Greater {
                place -= 1;
            }
            self.move_inward(dim, place);
        }
    }

    /// Compares two dimensions by the first operand that moves along both.
    fn order(&self, lead: usize, a: usize, b: usize) -> Ordering {
        let operands = [&self.operands[lead]].into_iter().chain(&self.operands);
        let mut steps =
            operands.map(|it| (it.strides[a].unsigned_abs(), it.strides[b].unsigned_abs()));
        steps.find(|&(a, b)| a != 0 && b != 0).map_or(Ordering::Equal, |(a, b)| a.cmp(&b))
    }

    fn reverse(&mut self, dim: usize) {
        let last = self.extents[dim] as i64 - 1;
        for operand in self.operands.iter_mut().chain(&mut self.per_result) {
            operand.address = operand.address.wrapping_add_signed(last * operand.strides[dim]);
        }
        let origin =
            if dim < self.reduced { &mut self.first_index } else { &mut self.first_result };
        *origin += last * self.counter[dim];
        self.for_each_row(|strides| strides[dim] = -strides[dim]);
    }

    /// Joins neighbouring dimensions that every operand steps through as one.
    pub(crate) fn merge(&mut self) {
        for outer in (1..self.rank).rev() {
            let extent = self.extents[outer - 1] as i64;
            let continues = |strides: &[i64; MAX_RANK]| {
                strides[outer - 1].checked_mul(extent) == Some(strides[outer])
            };
            if outer != self.reduced
                && continues(&self.counter)
                && self.operands.iter().all(|operand| continues(&operand.strides))
                && self.per_result.iter().all(|operand| continues(&operand.strides))
            {
                self.extents[outer - 1] *= self.extents[outer];
                self.remove(outer);
            }
        }
    }

    fn remove(&mut self, dim: usize) {
        let rank = self.rank;
        self.extents.copy_within(dim + 1..rank, dim);
        self.extents[rank - 1] = 1;
        self.for_each_row(|strides| {
            strides.copy_within(dim + 1..rank, dim);
            strides[rank - 1] = 0;
        });
        self.rank -= 1;
        self.reduced -= usize::from(dim < self.reduced);
    }

    /// Whether 32-bit indices would do, were each dimension to count groups of this size.
    pub(crate) fn is_narrow(&self, groups: &[usize; MAX_RANK]) -> bool {
        let fits = |dims: Range<usize>| {
            let grouped = dims.clone().map(|dim| self.extents[dim].div_ceil(groups[dim] as u64));
            self.size(dims) <= MAX_NARROW || grouped.product::<u64>() <= MAX_NARROW
        };
        fits(self.reduced_dims()) && fits(self.kept_dims())
    }

    /// As [`Self::is_narrow`], with only `dim` in groups.
    pub(crate) fn is_narrow_in(&self, dim: usize, group: usize) -> bool {
        self.is_narrow(&std::array::from_fn(|other| if other == dim { group } else { 1 }))
    }

    /// The nest as a kernel takes it, with 64-bit indices if it needs them or they are forced.
    #[inline]
    pub(super) fn loops(&self, force_wide: bool) -> Encoded<'_> {
        Encoded { wide: force_wide || !self.is_narrow(&[1; MAX_RANK]), ..self.narrow_loops() }
    }

    /// The same with 32-bit indices, for a kernel that splits none but small positions.
    #[inline]
    pub(super) fn narrow_loops(&self) -> Encoded<'_> {
        Encoded { nest: self, wide: false, per_result: &[], has_counter: false }
    }
}

/// A nest on its way into a plan.
pub(super) struct Encoded<'a> {
    nest: &'a Nest,
    wide: bool,
    per_result: &'a [Operand],
    has_counter: bool,
}

impl Encoded<'_> {
    /// Makes an operand of each argument that is read for each result.
    pub(super) fn with_per_result(self) -> Self {
        Self { per_result: &self.nest.per_result, ..self }
    }

    /// Makes the counter one more operand.
    pub(super) fn with_counter(self) -> Self {
        Self { has_counter: true, ..self }
    }
}

impl Loops for Encoded<'_> {
    #[inline]
    fn space(&self) -> Space {
        let Self { nest, wide, .. } = *self;
        let mut space = Space { rank: nest.rank as i32, wide: wide.into(), ..Space::default() };
        for (divisor, &extent) in space.dims.iter_mut().zip(&nest.extents[..nest.rank]) {
            *divisor = Divisor::new(extent.max(1), wide);
        }
        space
    }

    #[inline]
    fn strides(&self) -> impl Iterator<Item = &[i64; MAX_RANK]> {
        let operands =
            self.nest.operands.iter().chain(self.per_result).map(|operand| &operand.strides);
        operands.chain(self.has_counter.then_some(&self.nest.counter))
    }
}
