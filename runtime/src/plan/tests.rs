//! Properties of the planner, on seeded random nests.

use std::collections::HashMap;

use fastrand::Rng;
use kernsmith_abi::reduce::Share;
use kernsmith_abi::space::Divisor;
use kernsmith_abi::tile::{MAX_TILE_ELEMENTS, SmallDivisor, TILE_SLOTS};
use kernsmith_abi::{Entry, Traits};

use super::tile::{Slots, Tile};
use super::*;

/// Operands in random orders, with gaps, reversals and broadcast inputs.
fn random_nest(rng: &mut Rng, size: u64, folds: bool) -> Nest {
    let mut nest = Nest::new();
    nest.rank = rng.usize(1..=5);
    nest.reduced = if folds { rng.usize(0..=nest.rank) } else { 0 };
    let side = (size as f64).powf(1.0 / nest.rank as f64) as u64;
    nest.extents[..nest.rank].fill_with(|| rng.u64(2..=2 * side + 2));
    nest.inputs = rng.usize(1..=2);
    for k in 0..=nest.inputs {
        let bytes = 1 << rng.u32(0..4);
        let address = ((k as u64 + 1) << 48) + bytes as u64 * rng.u64(0..2) * rng.u64(0..16);
        let mut operand = Operand { address, bytes, ..Operand::default() };
        let mut dims: Vec<_> =
            (if k < nest.inputs { 0 } else { nest.reduced }..nest.rank).collect();
        dims.retain(|_| k == nest.inputs || rng.u8(0..6) != 0);
        if rng.bool() {
            rng.shuffle(&mut dims);
        }
        let mut stride = bytes as i64;
        for dim in dims {
            operand.strides[dim] = if rng.u8(0..6) == 0 { -stride } else { stride };
            stride *= nest.extents[dim] as i64 + i64::from(rng.u8(0..4) == 0);
        }
        nest.operands.push(operand);
    }
    nest
}

fn coordinates(extents: &[u64]) -> impl Iterator<Item = Vec<i64>> {
    (0..extents.iter().product()).map(move |mut rest: u64| {
        let take = |extent: &u64| {
            let coordinate = rest % extent;
            rest /= extent;
            coordinate as i64
        };
        extents.iter().map(take).collect()
    })
}

fn dot(at: &[i64], strides: &[i64]) -> i64 {
    at.iter().zip(strides).map(|(coordinate, stride)| coordinate * stride).sum()
}

/// Each position's result number, `_index` and addresses, in the nest's order.
fn visits(nest: &Nest) -> Vec<Vec<i64>> {
    let visit = |at: Vec<i64>| {
        let result = nest.first_result + dot(&at[nest.reduced..], &nest.counter[nest.reduced..]);
        let index = nest.first_index + dot(&at[..nest.reduced], &nest.counter);
        let addresses = nest.operands.iter().map(|it| it.address as i64 + dot(&at, &it.strides));
        [result, index].into_iter().chain(addresses).collect()
    };
    coordinates(&nest.extents[..nest.rank]).map(visit).collect()
}

fn sorted(mut visits: Vec<Vec<i64>>) -> Vec<Vec<i64>> {
    visits.sort();
    visits
}

fn hopper(traits: Traits, inputs: usize) -> Target {
    let compiled = |entry: &Entry| !entry.name().starts_with("contract") || inputs == 2;
    let entries = Entry::ALL.iter().copied().filter(|entry| {
        !matches!(entry, Entry::ContractLast | Entry::Tensor | Entry::TensorHopper)
    });
    Target {
        arch: 90,
        entries: entries.filter(compiled).collect(),
        traits: traits.with(Traits::CHEAP, true),
        accumulator_bytes: 4,
        multiprocessors: 132,
        max_shared_bytes: 64 << 10,
        forced: Forced::default(),
    }
}

#[test]
fn multiplying_divides_exactly() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..20_000 {
        for (wide, bits) in [(false, 32), (true, 64)] {
            let limit = (1u64 << (bits - 1)) - 1;
            let extent = (rng.u64(..=limit) >> rng.u32(0..bits)).max(1);
            let Divisor { magic, shift, .. } = Divisor::new(extent, wide);
            let multiple = rng.u64(..=limit) / extent * extent;
            for n in [limit, multiple, multiple.saturating_sub(1)] {
                let high = ((u128::from(n) * u128::from(magic)) >> bits) as u64;
                assert_eq!((high + n) >> shift, n / extent, "{n} / {extent}");
            }
        }
        let (n, extent) = (rng.usize(..=MAX_TILE_ELEMENTS), rng.usize(1..=MAX_TILE_ELEMENTS));
        for n in [n, (n / extent * extent).saturating_sub(1)] {
            assert_eq!((2 * n * SmallDivisor::new(extent).magic as usize) >> 32, n / extent);
        }
    }
}

#[test]
fn simplifying_an_elementwise_nest_visits_the_same_elements() {
    for seed in 0..200 {
        let nest = random_nest(&mut Rng::with_seed(seed), 100, false);
        let (mut free, mut in_order) = (nest.clone(), nest.clone());
        elementwise::simplify(&mut free, Traits::default());
        elementwise::simplify(&mut in_order, Traits::KEEPS_ORDER);
        assert_eq!(sorted(visits(&free)), sorted(visits(&nest)), "{nest:?}");
        assert_eq!(visits(&in_order), visits(&nest), "{nest:?}");
    }
}

#[test]
fn simplifying_a_reduction_keeps_each_elements_numbers_and_any_order() {
    for seed in 0..200 {
        let nest = random_nest(&mut Rng::with_seed(seed), 100, true);
        let count = nest.size(nest.reduced_dims()) as i64;
        let mut expected = visits(&nest);
        for (position, visit) in (0..).zip(&mut expected) {
            (visit[0], visit[1]) = (position / count, position % count);
        }
        let counted = Traits::INDEX.with(Traits::RESULT_INDEX, true);
        let (mut free, mut in_order) = (nest.clone(), nest.clone());
        reduce::simplify(&mut free, counted, false);
        reduce::simplify(&mut in_order, counted.with(Traits::KEEPS_ORDER, true), false);
        assert_eq!(sorted(visits(&free)), expected, "{nest:?}");
        let mut by_result = visits(&in_order);
        by_result.sort_by_key(|visit| visit[0]);
        assert_eq!(by_result, expected, "{nest:?}");
    }
}

#[test]
fn staged_chunks_hold_every_element_and_never_collide() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (nest, budget) = (random_nest(rng, 10_000, false), rng.usize(200..3000));
        let tile = Tile::covering(&nest, u32::MAX, 0..0)
            .unwrap()
            .grown(2, |tile| (tile.shared_bytes() <= budget).then_some(1));
        let dims = tile.extended(0..nest.rank);
        let slots: Slots = std::array::from_fn(|slot| dims.get(slot).copied());
        let extents: [u64; TILE_SLOTS] = tile.describe(&slots).map(|slot| slot.extent as u64);
        let corner: Vec<_> = (0..nest.rank)
            .map(|dim| {
                (rng.u64(..nest.extents[dim]) / tile.extents[dim] as u64) as i64
                    * tile.extents[dim] as i64
            })
            .collect();

        // The chunk of global memory that each chunk of shared memory holds.
        let mut held = HashMap::new();
        for (operand, stage) in nest.operands.iter().zip(tile.stages(&slots, 64)) {
            let (first, before) =
                (operand.address as i64 + dot(&corner, &operand.strides), held.len());
            for at in coordinates(&extents) {
                let global = first + dot(&at, &stage.global);
                let shared =
                    i64::from(stage.origin) + first % 16 + dot(&at, &stage.shared.map(i64::from));
                assert!(
                    (0..=(tile.shared_bytes() - operand.bytes) as i64).contains(&shared),
                    "{tile:?}"
                );
                assert_eq!(shared % 16, global % 16, "{tile:?}");
                assert_eq!(
                    *held.entry(shared / 16).or_insert(global / 16),
                    global / 16,
                    "{tile:?}"
                );
            }
            let steps = (stage.sweep.slot.extent as u32).div_ceil(stage.sweep.slot.lanes.extent);
            assert!(held.len() - before <= stage.lines as usize * steps as usize, "{tile:?}");
        }
    }
}

#[test]
fn a_warp_that_stores_directly_takes_consecutive_results() {
    let random = (0..300).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        [(); 5].map(|()| rng.usize(2..=7))
    });
    for extents in random.chain([[5, 3, 16, 6, 8], [2, 31, 5, 12, 2]]) {
        let mut nest = Nest { rank: extents.len(), ..Nest::new() };
        nest.extents[..extents.len()].copy_from_slice(&extents.map(|extent| extent as u64));
        let tile = Tile::covering(&nest, 0, 0..nest.rank).unwrap();
        let slots: Slots = std::array::from_fn(|slot| (slot < nest.rank).then_some(slot));
        let plan = lines::lines(&tile, &slots, nest.rank, 1, true);

        let lanes = plan.slots.map(|slot| u64::from(slot.lanes.extent));
        let steps: Vec<_> = (0..nest.rank).map(|dim| nest.size(0..dim) as i64).collect();
        let positions = coordinates(&lanes).map(|at| dot(&at, &steps));
        assert!(positions.take(32).eq(0..32), "{extents:?}");
    }
}

#[test]
fn plans_of_any_size_cover_their_steps_and_fit_a_small_gpu() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let (size, ordered) = (1 << rng.u32(0..34), rng.bool());
        let mut nest = random_nest(rng, size, true);
        let (described, count) = (format!("{nest:?}"), nest.size(nest.reduced_dims()));
        let target = hopper(Traits::default().with(Traits::KEEPS_ORDER, ordered), nest.inputs);
        reduce::simplify(&mut nest, target.traits, false);
        let mut block = PlanBlock::new();
        let launch = reduce::plan(&mut nest, count, &target, &mut block);

        assert!(launch.shared_bytes <= target.max_shared_bytes, "{launch:?} {described}");
        assert!(
            launch.scratch_bytes <= 64 << 20 && launch.splits <= 65_535,
            "{launch:?} {described}"
        );
        assert!(size_of_val(block.words()) <= 4 << 10, "{launch:?} {described}");
        let share = block.first_mut::<Share>();
        let needed = (share.steps as u64).div_ceil(share.steps_per_split as u64);
        assert_eq!(u64::from(launch.splits), needed, "{launch:?} {described}");
    }
}

#[test]
fn a_remembered_plan_is_the_one_that_a_new_thread_would_make() {
    let planned = |mut nest: Nest| {
        let (target, mut block) = (hopper(Traits::default(), nest.inputs), PlanBlock::new());
        let count = nest.size(nest.reduced_dims());
        let launch = if nest.reduced == 0 {
            elementwise::simplify(&mut nest, target.traits);
            elementwise::plan(&mut nest, &target, &mut block)
        } else {
            reduce::simplify(&mut nest, target.traits, false);
            reduce::plan(&mut nest, count, &target, &mut block)
        };
        (format!("{launch:?}"), block.words().to_vec())
    };
    let rng = &mut Rng::with_seed(0);
    for _ in 0..400 {
        // More layouts than are remembered, each at several alignments.
        let mut nest = random_nest(&mut Rng::with_seed(rng.u64(..20)), 1 << 24, rng.bool());
        let moved = rng.usize(..nest.operands.len());
        nest.operands[moved].address += 8 * rng.u64(..2) + 4096 * rng.u64(..9);
        let fresh = std::thread::scope(|scope| scope.spawn(|| planned(nest.clone())).join());
        assert_eq!(planned(nest.clone()), fresh.unwrap(), "{nest:?}");
    }
}
