//! `#[kernel]` and `#[device]`.

mod device;
mod forms;
mod kernel;
mod marked;
mod worker;

pub(crate) use device::device;
pub(crate) use kernel::kernel;
