//! How a kernel's fault reaches the host, and follows the data that it spoiled.
//!
//! Each call that can fault gets a record in memory that the host reads, and writes it only on a
//! fault. A [`Check`] stands for that record and for the checks of all that the call read. An
//! array's [`Taint`] holds the checks of the calls that wrote it, and a download asks them for their
//! verdict. A stream's [`Ledger`] settles checks as their calls finish, so that clean ones go away.

mod check;
mod ledger;
mod record;
mod region;
mod source;
mod taint;

pub(crate) use check::{Check, Checks, verdict};
pub(crate) use ledger::Ledger;
pub(crate) use record::{RECORD_BYTES, Records, Sheet};
pub(crate) use region::Region;
pub use source::{FaultSource, PanicSite};
pub(crate) use taint::Taint;
