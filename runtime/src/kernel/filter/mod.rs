//! A call of a `#[kernel]` that returns an `Option`.
//!
//! Its last result is the count. The kernel is given the results as arrays of the loop's shape that
//! do not move, and their real steps in its plan.

mod host;

use arrayvec::ArrayVec;
use kernsmith_abi::Role;
use kernsmith_abi::filter::FilterPlan;
use kernsmith_abi::tuning::filter::MAX_WASTE;
use smallvec::SmallVec;

use super::arg::{ArrayRef, Kind};
use super::call::{ArgBlock, Axis};
use super::{Allocated, Arg, Call, Explanation, Variant, copy};
use crate::array::RawView;
use crate::fault::FaultSource;
use crate::layout::{Layout, MAX_RANK};
use crate::memory::Storage;
use crate::plan::filter::Results;
use crate::plan::host::Pass;
use crate::plan::{self, Nest, PlanBlock};
use crate::stream::{current, submit};
use crate::{Array, Error, Result};

type List<T> = SmallVec<[T; 8]>;

/// Queues `variant` on the current stream. If the results are to be allocated, waits for their size.
///
/// # Safety
///
/// `variant` is a filter's, `args` match its parameters in order and type, and its code is sound for
/// them. Either all of its results are to be allocated, or none is.
pub unsafe fn filter(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { filter_as(variant.info.kernel.fault_source(), variant, args, over) }
}

/// As [`filter()`], with errors in the name of `source`.
///
/// # Safety
///
/// As for [`filter()`].
pub unsafe fn filter_as(
    source: &'static FaultSource,
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<()> {
    let filter = Filter::new(source, variant, args, over)?;
    let given = args[filter.first_result..=filter.count].iter().map(|arg| match &arg.0 {
        Kind::Array(array) => Some(*array),
        _ => None,
    });
    // SAFETY: the caller's promise.
    unsafe {
        match given.collect::<Option<List<_>>>() {
            Some(results) => filter.queue(args, &results),
            None => filter.allocate(args),
        }
    }
}

/// Says what [`filter()`] would do, and does nothing.
///
/// # Safety
///
/// As for [`filter()`].
pub unsafe fn explain_filter(
    variant: &'static Variant,
    args: &mut [Arg<'_>],
    over: Option<&[usize]>,
) -> Result<Explanation> {
    let filter = Filter::new(variant.info.kernel.fault_source(), variant, args, over)?;
    let call = Call::new(variant, args)?;
    submit(call.name(), |submission| {
        if filter.layout.is_empty() {
            return Ok(Explanation::nothing(call.name()));
        }
        let (nest, mut plan) = (filter.nest(&call), PlanBlock::new());
        let steps = vec![0; filter.count - filter.first_result];
        let results = Results { steps: &steps, capacity: filter.layout.len() };
        let explanation = Explanation::of_nest(call.name(), &nest);
        Ok(match submission.gpu() {
            Some(gpu) => {
                let target = variant.target(gpu);
                explanation.on_gpu(&plan::filter::gpu(&nest, &results, true, &target, &mut plan))
            }
            None => {
                let head = plan::filter::host(&nest, &results, call.traits(), &mut plan);
                let tasks = filter.layout.len() as u64;
                let pass = Pass { schedule: 0, tasks, grain: head.tile as u64 };
                explanation.in_passes("host filter", &[pass], host::scratch_bytes(&head))
            }
        })
    })
}

struct Filter {
    source: &'static FaultSource,
    variant: &'static Variant,
    /// The loop's.
    layout: Layout,
    /// The same shape, with no strides.
    still: Layout,
    /// The positions of these among the parameters.
    first_result: usize,
    count: usize,
}

impl Filter {
    fn new(
        source: &'static FaultSource,
        variant: &'static Variant,
        args: &mut [Arg<'_>],
        over: Option<&[usize]>,
    ) -> Result<Self> {
        let params = variant.kernel().params;
        let first_result = params.iter().position(|param| param.is_result()).unwrap_or(0);
        let count = params.iter().rposition(|param| param.is_result()).unwrap_or(0);

        // The results have no say in the loop's shape.
        let mut others: List<_> = args.iter_mut().map(Arg::reborrow).collect();
        others[first_result..=count].fill_with(|| Arg(Kind::InPlace));
        let call = Call::new(variant, &mut others)?.on_behalf_of(source);
        let layout = call.broadcast(&[Role::Input, Role::Output], over)?;
        call.check_outputs(layout.shape())?;
        let still = Layout::SCALAR.broadcast(source.kernel, layout.shape())?;
        Ok(Self { source, variant, layout, still, first_result, count })
    }

    fn nest(&self, call: &Call<'_, '_>) -> Nest {
        let (shape, mut nest) = (self.layout.shape(), Nest::new());
        let moving = (0..shape.len()).rev().filter(|&axis| shape[axis] != 1);
        let axes: ArrayVec<_, MAX_RANK> =
            moving.map(|axis| Axis { of_loop: axis, of_outputs: Some(axis) }).collect();
        call.fill_nest(&mut nest, shape, &axes, &self.still);
        nest.merge();
        nest.rank = nest.rank.max(1);
        nest
    }

    /// The least length of `results`, which end with the count.
    fn capacity(&self, results: &[ArrayRef<'_>]) -> Result<usize> {
        let (operation, params) = (self.source.kernel, self.variant.kernel().params);
        for (at, result) in (self.first_result..).zip(results) {
            let (expected, found) = (usize::from(at != self.count), result.layout.rank());
            if found != expected {
                let parameter = params[at].name;
                return Err(Error::RankMismatch { operation, parameter, expected, found });
            }
        }
        let kept = &results[..results.len() - 1];
        let capacity = kept.first().map_or(0, |first| first.layout.len());
        match kept.iter().position(|result| result.layout.len() != capacity) {
            Some(at) => Err(Error::OutputShape {
                operation,
                parameter: params[self.first_result + at].name,
                found: kept[at].layout.shape().to_vec(),
                expected: vec![capacity],
            }),
            None => Ok(capacity),
        }
    }

    /// # Safety
    ///
    /// As for [`filter()`]. `results` take the place of those in `args`, and may be written.
    unsafe fn queue(&self, args: &mut [Arg<'_>], results: &[ArrayRef<'_>]) -> Result<()> {
        let capacity = self.capacity(results)?;
        let (kept, count) = (&results[..results.len() - 1], results[results.len() - 1]);
        let step = |it: &ArrayRef<'_>| {
            (it.layout.strides()[0] as i64).wrapping_mul(it.element_bytes as i64)
        };
        let steps: List<_> = kept.iter().map(step).collect();

        let mut args: List<_> = args.iter_mut().map(Arg::reborrow).collect();
        for (arg, &result) in args[self.first_result..].iter_mut().zip(results) {
            *arg = Arg(Kind::Array(ArrayRef { layout: &self.still, ..result }));
        }
        let mut call = Call::new(self.variant, &mut args)?.on_behalf_of(self.source);
        submit(call.name(), |submission| {
            call.declare(submission, &self.layout)?;
            // The call has declared only their first elements.
            kept.iter().for_each(|result| submission.produce(result.storage, || result.region()));
            if self.layout.is_empty() {
                submission.produce(count.storage, || count.region());
                // SAFETY: these are the bytes of the count, which was declared.
                return unsafe { submission.memset(count.address, 0, size_of::<i64>()) };
            }
            let (nest, results) = (self.nest(&call), Results { steps: &steps, capacity });
            let (mut args, mut plan) = (ArgBlock::new(), PlanBlock::new());
            call.encode(submission, &nest, &self.layout, self.layout.len(), &mut args)?;
            let Some(gpu) = submission.gpu() else {
                let head = plan::filter::host(&nest, &results, call.traits(), &mut plan);
                let scratch = submission.scratch(host::scratch_bytes(&head))?;
                plan.first_mut::<FilterPlan>().scratch = scratch;
                let head = FilterPlan { scratch, ..head };
                let job = host::Job::new(self.variant, &args, &plan, head, &nest, &results)?;
                // SAFETY: the caller's promise; the job touches the declared arrays and its scratch.
                return unsafe { submission.run_on_host(move || job.run()) };
            };
            let target = self.variant.target(gpu);
            let launch = plan::filter::gpu(&nest, &results, call.is_dense(), &target, &mut plan);
            if launch.scratch_bytes > 0 {
                let states = submission.scratch(launch.scratch_bytes)?;
                plan.first_mut::<FilterPlan>().scratch = states;
                // SAFETY: those are the bytes that were just provided.
                unsafe { submission.memset(states, 0, launch.scratch_bytes) }?;
            }
            // SAFETY: the caller's promise; the plan covers the declared arrays and no more.
            unsafe { self.variant.launch(submission, gpu, &launch, &args, &plan) }
        })
    }

    /// Makes room for every element, or else counts first, if the body can run twice.
    ///
    /// # Safety
    ///
    /// As for [`filter()`].
    unsafe fn allocate(&self, args: &mut [Arg<'_>]) -> Result<()> {
        let operation = self.source.kernel;
        current::forbid_capture(operation, "waiting for the size of a result")?;
        let sizes = args[self.first_result..self.count].iter().map(|arg| match arg.0 {
            Kind::Allocate { element_bytes, .. } => element_bytes,
            _ => unreachable!("all results are allocated, or none is"),
        });
        let sizes: List<_> = sizes.collect();
        let room_for = |len| sizes.iter().map(|&bytes| Room::new(operation, len, bytes)).collect();
        let mut run = |rooms: &List<Room>| {
            // SAFETY: the call writes the count before it is read. The rest is the caller's promise.
            unsafe {
                let count = Array::<i64>::unfilled(operation, &[])?;
                let RawView { storage, address, element_bytes, .. } = count.raw();
                let last = ArrayRef { storage, address, layout: &Layout::SCALAR, element_bytes };
                self.queue(args, &List::from_iter(rooms.iter().map(Room::array).chain([last])))?;
                count.item().map(|count| count as usize)
            }
        };

        let is_pure = self.count + 1 == self.variant.kernel().params.len();
        let rooms = match room_for(self.layout.len()) {
            Err(Error::OutOfMemory { .. } | Error::ShapeOverflow { .. }) if is_pure => {
                room_for(run(&room_for(0)?)?)?
            }
            rooms => rooms?,
        };
        let count = run(&rooms)?;
        for (arg, room) in args[self.first_result..].iter_mut().zip(rooms) {
            if let Kind::Allocate { slot, .. } = &mut arg.0 {
                **slot = room.shrunk(operation, count)?;
            }
        }
        Ok(())
    }
}

/// New memory for one result.
struct Room {
    storage: Storage,
    layout: Layout,
    element_bytes: usize,
}

impl Room {
    fn new(operation: &'static str, len: usize, element_bytes: usize) -> Result<Self> {
        let layout = Layout::contiguous(operation, &[len])?;
        let bytes = layout.bytes(operation, element_bytes)?;
        let storage = submit(operation, |submission| submission.allocate(bytes))?;
        Ok(Self { storage, layout, element_bytes })
    }

    fn array(&self) -> ArrayRef<'_> {
        let Self { storage, layout, element_bytes } = self;
        ArrayRef { storage, address: storage.address(), layout, element_bytes: *element_bytes }
    }

    /// Its first `len` elements.
    fn shrunk(mut self, operation: &'static str, len: usize) -> Result<Allocated> {
        let room = self.layout.len();
        self.layout = Layout::contiguous(operation, &[len.min(room)])?;
        if len < room / MAX_WASTE {
            let less = Self::new(operation, len, self.element_bytes)?;
            let ArrayRef { storage, address, element_bytes, .. } = less.array();
            let to = RawView { storage, address, layout: less.layout, element_bytes };
            // SAFETY: the same elements, into memory that is ours alone.
            unsafe { copy::assign(operation, Arg(Kind::Array(self.array())), to) }?;
            self = less;
        }
        Ok(Allocated(Some((self.storage, self.layout))))
    }
}
