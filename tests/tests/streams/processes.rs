//! The ends of threads and processes, forks, and a lost GPU.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use kernsmith::{Array, Device, Error, Graph, Result, Stream, StreamGuard, elementwise};
use kernsmith_tests::child;

use crate::kernels::{add, sum};
use crate::support::{assert_all, delay};

static TOTAL_AT_EXIT: AtomicU32 = AtomicU32::new(0);

/// Calls kernels from its destructor.
struct Leftovers {
    array: Array<u32>,
    stream: Stream,
    _guard: StreamGuard,
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        let doubled = self.stream.scope(|| add(&self.array, &self.array)).unwrap();
        TOTAL_AT_EXIT.fetch_add(sum(&doubled, ..).unwrap().item().unwrap(), Ordering::Relaxed);
    }
}

thread_local! {
    static EARLY: RefCell<Option<Leftovers>> = const { RefCell::new(None) };
    static LATE: RefCell<Option<Leftovers>> = const { RefCell::new(None) };
}

/// One thread-local is registered before the library's and one after, so that in either order of
/// destruction one of them outlives it.
fn leave_leftovers() -> Result<()> {
    EARLY.set(None);
    for slot in [&EARLY, &LATE] {
        let stream = Stream::new()?;
        delay(&stream)?;
        slot.set(Some(Leftovers { _guard: stream.enter(), array: Array::full([10], 1)?, stream }));
    }
    Ok(())
}

#[test]
fn thread_locals_may_hold_and_use_arrays_to_the_very_end() -> Result<()> {
    child::run(|| {
        thread::spawn(leave_leftovers).join().unwrap()?;
        assert_eq!(TOTAL_AT_EXIT.load(Ordering::Relaxed), 40);
        leave_leftovers()?;
        // As when `main` returns, this thread's destructors run inside `exit`.
        child::exit()
    })
}

#[cfg(unix)]
#[test]
fn a_fork_gets_errors_and_its_parent_goes_on() -> Result<()> {
    child::run(|| {
        let (stream, x) = (Stream::new()?, Array::full([10], 1u32)?);
        delay(&stream)?;
        let pending = stream.scope(|| add(&x, 1))?;
        // SAFETY: the child only calls the library under test, and leaves by `_exit`.
        let (child, mut status) = (unsafe { libc::fork() }, -1);
        if child == 0 {
            // SAFETY: this only sets a timer, which turns a hang into a failure.
            unsafe { libc::alarm(20) };
            let errors = [add(&x, 1).err(), pending.to_vec().err(), stream.synchronize().err()];
            let all_refused =
                errors.iter().all(|error| matches!(error, Some(Error::Forked { .. })));
            drop((stream, x, pending));
            // SAFETY: ends the child without running the parent's exit handlers.
            unsafe { libc::_exit(i32::from(!all_refused)) };
        }
        // SAFETY: the pointer is to a local.
        assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
        assert_eq!(status, 0, "256 means that a call was not refused, and 14 that one hung");
        assert_all(&add(&pending, 1)?, 3);
        Ok(())
    })
}

#[elementwise(
    "u32 x -> u32 z",
    "
#ifdef __CUDACC__
    __trap();
#endif
    z = x"
)]
fn trap();

#[test]
#[ignore = "needs a GPU"]
fn after_a_trap_every_call_names_the_fault_and_nothing_aborts() -> Result<()> {
    child::run(|| {
        let stream = Stream::on(&Device::cuda(0)?)?;
        let _guard = stream.enter();
        let x = Array::full([10], 1u32)?;
        let (graph, _) = Graph::capture(|| add(&x, 1))?;
        let spoilt = trap(&x)?;
        let errors = [
            stream.synchronize().err(),
            spoilt.to_vec().err(),
            add(&x, 1).and_then(|sum| sum.to_vec()).err(),
            graph.launch().and_then(|()| stream.synchronize()).err(),
        ];
        for error in errors {
            let message = error.expect("a call succeeded on a lost GPU").to_string();
            assert!(
                message.contains("CUDA_ERROR_") && message.contains("has faulted"),
                "{message}"
            );
        }
        Ok(())
    })
}
