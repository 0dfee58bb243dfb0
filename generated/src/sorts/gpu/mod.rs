//! The sorts on a GPU. `ks/sort/sort.cuh` is the place to start reading the device code.

mod job;
mod kernels;
mod plan;

use kernsmith::__private::composite::Composite;
use kernsmith::Result;
use kernsmith_abi::tuning::sort::FEW_ITEMS;

use super::call::{Bounds, Offsets, Payload, Problem};
pub use job::{Gather, Job};
pub use kernels::{Kernels, Widths, for_key, preload, variant};
use plan::{CONTROL_BYTES, Radix, Scratch, Short};

/// # Safety
///
/// `problem` describes arrays that `call` has declared, with keys of `kernels`' width.
pub unsafe fn queue(
    call: &mut Composite<'_, '_>,
    kernels: &Kernels,
    multiprocessors: usize,
    problem: &Problem,
) -> Result<()> {
    let (length, key_bytes) = (problem.length, kernels.key_bytes);
    let mut job = describe(problem);
    let (value_bytes, mut gather) = carry_payload(problem, &mut job);
    let (first, launch, radix) = match plan::tiny(problem) {
        Some(launch) => (kernels.sort_tiny, launch, None),
        None => {
            let Short { launch, items, work_per_block, long_segments } =
                Short::new(problem, multiprocessors);
            job.work_per_block = work_per_block as i64;
            let radix = (long_segments > 0).then_some(Radix {
                multiprocessors,
                length,
                long_segments,
                key_bytes,
                value_bytes,
            });
            (if items == FEW_ITEMS { kernels.sort_few } else { kernels.sort_many }, launch, radix)
        }
    };

    // Laid out twice: from zero to learn its size, then where it is.
    let mut lay_out = |start: u64| {
        let mut scratch = Scratch { end: start };
        if let Some(radix) = &radix {
            radix.prepare(&mut job, &mut scratch);
        }
        if let Some(gather) = &mut gather {
            gather.positions = scratch.reserve(length * size_of::<u64>());
            job.sorted_values = gather.positions;
        }
        scratch.end as usize
    };
    if let bytes @ 1.. = lay_out(0) {
        lay_out(call.scratch(bytes, if radix.is_some() { CONTROL_BYTES } else { 0 })?);
    }

    // SAFETY: the caller's promise; the scratch is the call's, and each launch is its kernel's.
    unsafe {
        call.launch(first, launch, &job)?;
        if let Some(radix) = radix {
            call.launch(kernels.count_digits, radix.histogram(), &job)?;
            let (kernel, launch) = (kernels.radix_passes[value_bytes / 4], radix.pass());
            for pass in 0..key_bytes as u8 {
                call.launch(kernel, launch, &Job { pass, ..job })?;
            }
        }
        if let Some(gather) = gather {
            let in_words =
                (gather.values | gather.sorted_values | gather.value_bytes).is_multiple_of(4);
            let kernel = if in_words { kernels.gather_words } else { kernels.gather_bytes };
            call.launch(kernel, plan::strided(length, multiprocessors), &gather)?;
        }
    }
    Ok(())
}

fn with_offsets(Offsets { address, element_bytes, faults }: Offsets) -> Job {
    Job { offsets: address, offset_bytes: element_bytes as u8, faults, ..Job::default() }
}

fn describe(problem: &Problem) -> Job {
    let bounds = match problem.bounds {
        Bounds::Rows { length } => Job { row_length: length as i64, ..Job::default() },
        Bounds::Offsets(offsets) => with_offsets(offsets),
    };
    Job {
        coding: problem.coding,
        length: problem.length as i64,
        segments: problem.segments as i64,
        keys: problem.keys,
        sorted_keys: problem.sorted_keys,
        sorted_values: problem.sorted_payload,
        ..bounds
    }
}

/// Returns the bytes that travel with each key. Values that are not one aligned word stay behind
/// while their positions travel, and are then gathered.
fn carry_payload(problem: &Problem, job: &mut Job) -> (usize, Option<Gather>) {
    let position_bytes = if u32::try_from(problem.length).is_ok() { 4 } else { 8 };
    match problem.payload {
        Payload::Nothing => (0, None),
        Payload::PositionInSegment => {
            job.positions_in_segment = 1;
            (position_bytes, None)
        }
        Payload::Value { address, bytes: bytes @ (4 | 8) }
            if (address | job.sorted_values).is_multiple_of(bytes as u64) =>
        {
            (job.values, job.value_bytes) = (address, bytes as u8);
            (bytes, None)
        }
        Payload::Value { address, bytes } => {
            let (sorted_values, length) = (job.sorted_values, problem.length as u64);
            let value_bytes = bytes as u64;
            (
                position_bytes,
                Some(Gather { values: address, sorted_values, positions: 0, length, value_bytes }),
            )
        }
    }
}
