//! Why an item cannot be translated, and who should say so.

use std::fmt::Display;

use proc_macro2::Span;

/// Who reports an error. Each mistake is to be reported once, by whoever knows it best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The code may be good Rust, but it is not for a GPU. The macro says so.
    Unsupported,
    /// A name is unknown here. If rustc knows it, it is unsupported; if not, rustc says so.
    Unknown,
    /// It looks like a mistake that rustc reports, or that another item's macro does.
    Elsewhere,
}

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) blame: Blame,
    pub(crate) span: Span,
    pub(crate) message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn unsupported<T>(span: Span, message: impl Display) -> Result<T> {
    Err(Error { blame: Blame::Unsupported, span, message: message.to_string() })
}

pub(crate) fn unknown<T>(span: Span, message: impl Display) -> Result<T> {
    Err(Error { blame: Blame::Unknown, span, message: message.to_string() })
}

/// If rustc finds no mistake after all, the message is shown, so it too says what to do.
pub(crate) fn mistake<T>(span: Span, message: impl Display) -> Result<T> {
    Err(Error { blame: Blame::Elsewhere, span, message: message.to_string() })
}

impl From<syn::Error> for Error {
    fn from(error: syn::Error) -> Self {
        Self { blame: Blame::Elsewhere, span: error.span(), message: error.to_string() }
    }
}
