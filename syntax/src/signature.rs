//! CuPy's signatures: `"raw T x, int32 n -> T y"`.

use kernsmith_abi::Role;
use kernsmith_abi::call::MAX_PARAMS;
use proc_macro2::Span;

use crate::parser::Parser;
use crate::type_name::is_placeholder;
use crate::{Param, ParamType, Text, cpp};

pub(crate) struct Signature {
    pub(crate) params: Vec<Param>,
    pub(crate) placeholders: Vec<String>,
    pub(crate) span: Span,
}

impl Parser<'_> {
    /// Parses a signature whose kernel gives the names in `reserved` a meaning of its own.
    pub(crate) fn signature(&mut self, text: &Text, reserved: &[&str]) -> Option<Signature> {
        let span = text.span;
        let [inputs, outputs] = text.value.split("->").collect::<Vec<_>>()[..] else {
            let message = "a signature has one `->` between inputs and outputs: write \
                           `\"T x, T y -> T z\"`";
            return self.fail(span, message);
        };
        let mut placeholders = Vec::new();
        let entries = entries(inputs, false).chain(entries(outputs, true));
        let params = self.each(entries, |parser, (entry, is_output)| {
            parser.param(entry, is_output, &mut placeholders, span)
        })?;

        if params.len() > MAX_PARAMS {
            let count = params.len();
            let message = format!(
                "this signature has {count} parameters, and the limit is {MAX_PARAMS}: gather \
                 scalars in a `#[derive(Element)]` struct"
            );
            return self.fail(span, message);
        }
        for (position, Param { name, .. }) in params.iter().enumerate() {
            let problem = match params[..position].iter().filter(|p| p.name == *name).count() {
                1 => "names two parameters",
                2.. => continue,
                _ if cpp::is_keyword(name) => "is a C++ keyword",
                _ if placeholders.contains(name) => "is both a placeholder and a parameter",
                _ if reserved.contains(&name.as_str()) => "has its own meaning in this kernel",
                _ => continue,
            };
            self.error(span, format!("`{name}` {problem}: rename the parameter"));
        }
        Some(Signature { params, placeholders, span })
    }

    fn param(
        &mut self,
        entry: &str,
        is_output: bool,
        placeholders: &mut Vec<String>,
        span: Span,
    ) -> Option<Param> {
        let words: Vec<_> = entry.split_whitespace().collect();
        let (role, ty, name) = match (&words[..], is_output) {
            (&["raw", ty, name], false) => (Role::RawInput, ty, name),
            (&["raw", ty, name], true) => (Role::RawOutput, ty, name),
            (&["scalar", ty, name], false) => (Role::Scalar, ty, name),
            (&["scalar", _, name], true) => {
                return self.fail(
                    span,
                    format!("the output `{name}` cannot be `scalar`: remove the word"),
                );
            }
            (&[ty, name], false) if !matches!(ty, "raw" | "scalar") => (Role::Input, ty, name),
            (&[ty, name], true) if !matches!(ty, "raw" | "scalar") => (Role::Output, ty, name),
            _ => return self.fail(span, malformed(&words)),
        };
        if !cpp::is_identifier(name) || !cpp::is_identifier(ty.split('<').next().unwrap_or(ty)) {
            return self.fail(span, malformed(&words));
        }

        let ty = if is_placeholder(ty) {
            let known = placeholders.iter().position(|placeholder| placeholder == ty);
            ParamType::Placeholder(known.unwrap_or_else(|| {
                placeholders.push(ty.to_owned());
                placeholders.len() - 1
            }))
        } else {
            ParamType::Concrete(self.named_type(ty, span)?)
        };
        Some(Param { name: name.to_owned(), ty, role })
    }
}

fn entries(side: &str, is_output: bool) -> impl Iterator<Item = (&str, bool)> {
    let side = side.trim();
    let side = side.strip_suffix(',').unwrap_or(side);
    side.split(',').filter(move |_| !side.is_empty()).map(move |entry| (entry, is_output))
}

fn malformed(words: &[&str]) -> String {
    let entry = words.join(" ");
    match words {
        [] => "this signature has two commas in a row: remove one".to_owned(),
        [name] if cpp::is_identifier(name) => {
            format!("`{name}` needs both a type and a name, as in `T x`")
        }
        [_, _, _, _, ..] => format!("`{entry}` is not one parameter: is a comma missing?"),
        _ => format!("`{entry}` is not a parameter: write `T x`, `raw T x` or `scalar T x`"),
    }
}
