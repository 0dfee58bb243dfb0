//! Moves elements between arrays and the host's slices.

use crate::array::{Array, RawView, View, ViewMut};
use crate::fault;
use crate::kernel::{Arg, copy};
use crate::layout::Layout;
use crate::memory::Storage;
use crate::stream::{Relay, Submission, current, submit};
use crate::{Device, Element, Error, Result, host};

impl<T: Element> Array<T> {
    pub(crate) fn upload(operation: &'static str, data: &[T], shape: &[usize]) -> Result<Self> {
        let (storage, layout) = upload(operation, bytes_of(data), data.len(), shape)?;
        // SAFETY: the storage is new, and holds the layout's elements.
        Ok(unsafe { Self::from_storage(storage, layout) })
    }
}

/// Not generic, so that users' crates do not compile the allocator again.
fn upload(
    operation: &'static str,
    bytes: &[u8],
    len: usize,
    shape: &[usize],
) -> Result<(Storage, Layout)> {
    let layout = Layout::contiguous(operation, shape)?;
    check_length(operation, &layout, len)?;
    let (storage, is_relayed) = submit(operation, |submission| {
        submission.forbid_capture("uploading")?;
        let storage = submission.allocate(bytes.len())?;
        let is_relayed = submission.relays(bytes)?;
        if !is_relayed {
            // SAFETY: as many bytes were just allocated.
            unsafe { submission.upload(storage.address(), bytes) }?;
        }
        Ok((storage, is_relayed))
    })?;
    if is_relayed {
        // SAFETY: as above.
        unsafe { relay_upload(operation, &storage, storage.address(), bytes) }?;
    }
    Ok((storage, layout))
}

/// # Safety
///
/// `to` starts as many bytes of `storage`, which is on the current device, and may be written.
unsafe fn relay_upload(
    operation: &'static str,
    storage: &Storage,
    to: u64,
    bytes: &[u8],
) -> Result<()> {
    let stream = current::stream(operation)?;
    // SAFETY: the caller's promise.
    unsafe {
        Relay::new(operation, &stream, bytes.len())?.upload(storage, to, bytes.as_ptr() as u64)
    }
}

pub(super) fn overwrite<T: Element>(to: ViewMut<'_, T>, data: &[T]) -> Result<()> {
    const OPERATION: &str = "copy_from_slice";
    check_length(OPERATION, to.layout(), data.len())?;
    // SAFETY: the view may be written, and has as many elements as the data, of the same type.
    unsafe { to.raw().upload(OPERATION, bytes_of(data)) }
}

pub(crate) fn download<T: Element>(operation: &'static str, from: View<'_, T>) -> Result<Vec<T>> {
    let (mut elements, bytes) = (Vec::<T>::new(), from.raw().bytes(operation)?);
    elements
        .try_reserve_exact(from.len())
        .map_err(|_| Error::OutOfHostMemory { operation, bytes })?;
    // SAFETY: the vector has room for `bytes` bytes. The download fills them all, and they are
    // normalised before they count as elements.
    unsafe {
        from.raw().download(operation, elements.as_mut_ptr() as u64)?;
        T::normalize(std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), bytes));
        elements.set_len(from.len());
    }
    Ok(elements)
}

pub(super) fn to_device<T: Element>(from: View<'_, T>, device: Device) -> Result<Array<T>> {
    const OPERATION: &str = "to_device";
    let _guard = current::stream_on(OPERATION, device)?.enter();
    if from.device() == device {
        return Array::filled(OPERATION, from.shape(), from);
    }
    Array::upload(OPERATION, &download(OPERATION, from)?, from.shape())
}

impl<'a> RawView<'a> {
    /// Replaces the elements, in C order.
    ///
    /// # Safety
    ///
    /// The view may be written, and `bytes` are exactly its number of valid elements.
    unsafe fn upload(self, operation: &'static str, bytes: &[u8]) -> Result<()> {
        self.unpacked_from(operation, |packed| {
            let is_relayed = submit(operation, |submission| {
                submission.write(packed.storage)?;
                if submission.relays(bytes)? {
                    return Ok(true);
                }
                // SAFETY: the address has room for the view's elements.
                unsafe { submission.upload(packed.address, bytes) }?;
                submission.produce(packed.storage, || packed.region());
                Ok(false)
            })?;
            if is_relayed {
                // SAFETY: as above.
                unsafe { relay_upload(operation, packed.storage, packed.address, bytes) }?;
                submit(operation, |it| it.overwrite(packed.storage, || packed.region()))?;
            }
            Ok(())
        })
    }

    /// Waits for the elements, and stores them in C order at `to`.
    ///
    /// # Safety
    ///
    /// `to` is host memory with room for them.
    unsafe fn download(self, operation: &'static str, to: u64) -> Result<()> {
        current::forbid_capture(operation, "waiting")?;
        let (device, bytes) = (self.storage.device(), self.bytes(operation)?);
        let stream = current::stream_on(operation, device)?;
        let checks = if Relay::pays(device, bytes) {
            host::prefer_large_pages(to, bytes);
            let relay = Relay::new(operation, &stream, bytes)?;
            // SAFETY: the caller's promise.
            self.packed_for(operation, |packed| unsafe {
                relay.download(packed.storage, to, packed.address)
            })?
        } else {
            if device.is_cuda() {
                // A copy to pageable memory waits inside the driver. Waiting here holds up no one.
                stream.submit(operation, |submission| submission.read(self.storage))?;
                stream.queue().drain(operation)?;
            }
            self.read_packed(operation, |submission, from| {
                // SAFETY: the caller's promise, and the wait just below.
                unsafe { submission.download(to, from, bytes) }.map(|()| submission.inherited())
            })?
        };
        stream.queue().drain(operation)?;
        device.sweep();
        // SAFETY: the download followed the calls that wrote the elements, and has finished.
        unsafe { fault::verdict(&checks) }
    }

    /// Has `read` queue a read of the elements laid end to end, on a stream of their device.
    pub(super) fn read_packed<R>(
        self,
        operation: &'static str,
        read: impl FnOnce(&mut Submission<'_>, u64) -> Result<R>,
    ) -> Result<R> {
        self.packed_for(operation, |packed| {
            submit(operation, |submission| {
                submission.read(packed.storage)?;
                read(submission, packed.address)
            })
        })
    }

    /// Gives `read` the elements laid end to end, while a stream of their device is current.
    fn packed_for<R>(
        self,
        operation: &'static str,
        read: impl FnOnce(RawView<'_>) -> Result<R>,
    ) -> Result<R> {
        current::forbid_capture(operation, "downloading")?;
        let _guard = current::stream_on(operation, self.storage.device())?.enter();
        let temporary = self.packing_space(operation)?;
        let packed = self.packed_in(operation, temporary.as_ref())?;
        if temporary.is_some() {
            // SAFETY: the same elements, into memory that is ours alone.
            unsafe { copy::assign(operation, Arg::array(self, &self.layout), packed) }?;
        }
        read(packed)
    }

    /// Has `write` queue a write of the elements laid end to end, on a stream of their device.
    pub(super) fn write_packed(
        self,
        operation: &'static str,
        write: impl FnOnce(&mut Submission<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        self.unpacked_from(operation, |packed| {
            submit(operation, |submission| {
                submission.write(packed.storage)?;
                write(submission, packed.address)?;
                submission.produce(packed.storage, || packed.region());
                Ok(())
            })
        })
    }

    /// Has `write` fill in the elements laid end to end, while a stream of their device is current.
    fn unpacked_from(
        self,
        operation: &'static str,
        write: impl FnOnce(RawView<'_>) -> Result<()>,
    ) -> Result<()> {
        current::forbid_capture(operation, "uploading")?;
        let _guard = current::stream_on(operation, self.storage.device())?.enter();
        let temporary = self.packing_space(operation)?;
        let packed = self.packed_in(operation, temporary.as_ref())?;
        write(packed)?;
        match temporary {
            // SAFETY: the same elements, into a view that the caller may write.
            Some(_) => unsafe { copy::assign(operation, Arg::array(packed, &packed.layout), self) },
            None => Ok(()),
        }
    }

    /// Room for the elements laid end to end, unless they already are.
    fn packing_space(self, operation: &'static str) -> Result<Option<Storage>> {
        let allocate =
            || submit(operation, |submission| submission.allocate(self.bytes(operation)?));
        (!self.layout.is_contiguous()).then(allocate).transpose()
    }

    fn packed_in(self, operation: &'static str, space: Option<&'a Storage>) -> Result<Self> {
        let Some(storage) = space else { return Ok(self) };
        let layout = Layout::contiguous(operation, self.layout.shape())?;
        Ok(Self { storage, address: storage.address(), layout, ..self })
    }

    #[cfg(any(feature = "cudarc", feature = "nccl"))]
    pub(crate) fn require_contiguous(&self, operation: &'static str) -> Result<()> {
        if self.layout.is_contiguous() {
            return Ok(());
        }
        let (shape, strides) = (self.layout.shape().to_vec(), self.layout.strides().to_vec());
        Err(Error::InvalidStrides { operation, shape, strides, reason: "is not C-contiguous" })
    }
}

pub(crate) fn check_length(operation: &'static str, layout: &Layout, found: usize) -> Result<()> {
    if found == layout.len() {
        return Ok(());
    }
    Err(Error::DataLength {
        operation,
        shape: layout.shape().to_vec(),
        expected: layout.len(),
        found,
    })
}

fn bytes_of<T: Element>(data: &[T]) -> &[u8] {
    // SAFETY: elements have no padding.
    unsafe { std::slice::from_raw_parts(data.as_ptr().cast(), size_of_val(data)) }
}
