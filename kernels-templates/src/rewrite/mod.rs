//! Edits what CuPy accepts into what compiles here. Every line keeps its number.

mod conditionals;
mod loops;
pub(crate) mod preamble;

use std::borrow::Cow;

use kernsmith_syntax::{Algorithm, PreludePart, Spec, Type, cpp};

use crate::prelude;

/// One of the user's fragments, as the variant for `combination` compiles it.
pub(crate) fn fragment<'a>(spec: &Spec, combination: &[Type], code: &'a str) -> Cow<'a, str> {
    if !spec.analysis.is_cupy_dialect {
        return code.into();
    }
    let code = mark_member_types(code);
    let mut types = spec.params.iter().map(|param| param.ty.resolve(combination));
    let has_halves = spec.analysis.names_halves
        || types.any(|ty| prelude::defining(ty) == Some(PreludePart::Half));
    if has_halves && code.contains('?') { conditionals::allow_halves(&code).into() } else { code }
}

/// The body of an elementwise kernel, with its loops' subscripts checked ahead where they can be.
pub(crate) fn hoisted(spec: &Spec) -> Option<String> {
    let Algorithm::Elementwise { body, loop_prep } = &spec.algorithm else { return None };
    if !(spec.checked && spec.has_raw() && spec.analysis.takes_no_references) {
        return None;
    }
    let names = |only_raw: bool| -> Vec<_> {
        let chosen = spec.params.iter().filter(|param| param.role.is_raw() || !only_raw);
        chosen.map(|param| param.name.as_str()).collect()
    };
    let (arrays, params, preamble) = (&names(true), &names(false), &spec.preamble);
    Some(loops::hoist_checks(body, &loops::Setting { arrays, params, preamble, loop_prep }))
}

/// Puts `typename` before `decltype(x)::index_t`. A body is a lambda in a template, where nvcc
/// takes the types of the raw arrays that it captures for dependent.
fn mark_member_types(code: &str) -> Cow<'_, str> {
    let mut marked = Cow::from(code);
    let tokens = if code.contains("decltype") { cpp::tokens(code) } else { Vec::new() };
    for at in (0..tokens.len()).rev() {
        if let ["decltype", "(", _, ")", "::", "index_t" | "value_type", ..] = tokens[at..]
            && tokens[..at].last() != Some(&"typename")
        {
            marked.to_mut().insert_str(cpp::offset(code, tokens[at]), "typename ");
        }
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raw_arrays_member_type_is_marked_once() {
        let code = "decltype(x)::index_t j; typename decltype(y)::index_t k; decltype(x)::ndim";
        assert_eq!(mark_member_types(code), format!("typename {code}"));
    }
}
