//! Follows plans as the kernel does, on random layouts.

use std::collections::HashMap;

use fastrand::Rng;
use kernsmith_abi::scan::{COLUMNS, ROWS, ScanPlan, Walk, WalkSteps, pack_lanes};
use kernsmith_abi::{EntrySet, Traits};

use super::{arrange, block_shape, gpu};
use crate::plan::{Forced, Launch, Nest, Operand, PlanBlock, Target};

const SIZES: [usize; 9] = [1, 2, 4, 4, 4, 8, 12, 40, 256];

pub(in crate::plan) fn target(accumulator_bytes: usize, multiprocessors: u64) -> Target {
    Target {
        arch: 90,
        entries: EntrySet::default(),
        traits: Traits::default(),
        accumulator_bytes,
        multiprocessors,
        max_shared_bytes: 48 << 10,
        forced: Forced::default(),
    }
}

/// An operand whose dimensions lie in memory in `order`, perhaps padded, reversed or repeated.
fn operand(rng: &mut Rng, extents: &[u64], order: &[usize], bytes: usize, input: bool) -> Operand {
    let skew = [0, 0, 0, 1][rng.usize(..4)] * bytes as u64;
    let mut operand = Operand { address: (1 << 40) + skew, bytes, ..Operand::default() };
    let mut step = bytes as i64;
    for &dim in order {
        operand.strides[dim] = match rng.usize(..12) {
            0 => -step,
            1 if input => 0,
            _ => step,
        };
        step *= extents[dim] as i64 + [0, 0, 0, 0, 1, 4][rng.usize(..6)];
    }
    operand
}

fn nest_of(extents: &[u64], operands: &[Operand]) -> Nest {
    let mut nest = Nest::new();
    (nest.rank, nest.reduced, nest.inputs) = (extents.len(), 1, operands.len() - 1);
    nest.extents[..extents.len()].copy_from_slice(extents);
    nest.operands.extend(operands.iter().copied());
    nest
}

struct Planned {
    plan: ScanPlan,
    steps: Vec<WalkSteps>,
    /// Counts tiles.
    tiles: Nest,
    launch: Launch,
    accumulator_bytes: usize,
}

impl Planned {
    fn new(mut nest: Nest, target: &Target) -> Self {
        let mut block = PlanBlock::new();
        let closer = arrange(&mut nest);
        let launch = gpu(&mut nest, closer, target, &mut block);
        let last = block.words().len() - (nest.operands.len() + 1) * size_of::<WalkSteps>() / 8;
        let words = block.words()[last..].chunks(4).take(nest.operands.len());
        let steps = words
            .map(|w| WalkSteps { step: [0, 1, 2].map(|d| w[d] as i64), pace: w[3] as i64 })
            .collect();
        let accumulator_bytes = target.accumulator_bytes;
        Self { plan: *block.first_mut(), steps, tiles: nest, launch, accumulator_bytes }
    }

    /// The address of `operand`'s element in each slot of a block's tile, and the tile's number.
    fn walk(&self, mut block: u64, operand: usize) -> (HashMap<i32, i64>, u64) {
        let Self { plan, tiles, .. } = self;
        let Operand { address, bytes, strides } = tiles.operands[operand];
        let (mut origin, mut number) = (address as i64, 0);
        let mut extents = plan.sides.map(|side| side.last);
        for (dim, &count) in tiles.extents[..tiles.rank].iter().enumerate() {
            let at = block % count;
            block /= count;
            origin += at as i64 * strides[dim];
            number = if plan.sides[ROWS].dim == dim as i32 { at } else { number };
            for (extent, side) in extents.iter_mut().zip(plan.sides) {
                if side.dim == dim as i32 && at + 1 < count {
                    *extent = side.extent.extent as i32;
                }
            }
        }

        let (walk, group): (Walk, _) = match operand < tiles.inputs {
            true => (plan.inputs, tiles.inputs()),
            false => (plan.outputs, tiles.outputs()),
        };
        let limits = walk.sides.map(|mask| {
            (0..3).filter(|side| mask >> side & 1 != 0).map(|side| extents[side]).product::<i32>()
        });
        let lanes =
            pack_lanes(group.iter().map(|x| x.bytes).chain([self.accumulator_bytes])) as i32;
        let lanes = if walk.packed != 0 && limits[0] % lanes == 0 { lanes } else { 1 };
        let repeats = operand < tiles.inputs && walk.repeated >> operand & 1 != 0;
        let lane_step = if repeats { 0 } else { bytes as i64 };

        let (steps, paced) = (self.steps[operand], walk.paced as usize);
        let [inner, middle] = walk.spread.map(|spread| spread.extent as i32);
        let mut slots = HashMap::new();
        for start in (0..walk.starts).step_by(lanes as usize) {
            let mut at = [start % inner, start / inner % middle, start / inner / middle];
            let mut slot: i32 = (0..3).map(|d| at[d] * walk.slot_steps[d]).sum();
            let mut address =
                origin + (0..3).map(|d| i64::from(at[d]) * steps.step[d]).sum::<i64>();
            while (0..3).all(|d| at[d] < limits[d]) {
                if lanes > 1 {
                    assert_eq!(slot % lanes, 0, "a misaligned slot");
                    assert!(repeats || address % (lane_step * i64::from(lanes)).min(16) == 0);
                }
                for lane in 0..lanes {
                    let earlier = slots.insert(slot + lane, address + i64::from(lane) * lane_step);
                    assert_eq!(earlier, None, "a slot visited twice");
                }
                at[paced] += walk.pace;
                slot += walk.slot_pace;
                address += steps.pace;
            }
        }
        (slots, number)
    }
}

#[test]
fn every_element_meets_its_output_in_the_row_that_is_its_place_on_the_axis() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..250 {
        let mut extents: Vec<u64> = (0..rng.usize(1..5)).map(|_| rng.u64(2..6)).collect();
        for _ in 0..2 {
            let (dim, room) = (rng.usize(..extents.len()), 5000 / extents.iter().product::<u64>());
            extents[dim] *= rng.u64(1..=room.max(1));
        }
        let mut order: Vec<_> = (0..extents.len()).collect();
        rng.shuffle(&mut order);
        let [input_bytes, output_bytes, accumulator] = [0; 3].map(|_| SIZES[rng.usize(..9)]);
        let output = operand(&mut rng, &extents, &order, output_bytes, false);
        if rng.usize(..3) == 0 {
            rng.shuffle(&mut order);
        }
        let input = operand(&mut rng, &extents, &order, input_bytes, true);
        let nest = nest_of(&extents, &[input, output]);

        // For each output element: its input, and its place on the axis.
        let mut expected = HashMap::new();
        for position in 0..nest.size(0..nest.rank) {
            let address = |x: &Operand| {
                let at = |dim| (position / nest.size(0..dim) % extents[dim]) as i64;
                (0..nest.rank).fold(x.address as i64, |sum, dim| sum + at(dim) * x.strides[dim])
            };
            expected.insert(address(&output), (address(&input), position % extents[0]));
        }

        let case = format!("{accumulator} bytes, {nest:?}");
        let planned = Planned::new(nest, &target(accumulator, rng.u64(1..4)));
        let (plan, launch) = (planned.plan, planned.launch);
        let [columns, rows, panels] = plan.sides.map(|side| side.extent.extent);
        for block in 0..launch.blocks {
            let ((inputs, number), (outputs, _)) = (planned.walk(block, 0), planned.walk(block, 1));
            assert_eq!(inputs.len(), outputs.len(), "{case}");
            for (slot, address) in outputs {
                let place =
                    number * u64::from(rows) + u64::from(slot as u32 / plan.pitch.extent % rows);
                assert_eq!(expected.remove(&address), Some((inputs[&slot], place)), "{case}");
                assert!((slot + 1) * accumulator as i32 <= plan.exchange, "{case}");
            }
        }
        assert!(expected.is_empty(), "{case}");

        assert!(plan.chunks.extent * plan.items as u32 >= rows * panels, "{case}");
        assert!(plan.chunks.extent == 1 || plan.chunks.extent * columns <= launch.threads as u32);
        if plan.axis_tiles > 1 {
            assert!(panels == 1 && columns << plan.radix_log2 <= launch.threads as u32, "{case}");
        }
    }
}

#[test]
fn contiguous_arrays_of_any_shape_fill_their_tiles_and_fit_shared_memory() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let mut extents = [0; 3].map(|_| 2f64.powf(rng.f64() * 12.0) as u64 + 1);
        extents[rng.usize(..3)] *= (1u64 << 28).div_ceil(extents.iter().product());
        let ([length, inner, _], bytes) = (extents.map(|e| e as i64), SIZES[rng.usize(..9)]);
        let mut x = Operand { address: 256, bytes, ..Operand::default() };
        x.strides[..3].copy_from_slice(&[inner, 1, inner * length].map(|s| s * bytes as i64));

        let Planned { plan, launch, .. } =
            Planned::new(nest_of(&extents, &[x, x]), &target(bytes, 132));
        let (threads, items) = block_shape(bytes);
        let filled = extents.iter().product::<u64>() / launch.blocks;
        let case = format!("{extents:?} of {bytes} bytes: {:?}", plan.sides);
        assert!(4 * filled >= (threads * items) as u64, "{case}");
        // The kernel has an accumulator and a flag for each warp besides.
        assert!(launch.shared_bytes + 8 * (bytes + 4) <= 48 << 10, "{case}");
        assert!(plan.sides[COLUMNS].extent.extent >= (inner as u32).min(4), "{case}");
    }
}

#[test]
fn a_small_call_needs_no_clearing_beforehand() {
    for length in [2048, 8192, 100_000, 1 << 22] {
        let mut x = Operand { address: 256, bytes: 4, ..Operand::default() };
        x.strides[0] = 4;
        let launch = Planned::new(nest_of(&[length], &[x, x]), &target(4, 132)).launch;
        assert_eq!(launch.scratch_bytes, 0);
        assert_eq!(launch.blocks == 1, length <= 8192);
    }
}
