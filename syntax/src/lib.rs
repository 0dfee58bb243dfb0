//! Parses and checks kernsmith's kernel declarations.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

mod spec;
mod types;

pub use spec::{Algorithm, Fold, FoldKind, Param, ParamType, Spec};
pub use types::{Builtin, Type};
