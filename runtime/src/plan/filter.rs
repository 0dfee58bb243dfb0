//! Cuts a filter into tiles, on either device.

use kernsmith_abi::filter::{FilterPlan, KeptStep};
use kernsmith_abi::plan::KeptPlan;
use kernsmith_abi::tuning::elementwise::HOST_HEAVY_TASK_ELEMENTS;
use kernsmith_abi::tuning::filter::{
    FILTER_BATCH, FILTER_THREADS, HOST_SLOTS, HOST_TILE_BYTES, MOST_HEAVY_ITEMS, MOST_ITEMS,
    TILE_BYTES, TILES_PER_MULTIPROCESSOR,
};
use kernsmith_abi::{Entry, Traits};

use super::{Launch, Nest, Operand, PlanBlock, Target};

const WARP: usize = 32;

/// Where the kept elements go.
pub(crate) struct Results<'a> {
    /// The step of each result, in bytes.
    pub steps: &'a [i64],
    pub capacity: usize,
}

impl Results<'_> {
    /// The size of one element of each.
    fn bytes(&self, nest: &Nest) -> usize {
        nest.outputs()[..self.steps.len()].iter().map(|result| result.bytes).sum()
    }

    fn write(&self, nest: &Nest, is_wide: bool, plan: FilterPlan, block: &mut PlanBlock) {
        let step = |at: usize| at.checked_sub(nest.inputs).and_then(|at| self.steps.get(at));
        let steps = (0..nest.operands.len()).map(|at| KeptStep { bytes: *step(at).unwrap_or(&0) });
        let steps: smallvec::SmallVec<[_; 8]> = steps.collect();
        let plan = FilterPlan { capacity: self.capacity as i64, ..plan };
        KeptPlan::write(block, &plan, nest.loops(is_wide), steps.iter());
    }
}

/// Plans a merged nest that is not empty. Its scratch must start as zero.
pub(crate) fn gpu(
    nest: &Nest,
    results: &Results<'_>,
    raws_are_contiguous: bool,
    target: &Target,
    block: &mut PlanBlock,
) -> Launch {
    let (size, bytes) = (nest.size(0..nest.rank), results.bytes(nest));
    let room = target.forced.tile_bytes.unwrap_or(TILE_BYTES) / bytes.max(1);
    let threads = 1 << (room / 2).clamp(WARP, FILTER_THREADS).ilog2();
    let most = if target.traits.has(Traits::HEAVY) { MOST_HEAVY_ITEMS } else { MOST_ITEMS };
    let sharing = size / (threads as u64 * target.multiprocessors * TILES_PER_MULTIPROCESSOR);
    let items = (room / threads).min(most).min((sharing as usize).max(FILTER_BATCH));
    let tile = threads << items.max(1).ilog2();

    let is_repeated = |input: &Operand| input.strides.iter().all(|&stride| stride == 0);
    let inputs = nest.inputs().iter().enumerate();
    let repeated = inputs.fold(0, |mask, (at, input)| mask | u64::from(is_repeated(input)) << at);
    let updated = &nest.outputs()[results.steps.len() + 1..];
    let mut moving = nest.inputs().iter().filter(|input| !is_repeated(input)).chain(updated);
    let is_flat =
        nest.rank <= 1 && raws_are_contiguous && moving.all(|it| it.is_contiguous_along(0));
    let plan =
        FilterPlan { tile: tile as i64, repeated, is_flat: is_flat.into(), ..Default::default() };
    results.write(nest, target.forced.wide_indices, plan, block);

    let blocks = size.div_ceil(tile as u64);
    Launch {
        shared_bytes: (tile + threads) * bytes,
        scratch_bytes: (blocks as usize - 1).saturating_mul(size_of::<u64>()),
        ..Launch::new(Entry::Filter, "the function returns an `Option`", blocks, threads)
    }
}

/// The same on the host. Returns the plan's head, whose slots are the scratch.
pub(crate) fn host(
    nest: &Nest,
    results: &Results<'_>,
    traits: Traits,
    block: &mut PlanBlock,
) -> FilterPlan {
    let (size, bytes) = (nest.size(0..nest.rank), results.bytes(nest));
    let most = if traits.has(Traits::HEAVY) { HOST_HEAVY_TASK_ELEMENTS as u64 } else { size };
    let tile = ((HOST_TILE_BYTES / bytes.max(1)) as u64).min(most).min(size);
    let plan = FilterPlan {
        tile: tile as i64,
        slots: size.div_ceil(tile).min(HOST_SLOTS) as i64,
        slot_bytes: (size_of::<i64>() + tile as usize * bytes).next_multiple_of(64) as i64,
        ..Default::default()
    };
    results.write(nest, true, plan, block);
    plan
}
