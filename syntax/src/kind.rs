//! All that the syntax knows of each kind of kernel: its macro, its keys and its fragments.

use crate::ScalarCause;

/// A macro that takes any number of declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockMacro {
    /// `reduction!`, `scan!` or `segmented_reduction!`.
    Fold(FoldKind),
    /// `raw_kernel!`.
    Raw,
}

impl BlockMacro {
    /// Every such macro.
    pub const ALL: [Self; 4] = [
        Self::Fold(FoldKind::Reduction),
        Self::Fold(FoldKind::Scan),
        Self::Fold(FoldKind::Segmented),
        Self::Raw,
    ];

    /// The name under which `kernsmith` exports it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Fold(FoldKind::Reduction) => "reduction",
            Self::Fold(FoldKind::Scan) => "scan",
            Self::Fold(FoldKind::Segmented) => "segmented_reduction",
            Self::Raw => "raw_kernel",
        }
    }
}

/// Which results of a fold are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldKind {
    /// One for each position on the axes that are not reduced.
    Reduction,
    /// Every prefix along an axis.
    Scan,
    /// One for each segment.
    Segmented,
}

impl FoldKind {
    /// Whether it combines its operands in order even without the flag `ordered`.
    pub const fn is_always_ordered(self) -> bool {
        !matches!(self, Self::Reduction)
    }
}

/// What a declaration may say.
pub(crate) struct Grammar {
    pub(crate) keys: &'static [&'static str],
    /// The names that its code sees, and that no parameter may have.
    pub(crate) reserved: &'static [&'static str],
}

pub(crate) const ELEMENTWISE: Grammar =
    Grammar { keys: &["types", "preamble", "loop_prep", "options"], reserved: &["i", "_ind"] };

pub(crate) const FOLD: Grammar = Grammar {
    keys: &[
        "map",
        "reduce",
        "post",
        "identity",
        "reduce_type",
        "ordered",
        "tf32",
        "types",
        "preamble",
        "options",
    ],
    reserved: &["_index", "_count", "_J", "_j", "_i", "_in_ind", "_out_ind"],
};

/// Where a fragment of code runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    /// It runs once for each element.
    pub(crate) repeats: bool,
    /// It sees no element of an input, so an input that it names is a scalar, for this cause.
    pub(crate) makes_scalars: Option<ScalarCause>,
    /// The names that mean something of its own there.
    pub(crate) binds: &'static [&'static str],
    pub(crate) assigns_outputs: bool,
}

impl Setting {
    /// `None` for a fragment that does not run, and so sees no parameter.
    pub(crate) fn of(key: &str) -> Option<Self> {
        let per_element = Self { repeats: true, ..Self::default() };
        let outside = |cause| Self { makes_scalars: Some(cause), ..Self::default() };
        Some(match key {
            "loop_prep" => outside(ScalarCause::LoopPrep),
            "body" => Self { assigns_outputs: true, ..per_element },
            "map" => per_element,
            "reduce" => Self { repeats: true, binds: &["a", "b"], ..outside(ScalarCause::Reduce) },
            "post" => Self { binds: &["a"], assigns_outputs: true, ..outside(ScalarCause::Post) },
            "identity" => outside(ScalarCause::Identity),
            _ => return None,
        })
    }
}
