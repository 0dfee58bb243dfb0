//! Finds the inputs that CuPy's users would pass as scalars, from how the code uses them.

use std::collections::BTreeMap;

use kernsmith_abi::Role;

use super::scan::Fragment;
use crate::{Param, cpp};

/// A free use of a name: the tokens before it, and the one after.
struct Mention<'a> {
    before: &'a [&'a str],
    next: &'a str,
}

impl Mention<'_> {
    fn previous(&self) -> &str {
        self.before.last().copied().unwrap_or_default()
    }

    /// Whether it follows a type, as in `float x`.
    fn declares(&self) -> bool {
        let previous = self.previous();
        cpp::is_identifier(previous)
            && !matches!(previous, "return" | "else" | "do" | "and" | "or" | "not" | "xor")
    }

    /// Whether only a number could stand here.
    fn is_operand(&self) -> bool {
        let is_operator = |token: &str| token.len() == 1 && "+-*/%<>^|!?~".contains(token);
        let mut statement = self.before.iter().rev().take_while(|&&token| token != ";");
        is_operator(self.previous())
            || is_operator(self.next)
            || matches!(self.previous(), ")" | "[")
            || matches!(self.next, "=" | "&")
            || matches!(self.before, [.., "if" | "while", "("])
            || self.previous() == "=" && !statement.any(|&token| token == "auto")
    }
}

fn mentions<'a>(tokens: &'a [&'a str], name: &'a str) -> impl Iterator<Item = Mention<'a>> {
    (0..tokens.len())
        .filter(move |&at| tokens[at] == name)
        .map(|at| Mention { before: &tokens[..at], next: tokens.get(at + 1).unwrap_or(&"") })
        .filter(|mention| !matches!(mention.previous(), "." | "->" | "::"))
}

/// The keys of the fragments that run outside any one element, and the names that each binds.
const OUTSIDE_ELEMENTS: [(&str, &[&str]); 4] =
    [("loop_prep", &[]), ("reduce", &["a", "b"]), ("post", &["a"]), ("identity", &[])];

/// Makes a scalar of each plain input that is named outside any one element, and says where.
pub(super) fn take_named_as_scalars(
    params: &mut [Param],
    fragments: &[Fragment],
) -> BTreeMap<String, &'static str> {
    let mut taken = BTreeMap::new();
    for param in params.iter_mut().filter(|param| param.role == Role::Input) {
        let name = &param.name[..];
        let names_it = |Fragment { key, tokens }: &&Fragment| {
            OUTSIDE_ELEMENTS.iter().any(|(outside, bound)| outside == key && !bound.contains(&name))
                && mentions(tokens, name).next().is_some_and(|first| !first.declares())
        };
        if let Some(fragment) = fragments.iter().find(names_it) {
            taken.insert(param.name.clone(), fragment.key);
            param.role = Role::Scalar;
        }
    }
    taken
}

/// Makes a scalar of each raw input that `code` computes with and never subscripts.
pub(super) fn take_raw_values_as_scalars(params: &mut [Param], code: &[&str], preamble: &[&str]) {
    // The preamble's functions have parameters of their own, but its macros see the kernel's.
    let macros = if preamble.contains(&"define") { preamble } else { &[] };
    for param in params.iter_mut().filter(|param| param.role == Role::RawInput) {
        let name = &param.name;
        let is_array = mentions(code, name)
            .chain(mentions(macros, name))
            .any(|mention| matches!(mention.next, "[" | "."));
        if !is_array && mentions(code, name).any(|mention| mention.is_operand()) {
            param.role = Role::Scalar;
        }
    }
}
