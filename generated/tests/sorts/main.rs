//! The sorts, against the standard library's stable sort, on the current device.

mod errors;
mod layouts;
mod reference;
mod sizes;
mod streams;
mod values;
