//! Memory, from an array's handle down to the driver.
//!
//! A [`Storage`] owns a block. When dropped, the block goes to the [`Cache`] of the stream that
//! used it last, or back to the device's [`Pool`] in that stream's order. If several streams are
//! still using it, it waits in [`Limbo`], or on the host is freed by the last of them. No path
//! blocks, or makes one stream wait for another.

mod block;
mod cache;
mod limbo;
mod pinned;
mod pool;
mod storage;

pub(crate) use cache::Cache;
pub(crate) use limbo::{Limbo, Work};
pub(crate) use pinned::{HostBlock, PinnedPool};
pub use pool::MemoryUsage;
pub(crate) use pool::Pool;
pub(crate) use storage::{Storage, Tracked};
