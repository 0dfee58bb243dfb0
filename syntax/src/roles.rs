//! Finds the inputs that CuPy's users would pass as scalars, from how the code uses them.

use kernsmith_abi::Role;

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

/// Makes a scalar of each plain input that `code`, which runs outside any one element, names.
/// The names in `bound` mean something else there.
pub(crate) fn take_named_as_scalars(params: &mut [Param], code: &str, bound: &[&str]) {
    let tokens = cpp::tokens(code);
    for param in params {
        if param.role == Role::Input
            && !bound.contains(&param.name.as_str())
            && mentions(&tokens, &param.name).next().is_some_and(|first| !first.declares())
        {
            param.role = Role::Scalar;
        }
    }
}

/// Makes a scalar of each raw input that `fragments` compute with and never subscript.
pub(crate) fn take_raw_values_as_scalars(params: &mut [Param], fragments: &[&str], preamble: &str) {
    let code = fragments.join("\n;");
    let tokens = cpp::tokens(&code);
    // The preamble's functions have parameters of their own, but its macros see the kernel's.
    let macros = if preamble.contains("define") { cpp::tokens(preamble) } else { Vec::new() };
    for param in params.iter_mut().filter(|param| param.role == Role::RawInput) {
        let name = &param.name;
        let is_array = mentions(&tokens, name)
            .chain(mentions(&macros, name))
            .any(|mention| matches!(mention.next, "[" | "."));
        if !is_array && mentions(&tokens, name).any(|mention| mention.is_operand()) {
            param.role = Role::Scalar;
        }
    }
}
