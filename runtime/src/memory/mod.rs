//! Memory, from an array's handle down to the driver.
//!
//! A [`Storage`] owns a block. When dropped, the block goes to the cache of the stream that
//! used it last, or back to the device's pool in that stream's order. If several streams are
//! still using it, it waits in limbo, or on the host is freed by the last of them. No path
//! blocks, or makes one stream wait for another.

mod limbo;
mod pinned;
mod pool;
mod resources;
mod storage;

pub(crate) use pinned::Lease;
pub(crate) use pool::release;
pub(crate) use resources::Scratch;
pub(crate) use storage::{Storage, Tracked};
