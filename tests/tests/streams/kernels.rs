//! The few kernels that these tests share.

use kernsmith::{Result, elementwise, reduction};

#[elementwise("u32 x, u32 y -> u32 z", "z = x + y")]
pub fn add();

#[elementwise("u32 x, u32 y -> u32 z", "z = z * 31u + x * 7u + y")]
pub fn mix();

#[elementwise("raw u32 table, i32 index -> u32 z", "z = table[index]")]
pub fn gather();

#[elementwise("i32 index -> raw u32 cells", "cells[index] = 1")]
pub fn scatter();

/// Keeps a stream busy without a host function, which would record an event.
#[elementwise(
    "scalar u32 rounds -> u32 z",
    "for (unsigned k = 0; k < rounds; ++k) z ^= z * 5u + k;"
)]
pub fn spin();

reduction! {
    pub fn sum("u32 x -> u32 total", reduce = "a + b", identity = "0");
}

pub fn preload() -> Result<()> {
    add::preload()?;
    mix::preload()?;
    gather::preload()?;
    scatter::preload()?;
    spin::preload()?;
    sum::preload()
}
