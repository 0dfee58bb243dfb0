//! Lets `kernsmith-kernels` make one call out of several raw kernels, or out of a job on the host.

use std::ffi::c_void;

use kernsmith_abi::call::{FAULT_OFFSETS, FaultOrigin, FaultRecord};

use super::arg::Kind;
use super::module::Jit;
use super::{Allocated, Arg, Launch, Variant};
use crate::array::RawView;
use crate::fault::FaultSource;
use crate::layout::Layout;
use crate::stream::{Submission, submit};
use crate::{Array, Element, Error, Result};

/// An array argument, without its type.
#[derive(Clone, Copy)]
pub struct Operand<'a>(RawView<'a>);

impl<'a> Operand<'a> {
    /// Fails if `arg` is a plain value.
    #[inline]
    pub fn new(operation: &'static str, parameter: &'static str, arg: Arg<'a>) -> Result<Self> {
        let Kind::Array(array) = arg.0 else {
            return Err(Error::NeedsArray { operation, parameter });
        };
        let (storage, address, element_bytes) = (array.storage, array.address, array.element_bytes);
        Ok(Self(RawView { storage, address, layout: *array.layout, element_bytes }))
    }

    /// Allocates a C-contiguous array into `slot`, and leaves its elements for the caller to write.
    #[inline]
    pub fn allocate(
        operation: &'static str,
        shape: &[usize],
        element_bytes: usize,
        slot: &'a mut Allocated,
    ) -> Result<Self> {
        let layout = Layout::contiguous(operation, shape)?;
        let bytes = layout.bytes(operation, element_bytes)?;
        let storage = submit(operation, |submission| submission.allocate(bytes))?;
        let (storage, _) = slot.0.insert((storage, layout));
        Ok(Self(RawView { storage, address: storage.address(), layout, element_bytes }))
    }

    /// The extents.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.0.layout.shape()
    }

    /// The number of elements.
    #[inline]
    pub fn length(&self) -> usize {
        self.0.layout.len()
    }

    /// The size of an element.
    #[inline]
    pub fn element_bytes(&self) -> usize {
        self.0.element_bytes
    }

    /// Whether the elements lie side by side, in C order.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.0.layout.is_contiguous()
    }

    /// As a kernel's argument.
    #[inline]
    pub fn arg(&self) -> Arg<'_> {
        Arg::array(self.0, &self.0.layout)
    }

    /// The size of the widest word, of at most 8 bytes, that divides `bytes` and the address.
    pub fn widest_word(&self, bytes: usize) -> usize {
        1 << (bytes as u64 | self.0.address | 8).trailing_zeros()
    }

    /// The first word of each element, or with `all` every word, along one more axis. `word_bytes`
    /// divides the size of an element.
    pub fn words(self, operation: &'static str, word_bytes: usize, all: bool) -> Result<Self> {
        let layout =
            self.0.layout.split_elements(operation, self.0.element_bytes / word_bytes, all)?;
        Ok(Self(RawView { layout, element_bytes: word_bytes, ..self.0 }))
    }

    /// The same bytes as elements of another size, in another shape.
    ///
    /// # Panics
    ///
    /// Unless they are contiguous, and as many.
    pub fn recut(
        self,
        operation: &'static str,
        shape: &[usize],
        element_bytes: usize,
    ) -> Result<Self> {
        let recut =
            RawView { layout: Layout::contiguous(operation, shape)?, element_bytes, ..self.0 };
        assert!(self.is_contiguous() && recut.bytes(operation)? == self.0.bytes(operation)?);
        Ok(Self(recut))
    }

    /// Exchanges two axes.
    pub fn swap_axes(&mut self, a: usize, b: usize) -> Result<()> {
        let exchanged = |axis| {
            if axis == a {
                b
            } else if axis == b {
                a
            } else {
                axis
            }
        };
        let axes: Vec<_> = (0..self.0.layout.rank()).map(exchanged).collect();
        self.0.layout = self.0.layout.permuted(&axes)?;
        Ok(())
    }

    /// Copies `source` into these elements.
    ///
    /// # Safety
    ///
    /// This is an output, whose elements have the type of `source`'s.
    pub unsafe fn assign(&self, operation: &'static str, source: &Operand<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { super::copy::assign(operation, Arg::array(source.0, &source.0.layout), self.0) }
    }
}

impl Allocated {
    /// As [`Arg::allocate`], for elements of this size.
    pub fn arg(&mut self, element_bytes: usize) -> Arg<'_> {
        Arg(Kind::Allocate { element_bytes, slot: self })
    }

    /// The output of a filter of words, as elements that have `words` each.
    ///
    /// # Safety
    ///
    /// The call succeeded, and the words make up elements of type `T`.
    pub unsafe fn finish_words<T: Element>(mut self, words: usize) -> Result<Array<T>> {
        if let Some((_, layout)) = &mut self.0 {
            *layout = Layout::contiguous("reshape", &[layout.len() / words])?;
        }
        // SAFETY: the caller's promise.
        unsafe { self.finish() }
    }
}

/// The first elements of a new array, with another shape. Its memory stays as large.
///
/// # Panics
///
/// Unless it is contiguous, and has so many.
pub fn truncate<T: Element>(
    operation: &'static str,
    array: Array<T>,
    shape: &[usize],
) -> Result<Array<T>> {
    let layout = Layout::contiguous(operation, shape)?;
    assert!(array.is_contiguous() && layout.len() <= array.len());
    // SAFETY: these are some of the array's elements, and it is given up.
    Ok(unsafe { Array::from_storage(array.raw().storage.clone(), layout) })
}

/// Where a call reports faults: a `ks::FaultSlot`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Faults(FaultOrigin);

// SAFETY: two integers, without padding.
unsafe impl Element for Faults {}

impl Faults {
    /// Reports, from a job on the host, that `offsets[position]` is wrong.
    ///
    /// # Safety
    ///
    /// The job belongs to the call that `self` was made for, and no other thread is reporting.
    pub unsafe fn report_offsets(&self, position: usize) {
        let FaultOrigin { kernel, record } = self.0;
        let detail = FAULT_OFFSETS | (position as u64) << 16;
        // SAFETY: the stream keeps the call's record until its work is done, and reads it only then.
        unsafe { (record as *mut FaultRecord).write(FaultRecord { kernel, detail }) };
    }
}

/// A call's turn on the current stream.
pub struct Composite<'a, 'b>(&'a mut Submission<'b>);

/// Runs `queue`, whose launches no other call's can come between.
#[inline]
pub fn composite(
    operation: &'static str,
    queue: impl FnOnce(&mut Composite<'_, '_>) -> Result<()>,
) -> Result<()> {
    submit(operation, |submission| queue(&mut Composite(submission)))
}

impl Composite<'_, '_> {
    /// How many the GPU has. `None` on the host.
    #[inline]
    pub fn multiprocessors(&self) -> Option<usize> {
        self.0.gpu().map(|gpu| gpu.multiprocessors as usize)
    }

    /// Declares an input, and returns its address.
    #[inline]
    pub fn read(&mut self, input: &Operand<'_>) -> Result<u64> {
        self.0.read(input.0.storage).map(|()| input.0.address)
    }

    /// Declares an output, and returns its address.
    #[inline]
    pub fn write(&mut self, output: &Operand<'_>) -> Result<u64> {
        self.0.expect_faults();
        self.0.overwrite(output.0.storage, || output.0.region()).map(|()| output.0.address)
    }

    /// Lets the call report faults, which reach its stream and all of its outputs.
    #[inline]
    pub fn watch_faults(&mut self, source: &'static FaultSource) -> Result<Faults> {
        self.0.watch_faults(source).map(Faults)
    }

    /// Memory aligned to 256 bytes, dirty but for its first `zeroed_bytes`. A call asks only once.
    pub fn scratch(&mut self, bytes: usize, zeroed_bytes: usize) -> Result<u64> {
        let address = self.0.scratch(bytes)?;
        // SAFETY: the bytes lie within this call's scratch.
        unsafe { self.0.memset(address, 0, zeroed_bytes.min(bytes)) }.map(|()| address)
    }

    /// Launches a variant of a `raw_kernel!` whose one parameter is `parameter`.
    ///
    /// # Safety
    ///
    /// That is its parameter's type, and it touches only what this call has declared.
    #[inline]
    pub unsafe fn launch<P: Element>(
        &mut self,
        variant: &'static Variant,
        launch: Launch,
        parameter: &P,
    ) -> Result<()> {
        let (operation, Launch { grid, block, shared_bytes }) = (self.0.operation(), launch);
        let gpu = self.0.gpu().ok_or(Error::NeedsGpu { operation })?;
        let function =
            variant.raw_function(gpu, Jit::Forbidden)?.allowing(operation, shared_bytes)?;
        let params = &mut [std::ptr::from_ref(parameter).cast::<c_void>().cast_mut()];
        // SAFETY: the caller's promise. The driver only reads through `params`.
        unsafe { self.0.launch(function, grid, block, shared_bytes, params) }
    }

    /// Queues `job`, whose parallel iterators run on the host device's threads.
    ///
    /// # Safety
    ///
    /// The job touches only what this call has declared, and does not panic.
    pub unsafe fn run_on_host(&mut self, job: impl Fn() + Send + Sync + 'static) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.run_on_host(move || crate::host::in_pool(&job)) }
    }
}
