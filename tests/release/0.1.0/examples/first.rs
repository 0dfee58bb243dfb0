//! One kernel, compiled by `cargo build` and called like a function.

use kernsmith::{Array, elementwise};

#[elementwise("T x, T y -> T z", "z = (x - y) * (x - y)")]
fn squared_diff();

fn main() -> kernsmith::Result<()> {
    let x = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
    let y = Array::from_slice(&[1.0f32, 0.0, -1.0], [3])?;
    println!("{:?}", squared_diff(&x, &y)?.to_vec()?); // [0.0, 4.0, 16.0, 9.0, 25.0, 49.0]
    Ok(())
}
