//! The kernels' parameters. The build checks them against their twins in `ks/sort`.

use kernsmith::__private::composite::Faults;
use kernsmith::Element;

use crate::sorts::key::Coding;

/// What every kernel of one sort is given. What is absent has address zero.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Job {
    pub coding: Coding,
    pub faults: Faults,
    pub length: i64,
    pub segments: i64,
    /// The length of every segment, where there are no offsets.
    pub row_length: i64,
    /// In keys, with `SEGMENT_WORK` more for each segment. In rows, where there are no offsets.
    pub work_per_block: i64,
    pub offsets: u64,
    pub keys: u64,
    /// Absent if the values are the keys' positions, which are written as `i64`.
    pub values: u64,
    pub sorted_keys: u64,
    pub sorted_values: u64,
    pub offset_bytes: u8,
    pub value_bytes: u8,
    /// Non-zero if positions count from the start of the segment, not of the array.
    pub positions_in_segment: u8,

    // The rest is for the radix passes, and is zero where no segment can be long.
    pub pass: u8,
    pub tile_keys: u32,
    pub most_long_segments: u64,
    pub control: u64,
    pub long_segments: u64,
    /// For each long segment, byte of the key, and value of that byte: how many keys have it.
    pub histograms: u64,
    /// For each tile: which long segment it is part of.
    pub tile_segments: u64,
    /// For each tile and value of a byte: its link in the look-back's chain.
    pub tile_states: u64,
    /// A pass with `r` passes to follow writes to buffer `r % 2`.
    pub key_buffers: [u64; 2],
    pub value_buffers: [u64; 2],
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Gather {
    pub values: u64,
    pub sorted_values: u64,
    pub positions: u64,
    pub length: u64,
    pub value_bytes: u64,
}
