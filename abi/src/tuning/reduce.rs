//! Tuned constants of reduction schedules.
//!
//! Figures are shares of copy: means over the sweep's f32 sums, unless a shape is named. Where no
//! card is named they are an H200's, whose copy was taken to be 1.41 times as fast as an H100's.

crate::shared! {
    header "ks/abi/tuning/reduce.cuh";

    /// The threads in a block. Not tuned.
    const REDUCE_THREADS: usize = 256;
    /// The loads of each input that a thread has in flight, where `map` and `reduce` are cheap.
    ///
    /// H100, columns: 98% with four, 94% with one or two. Eight are not tuned.
    const REDUCE_LOADS: usize = 4;
    /// The same along rows, where there is one input and the registers allow.
    ///
    /// Rows: 95% with four, 99% with eight.
    const LONE_ROW_LOADS: usize = 8;
    /// The same, where they call math functions. It bounds the build time.
    const REDUCE_LOADS_COSTLY: usize = 2;
    /// Such code still has `REDUCE_LOADS` packs in flight, if they hold no more elements than this.
    const COSTLY_ROUND_ELEMENTS: usize = 16;
    /// The partials of other blocks that one thread combines at each level of the tree. Not tuned.
    const PARTIALS_PER_THREAD: usize = 16;
    /// The blocks of a cheap one-input reduction that the compiler must leave registers for.
    ///
    /// Rows: 95% with four, 92% with five, which spills.
    const REDUCE_RESIDENT_BLOCKS: usize = 4;
    /// The largest accumulator of such a reduction, in bytes.
    const MAX_LEAN_ACCUMULATOR_BYTES: usize = 8;
    /// The most partials that a thread has in flight, where the code is cheap.
    const PARTIAL_LOADS: usize = 8;
    /// The same, in bytes.
    const PARTIAL_LOAD_BYTES: usize = 64;
    /// The elements of a tile that a thread takes at once, where the code is cheap.
    const TILE_UNROLL: usize = 8;

    structs {}
}

/// Results are split into no more than this many waves of blocks. Tiled: 80% at two, 81% at eight.
pub const MAX_WAVES: usize = 8;
/// What starting and combining cost a block, in rounds of loads. Rows: 101% from two to eight.
pub const MIN_ROUNDS: usize = 4;
/// The shared memory that one of the two buffers of a tile may take.
///
/// Tiled: 77% at 20 KiB, 81% at 26, 70% at 35.
pub const TILE_BYTES: usize = 26 << 10;
/// With no more packs of results than this, each block takes one cache line of aligned rows, so that
/// fewer blocks share a result. H100, (2^16, 256) on axis 0: 68% with four lines, 78% with one.
pub const FEW_COLUMNS: usize = 1024;
/// With this many rounds of loads in a result, a block takes two lines of aligned rows and not four,
/// which shortens the last wave. H100, (256, 1024, 1024) on axis 1: 96% with four, 100% with two.
pub const LONG_COLUMN_ROUNDS: usize = 128;
/// Columns are walked along the reduced dimension with the shortest step that has this many rows, or
/// else along the longest. H100, f64 over (42, 40) rows: 99%, and 92% along the longest.
pub const LONG_COLUMN_ROWS: usize = 32;
/// A row gets a thread for each round of its loads, until it has a warp, since a few threads would
/// read it in small pieces. H100, f16 rows of 1068: 56% with four threads, 98% with a warp.
///
/// Bytes, large accumulators and costly code take longer to fold than to read, so their rows get a
/// thread for this many rounds, until they have half a warp. Bytes in rows of 708: 84% with four
/// threads, 58% with 16. In rows of 1651: 71% with four, 89% with eight.
pub const LABORIOUS_ROW_ROUNDS: usize = 4;
/// Smaller calls take about as long as planning their tiles would. Not tuned.
pub const MIN_TILED_ELEMENTS: usize = 1 << 20;
/// Shorter runs go through tiles rather than the rows schedule.
///
/// (2^21, 100) on axis 1: 90% by rows with four loads, 77% through tiles.
pub const MIN_ROW_BYTES: usize = 200;
/// The elements in one task on the host. It also bounds the length of a serial sum. Not tuned.
pub const HOST_TASK_ELEMENTS: usize = 1 << 16;
/// The threads that a multiprocessor needs, counting later waves, for the last wave not to matter.
pub const THREADS_TO_FILL: u64 = 4096;
/// A scattered store costs little beside reading this many bytes for it.
pub const BYTES_PER_SCATTERED_STORE: u64 = 2048;
/// What starting a line of a box costs, in elements.
pub const BOX_LINE_COST: usize = 6;
/// Beside this many rounds of loads, starting and combining cost a block little.
pub const LONG_BLOCK_ROUNDS: u64 = 4 * MIN_ROUNDS as u64;
/// A wave of a reduction that is not lean, in blocks for each multiprocessor. Two, three or four are
/// resident, and twelve make whole waves of any of those, which matters where blocks run long.
pub const LONG_WAVE_BLOCKS: u64 = 12;
/// The same where blocks are short.
pub const SHORT_WAVE_BLOCKS: u64 = 6;
