//! Turns a kernsmith kernel spec into CUDA and host C++ source.

mod conditionals;
pub mod preamble;
pub mod prelude;
