//! Tests that use kernsmith as an outside crate does.
