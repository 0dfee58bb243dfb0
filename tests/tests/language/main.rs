//! What a kernel's code can say, and that it means the same on both devices.

mod atomics;
mod bodies;
mod complex;
mod declarations;
mod folds;
mod generics;
mod halves;
mod hidden_names;
mod math;
mod preambles;
mod raw;
