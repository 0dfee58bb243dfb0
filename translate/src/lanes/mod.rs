//! What is particular to bodies with lanes.
//!
//! A lane is never stored. Its type has a second argument, its source, which says how an element
//! comes about: from a parameter, by a closure from another source, and so on. Whatever visits a
//! lane's elements is an intrinsic that takes closures, and is a method of the *team* in C++.
//!
//! Most bodies run on the schedules for lanes, whose teams are threads. A body with one fold runs as
//! a reduction or a scan instead, twice: for a team whose fold takes one element and leaves the body
//! as a panic does, which is `map`, and for one whose fold gives the total, which is `post`.

mod lowering;
mod survey;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use lowering::{Lowering, SingleFold};
pub(crate) use types::closure_instance;
