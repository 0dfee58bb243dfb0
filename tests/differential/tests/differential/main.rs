//! Compares the kernels that the build script wrote with their bodies.

mod compare;
mod inputs;
mod items;
mod lanes;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../../../src/layouts.rs"]
mod layouts;

#[allow(warnings, clippy::all, arithmetic_overflow, overflowing_literals, unconditional_panic)]
mod kernels {
    use std::cmp::Ordering;

    use kernsmith::{Complex, Float, Lane, Number, bf16, device, f16, kernel};

    use crate::compare::{Tolerance, compare};
    use crate::items::*;
    use crate::lanes::{along_axes, between_offsets};

    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

#[test]
fn bodies_mean_what_a_release_build_does() {
    assert_eq!(std::hint::black_box(u8::MAX) + 1, 0);
}
