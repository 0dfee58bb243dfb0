//! The first stage: crates, modules and items as the source files have them, and their names.
//!
//! A macro sees only its own item, so the rest is read from disk. Items stay tokens until a kernel
//! needs them. All of it lives as long as the compiler's process, so it is leaked, and handles are
//! plain references.

mod cfg;
mod derive;
mod hygiene;
mod invocation;
mod item;
mod library;
mod load;
mod macro_rules;
mod resolve;
mod split;
mod world;

pub(crate) use cfg::Cfg;
pub(crate) use hygiene::Macro;
pub(crate) use invocation::CHECKED;
pub use invocation::Invocation;
pub(crate) use item::{Def, Handle, ItemKind, Mark, Origin, Scope, Visibility};
pub(crate) use resolve::{Namespace, Res};
pub(crate) use split::name_of;
pub use split::{leaves, spelling};
pub(crate) use world::World;
