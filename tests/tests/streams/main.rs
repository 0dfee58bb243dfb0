//! Streams, threads and lifetime. Each test takes its [`support::turn`], so one runs at a time.

mod allocations;
mod callbacks;
mod current;
mod faults;
mod graphs;
mod kernels;
mod memory;
mod model;
mod ordering;
mod pinned;
mod processes;
mod support;
mod threads;
mod transfers;
