//! A steady-state `into` call allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kernsmith::{Array, Graph, Result, Stream};

use crate::kernels::{add, gather, sum};
use crate::support::turn;

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How often this thread allocates in each call, once the first few have warmed everything up.
fn allocations_per_call(mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    const WARM_UP: usize = 10;
    const CALLS: usize = 20;
    let (stream, mut total) = (Stream::current()?, 0);
    for round in 0..WARM_UP + CALLS {
        let before = ALLOCATIONS.get();
        call()?;
        if round >= WARM_UP {
            total += ALLOCATIONS.get() - before;
        }
        // A host stream's queue grows with its backlog.
        stream.synchronize()?;
    }
    Ok(total as f64 / CALLS as f64)
}

#[test]
fn steady_state_calls_do_not_allocate() -> Result<()> {
    let _turn = turn()?;
    let (x, large) = (Array::full([32, 64], 1u32)?, Array::full([200_000], 1u32)?);
    let (mut z, mut total) = (Array::<u32>::zeros([32, 64])?, Array::<u32>::zeros([])?);
    let (graph, _) = Graph::capture(|| add(&x, 1))?;

    let counts = [
        ("contiguous", allocations_per_call(|| add::into(&x, &x, &mut z))?),
        ("strided", allocations_per_call(|| add::into(x.t(), 1, z.view_mut().t()))?),
        ("checked", allocations_per_call(|| gather::into(&x, 3, &mut z))?),
        ("sum", allocations_per_call(|| sum::into(&x, .., &mut total))?),
        ("split sum", allocations_per_call(|| sum::into(&large, .., &mut total))?),
        ("fill", allocations_per_call(|| z.fill(2))?),
        ("graph", allocations_per_call(|| graph.launch())?),
    ];
    assert!(counts.iter().all(|(_, count)| *count == 0.0), "{counts:?}");
    // The one allocation of a new array is its handle.
    assert_eq!(allocations_per_call(|| add(&x, &x).map(drop))?, 1.0);
    Ok(())
}
