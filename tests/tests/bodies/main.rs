//! Kernels written in Rust. The reference is the kernel's own `body`, or an independent formula.

mod calls;
mod images;
mod integers;
mod items;
mod meaning;
mod numerics;
mod panics;
mod parameters;
mod support;
mod syntax;
