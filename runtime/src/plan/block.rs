//! A kernel parameter under construction, on the stack.

use std::ffi::c_void;

use arrayvec::ArrayVec;
use kernsmith_abi::Field;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::plan::{Sink, StencilPlan, TilesPlan};

/// Room for the largest plan: a stencil's, of the most operands.
pub(crate) type PlanBlock = Block<{ PLAN_BYTES / 8 }>;

const PLAN_BYTES: usize = StencilPlan::LAYOUT.bytes(MAX_PARAMS);
const _: () = assert!(TilesPlan::LAYOUT.bytes(MAX_PARAMS + 1) <= PLAN_BYTES);

/// Consecutive members of a C++ struct, each aligned to 8 bytes.
pub(crate) struct Block<const WORDS: usize>(ArrayVec<u64, WORDS>);

impl<const WORDS: usize> Block<WORDS> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(ArrayVec::new())
    }

    #[inline]
    pub(crate) fn push<T: Field>(&mut self, value: &T) {
        // SAFETY: a `Field` is integers without padding.
        self.push_bytes(unsafe {
            std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>())
        });
    }

    /// Appends `bytes`, then zeros up to a whole word. Inlined, so that a known size needs no loop.
    #[inline(always)]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        let (start, words) = (self.0.len(), bytes.len().div_ceil(8));
        assert!(words <= self.0.remaining_capacity());
        // SAFETY: the words fit, and the two writes cover them all.
        unsafe {
            let end = self.0.as_mut_ptr().add(start);
            if !bytes.len().is_multiple_of(8) {
                end.add(words - 1).write(0);
            }
            end.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.0.set_len(start + words);
        }
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.push_bytes(bytemuck::cast_slice(other.words()));
    }

    /// The first member, to fill in what was not known when it was pushed.
    pub(crate) fn first_mut<T: Field>(&mut self) -> &mut T {
        assert!(size_of::<T>() <= size_of_val(self.words()) && align_of::<T>() <= 8);
        // SAFETY: the words are initialised, cover a `T` and are aligned for one, and any bits are
        // a valid `Field`.
        unsafe { &mut *self.0.as_mut_ptr().cast() }
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.0
    }

    /// The pointer that the driver copies the parameter from.
    pub(crate) fn as_param(&self) -> *mut c_void {
        self.0.as_ptr().cast_mut().cast()
    }
}

impl Sink for PlanBlock {
    #[inline]
    fn push<T: Field>(&mut self, value: &T) {
        Block::push(self, value);
    }

    #[inline]
    fn bytes(&self) -> usize {
        size_of_val(self.words())
    }
}
