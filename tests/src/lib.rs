//! Tests that use kernsmith as an outside crate does.

pub mod forcing;
pub mod layouts;
