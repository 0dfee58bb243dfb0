//! Runs compilers in parallel, within cargo's limit on jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock, mpsc};
use std::thread;

use jobserver::{Acquired, Client};

use crate::settings::variable;

static CLIENT: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: cargo passes its jobserver's descriptors to build scripts and to rustc, and neither
    // closes them. Where the variable outlived them, the check for a pipe refuses them.
    unsafe { Client::from_env_ext(true) }.client.ok()
});

/// How many jobs cargo runs at once. It tells only build scripts.
pub(crate) fn limit() -> usize {
    let told = variable("NUM_JOBS").and_then(|jobs| jobs.parse().ok());
    told.or_else(|| thread::available_parallelism().ok().map(usize::from)).unwrap_or(1)
}

/// Maps `run` over `tasks`. Each is given as many jobs as are free, from one to its `width`.
pub(crate) fn map<T: Sync, R: Send + Sync>(
    tasks: &[T],
    width: impl Fn(&T) -> usize + Sync,
    run: impl Fn(&T, usize) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = tasks.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let claim = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        tasks.get(index).map(|task| (index, spare_jobs(width(task) - 1)))
    };
    let work = |mut claimed: Option<(usize, Vec<Acquired>)>| {
        while let Some((index, spare)) = claimed {
            results[index].get_or_init(|| run(&tasks[index], 1 + spare.len()));
            drop(spare);
            claimed = claim();
        }
    };

    // This thread holds the process's own job, so progress never depends on getting another.
    let first = claim();
    let (sender, jobs) = mpsc::channel();
    let requests = CLIENT
        .clone()
        .filter(|_| tasks.len() > 1)
        .and_then(|client| client.into_helper_thread(move |job| drop(sender.send(job))).ok());
    thread::scope(|scope| {
        if let Some(requests) = &requests {
            (1..tasks.len()).for_each(|_| requests.request_token());
            scope.spawn(|| {
                for job in jobs.into_iter().flatten() {
                    scope.spawn(|| {
                        work(claim());
                        drop(job);
                    });
                }
            });
        }
        work(first);
        drop(requests);
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

fn spare_jobs(wanted: usize) -> Vec<Acquired> {
    (0..wanted).map_while(|_| CLIENT.as_ref()?.try_acquire().ok()?).collect()
}
