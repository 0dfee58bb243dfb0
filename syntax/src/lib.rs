//! Parses and checks kernsmith's kernel declarations.
//!
//! The build script and the macros both go through [`parse_elementwise`] and [`parse_block`], so
//! they arrive at the same [`Unit`] for the same tokens.
//!
//! This crate is an implementation detail of `kernsmith` and has no stable interface.

mod analysis;
mod combinations;
pub mod cpp;
mod declaration;
mod elementwise;
mod errors;
mod fold;
mod item;
mod keys;
mod kind;
pub mod options;
mod parser;
mod raw;
mod raw_spec;
mod rust_kernel;
mod signature;
mod spec;
mod statement;
mod text;
mod tokens;
mod type_name;
mod types;

pub use analysis::{
    Analysis, Cost, Precision, PreludePart, Product, ScalarCause, TypeDeclaration,
    is_supplied_header,
};
pub use combinations::MAX_COMBINATIONS;
pub use declaration::{Declaration, Origins, Unit, parse_block, parse_elementwise};
pub use errors::{nearest, one_of};
pub use item::Item;
pub use kind::{BlockMacro, FoldKind};
pub use raw_spec::{Passing, RawKernel, RawParam, RawSource, RawSpec};
pub use rust_kernel::{BodyParam, Operand, ParamKind, RustKernel, parse_kernel};
pub use spec::{Algorithm, Fold, Lanes, Param, ParamType, Spec, Stencil};
pub use statement::Statement;
pub use text::Text;
pub use types::{Builtin, Type};
