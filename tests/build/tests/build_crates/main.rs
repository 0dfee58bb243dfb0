//! Outside crates, built with cargo as their authors would.

mod bodies;
mod cache;
mod cpp_errors;
mod import;
mod includes;
mod packages;
mod prebuilt;
mod sources;
mod toolkit;
