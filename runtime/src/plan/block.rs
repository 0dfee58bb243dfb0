//! A kernel parameter under construction, on the stack.

use std::ffi::c_void;

use arrayvec::ArrayVec;
use kernsmith_abi::Field;
use kernsmith_abi::call::MAX_PARAMS;
use kernsmith_abi::scan::WalkSteps;
use kernsmith_abi::space::Strides;

/// Room for the largest plan: a scan's, of the most operands.
pub(crate) type PlanBlock =
    Block<{ ((MAX_PARAMS + 1) * size_of::<(Strides, WalkSteps)>() + 1024) / 8 }>;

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

    /// Appends `bytes`, then zeros up to a whole word.
    #[inline]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        self.0.extend(bytes.chunks(8).map(|chunk| {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            u64::from_ne_bytes(word)
        }));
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
