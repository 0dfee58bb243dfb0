//! A filter on the host, in rounds: tasks pack their tiles into slots, and then move them into place.

use kernsmith_abi::HostEntry;
use kernsmith_abi::filter::FilterPlan;

use crate::kernel::Variant;
use crate::kernel::call::ArgBlock;
use crate::plan::filter::Results;
use crate::plan::{Nest, PlanBlock};
use crate::{Result, host};

pub(super) fn scratch_bytes(plan: &FilterPlan) -> usize {
    (plan.slots * plan.slot_bytes) as usize
}

pub(super) struct Job {
    entry: HostEntry,
    args: Vec<u64>,
    plan: Vec<u64>,
    head: FilterPlan,
    size: i64,
    capacity: i64,
    results: Vec<Target>,
    count: u64,
}

struct Target {
    address: u64,
    step: i64,
    bytes: usize,
}

impl Job {
    pub fn new(
        variant: &Variant,
        args: &ArgBlock,
        plan: &PlanBlock,
        head: FilterPlan,
        nest: &Nest,
        results: &Results<'_>,
    ) -> Result<Self> {
        let targets = nest.outputs().iter().zip(results.steps);
        Ok(Self {
            entry: variant.host_entry()?,
            args: args.words().to_vec(),
            plan: plan.words().to_vec(),
            head,
            size: nest.size(0..nest.rank) as i64,
            capacity: results.capacity as i64,
            results: targets
                .map(|(it, &step)| Target { address: it.address, step, bytes: it.bytes })
                .collect(),
            count: nest.outputs()[results.steps.len()].address,
        })
    }

    /// # Safety
    ///
    /// The call's arrays and its scratch are this job's to use.
    pub unsafe fn run(&self) {
        let FilterPlan { tile, slots, .. } = self.head;
        let (mut total, mut starts) = (0, Vec::new());
        for first in (0..self.size).step_by((tile * slots) as usize) {
            let tiles = ((self.size - first - 1) / tile + 1).min(slots) as usize;
            host::parallel_for(tiles, |slot| {
                let begin = first + slot as i64 * tile;
                let (args, plan) = (self.args.as_ptr().cast(), self.plan.as_ptr().cast());
                // SAFETY: the caller's promise; the tiles of a round have a slot each.
                unsafe { (self.entry)(0, args, plan, begin, self.size.min(begin + tile)) };
            });
            starts.clear();
            starts.push(total);
            for slot in 0..tiles {
                // SAFETY: each slot starts with the count that its task has written.
                total += unsafe { self.slot(slot).cast::<i64>().read() };
                starts.push(total);
            }
            host::parallel_for(tiles, |slot| {
                let [start, end] = [slot, slot + 1].map(|at| starts[at].min(self.capacity));
                // SAFETY: the slot holds at least so many elements, and the ranges are disjoint.
                unsafe { self.place(slot, start, (end - start) as usize) };
            });
        }
        // SAFETY: the caller's promise.
        unsafe { (self.count as *mut i64).write(total) };
    }

    fn slot(&self, slot: usize) -> *const u8 {
        (self.head.scratch + slot as u64 * self.head.slot_bytes as u64) as *const u8
    }

    /// # Safety
    ///
    /// The slot holds `len` elements, and no other thread writes as many from `start`.
    unsafe fn place(&self, slot: usize, start: i64, len: usize) {
        let mut from = self.slot(slot).wrapping_add(size_of::<i64>());
        for &Target { address, step, bytes } in &self.results {
            let (runs, run) =
                if step == bytes as i64 { (len.min(1), len * bytes) } else { (len, bytes) };
            for k in 0..runs {
                let to = address.wrapping_add_signed((start + k as i64) * step) as *mut u8;
                // SAFETY: the caller's promise.
                unsafe { to.copy_from_nonoverlapping(from.add(k * bytes), run) };
            }
            from = from.wrapping_add(self.head.tile as usize * bytes);
        }
    }
}
