//! Tuned constants of the host's planners. None has been measured against its neighbours.

/// With fewer results than this side by side, the columns schedule's loop is too short.
pub const MIN_COLUMNS: u64 = 16;
/// With fewer elements than this in each result, the rows schedule's loop is too short.
pub const MIN_ROW: u64 = 32;
/// The longest serial sum of the columns schedule.
pub const MAX_COLUMN_STEPS: u64 = 4096;
/// The elements that are worth a task of their own.
pub const SCAN_TASK_ELEMENTS: u64 = 1 << 17;
/// With this many blocks of lines, no line is split: that would read it twice.
pub const PLENTY_OF_BLOCKS: u64 = 64;
/// Shorter lines are taken several at a time, even where each is contiguous.
pub const SHORTEST_LONE_LINE: u64 = 64;
/// The stretch of one host task.
pub const STRETCH_ELEMENTS: usize = 1 << 16;
