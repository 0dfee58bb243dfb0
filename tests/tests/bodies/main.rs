//! Kernels written in Rust. The reference is the kernel's own `body`, or an independent formula.

mod calls;
mod conversions;
mod images;
mod integers;
mod items;
mod macros;
mod meaning;
mod numerics;
mod opaque;
mod panics;
mod parameters;
mod places;
mod random;
mod results;
mod support;
mod syntax;
