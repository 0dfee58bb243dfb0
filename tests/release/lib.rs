//! The release promise: programs written against 0.1.0 keep working.
//!
//! `0.1.0/` holds that release's examples and documented programs. They are copies, so that a
//! shallow clone has them too, and are never edited: a change that breaks one breaks users.
//!
//! As a member of the workspace, this package shares its dependencies and its cached kernels with
//! today's examples and manual.

#[cfg(doctest)]
#[doc = include_str!("0.1.0/programs.md")]
mod programs {}
