//! Every schedule against a reference. `scripts/emulate` runs these on an emulated GPU too.

mod elementwise;
mod filters;
mod hoisting;
mod lanes;
mod pairs;
mod reductions;
mod scans;
mod scatters;
mod segments;
mod structs;
mod tensor;
mod windows;
