//! Lays each operand's tile out in shared memory, and shares its copying among threads.

use arrayvec::ArrayVec;
use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::tile::{
    MAX_TILED_OPERANDS, SECTOR_BYTES, SmallDivisor, Stage, StageRow, TILE_SLOTS, TileSlot,
};
use kernsmith_abi::tuning::tiles::{CHUNK_LINE_COST, MAX_GAP_BYTES, MIN_CHUNK_LANES};

use super::tile::{Slots, Tile, whole_slot};

const CHUNK: usize = 16;

/// Where one operand's tile lies in shared memory.
struct Placement {
    /// The step along each dimension.
    steps: [i32; MAX_RANK],
    /// The dimensions within a run, as a mask.
    run_dims: u32,
    run_bytes: usize,
    /// The room before the first element, for negative steps.
    before: usize,
    bytes: usize,
}

impl Tile<'_> {
    pub(crate) fn shared_bytes(&self) -> usize {
        let staged = (0..self.orders.len()).filter(|k| self.staged >> k & 1 != 0);
        staged.map(|k| self.place(k).bytes).sum()
    }

    fn place(&self, k: usize) -> Placement {
        let operand = &self.nest.operands[k];
        let mut placement = Placement {
            steps: [0; MAX_RANK],
            run_dims: 0,
            run_bytes: operand.bytes,
            before: 0,
            bytes: 0,
        };
        let (mut span, mut in_run, mut after) = (operand.bytes, true, operand.bytes);
        for &dim in self.orders[k].iter().filter(|&&dim| self.extents[dim] > 1) {
            let stride = operand.strides[dim].unsigned_abs() as usize;
            let adjoins =
                if k < self.nest.inputs { stride <= span + MAX_GAP_BYTES } else { stride == span };
            // A step of an even number of chunks would put a column in a few banks.
            in_run &= adjoins && !stride.is_multiple_of(2 * CHUNK);
            let step = if in_run {
                stride
            } else {
                // No chunk may hold bytes of two runs.
                let least = span + CHUNK - 1;
                let step = least + stride.wrapping_sub(least) % CHUNK;
                if step.is_multiple_of(2 * CHUNK) { step + CHUNK } else { step }
            };
            let reach = (self.extents[dim] - 1) * step;
            span += reach;
            if in_run {
                placement.run_dims |= 1 << dim;
                placement.run_bytes = span;
            }
            *(if operand.strides[dim] < 0 { &mut placement.before } else { &mut after }) += reach;
            placement.steps[dim] = step as i32 * operand.strides[dim].signum() as i32;
        }
        placement.before = placement.before.next_multiple_of(CHUNK);
        placement.bytes = placement.before + (after + CHUNK - 1).next_multiple_of(CHUNK);
        placement
    }

    /// Every bit in which the starts of two of operand `k`'s runs may differ.
    fn run_moves(&self, k: usize, placement: &Placement) -> i64 {
        (0..self.nest.rank).fold(0, |bits, dim| {
            let stride = self.nest.operands[k].strides[dim];
            bits | match placement.run_dims >> dim & 1 != 0 && stride > 0 {
                true if self.covers(dim) => 0,
                true => stride * self.extents[dim] as i64,
                false => stride,
            }
        })
    }

    /// The most chunks that it takes to cover one of operand `k`'s runs.
    fn chunks(&self, k: usize, placement: &Placement) -> usize {
        let alignment = if k < self.nest.inputs { CHUNK } else { SECTOR_BYTES };
        let grain = 1 << (self.run_moves(k, placement) | alignment as i64).trailing_zeros();
        let greatest_skew = self.nest.operands[k].address as usize % grain + alignment - grain;
        (placement.run_bytes + greatest_skew).next_multiple_of(alignment) / CHUNK
    }

    /// Whether every run of operand `k`, in every tile, is whole sectors.
    fn is_in_sectors(&self, k: usize, placement: &Placement) -> bool {
        let operand = &self.nest.operands[k];
        let within = (0..self.nest.rank).filter(|dim| placement.run_dims >> dim & 1 != 0);
        let last_ends = within.fold(0, |bits, dim| match operand.strides[dim] {
            ..0 => 1,
            _ if self.covers(dim) => bits,
            stride => bits | (stride * self.nest.extents[dim] as i64),
        });
        let bits = operand.address as i64 | self.run_moves(k, placement) | last_ends;
        (bits as usize | placement.run_bytes).is_multiple_of(SECTOR_BYTES)
    }

    /// Every operand's stage, one after another in shared memory, for a block of `threads`.
    pub(crate) fn stages(
        &self,
        slots: &Slots,
        threads: usize,
    ) -> ArrayVec<Stage, MAX_TILED_OPERANDS> {
        let mut start = 0;
        let stage = |k: usize| {
            let strides = &self.nest.operands[k].strides;
            let mut stage = unstaged(strides, slots);
            if self.staged >> k & 1 == 0 {
                return stage;
            }
            let placement = self.place(k);
            stage.origin = (start + placement.before) as i32;
            stage.run_bytes = placement.run_bytes as i32;
            start += placement.bytes;

            let mut rows = ArrayVec::new();
            for &dim in &self.orders[k] {
                let Some(number) = slots.iter().position(|&held| held == Some(dim)) else {
                    continue;
                };
                let (slot, shared) = (self.slot(dim), placement.steps[dim]);
                stage.shared[number] = shared;
                if placement.run_dims >> dim & 1 == 0 {
                    rows.push(StageRow { global: strides[dim], shared, slot });
                    continue;
                }
                stage.low += (slot.extent - 1) * shared.min(0);
                if slot.last != slot.extent {
                    stage.run_slots |= 1 << number;
                    stage.ragged_dims |= slot.dim_bit;
                }
            }
            share_copying(&mut stage, self.chunks(k, &placement), rows, threads);
            if k >= self.nest.inputs && !self.is_in_sectors(k, &placement) {
                share_ends(&mut stage, self.nest.operands[k].bytes, threads);
            }
            stage
        };
        (0..self.orders.len()).map(stage).collect()
    }
}

/// Cuts `rows` of runs of `chunks` into about a line for each thread.
fn share_copying(
    stage: &mut Stage,
    chunks: usize,
    mut rows: ArrayVec<StageRow, TILE_SLOTS>,
    threads: usize,
) {
    let total = chunks * rows.iter().map(|row| row.slot.extent as usize).product::<usize>();
    let cut = |sweep: Option<usize>| {
        let extent = sweep.map_or(chunks, |row| rows[row].slot.extent as usize);
        let across = total / extent;
        // An even number keeps a sector's two chunks in one warp.
        let lanes = match sweep {
            None => ((threads / across) & !1).max(MIN_CHUNK_LANES).min(extent),
            Some(_) => (threads / across).clamp(1, extent),
        };
        let cost = (across * lanes).div_ceil(threads) * (extent.div_ceil(lanes) + CHUNK_LINE_COST);
        (cost, sweep, lanes, across * lanes)
    };
    let (_, sweep, lanes, lines) = (0..rows.len()).map(Some).map(cut).fold(cut(None), Ord::min);

    stage.lines = lines as i32;
    if let Some(row) = sweep {
        stage.chunks = SmallDivisor::new(chunks);
        stage.sweep = rows.remove(row);
        stage.sweep.slot.lanes = SmallDivisor::new(lanes);
    } else {
        stage.chunks = SmallDivisor::new(lanes);
        stage.sweep.slot =
            TileSlot { lanes: SmallDivisor::new(1), ..whole_slot(chunks.div_ceil(lanes)) };
        stage.sweep_bytes = (lanes * CHUNK) as i32;
    }
    stage.row_count = rows.len() as i32;
    stage.rows[..rows.len()].copy_from_slice(&rows);
}

/// Gives the two ends of each run a thread for each element of a sector.
fn share_ends(stage: &mut Stage, element_bytes: usize, threads: usize) {
    let rows = stage.rows[..stage.row_count as usize].iter();
    let (across, extent) =
        (rows.map(|row| row.slot.extent).product::<i32>(), stage.sweep.slot.extent);
    let at_once = ((threads / SECTOR_BYTES) << element_bytes.trailing_zeros().min(3)) as i32;
    (stage.end_lines, stage.end_pace) = match stage.sweep_bytes {
        0 => {
            let pace = (at_once / across).clamp(1, extent);
            (across * pace, pace)
        }
        _ => (across, extent),
    };
}

/// The stage of an operand that stays in global memory.
pub(crate) fn unstaged(strides: &[i64; MAX_RANK], slots: &Slots) -> Stage {
    Stage { global: slots.map(|dim| dim.map_or(0, |dim| strides[dim])), ..Stage::default() }
}
