//! What the macros expand to. Nothing here is a stable interface.

pub use kernsmith_abi::{Entry, EntrySet, HostEntry, Role, Traits};

pub use crate::kernel::{
    Aligned, Allocated, Arg, Image, Kernel, KernelInfo, NoOutput, Param, Variant, VariantInfo,
    elementwise, explain_elementwise, explain_reduce, preload, reduce, with_forced,
};
pub use crate::plan::Forced;
