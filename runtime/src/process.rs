//! The two places where no device may be touched: a `host_fn`, and the child of a `fork`.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

static FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Fails where `operation` may not touch a device.
#[inline]
pub(crate) fn check(operation: &'static str) -> Result<()> {
    if is_forked() {
        Err(Error::Forked { operation })
    } else if in_callback() {
        Err(Error::InHostFn { operation })
    } else {
        Ok(())
    }
}

/// A child has its parent's locks and handles, but none of its threads: it must leak what it drops.
#[inline]
pub(crate) fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

/// Called before the first thread or driver handle is made.
pub(crate) fn watch_for_fork() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            FORKED.store(true, Ordering::Relaxed);
        }
        static WATCHING: std::sync::Once = std::sync::Once::new();
        // SAFETY: the handler only stores to an atomic, which a child may do.
        WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    }
}

#[inline]
pub(crate) fn in_callback() -> bool {
    IN_CALLBACK.get()
}

pub(crate) fn set_in_callback(inside: bool) {
    IN_CALLBACK.set(inside);
}

/// Locks regardless of poison: users' code never runs under our locks.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
