//! Makes a preamble written for file scope work inside each variant's namespace.

use std::collections::BTreeSet;

use kernsmith_syntax::options::values;
use kernsmith_syntax::{Spec, cpp};

/// A preamble, in the three places where its parts go.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Preamble {
    /// The `#include`s, under their own `#if`s and `#define`s, for file scope.
    pub hoisted: String,
    /// The rest, with its lines numbered as before, for a variant's namespace.
    pub scoped: String,
    /// Restores the macros that `scoped` changes.
    pub undefs: String,
}

/// Headers whose contents the prelude supplies on both devices, as does any under `cupy/`.
const SUPPLIED: &str = "cuda.h cuda_runtime.h cuda_fp16.h cuda_bf16.h math_constants.h \
    math_functions.h device_functions.h vector_types.h vector_functions.h thrust/complex.h \
    cuda/std/limits cuda/std/type_traits";

/// Headers that hold no device code.
const STANDARD: &str = "assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h \
    cstddef stdint.h cstdint stdio.h cstdio stdlib.h cstdlib limits type_traits";

/// Functions of the prelude's that preambles add overloads to.
const OVERLOADED: &str = "abs fabs min max fmin fmax pow sqrt rsqrt exp expm1 log log1p sin cos \
    tan tanh floor ceil round rint fmod fma copysign isnan isinf isfinite signbit real imag conj \
    arg _floor_divide atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS";

/// Splits `text`.
pub fn split(text: &str) -> Preamble {
    let (mut hoisted, mut scoped) = (String::new(), String::new());
    let mut macros = BTreeSet::new();
    for line in logical_lines(text) {
        let blank = "\n".repeat(line.matches('\n').count());
        let (outside, inside) = match directive(line) {
            Some(("include", _)) if cpp::includes(line).any(is_supplied) => (&*blank, &*blank),
            Some(("include", _)) => (line, &*blank),
            Some(("pragma", "once")) => (&*blank, &*blank),
            Some(("define" | "undef", name)) if cpp::is_identifier(name) => {
                macros.insert(name);
                (line, line)
            }
            Some(("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif", _)) => (line, line),
            _ => (&*blank, line),
        };
        hoisted += outside;
        scoped += inside;
    }

    let pragmas = |verb| -> String {
        macros.iter().map(|name| format!("#pragma {verb}_macro(\"{name}\")\n")).collect()
    };
    let (saves, undefs) = (pragmas("push"), pragmas("pop"));
    let has_includes =
        logical_lines(&hoisted).any(|line| matches!(directive(line), Some(("include", _))));
    let hoisted =
        if has_includes { format!("{saves}#line 1\n{hoisted}\n{undefs}") } else { String::new() };
    let mut scoped = without_c_linkage(scoped);
    let opening = saves + &reveal_overloads(text);
    if !opening.is_empty() {
        scoped = format!("{opening}#line 1\n{scoped}");
    }
    Preamble { hoisted, scoped, undefs }
}

/// Lines that hide the macros of `options` from our own code, whose names they could replace, and
/// lines that bring them back. Those that configure the system's headers stay.
pub(crate) fn option_macros(options: &[String]) -> (String, String) {
    let definitions = values(options, &["-D", "--define-macro"]).into_iter();
    let names = definitions.filter_map(|definition| definition.split(['=', '(']).next());
    let hidden =
        |name: &&str| cpp::is_identifier(name) && !name.starts_with('_') && *name != "NDEBUG";
    let lines = |name| {
        let hide = format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        (hide, format!("#pragma pop_macro(\"{name}\")\n"))
    };
    names.map(str::trim).filter(hidden).map(lines).unzip()
}

/// Whether any fragment includes a header whose needs cannot be seen from here.
pub(crate) fn includes_foreign_code(spec: &Spec) -> bool {
    let mut paths = spec.fragments().into_iter().flat_map(cpp::includes);
    paths.any(|path| !is_supplied(path) && !lists(STANDARD, path))
}

fn is_supplied(path: &str) -> bool {
    path.starts_with("cupy/") || lists(SUPPLIED, path)
}

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

/// Definitions with C linkage would ignore the variants' namespaces, and collide.
fn without_c_linkage(mut code: String) -> String {
    let tokens = cpp::tokens(&code);
    let defines =
        |rest: &[&str]| rest.iter().find(|&&token| matches!(token, "{" | ";")) == Some(&"{");
    let ends: Vec<_> = (0..tokens.len())
        .filter(|&at| tokens[at..].starts_with(&["extern", "\"C\""]) && defines(&tokens[at..]))
        .map(|at| tokens[at + 1].as_ptr().addr() - code.as_ptr().addr() + "\"C".len())
        .collect();
    ends.into_iter().rev().for_each(|end| code.insert_str(end, "++"));
    code
}

/// A function defined in a namespace hides the global ones of its name, which at file scope it
/// would overload. This brings them back, in a way that cannot conflict with the definition.
fn reveal_overloads(text: &str) -> String {
    let tokens = cpp::tokens(text);
    let mut depth = 0;
    let mut names = BTreeSet::new();
    for window in tokens.windows(3) {
        depth += i32::from(window[0] == "{") - i32::from(window[0] == "}");
        let follows_type = cpp::is_identifier(window[0]) || matches!(window[0], ">" | "&" | "*");
        if depth == 0
            && follows_type
            && window[0] != "define"
            && window[2] == "("
            && lists(OVERLOADED, window[1])
        {
            names.insert(window[1]);
        }
    }
    if names.is_empty() {
        return String::new();
    }
    let usings: String = names.iter().map(|name| format!("using ::{name}; ")).collect();
    format!("namespace ks_overloads {{ {usings}}}\nusing namespace ks_overloads;\n")
}

/// The lines of `text` with their ends, joined across backslashes and block comments.
pub(crate) fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut length = 0;
        for piece in rest.split_inclusive('\n') {
            length += piece.len();
            // A token added after an open comment is swallowed by it.
            let in_comment = || {
                cpp::tokens(&format!("{}\n;", &rest[..length].replace(';', ","))).last()
                    != Some(&";")
            };
            if !piece.trim_end_matches(['\n', '\r']).ends_with('\\') && !in_comment() {
                break;
            }
        }
        let (line, after) = rest.split_at(length);
        rest = after;
        (!line.is_empty()).then_some(line)
    })
}

/// The name of the preprocessor directive on `line`, and the token after it.
pub(crate) fn directive(line: &str) -> Option<(&str, &str)> {
    match cpp::tokens(line)[..] {
        ["#", name] => Some((name, "")),
        ["#", name, operand, ..] => Some((name, operand)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_code_is_untouched() {
        let text = "int f();\n/*\n#include <no>\n*/";
        assert_eq!(split(text), Preamble { scoped: text.into(), ..Preamble::default() });
    }

    #[test]
    fn includes_leave_with_their_conditions_and_keep_their_lines() {
        let preamble =
            split("#if A\n  # include <x>\n#endif\n#include <cupy/complex.cuh>\nint f();");
        assert_eq!(preamble.hoisted, "#line 1\n#if A\n  # include <x>\n#endif\n\n\n");
        assert_eq!(preamble.scoped, "#if A\n\n#endif\n\nint f();");
    }

    #[test]
    fn macros_are_restored() {
        let preamble = split("#define N \\\r\n  4\r\n");
        assert_eq!(preamble.scoped, "#pragma push_macro(\"N\")\n#line 1\n#define N \\\r\n  4\r\n");
        assert_eq!(preamble.undefs, "#pragma pop_macro(\"N\")\n");
    }

    #[test]
    fn only_a_definition_reveals_overloads() {
        assert!(split("V max(V a, V b);").scoped.contains("using ::max;"));
        assert!(!split("int f() { return max(1, 2); }").scoped.contains("using"));
    }
}
