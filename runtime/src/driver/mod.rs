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

use std::ffi::{CStr, c_char};
use std::ptr;

use cudarc::driver::sys::CUresult;

pub(crate) use api::{Unavailable, gpu_count};
pub(crate) use context::{Context, Gpu};
pub(crate) use graph::GraphExec;
pub(crate) use memory::{Pool, is_pageable};
pub(crate) use module::{Function, Module};
pub(crate) use stream::{Event, Stream};

use crate::Error;

pub(crate) type Result<T> = std::result::Result<T, DriverError>;

/// A call that failed. The code stays a number, since a newer driver has codes that we do not know.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DriverError {
    call: &'static str,
    code: u32,
}

impl DriverError {
    pub fn is(self, code: CUresult) -> bool {
        self.code == code as u32
    }

    /// The public error for this failure in `operation`.
    #[cold]
    pub fn during(self, operation: &'static str) -> Error {
        Error::Driver { operation, call: self.call, code: self.code, message: self.message() }
    }

    fn message(self) -> String {
        let (mut name, mut meaning): (*const c_char, *const c_char) = (ptr::null(), ptr::null());
        if let Ok(api) = api::table() {
            // SAFETY: both take any code, and store a static string or null.
            unsafe {
                (api.cuGetErrorName)(self.code, &mut name);
                (api.cuGetErrorString)(self.code, &mut meaning);
            }
        }
        if name.is_null() || meaning.is_null() {
            return format!("error {}", self.code);
        }
        // SAFETY: the driver's strings end in NUL and are never freed.
        let [name, meaning] = [name, meaning].map(|text| unsafe { CStr::from_ptr(text) });
        let advice = match self.code {
            700 | 702 | 710 | 714..=719 => {
                "; a kernel, perhaps an earlier one, has faulted, \
                 and this process cannot use the GPU again"
            }
            _ => "",
        };
        format!("{} ({}){advice}", name.to_string_lossy(), meaning.to_string_lossy())
    }
}

/// Names the operation that a driver call was part of.
pub(crate) trait During<T> {
    fn during(self, operation: &'static str) -> crate::Result<T>;
}

impl<T> During<T> for Result<T> {
    #[inline]
    fn during(self, operation: &'static str) -> crate::Result<T> {
        self.map_err(|error| error.during(operation))
    }
}
