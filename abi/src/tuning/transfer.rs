//! Tuned constants of copies between a GPU and pageable memory.

/// From this size a copy passes through pinned pieces of our own. Beside an H100, 4 MiB take a third
/// longer that way, and 256 MiB a quarter of the time up and a tenth down.
pub const MIN_RELAYED_BYTES: usize = 8 << 20;
/// A copy is cut into about this many pieces, so that filling the first is a small part of it.
pub const PIECES: usize = 4;
/// The smallest piece.
pub const MIN_PIECE_BYTES: usize = 1 << 20;
/// The largest piece.
pub const MAX_PIECE_BYTES: usize = 16 << 20;
/// What one thread copies at a time.
pub const CHUNK_BYTES: usize = 512 << 10;
