//! Orders tiles in groups, as a tile orders elements.

use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::space::Divisor;
use kernsmith_abi::tile::{GROUP_SLOTS, GroupPlan, GroupSlot, TileSlot};
use kernsmith_abi::tuning::lines::{CACHED_USES, GROUP_TILES, MAX_GROUPED_RUN_BYTES};

use super::tile::{Slots, Tile, whole_slot};

/// The groups of `tile`, whose dimensions are in `slots`, and their extents in elements.
pub(super) fn plan(tile: Tile, slots: &Slots) -> (GroupPlan, [usize; MAX_RANK]) {
    let (nest, unit) = (tile.nest, tile.extents);
    let tiles_along = |dim: usize| nest.extents[dim].div_ceil(unit[dim] as u64) as usize;
    let has_short_runs =
        |k: usize| tile.uses(k) < CACHED_USES && tile.run_bytes(k) <= MAX_GROUPED_RUN_BYTES;
    let most = if (0..nest.inputs).any(has_short_runs) { GROUP_TILES } else { 1 };
    let (mut group, mut tiles) = (tile, [1; MAX_RANK]);
    let mut stuck = slots.iter().flatten().fold(u32::MAX, |mask, dim| mask & !(1 << dim));
    while 2 * tiles.iter().product::<usize>() <= most
        && let Some(dim) = group.neediest(stuck, 1)
    {
        if tiles[dim] == 1 && tiles.iter().filter(|&&count| count > 1).count() == GROUP_SLOTS {
            stuck |= 1 << dim;
            continue;
        }
        tiles[dim] = tiles_along(dim).min(2 * tiles[dim]);
        group.extents[dim] = (unit[dim] * tiles[dim]).min(nest.extents[dim] as usize);
    }

    let mut plan = GroupPlan::default();
    let held = slots.iter().enumerate().filter_map(|(along, dim)| Some((along, (*dim)?)));
    for (along, dim) in held {
        if tiles[dim] == 1 {
            continue;
        }
        // Equal groups leave the fewest blocks without a tile.
        let whole = tiles_along(dim);
        tiles[dim] = whole.div_ceil(whole.div_ceil(tiles[dim]));
        let last = ((whole - 1) % tiles[dim] + 1) as i32;
        let slot = TileSlot { last, dim_bit: 1 << dim, ..whole_slot(tiles[dim]) };
        plan.slots[plan.slot_count as usize] = GroupSlot { along: along as i32, tiles: slot };
        plan.slot_count += 1;
    }
    plan.size = Divisor::new(tiles.iter().product::<usize>() as u64, false);
    (plan, std::array::from_fn(|dim| unit[dim] * tiles[dim]))
}
