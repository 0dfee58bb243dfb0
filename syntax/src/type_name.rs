//! Resolves the name of an element type.

use proc_macro2::{Span, TokenTree};

use crate::errors::nearest;
use crate::parser::Parser;
use crate::{Builtin, Type, cpp, tokens};

/// Further names that mean one thing, in NumPy, C or num-complex.
const ALIASES: &[(&str, Builtin)] = &[
    ("bool_", Builtin::Bool),
    ("byte", Builtin::I8),
    ("ubyte", Builtin::U8),
    ("short", Builtin::I16),
    ("ushort", Builtin::U16),
    ("intc", Builtin::I32),
    ("uintc", Builtin::U32),
    ("longlong", Builtin::I64),
    ("ulonglong", Builtin::U64),
    ("half", Builtin::F16),
    ("single", Builtin::F32),
    ("double", Builtin::F64),
    ("Complex32", Builtin::Complex64),
    ("Complex64", Builtin::Complex128),
];

/// Names whose width depends on who reads them, with the two choices.
const AMBIGUOUS: &[(&str, &str, &str)] = &[
    ("int", "int32", "int64"),
    ("uint", "uint32", "uint64"),
    ("long", "int32", "int64"),
    ("ulong", "uint32", "uint64"),
    ("float", "float32", "float64"),
    ("complex", "complex64", "complex128"),
    ("isize", "i32", "i64"),
    ("usize", "u32", "u64"),
];

fn names() -> impl Iterator<Item = (&'static str, Builtin)> {
    Builtin::ALL.iter().flat_map(|&ty| [(ty.numpy_name(), ty), (ty.rust_name(), ty)])
}

impl Builtin {
    /// The type of this name in Rust, NumPy or C.
    pub fn named(name: &str) -> Option<Self> {
        names().chain(ALIASES.iter().copied()).find(|&(known, _)| known == name).map(|(_, ty)| ty)
    }
}

pub(crate) fn is_placeholder(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

impl Parser<'_> {
    /// Resolves a type written as Rust tokens, of which there is at least one.
    pub(crate) fn rust_type(&mut self, tokens: &[TokenTree]) -> Option<Type> {
        let path = tokens::stringify(tokens).replace(' ', "").replace("::<", "<");
        if matches!(&*path, "f16" | "bf16" | "Complex<f32>" | "Complex<f64>") {
            self.origins.bare_types.insert(path.clone(), tokens.iter().cloned().collect());
        }
        let unqualified = path.rsplit("::").next().and_then(Builtin::named);
        unqualified.map(Type::Builtin).or_else(|| self.named_type(&path, tokens[0].span()))
    }

    /// Resolves a built-in type, or a struct that the C++ parsed so far can be defining.
    pub(crate) fn named_type(&mut self, name: &str, span: Span) -> Option<Type> {
        if let Some(ty) = Builtin::named(name) {
            return Some(Type::Builtin(ty));
        }
        if let Some((_, narrow, wide)) = AMBIGUOUS.iter().find(|(known, ..)| *known == name) {
            let message = format!("`{name}` has no one width: write `{narrow}` or `{wide}`");
            return self.fail(span, message);
        }
        if self.may_define(name)
            || self.is_rust && name.starts_with(char::is_uppercase) && !name.contains(['<', ':'])
        {
            self.origins.structs.entry(name.to_owned()).or_insert(span);
            return Some(Type::Struct(name.to_owned()));
        }
        let others = ["floats", "ints", "complexes"];
        let hint = match nearest(name, names().map(|(name, _)| name).chain(others)) {
            _ if others.contains(&name) => "it can only stand in a list of `types`".to_owned(),
            _ if name.contains("::") => "import the struct, and write its bare name".to_owned(),
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "expected a number type such as `float32`, a one-letter placeholder, or a \
                     struct that the kernel's C++ defines (in `preamble`)"
                .to_owned(),
        };
        self.fail(span, format!("unknown type `{name}`: {hint}"))
    }

    fn may_define(&self, name: &str) -> bool {
        let fragments = &self.origins.fragments;
        let mut code = ["preamble", "source"].into_iter().filter_map(|key| fragments.get(key));
        let in_a_file = fragments.contains_key("file")
            || code.clone().any(|text| cpp::includes(&text.value).next().is_some());
        syn::parse_str::<syn::Ident>(name).is_ok()
            && cpp::is_identifier(name)
            && !cpp::is_keyword(name)
            && (code.any(|text| cpp::tokens(&text.value).contains(&name))
                || in_a_file && name.starts_with(char::is_uppercase))
    }
}
