//! The entry points: a macro's tokens in, checked declarations out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream};

use crate::parser::Parser;
use crate::{Analysis, BlockMacro, Item, RawSpec, Spec, Statement, Text, analysis};

/// What one run of a compiler builds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "there are few, and most are the larger")]
pub enum Unit {
    /// A kernel that kernsmith generates around the user's fragments.
    Generated(Spec),
    /// The hand-written kernels of one `raw_kernel!`.
    Raw(RawSpec),
}

impl Unit {
    /// The name of the first kernel.
    pub fn name(&self) -> &str {
        match self {
            Self::Generated(spec) => &spec.name,
            Self::Raw(spec) => &spec.kernels[0].name,
        }
    }

    /// The user's flags for nvcc.
    pub fn options(&self) -> &[String] {
        match self {
            Self::Generated(spec) => &spec.options,
            Self::Raw(spec) => &spec.options,
        }
    }

    /// What its code reads, costs and needs, given the path and text of each of the user's files
    /// that it includes.
    pub fn analysis(&self, files: &[(&Path, &str)]) -> Analysis {
        match self {
            Self::Generated(spec) => {
                let mut found = spec.analysis.clone();
                let members = files.iter().flat_map(|(_, text)| analysis::member_names(text));
                found.member_names.extend(members);
                found
            }
            Self::Raw(spec) => analysis::analyse_raw(spec, files),
        }
    }
}

/// A unit, with what only the Rust side needs.
pub struct Declaration {
    /// What to compile.
    pub unit: Unit,
    /// The Rust function of each kernel in the unit.
    pub items: Vec<Item>,
    /// Where the unit's parts were written.
    pub origins: Origins,
}

/// Where the parts of a declaration were written.
#[derive(Default)]
pub struct Origins {
    /// Each piece of C++, by the name that `#line` gives it in the generated source.
    pub fragments: BTreeMap<String, Text>,
    /// Where each of the unit's options was written.
    pub options: Vec<Span>,
    /// The first mention of each struct.
    pub structs: BTreeMap<String, Span>,
    /// The Rust types that were written without a path, and that the user may have imported.
    pub bare_types: BTreeMap<String, TokenStream>,
    /// The files that `include_str!` read.
    pub files: Vec<PathBuf>,
}

/// Parses `#[elementwise(args)] item`, written in `file`.
pub fn parse_elementwise(
    args: TokenStream,
    item: TokenStream,
    file: Option<&Path>,
) -> syn::Result<Declaration> {
    Parser::run(file, |parser| parser.elementwise(args, item))
}

/// Parses the statements of a block written in `file`. One mistake spoils only its own unit.
pub fn parse_block(
    kind: BlockMacro,
    statements: &[Statement],
    file: Option<&Path>,
) -> Vec<syn::Result<Declaration>> {
    match kind {
        BlockMacro::Fold(kind) => statements
            .iter()
            .map(|statement| Parser::run(file, |parser| parser.fold(kind, statement)))
            .collect(),
        // Settings alone are what is left when `cfg` has ruled out every kernel.
        BlockMacro::Raw if statements.iter().all(Statement::is_setting) => Vec::new(),
        BlockMacro::Raw => vec![Parser::run(file, |parser| parser.raw(statements))],
    }
}
