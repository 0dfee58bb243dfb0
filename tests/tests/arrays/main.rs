//! Arrays and views, without any kernel of the tests' own.

mod bad_input;
mod creation;
mod formatting;
mod parts;
mod writing;

use kernsmith::{Array, Result};

/// 0, 1, 2 and so on, in C order.
fn counting(shape: &[usize]) -> Result<Array<i32>> {
    Array::from_slice(&Vec::from_iter(0..shape.iter().product::<usize>() as i32), shape)
}
