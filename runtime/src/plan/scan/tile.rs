//! Chooses the shape of a scan's tiles, and shares each among a block's threads.

use kernsmith_abi::scan::block_threads;

/// The tuned numbers that need no new kernel. Measurements are from an H100 80GB HBM3.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The accumulators in a full tile, in bytes. 2^28 floats took 855 µs, and 1075 with half.
    pub tile_bytes: usize,
    /// The fewest elements for each thread when tiles shrink to occupy the whole GPU.
    pub fewest_items: usize,
    /// The columns of a tile that cuts both the axis and the rows. 16384² floats on axis 0 took
    /// 1043 µs with 16, 792 with 32 and 746 with 64. Rows up to twice as wide stay whole.
    pub strip_columns: usize,
    /// Up to this many bytes of messages, the kernel clears them itself, which saves 1 µs.
    pub self_cleared_bytes: usize,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        tile_bytes: 32 << 10,
        fewest_items: 8,
        strip_columns: 64,
        self_cleared_bytes: 32 << 10,
    };

    /// The threads in a block, and the most elements for each: a power of two, at most 32.
    pub fn block(&self, accumulator_bytes: usize) -> (usize, usize) {
        let bytes = accumulator_bytes.next_power_of_two();
        let threads = block_threads(bytes);
        (threads, (self.tile_bytes / (threads * bytes)).clamp(2, 32))
    }
}

const WARP: usize = 32;

/// The extents of the dimensions that tiles may lie along, and of the whole array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extents {
    /// Columns, rows and panels.
    pub sides: [usize; 3],
    pub elements: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// Columns, rows and panels. Only a tile that holds whole lines has several panels.
    pub sides: [usize; 3],
    pub threads: usize,
}

impl Tile {
    pub fn new(
        array: Extents,
        accumulator: usize,
        multiprocessors: usize,
        tuning: &Tuning,
    ) -> Self {
        let [width, length, panels] = array.sides;
        let (threads, mut items) = tuning.block(accumulator);
        // One tile needs no look-back. Past that, small tiles are the quicker while they can all
        // run at once.
        if array.elements > threads * items {
            let share = array.elements / (2 * multiprocessors * threads);
            items = items.min(1 << share.max(tuning.fewest_items).ilog2());
        }
        let capacity = threads * items;

        // The look-back needs at least two lanes for each column.
        let strip = tuning.strip_columns.min(threads / 2);
        let columns = match capacity / length {
            _ if width <= (2 * strip).min(threads / 2) => width,
            widest if widest >= width => width,
            widest if widest >= strip => even_part(width, widest, strip),
            _ => even_part(width, strip, 8),
        };

        let most_rows = capacity / columns;
        let sides = if length <= most_rows {
            let unit = alignment(length * columns);
            [columns, length, even_part(panels, most_rows / length, unit)]
        } else {
            [columns, even_part(length, most_rows, alignment(columns)), 1]
        };
        Self { sides, threads }
    }

    /// The chunks in a column, and the rows in each. An odd number of rows avoids bank conflicts.
    pub fn chunks(&self) -> (usize, usize) {
        let rows = self.sides[1] * self.sides[2];
        let items = rows.div_ceil((self.threads / self.sides[0]).max(1)) | 1;
        (rows.div_ceil(items), items)
    }

    /// The look-back's fan-in: as many lanes of a warp as each column can have.
    pub fn radix_log2(&self) -> u32 {
        (self.threads / self.sides[0]).clamp(2, WARP).ilog2()
    }
}

/// How many runs of `elements` it takes to end on a multiple of a warp's width.
fn alignment(elements: usize) -> usize {
    WARP >> elements.trailing_zeros().min(WARP.ilog2())
}

/// Cuts `extent` into the fewest parts of at most `most`, as equal as multiples of `unit` allow.
/// `unit` is a power of two, and gives way where it would waste more than an eighth of `most`.
fn even_part(extent: usize, most: usize, mut unit: usize) -> usize {
    if extent <= most {
        return extent;
    }
    while most % unit > most / 8 {
        unit /= 2;
    }
    let parts = extent.div_ceil(most - most % unit);
    extent.div_ceil(parts).next_multiple_of(unit)
}
