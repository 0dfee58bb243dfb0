//! What a macro records about a compiled kernel.

use std::sync::OnceLock;

use kernsmith_abi::stencil::Reach;
use kernsmith_abi::{EntrySet, HostEntry, Role, Traits};

use super::module::{Functions, PerDevice};
use crate::driver::Module;
use crate::fault::{FaultSource, PanicSite};

/// A parameter of a signature.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its name in the signature.
    pub name: &'static str,
    /// How the kernel uses it.
    pub role: Role,
    /// The number of dimensions that a raw array must have.
    pub rank: Option<usize>,
    /// Whether it is an output that the code builds on, and not a result: Rust's `&mut T`.
    pub is_updated: bool,
    /// Whether it is a `Lane`, taken or returned.
    pub is_lane: bool,
    /// Whether it is a raw input with an element for each result of a fold, or a value for all.
    pub is_per_result: bool,
    /// How far it reaches, if it is a `Window`.
    pub reach: Option<Reach>,
}

impl Param {
    /// A parameter of any rank.
    pub const fn new(name: &'static str, role: Role) -> Self {
        Self {
            name,
            role,
            rank: None,
            is_updated: false,
            is_lane: false,
            is_per_result: false,
            reach: None,
        }
    }

    /// This raw parameter, for arrays of `rank` dimensions only.
    #[must_use]
    pub const fn of_rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// This output, as one that the code builds on. `InPlace` never stands for it.
    #[must_use]
    pub const fn updated(self) -> Self {
        Self { is_updated: true, ..self }
    }

    /// This input or output, as a lane.
    #[must_use]
    pub const fn lane(self) -> Self {
        Self { is_lane: true, ..self }
    }

    /// This input, as a window.
    #[must_use]
    pub const fn window(self, dims: usize, radius: usize) -> Self {
        Self { reach: Some(Reach { dims, radius }), ..self }
    }

    /// This raw input, as one that broadcasts to a fold's results.
    #[must_use]
    pub const fn per_result(self) -> Self {
        Self { is_per_result: true, ..self }
    }

    /// Whether it is a plain output that a call may allocate.
    #[inline]
    pub(super) fn is_result(&self) -> bool {
        self.role == Role::Output && !self.is_updated
    }
}

/// Aligns an image as the driver requires.
#[repr(C, align(8))]
pub struct Aligned<T: ?Sized>(pub T);

/// A kernel's GPU code.
#[derive(Clone, Copy)]
pub enum Image {
    /// Machine code for each architecture in `archs`.
    Fatbin {
        /// The fatbin, aligned to 8 bytes.
        bytes: &'static [u8],
        /// The architectures of its cubins, such as 90.
        archs: &'static [u32],
        /// The architecture of its PTX, if it has any.
        ptx: Option<u32>,
        /// The version of the toolkit that made it.
        toolkit: (u32, u32),
    },
    /// The build made none.
    Missing {
        /// Why not.
        reason: &'static str,
        /// The package whose build that was.
        package: &'static str,
        /// A hash of the source, by which an image that a library lends is recognised.
        digest: &'static str,
    },
}

/// What all of a declaration's variants share.
pub struct KernelInfo {
    /// The Rust function's name.
    pub name: &'static str,
    /// Every plain input comes before every plain output.
    pub params: &'static [Param],
    /// The places where the code can panic.
    pub panics: &'static [PanicSite],
    /// What the code needs from a schedule.
    pub traits: Traits,
    /// The GPU code.
    pub image: Image,
}

/// A declaration, and its module on each GPU that has used it.
pub struct Kernel {
    pub(crate) info: KernelInfo,
    pub(super) modules: PerDevice<Module>,
    fault_source: OnceLock<FaultSource>,
}

impl Kernel {
    /// A kernel that is not yet loaded anywhere.
    pub const fn new(info: KernelInfo) -> Self {
        Self { info, modules: PerDevice::new(), fault_source: OnceLock::new() }
    }

    pub(crate) fn fault_source(&'static self) -> &'static FaultSource {
        self.fault_source.get_or_init(|| FaultSource {
            kernel: self.info.name,
            parameters: self.info.params.iter().map(|param| param.name).collect::<Vec<_>>().leak(),
            panics: self.info.panics,
        })
    }
}

/// What is particular to one combination of types.
pub struct VariantInfo {
    /// The declaration.
    pub kernel: &'static Kernel,
    /// The start of its GPU entry points' names, or a hand-written kernel's whole name.
    pub symbol: &'static str,
    /// The size of a fold's accumulator.
    pub accumulator_bytes: usize,
    /// Its GPU entry points; none for a hand-written kernel.
    pub entries: EntrySet,
    /// Why it just misses the tensor cores; else empty.
    pub near_miss: &'static str,
    /// Its host code, or the host compiler's diagnostic.
    pub host: Result<HostEntry, &'static str>,
}

/// One combination of types, and its entry points on each GPU that has used it.
pub struct Variant {
    pub(crate) info: VariantInfo,
    pub(super) functions: PerDevice<Box<Functions>>,
}

impl Variant {
    /// A variant that is not yet loaded anywhere.
    pub const fn new(info: VariantInfo) -> Self {
        Self { info, functions: PerDevice::new() }
    }

    #[inline]
    pub(crate) fn kernel(&self) -> &'static KernelInfo {
        &self.info.kernel.info
    }
}
