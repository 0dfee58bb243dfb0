//! Sharing memory and streams with other libraries.

mod pointer;

pub use pointer::{DevicePtr, DevicePtrMut};
