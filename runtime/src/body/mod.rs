//! What the bodies of `#[kernel]` functions are written with.
//!
//! These are the plain Rust forms, which `body` runs. The translator has its own model of each.

mod float;
mod lane;
mod number;
mod position;
pub(crate) mod proof;
mod raw;
mod rng;
mod scatter;
mod totals;
mod window;

pub use float::Float;
pub use lane::Lane;
pub use number::Number;
pub use position::Position;
pub use raw::Raw;
pub use rng::Rng;
pub use scatter::Scatter;
pub use window::Window;
