//! Every call into the CUDA driver, each behind a thin wrapper that neither panics nor aborts.
//!
//! The types and signatures are cudarc's, but the library is opened here: cudarc panics on a
//! missing library or symbol, and prefers the toolkit's stub to the real driver.

#[macro_use]
mod api;
mod context;
mod graph;
mod memory;
mod module;
mod stream;
mod tensor_map;

use cudarc::driver::sys::CUresult;

pub use api::broken_driver;
pub(crate) use api::{Unavailable, gpu_count};
pub(crate) use context::{Context, Gpu};
pub(crate) use graph::GraphExec;
pub(crate) use memory::{Pool, is_pageable};
pub use module::cubin_serves;
pub(crate) use module::{Function, Module};
pub(crate) use stream::{Event, Stream};
pub(crate) use tensor_map::{has_tensor_maps, tensor_map};

pub(crate) type Result<T> = std::result::Result<T, DriverError>;

/// A call that failed. The code stays a number, since a newer driver has codes that we do not know.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DriverError {
    pub call: &'static str,
    pub code: u32,
}

impl DriverError {
    pub fn is(self, code: CUresult) -> bool {
        self.code == code as u32
    }

    /// The driver's words for it.
    pub fn message(self) -> String {
        // SAFETY: those are the two functions.
        let described = api::table().ok().and_then(|api| unsafe {
            api::describe(self.code, [Some(api.cuGetErrorName), Some(api.cuGetErrorString)])
        });
        let Some(described) = described else { return format!("error {}", self.code) };
        let advice = match self.code {
            700 | 702 | 710 | 714..=719 => {
                "; a kernel, perhaps an earlier one, has faulted, \
                 and this process cannot use the GPU again"
            }
            _ => "",
        };
        described + advice
    }
}
