//! What kernsmith's other crates need. Nothing here is a stable interface.
//!
//! The macros' expansions use what stands at this level. Each other user has a module.

pub use kernsmith_abi::{EntrySet, HostEntry, Role, Traits};

pub use crate::element::Field;
pub use crate::fault::PanicSite;
pub use crate::kernel::scalar::*;
pub use crate::kernel::single_fold::*;
pub use crate::kernel::{
    Aligned, Allocated, Arg, Decided, Image, Kernel, KernelInfo, NoOutput, Param, RawArg,
    UnderRule, Variant, VariantInfo, elementwise, explain_elementwise, explain_reduce, launch_raw,
    lend_image, preload, reduce, scan, segmented,
};
pub use crate::kernel::{
    explain_filter, explain_lanes, explain_scan, explain_segmented, explain_segments, filter,
    lanes, segments,
};
pub use crate::kernel::{explain_stencil, stencil};
pub use crate::struct_layout::StructLayout;
pub use crate::struct_numbers::{numbers_differ, struct_numbers};

/// For the copy of a Rust body that has rustc confirm the translator's conclusions.
pub mod proof {
    pub use crate::body::proof::*;
}

/// For ready-made algorithms, such as the sorts, that make one call out of several launches.
pub mod composite {
    pub use crate::fault::FaultSource;
    pub use crate::kernel::composite::{Composite, Faults, Operand, composite, truncate};
    pub use crate::kernel::{elementwise_as, filter_as};
}

/// For `cargo kernsmith doctor`, which judges a machine by the runtime's own rules.
pub mod doctor {
    pub use crate::driver::{broken_driver, cubin_serves};
}

/// For tests that choose a schedule in the planner's stead.
pub mod testing {
    pub use kernsmith_abi::Entry;

    pub use crate::kernel::with_forced;
    pub use crate::plan::Forced;
}
