//! Large copies between a GPU and pageable memory, through two pinned buffers in turn: the bus moves
//! one piece while several threads fill or empty the other.
//!
//! Each piece is a submission of its own, so no lock is held during a wait.

use std::mem;

use arrayvec::ArrayVec;
use kernsmith_abi::tuning::transfer::{
    MAX_PIECE_BYTES, MIN_PIECE_BYTES, MIN_RELAYED_BYTES, PIECES,
};

use super::{Stream, Submission};
use crate::error::During;
use crate::fault::Checks;
use crate::memory::{Lease, Storage};
use crate::{Device, Result, driver, host};

const BUFFERS: usize = 2;
/// The driver takes an upload of this size into the stream itself. For a larger one it may wait.
const MAX_INLINE_BYTES: usize = 64 << 10;

impl Submission<'_> {
    /// Whether to leave the upload of `from` to a [`Relay`]. The destination has been declared.
    pub fn relays(&self, from: &[u8]) -> Result<bool> {
        // The driver must not wait inside a submission that holds up other streams.
        let would_block = self.split_turn.is_some() && from.len() > MAX_INLINE_BYTES;
        Ok((would_block && self.device().is_cuda())
            || (Relay::pays(self.device(), from.len())
                && driver::is_pageable(from.as_ptr()).during(self.operation)?))
    }
}

/// One copy. Dropping it waits for the pieces that are still on the bus.
pub(crate) struct Relay<'a> {
    operation: &'static str,
    stream: &'a Stream,
    bytes: usize,
    piece_bytes: usize,
    buffers: ArrayVec<Buffer, BUFFERS>,
}

struct Buffer {
    address: u64,
    /// The submission that used it last, or 0.
    sequence: u64,
    _lease: Lease,
}

impl<'a> Relay<'a> {
    /// Whether it is faster than the driver's own staging.
    pub fn pays(device: Device, bytes: usize) -> bool {
        device.is_cuda() && bytes >= MIN_RELAYED_BYTES
    }

    pub fn new(operation: &'static str, stream: &'a Stream, bytes: usize) -> Result<Self> {
        let device = stream.device();
        let piece_bytes =
            (bytes / PIECES).next_power_of_two().clamp(MIN_PIECE_BYTES, MAX_PIECE_BYTES);
        let lease = |_| {
            let (address, _lease) =
                device.resources().pinned.lease(operation, device, piece_bytes)?;
            Ok(Buffer { address, sequence: 0, _lease })
        };
        let buffers = (0..bytes.div_ceil(piece_bytes).min(BUFFERS)).map(lease);
        Ok(Self { operation, stream, bytes, piece_bytes, buffers: buffers.collect::<Result<_>>()? })
    }

    /// # Safety
    ///
    /// `from` starts the relay's number of bytes, and `to` as many in `storage` that are the caller's
    /// to write.
    pub unsafe fn upload(mut self, storage: &Storage, to: u64, from: u64) -> Result<()> {
        for piece in 0..self.pieces() {
            let (offset, bytes) = self.span(piece);
            let buffer = self.await_buffer(piece)?;
            // SAFETY: the caller's promise, and the buffer is idle.
            unsafe { host::stage(buffer, from + offset, bytes) };
            self.submit(piece, |submission, buffer| {
                submission.write(storage)?;
                // SAFETY: the buffer is left alone until this has finished.
                unsafe { submission.upload_pinned(to + offset, buffer, bytes) }
            })?;
        }
        self.await_all()
    }

    /// Returns the checks that the bytes answer to, whose calls have finished.
    ///
    /// # Safety
    ///
    /// `from` starts the relay's number of bytes in `storage`, and `to` has room for them.
    pub unsafe fn download(mut self, storage: &Storage, to: u64, from: u64) -> Result<Checks> {
        let (pieces, mut checks) = (self.pieces(), Checks::new());
        for step in 0..pieces + BUFFERS {
            if let Some(piece) = step.checked_sub(BUFFERS) {
                let (offset, bytes) = self.span(piece);
                let buffer = self.await_buffer(piece)?;
                // SAFETY: the caller's promise, and the piece has arrived.
                unsafe { host::stage(to + offset, buffer, bytes) };
            }
            if step < pieces {
                let (offset, bytes) = self.span(step);
                self.submit(step, |submission, buffer| {
                    submission.read(storage)?;
                    submission.inherited().iter().for_each(|check| check.add_to(&mut checks));
                    // SAFETY: the buffer is left alone until this has finished.
                    unsafe { submission.download(buffer, from + offset, bytes) }
                })?;
            }
        }
        Ok(checks)
    }

    fn pieces(&self) -> usize {
        self.bytes.div_ceil(self.piece_bytes)
    }

    /// Where a piece starts, and its size.
    fn span(&self, piece: usize) -> (u64, usize) {
        let start = piece * self.piece_bytes;
        (start as u64, self.piece_bytes.min(self.bytes - start))
    }

    /// Has `copy` queue a use of the buffer of `piece`, whose address it is given.
    fn submit(
        &mut self,
        piece: usize,
        copy: impl FnOnce(&mut Submission<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        let buffer = &mut self.buffers[piece % BUFFERS];
        self.stream.submit(self.operation, |submission| {
            submission.forbid_capture("copying")?;
            submission.mark_end();
            buffer.sequence = submission.sequence;
            copy(submission, buffer.address)
        })
    }

    /// The address of the buffer of `piece`, once the bus has done with it.
    fn await_buffer(&self, piece: usize) -> Result<u64> {
        let Buffer { address, sequence, .. } = self.buffers[piece % BUFFERS];
        self.stream.queue().wait_for(self.operation, sequence).map(|()| address)
    }

    fn await_all(&self) -> Result<()> {
        (0..self.buffers.len()).try_for_each(|piece| self.await_buffer(piece).map(drop))
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        if self.await_all().is_err() {
            // A copy may still be running, so the buffers must never be reused.
            mem::forget(self.buffers.take());
        }
    }
}
