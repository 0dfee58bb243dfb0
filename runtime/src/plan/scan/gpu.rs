//! Plans a scan on a GPU.

use kernsmith_abi::Entry;
use kernsmith_abi::plan::TilesPlan;
use kernsmith_abi::scan::{COLUMNS, PANELS, ROWS, ScanPlan, Side, WalkSteps};
use kernsmith_abi::tile::SmallDivisor;
use kernsmith_abi::tuning::scan::{SCAN_RESIDENT_BLOCKS, SELF_CLEARED_BYTES};

use super::tile::{Extents, Tile};
use super::walk::{Edge, Group, Steps};
use crate::plan::{Launch, Nest, PlanBlock, Target};

/// Writes a [`TilesPlan`] for an arranged nest with at least one element. `axis` is what
/// [`arrange`](super::arrange) returned, and becomes the axis' place in the nest.
///
/// Few messages belong among the counters, after the arrival counter, and the kernel clears them.
/// Many belong in scratch memory, which the caller must clear.
pub(crate) fn plan(nest: &mut Nest, axis: usize, target: &Target, block: &mut PlanBlock) -> Launch {
    // Blocks then follow the outputs' memory.
    (1..=axis).for_each(|dim| nest.move_inward(dim, dim - 1));
    nest.reduced = 0;

    let inputs = Group::new(nest, nest.inputs(), true);
    let outputs = Group::new(nest, nest.outputs(), false);
    let extent = |dim: usize| nest.extents[dim] as usize;

    // Columns are whatever lies closer in memory than the axis, in the outputs or else the inputs.
    let nearest = inputs.nearest();
    let columns = if axis > 0 { Some(0) } else { nearest.filter(|&dim| dim != axis) };
    let is_free = |dim: &usize| *dim != axis && Some(*dim) != columns;
    let dims = [columns, Some(axis), nearest.into_iter().chain(0..nest.rank).find(is_free)];
    let extents = dims.map(|dim| dim.map_or(1, extent));

    let accumulator = target.accumulator_bytes;
    let array = Extents { sides: extents, elements: nest.size(0..nest.rank) as usize };
    let tile = Tile::new(array, accumulator, target.multiprocessors as usize);
    let [width, height, depth] = tile.sides;
    // Operands that run down the columns would otherwise meet in one bank.
    let crosswise = axis == 0 || nearest.is_some_and(|dim| dim != 0);
    let pitch = width + usize::from(crosswise && width % 8 == 0 && accumulator <= 16);

    let edges = [COLUMNS, ROWS, PANELS].map(|side| Edge {
        dim: dims[side].unwrap_or(0),
        extent: tile.sides[side],
        whole: tile.sides[side] == extents[side],
        slot_step: [1, pitch, pitch * height][side],
        sides: if dims[side].is_some() { 1 << side } else { 0 },
    });
    let (chunks, items) = tile.chunks();
    let exchange = (pitch * height * depth * accumulator).next_multiple_of(16);

    let mut steps = Steps::new();
    let mut plan = ScanPlan {
        sides: [COLUMNS, ROWS, PANELS].map(|side| Side {
            extent: SmallDivisor::new(tile.sides[side]),
            last: ((extents[side] - 1) % tile.sides[side] + 1) as i32,
            dim: dims[side].map_or(-1, |dim| dim as i32),
            result_step: dims[side].map_or(0, |dim| nest.counter[dim]),
        }),
        inputs: inputs.walk(edges, tile.threads, accumulator, &mut steps),
        outputs: outputs.walk(edges, tile.threads, accumulator, &mut steps),
        first_result: nest.first_result,
        pitch: SmallDivisor::new(pitch),
        chunks: SmallDivisor::new(chunks),
        items: items as i32,
        exchange: exchange as i32,
        radix_log2: tile.radix_log2() as i32,
        ..ScanPlan::default()
    };

    for edge in edges.iter().filter(|edge| edge.extent > 1) {
        nest.group(edge.dim, edge.extent as u64);
    }
    plan.axis_tiles = nest.extents[axis] as u32;
    plan.axis_blocks = nest.size(0..axis) as u32;
    steps.push(WalkSteps::default());
    TilesPlan::write(block, &plan, nest.loops(false).with_counter(), steps.iter());

    let blocks = nest.size(0..nest.rank);
    let mut launch = Launch::new(Entry::Scan, "every scan is tiled", blocks, tile.threads);
    launch.shared_bytes = exchange + tile.threads * accumulator;
    if plan.axis_tiles > 1 {
        launch.shared_bytes += width * accumulator;
        // Each word of a message travels with a flag.
        let messages = (blocks as usize).saturating_mul(width * 8 * accumulator.div_ceil(4));
        // Counting blocks in delays their successors, where there are any.
        let one_wave =
            blocks <= SCAN_RESIDENT_BLOCKS.on(target.arch) as u64 * target.multiprocessors;
        if one_wave && messages <= SELF_CLEARED_BYTES {
            launch.counter_bytes = size_of::<u64>() + messages;
        } else {
            launch.scratch_bytes = messages;
        }
    }
    launch
}
