//! Chooses the shape of a scan's tiles, and shares each among a block's threads.

use kernsmith_abi::scan::block_threads;
use kernsmith_abi::tuning::scan::{FEWEST_ITEMS, STRIP_COLUMNS, TILE_BYTES};

/// The threads in a block, and the most elements for each: a power of two, at most 32.
pub(crate) fn block_shape(accumulator_bytes: usize) -> (usize, usize) {
    let bytes = accumulator_bytes.next_power_of_two();
    let threads = block_threads(bytes);
    (threads, (TILE_BYTES / (threads * bytes)).clamp(2, 32))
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
    pub fn new(array: Extents, accumulator: usize, multiprocessors: usize) -> Self {
        let [width, length, panels] = array.sides;
        let (threads, mut items) = block_shape(accumulator);
        // One tile needs no look-back. Past that, small tiles are the quicker while they can all
        // run at once.
        if array.elements > threads * items {
            let share = array.elements / (2 * multiprocessors * threads);
            items = items.min(1 << share.max(FEWEST_ITEMS).ilog2());
        }
        let capacity = threads * items;

        // The look-back needs at least two lanes for each column.
        let strip = STRIP_COLUMNS.min(threads / 2);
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
