//! Tuned constants of copies between a GPU and pageable memory.

/// From this size a copy passes through pinned pieces of our own.
pub const MIN_RELAYED_BYTES: usize = 4 << 20;
/// A copy is cut into about this many pieces, so that filling the first is a small part of it.
pub const PIECES: usize = 4;
/// The smallest piece.
pub const MIN_PIECE_BYTES: usize = 1 << 20;
/// The largest piece.
pub const MAX_PIECE_BYTES: usize = 16 << 20;
/// What one thread copies at a time.
pub const CHUNK_BYTES: usize = 512 << 10;
