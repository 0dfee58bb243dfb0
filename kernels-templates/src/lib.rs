//! Turns a kernsmith kernel spec into CUDA and host C++ source.
//!
//! The algorithms are C++ headers under `include/ks/`. The tera templates under `templates/` only
//! wrap the user's code in functions and stamp out entry points.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

mod context;
mod headers;
mod kind;
mod prelude;
mod raw;
mod render;
mod rewrite;
mod scope;
mod traits;

pub use headers::{Header, headers_for};
pub use raw::{raw_symbols, render_raw};
pub use render::{RenderError, Sources, Symbols, render};
