//! From a record's words to an error that names the kernel and the cause.

use kernsmith_abi::call::{FAULT_EMPTY_SEGMENT, FAULT_OFFSETS, FAULT_PANIC, FaultOrigin};

use crate::error::Error;

/// The names with which a kernel's faults are reported.
#[derive(Debug)]
pub struct FaultSource {
    /// The kernel.
    pub kernel: &'static str,
    /// Its parameters, in order.
    pub parameters: &'static [&'static str],
    /// The places where it can panic.
    pub panics: &'static [PanicSite],
}

/// A place where a kernel written in Rust can panic.
#[derive(Clone, Copy, Debug)]
pub struct PanicSite {
    /// The source file.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// The literal message.
    pub message: &'static str,
}

impl FaultSource {
    /// For a kernel whose only faults are bad offsets and indices.
    pub const fn named(kernel: &'static str) -> Self {
        Self { kernel, parameters: &[], panics: &[] }
    }

    pub(crate) fn origin(&'static self, record: u64) -> FaultOrigin {
        FaultOrigin { kernel: std::ptr::from_ref(self) as u64, record }
    }
}

/// What a kernel reported.
#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub source: &'static FaultSource,
    pub detail: u64,
}

impl From<Fault> for Error {
    fn from(Fault { source, detail }: Fault) -> Self {
        const UNKNOWN: PanicSite = PanicSite { file: "?", line: 0, message: "?" };
        let (operation, value) = (source.kernel, detail as i64 >> 16);
        match detail & 0xff {
            FAULT_EMPTY_SEGMENT => Self::EmptySegment { operation, segment: value },
            FAULT_OFFSETS => Self::InvalidOffsets { operation, value },
            FAULT_PANIC => {
                let &PanicSite { file, line, message } =
                    source.panics.get(value as usize).unwrap_or(&UNKNOWN);
                Self::KernelPanicked { operation, file, line, message }
            }
            _ => {
                let position = usize::from((detail >> 8) as u8);
                match source.parameters.get(position) {
                    Some(parameter) => {
                        Self::SubscriptOutOfRange { operation, parameter, subscript: value }
                    }
                    None => Self::IndexOutOfRange { operation, index: value },
                }
            }
        }
    }
}
