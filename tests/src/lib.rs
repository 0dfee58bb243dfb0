//! Tests that use kernsmith as an outside crate does.

pub mod child;
pub mod forcing;
pub mod layouts;
pub mod record;
pub mod samples;

/// The manual's examples.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../../docs/schedules.md")]
    mod schedules {}
    #[doc = include_str!("../../docs/tensor-cores.md")]
    mod tensor_cores {}
    #[doc = include_str!("../../docs/arrays.md")]
    mod arrays {}
    #[doc = include_str!("../../docs/streams.md")]
    mod streams {}
    #[doc = include_str!("../../docs/interop.md")]
    mod interop {}
    #[doc = include_str!("../../docs/rust-kernels.md")]
    mod rust_kernels {}
    #[doc = include_str!("../../docs/lanes.md")]
    mod lanes {}
    #[doc = include_str!("../../docs/windows.md")]
    mod windows {}
    #[doc = include_str!("../../docs/language.md")]
    mod language {}
    #[doc = include_str!("../../docs/cupy.md")]
    mod cupy {}
    #[doc = include_str!("../../docs/raw-kernels.md")]
    mod raw_kernels {}
    #[doc = include_str!("../../docs/scans.md")]
    mod scans {}
}
