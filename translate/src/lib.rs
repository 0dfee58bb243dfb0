//! Translates the Rust bodies of [kernsmith](https://docs.rs/kernsmith)'s kernels to CUDA C++.
//!
//! | Stage | Makes |
//! |---|---|
//! | `source` | modules, items and imports, of the crate's files and its dependencies' |
//! | `declared` | the types in items' signatures, fields and bounds |
//! | `infer` | the typed `tree` of a body |
//! | `proof` | Rust that has rustc confirm what was inferred |
//! | `instantiate` | that tree for concrete types, with constants from `evaluate` |
//! | `facts` | what it reads and costs |
//! | `lanes` | its folds, and the kind of kernel that can run them |
//! | `cpp` | its C++, which `kernel` puts in a `Spec` |
//!
//! What bodies may use of `std`, `half` and `num_complex` is written in Rust, in `library/`, and goes
//! through the same stages.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

mod arithmetic;
mod check;
mod context;
mod cpp;
mod declared;
mod error;
mod evaluate;
mod facts;
mod infer;
mod instantiate;
mod kernel;
mod lanes;
mod proof;
#[cfg(test)]
mod snapshots;
mod solve;
mod source;
mod translator;
mod tree;
mod ty;
mod value;

pub use cpp::PanicSite;
pub use error::Blame;
pub use kernel::{Argument, Translation};
pub use source::{Invocation, leaves, spelling};
pub use translator::{Accepted, Refusal, Request, STACK_BYTES, Translator};
