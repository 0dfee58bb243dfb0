//! The data that the templates see. The user's code is only ever a value here, never a template.

use std::collections::BTreeMap;

use kernsmith_abi::{Role, Traits};
use kernsmith_syntax::{Algorithm, Analysis, Param, Spec, Type, TypeDeclaration};
use serde::Serialize;

use crate::rewrite::{self, preamble};
use crate::scope::MacroScope;
use crate::{Symbols, kind, traits};

/// The C++ namespace of one combination of types.
#[derive(Serialize)]
pub(crate) struct Namespace {
    number: usize,
    symbols: Symbols,
    typedefs: Vec<Typedef>,
    params: Vec<Binding>,
    inputs: Vec<Binding>,
    outputs: Vec<Binding>,
    per_result: Vec<Binding>,
    hoisted: String,
    undefs: String,
    /// The user's fragments by key, each between `#line` directives.
    code: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Typedef {
    name: String,
    cpp: String,
    /// Whether it follows the preamble, which gives the type its name.
    late: bool,
}

impl Typedef {
    /// A placeholder is in scope in the preamble, even where it stands for a struct defined there.
    fn new(name: &str, ty: &Type, analysis: &Analysis) -> Self {
        let (name, cpp) = (name.to_owned(), ty.cpp_name().to_owned());
        match analysis.declared_types.get(&cpp).filter(|_| matches!(ty, Type::Struct(_))) {
            Some(TypeDeclaration::Class(key)) => {
                Self { name, cpp: format!("{key} {cpp}"), late: false }
            }
            declared => Self { name, cpp, late: declared.is_some() },
        }
    }
}

/// How a parameter comes into scope.
#[derive(Clone, Serialize)]
struct Binding {
    name: String,
    cpp: String,
    role: &'static str,
    /// Its place in the signature.
    position: usize,
    /// Its place among the plain inputs and outputs, which those read for each result follow.
    operand: usize,
    is_lane: bool,
    is_invariant: bool,
}

/// [`Traits`], by name.
#[derive(Serialize)]
pub(crate) struct Flags {
    translated: bool,
    checked: bool,
    has_raw: bool,
    faults: bool,
    coordinates: bool,
    ordered: bool,
    has_identity: bool,
    reads_position: bool,
    reads_index: bool,
    reads_result_index: bool,
    placed: bool,
    cheap: bool,
    heavy: bool,
    costly_epilogue: bool,
    updates_outputs: bool,
    scans: usize,
    windows: u64,
    window_dims: usize,
    kept_results: usize,
}

impl Flags {
    pub(crate) fn new(spec: &Spec, traits: Traits) -> Self {
        let (windows, window_dims) = kind::windows(spec);
        Self {
            windows,
            window_dims,
            translated: !spec.translations.is_empty(),
            checked: spec.checked,
            has_raw: spec.has_raw(),
            faults: traits.has(Traits::FAULTS),
            coordinates: traits.has(Traits::COORDINATES),
            ordered: traits.has(Traits::KEEPS_ORDER),
            has_identity: traits.has(Traits::IDENTITY),
            reads_position: spec.analysis.reads_position,
            reads_index: traits.has(Traits::INDEX),
            reads_result_index: traits.has(Traits::RESULT_INDEX),
            placed: traits.has(Traits::INDEX) || traits.has(Traits::RESULT_INDEX),
            cheap: traits.has(Traits::CHEAP),
            costly_epilogue: traits.has(Traits::COSTLY_EPILOGUE),
            heavy: traits.has(Traits::HEAVY),
            updates_outputs: traits.has(Traits::UPDATES_OUTPUTS),
            scans: traits.scans(),
            kept_results: match spec.algorithm {
                Algorithm::Filter { results, .. } => results,
                _ => 0,
            },
        }
    }
}

impl Namespace {
    pub(crate) fn new(spec: &Spec, number: usize, symbols: Symbols, macros: &MacroScope) -> Self {
        let types = &spec.combinations[number];
        let located = |key: &str, code: &str| {
            // The blank line ends a fragment whose last character is a backslash.
            let code = macros.around(&format!("#line 1 \"ks-user/{number}/{key}\"\n{code}\n"));
            format!("{code}#line 1 \"ks-user/{number}/generated\"")
        };
        let fragment = |key: &str, code: &str| located(key, &rewrite::fragment(spec, types, code));

        let preamble = spec.translations.get(number).unwrap_or(&spec.preamble);
        let preamble = preamble::split(&rewrite::fragment(spec, types, preamble));
        let fragments = kind::fragments(spec, types).into_iter();
        let mut code: BTreeMap<_, _> =
            fragments.map(|(key, code)| (key, fragment(key, code))).collect();
        code.extend(rewrite::hoisted(spec).map(|body| ("body", fragment("body", &body))));
        code.insert("preamble", located("preamble", &preamble.scoped));

        let params = bindings(spec, types);
        let with_role = |role| params.iter().filter(|p| p.role == role).cloned().collect();
        let typedefs = spec.placeholders.iter().zip(types);
        Self {
            number,
            symbols,
            typedefs: typedefs.map(|(name, ty)| Typedef::new(name, ty, &spec.analysis)).collect(),
            inputs: with_role("input"),
            outputs: with_role("output"),
            per_result: with_role("per_result"),
            params,
            hoisted: located("preamble", &preamble.hoisted),
            undefs: macros.around(&preamble.undefs),
            code,
        }
    }
}

fn bindings(spec: &Spec, types: &[Type]) -> Vec<Binding> {
    let (mut plain, mut per_result) = (0, traits::plain_operands(spec));
    let describe = |(position, param): (usize, &Param)| {
        let is_per_result = kind::is_per_result(spec, position);
        let count = if is_per_result { &mut per_result } else { &mut plain };
        let operand = *count;
        *count += usize::from(is_per_result || matches!(param.role, Role::Input | Role::Output));
        let role = match param.role {
            _ if is_per_result => "per_result",
            Role::Input => "input",
            Role::Scalar => "scalar",
            Role::RawInput => "raw_input",
            Role::Output => "output",
            Role::RawOutput => "raw_output",
        };
        let cpp = param.ty.resolve(types).cpp_name().into();
        let is_lane = kind::is_lane(spec, position);
        let is_invariant = kind::is_invariant(spec, position);
        Binding { name: param.name.clone(), cpp, role, position, operand, is_lane, is_invariant }
    };
    spec.params.iter().enumerate().map(describe).collect()
}
