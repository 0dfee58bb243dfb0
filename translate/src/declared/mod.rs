//! The second stage: what items declare. Their generics, bounds, signatures and fields, as types.

mod bounds;
mod generics;
mod index;
mod items;
mod paths;
mod syntax;
mod types;

pub(crate) use generics::Generics;
pub(crate) use index::Index;
pub(crate) use items::{Data, Field, ImplHeader, Signature};
pub(crate) use paths::Meaning;
pub(crate) use syntax::Syntax;
pub(crate) use types::Site;
