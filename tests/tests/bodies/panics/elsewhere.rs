//! A function that panics in another file than its kernel's.

pub const FILE: &str = file!();

#[kernsmith::device]
pub fn reciprocal(x: i32) -> i32 {
    100 / x
}
