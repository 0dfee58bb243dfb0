//! Sharing memory and streams with other libraries.
//!
//! Raw pointers and streams need no feature: see [`DevicePtr`], [`Array::from_raw_parts`] and
//! [`Stream::from_raw`]. The cargo features `ndarray`, `cudarc`, `dlpack` and `nccl` add the rest.
//!
//! [`Array::from_raw_parts`]: crate::Array::from_raw_parts
//! [`Stream::from_raw`]: crate::Stream::from_raw

#[cfg(feature = "cudarc")]
pub mod cudarc;
#[cfg(feature = "dlpack")]
pub mod dlpack;
#[cfg(feature = "nccl")]
pub mod nccl;
#[cfg(feature = "ndarray")]
mod ndarray;
mod pointer;

pub use pointer::{DevicePtr, DevicePtrMut};
