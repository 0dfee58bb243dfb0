//! The sorts on the host: rayon's, over the same codes as the GPU's.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use kernsmith::__private::composite::Composite;
use kernsmith::Result;
use rayon::prelude::*;

use super::call::{Bounds, Offsets, Payload, Problem};
use super::key::{Bits, Coding};

/// Less work than this, in keys, stays on one thread.
const TASK_KEYS: usize = 1 << 13;

/// [`sort`] for one width of key.
pub type Sort = unsafe fn(&Problem, u64);

/// A canonical code above a position. No two are equal, so any sort of them is stable.
type Entry = u128;

/// # Safety
///
/// `problem` describes arrays that `call` has declared, with keys of `sort`'s width.
pub unsafe fn queue(call: &mut Composite<'_, '_>, sort: Sort, problem: Problem) -> Result<()> {
    let entries = match problem.payload {
        Payload::Nothing => 0,
        _ => call.scratch(problem.length.saturating_mul(size_of::<Entry>()), 0)?,
    };
    // SAFETY: the caller's promise, and the scratch is the call's.
    unsafe { call.run_on_host(move || sort(&problem, entries)) }
}

/// # Safety
///
/// This runs as the problem's job. With a payload, `entries` has room for one for each key.
pub unsafe fn sort<B: Bits>(problem: &Problem, entries: u64) {
    let &Problem { ref coding, length, segments, payload, .. } = problem;
    let starts = match problem.bounds {
        Bounds::Rows { length } => Some(Starts::Every(length)),
        // SAFETY: the caller's promise.
        Bounds::Offsets(offsets) => unsafe { Starts::checked(&offsets, segments, length) },
    };
    // With bad offsets nothing is sorted, but the outputs are still initialised.
    let (starts, segments) = starts.map_or((Starts::Every(0), 0), |starts| (starts, segments));
    let covered = starts.of(0)..starts.of(segments);
    // SAFETY: the caller's promise.
    let keys: &[B] = unsafe { elements(problem.keys, length) };

    if payload == Payload::Nothing {
        // SAFETY: without a payload, the keys are the output.
        let codes =
            unsafe { initialise(problem.sorted_keys, length, |at| coding.encode(keys[at])) };
        starts.for_each(0..segments, &mut codes[covered], &|start, codes| {
            sort_slice(codes);
            restore_ties(coding, &keys[start..][..codes.len()], codes);
        });
        codes.par_iter_mut().with_min_len(TASK_KEYS).for_each(|code| *code = coding.decode(*code));
        return;
    }

    let in_segment = payload == Payload::PositionInSegment;
    // SAFETY: the caller's promise.
    let entries =
        unsafe { initialise(entries, length, |at| if in_segment { 0 } else { at as Entry }) };
    starts.for_each(0..segments, &mut entries[covered], &|start, entries| {
        let positions = if in_segment { 0.. } else { start as Entry.. };
        for ((entry, &key), position) in entries.iter_mut().zip(&keys[start..]).zip(positions) {
            *entry = Entry::from(coding.canonical(coding.encode(key))) << 64 | position;
        }
        sort_slice(entries);
    });
    let position = |at: usize| entries[at] as u64 as usize;
    // SAFETY: values come with both outputs, and positions with one of `i64`.
    unsafe {
        if problem.sorted_keys != 0 {
            initialise(problem.sorted_keys, length, |at| keys[position(at)]);
        }
        if let Payload::Value { address, bytes } = payload {
            let values = elements::<MaybeUninit<u8>>(address, length * bytes);
            let sorted = elements_mut::<u8>(problem.sorted_payload, length * bytes);
            sorted.par_chunks_exact_mut(bytes).with_min_len(TASK_KEYS).enumerate().for_each(
                |(at, value)| {
                    value.copy_from_slice(&values[position(at) * bytes..][..bytes]);
                },
            );
        } else {
            initialise(problem.sorted_payload, length, |at| position(at) as i64);
        }
    }
}

fn sort_slice<T: Ord + Send>(items: &mut [T]) {
    if items.len() <= TASK_KEYS { items.sort_unstable() } else { items.par_sort_unstable() }
}

/// Puts the zeros, and the NaNs, among the sorted `codes` back in their order in `keys`.
fn restore_ties<B: Bits>(coding: &Coding, keys: &[B], codes: &mut [B]) {
    for tie in coding.ties().into_iter().flatten() {
        let begin = codes.partition_point(|&code| coding.canonical(code) < tie);
        let end = codes.partition_point(|&code| coding.canonical(code) <= tie);
        let run = &mut codes[begin..end];
        if run.first() != run.last() {
            let in_order = keys.iter().map(|&key| coding.encode(key));
            let tied = in_order.filter(|&code| coding.canonical(code) == tie);
            run.iter_mut().zip(tied).for_each(|(slot, code)| *slot = code);
        }
    }
}

/// Where each segment starts, and where the last ends.
enum Starts<'a> {
    Every(usize),
    Narrow(&'a [i32]),
    Wide(&'a [i64]),
}

impl Starts<'_> {
    /// The offsets if they are valid. If not, reports the first that is wrong.
    ///
    /// # Safety
    ///
    /// This runs in a job of the call that declared `offsets`, which has `segments + 1` elements.
    unsafe fn checked(offsets: &Offsets, segments: usize, length: usize) -> Option<Self> {
        // SAFETY: the caller's promise.
        let starts = unsafe {
            match offsets.element_bytes {
                4 => Self::Narrow(elements(offsets.address, segments + 1)),
                _ => Self::Wide(elements(offsets.address, segments + 1)),
            }
        };
        // A negative offset reads as larger than any length.
        let is_wrong =
            |&k: &usize| starts.of(k) > length || starts.of(k) < starts.of(k.saturating_sub(1));
        let Some(position) =
            (0..segments + 1).into_par_iter().with_min_len(TASK_KEYS).find_first(is_wrong)
        else {
            return Some(starts);
        };
        // SAFETY: the caller's promise.
        unsafe { offsets.faults.report_offsets(position) };
        None
    }

    fn of(&self, segment: usize) -> usize {
        match self {
            Self::Every(length) => segment * length,
            Self::Narrow(offsets) => offsets[segment] as usize,
            Self::Wide(offsets) => offsets[segment] as usize,
        }
    }

    /// Calls `visit` with the start and the items of each of `segments`, which `items` spans.
    fn for_each<T: Send>(
        &self,
        segments: Range<usize>,
        items: &mut [T],
        visit: &(impl Fn(usize, &mut [T]) + Sync),
    ) {
        let base = self.of(segments.start);
        if segments.len() < 2 || items.len() + segments.len() <= TASK_KEYS {
            for (start, end) in segments.map(|k| (self.of(k), self.of(k + 1))) {
                visit(start, &mut items[start - base..end - base]);
            }
        } else {
            let middle = segments.start.midpoint(segments.end);
            let (left, right) = items.split_at_mut(self.of(middle) - base);
            rayon::join(
                || self.for_each(segments.start..middle, left, visit),
                || self.for_each(middle..segments.end, right, visit),
            );
        }
    }
}

/// # Safety
///
/// `address` holds `count` elements that nothing writes during `'a`. It may be anything if none.
unsafe fn elements<'a, T>(address: u64, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(address as *const T, count) } }
}

/// # Safety
///
/// `address` has room for `count` elements that nothing else uses during `'a`.
unsafe fn elements_mut<'a, T>(address: u64, count: usize) -> &'a mut [MaybeUninit<T>] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(address as *mut _, count) }
}

/// # Safety
///
/// As for [`elements_mut`].
unsafe fn initialise<'a, T: Send>(
    address: u64,
    count: usize,
    element: impl Fn(usize) -> T + Sync,
) -> &'a mut [T] {
    // SAFETY: the caller's promise.
    let slots = unsafe { elements_mut(address, count) };
    slots
        .par_iter_mut()
        .with_min_len(TASK_KEYS)
        .enumerate()
        .for_each(|(at, slot)| _ = slot.write(element(at)));
    // SAFETY: every slot has been written.
    unsafe { slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), count) }
}
