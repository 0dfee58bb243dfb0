//! Finds the inputs that CuPy's users would pass as scalars, from how the code uses them.

use std::collections::BTreeMap;

use kernsmith_abi::Role;

use super::ScalarCause;
use super::scan::Fragment;
use crate::kind::Setting;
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

/// Makes scalars of the inputs that are used as such, and says why. `code` has the tokens of the
/// fragments that see the parameters, and `macros` those of the macros.
pub(super) fn take_as_scalars(
    params: &mut [Param],
    fragments: &[Fragment],
    code: &[&str],
    macros: &[&str],
) -> BTreeMap<String, ScalarCause> {
    let mut taken = BTreeMap::new();
    for param in params {
        let cause = match param.role {
            Role::Input => named_outside_elements(&param.name, fragments),
            Role::RawInput => {
                is_number(&param.name, code, macros).then_some(ScalarCause::NoSubscript)
            }
            _ => None,
        };
        if let Some(cause) = cause {
            taken.insert(param.name.clone(), cause);
            param.role = Role::Scalar;
        }
    }
    taken
}

fn named_outside_elements(name: &str, fragments: &[Fragment]) -> Option<ScalarCause> {
    fragments.iter().find_map(|Fragment { setting, tokens, .. }| {
        let Setting { makes_scalars, binds, .. } = setting.as_ref()?;
        let is_named = mentions(tokens, name).next().is_some_and(|first| !first.declares());
        makes_scalars.filter(|_| is_named && !binds.contains(&name))
    })
}

fn is_number(name: &str, code: &[&str], macros: &[&str]) -> bool {
    let mut all = mentions(code, name).chain(mentions(macros, name));
    !all.any(|mention| matches!(mention.next, "[" | "."))
        && mentions(code, name).any(|mention| mention.is_operand())
}
