//! Remembers each thread's latest tiled plans. Choosing a tile takes several times as long as a
//! launch, and programs repeat their layouts.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use kernsmith_abi::Entry;
use kernsmith_abi::call::MAX_RANK;
use kernsmith_abi::tile::{MAX_TILED_OPERANDS, SECTOR_BYTES};

use super::{Launch, Nest, PlanBlock, Target};

const REMEMBERED_PLANS: usize = 32;
const KEY_WORDS: usize = (MAX_TILED_OPERANDS + 2) * (MAX_RANK + 2) + 8;

/// All that a planner sees.
#[derive(PartialEq)]
struct Key {
    entry: Entry,
    nest: ArrayVec<u64, KEY_WORDS>,
    target: Target,
}

struct Plan {
    key: Key,
    launch: Option<Launch>,
    block: PlanBlock,
}

struct Memo {
    plans: Vec<Plan>,
    /// Picks the plan to forget. At random, so that a cycle of too many layouts still finds some.
    victim: u32,
}

thread_local! {
    static MEMO: RefCell<Memo> = const { RefCell::new(Memo { plans: Vec::new(), victim: 1 }) };
}

/// Returns what `plan` would, and writes the same into `block`, which is empty.
///
/// Addresses in `nest` keep only their alignment. Its dimensions may be rewritten if there is a
/// launch.
#[inline(never)]
pub(super) fn recall(
    entry: Entry,
    nest: &mut Nest,
    target: &Target,
    block: &mut PlanBlock,
    plan: impl FnOnce(&mut Nest, &mut PlanBlock) -> Option<Launch>,
) -> Option<Launch> {
    let sector = SECTOR_BYTES as u64;
    for array in nest.operands.iter_mut().filter(|operand| operand.address != 0) {
        array.address = sector + array.address % sector;
    }
    let key = Key { entry, nest: words(nest), target: *target };
    let remembered = MEMO.try_with(|memo| {
        let memo = memo.borrow();
        let found = memo.plans.iter().find(|plan| plan.key == key)?;
        block.extend(&found.block);
        Some(found.launch)
    });
    if let Ok(Some(launch)) = remembered {
        return launch;
    }

    let launch = plan(nest, block);
    // This fails only while the thread is ending.
    let _ = MEMO.try_with(|memo| memo.borrow_mut().keep(key, launch, block));
    launch
}

impl Memo {
    fn keep(&mut self, key: Key, launch: Option<Launch>, block: &PlanBlock) {
        let mut plan = Plan { key, launch, block: PlanBlock::new() };
        plan.block.extend(block);
        if self.plans.len() < REMEMBERED_PLANS {
            self.plans.reserve_exact(REMEMBERED_PLANS - self.plans.len());
            self.plans.push(plan);
        } else {
            self.victim = self.victim.wrapping_mul(0x9e37_79b1).wrapping_add(1);
            self.plans[(self.victim >> 16) as usize % REMEMBERED_PLANS] = plan;
        }
    }
}

fn words(nest: &Nest) -> ArrayVec<u64, KEY_WORDS> {
    // No remembered plan steps through `per_result`.
    let Nest {
        rank,
        reduced,
        extents,
        inputs,
        operands,
        per_result: _,
        counter,
        first_index,
        first_result,
    } = nest;
    let mut words = ArrayVec::new();
    words.extend([*rank, *reduced, *inputs].map(|count| count as u64));
    words.extend(extents[..*rank].iter().copied());
    let signed = counter[..*rank].iter().chain([first_index, first_result]);
    words.extend(signed.map(|&word| word as u64));
    for operand in operands {
        words.extend([operand.address, operand.bytes as u64]);
        words.extend(operand.strides[..*rank].iter().map(|&stride| stride as u64));
    }
    words
}
