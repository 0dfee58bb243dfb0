//! Shapes and strides in, a schedule and its parameters out. Nothing here touches a device.
//!
//! A call's operands become a [`Nest`], which is reordered and merged. [`elementwise`] or [`reduce`]
//! then picks the first schedule that suits it and writes that schedule's plan into a [`Block`].

mod block;
mod contract;
pub(crate) mod elementwise;
pub(crate) mod filter;
mod group;
pub(crate) mod host;
pub(crate) mod lane;
mod lines;
mod memo;
mod nest;
mod pairs;
pub(crate) mod reduce;
mod reduce_tiled;
pub(crate) mod scan;
pub(crate) mod segmented;
mod share;
mod stage;
pub(crate) mod stencil;
mod steps;
pub(crate) mod tensor;
pub(crate) mod tile;

#[cfg(test)]
mod tests;

pub(crate) use block::{Block, PlanBlock};
use kernsmith_abi::{Entry, EntrySet, Traits};
pub(crate) use nest::{Nest, Operand};

/// The most blocks along a grid's first dimension.
pub(crate) const MAX_BLOCKS: u64 = i32::MAX as u64;

/// What a planner knows of the kernel and the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Target {
    pub entries: EntrySet,
    pub traits: Traits,
    pub accumulator_bytes: usize,
    /// The compute capability, such as 90.
    pub arch: u32,
    pub multiprocessors: u64,
    pub max_shared_bytes: usize,
    pub forced: Forced,
}

/// Choices taken from the planner, so that small inputs can reach every path of every schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forced {
    /// The schedule to use wherever it gives the right answer.
    pub entry: Option<Entry>,
    /// The shared memory that a tile may take.
    pub tile_bytes: Option<usize>,
    /// The blocks that share each result, or as near as the steps allow.
    pub splits: Option<u64>,
    /// Whether the strided schedules use 64-bit indices even where 32 would do.
    pub wide_indices: bool,
}

impl Target {
    /// Whether to try `entry`, which is otherwise worth trying only if it is `promising`.
    fn tries(&self, entry: Entry, promising: bool) -> bool {
        self.entries.contains(entry) && self.forced.entry.map_or(promising, |only| only == entry)
    }
}

/// A schedule, sized for one call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    pub entry: Entry,
    /// Why the planner chose it.
    pub reason: &'static str,
    /// The grid's first dimension, which may be past [`MAX_BLOCKS`].
    pub blocks: u64,
    /// The grid's second dimension.
    pub splits: u32,
    pub threads: usize,
    pub shared_bytes: usize,
    pub scratch_bytes: usize,
    pub counter_bytes: usize,
    /// Whether its blocks wait for one another, so that all must run at once.
    pub is_cooperative: bool,
    /// An input of an elementwise call that had better be copied into the output's order first.
    pub awkward_input: Option<u8>,
}

impl Launch {
    fn new(entry: Entry, reason: &'static str, blocks: u64, threads: usize) -> Self {
        let (shared_bytes, scratch_bytes, counter_bytes) = (0, 0, 0);
        Self {
            entry,
            reason,
            blocks,
            splits: 1,
            threads,
            shared_bytes,
            scratch_bytes,
            counter_bytes,
            is_cooperative: false,
            awkward_input: None,
        }
    }
}
