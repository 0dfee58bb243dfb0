//! What the macros expand to. Nothing here is a stable interface.

pub use kernsmith_abi::{Entry, EntrySet, HostEntry, Role, Traits};

pub use crate::driver::{broken_driver, cubin_serves};
pub use crate::fault::{FaultSource, PanicSite};
pub use crate::kernel::composite::{Composite, Faults, Operand, composite};
pub use crate::kernel::{
    Aligned, Allocated, Arg, Image, Kernel, KernelInfo, NoOutput, Param, RawArg, Variant,
    VariantInfo, elementwise, explain_elementwise, explain_reduce, launch_raw, lend_image, preload,
    reduce, scan, segmented, with_forced,
};
pub use crate::plan::Forced;
pub use crate::struct_layout::{Field, StructLayout};
