//! Makes a preamble written for file scope work inside each variant's namespace.

use std::collections::BTreeSet;

use kernsmith_syntax::{cpp, is_supplied_header};

/// A preamble, in the three places where its parts go.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Preamble {
    /// The `#include`s, under their own `#if`s and `#define`s, for file scope.
    pub(crate) hoisted: String,
    /// The rest, with its lines numbered as before, for a variant's namespace.
    pub(crate) scoped: String,
    /// Restores the macros that `scoped` changes.
    pub(crate) undefs: String,
}

/// Functions of the prelude's that preambles add overloads to.
const OVERLOADED: &str = "abs fabs min max fmin fmax pow sqrt rsqrt exp expm1 log log1p sin cos \
    tan tanh floor ceil round rint fmod fma copysign isnan isinf isfinite signbit real imag conj \
    arg _floor_divide atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS";

/// Splits `text`.
pub(crate) fn split(text: &str) -> Preamble {
    let (mut hoisted, mut scoped) = (String::new(), String::new());
    let mut macros = BTreeSet::new();
    for line in cpp::lines(text) {
        let blank = "\n".repeat(line.matches('\n').count());
        let (outside, inside) = match cpp::directive(line) {
            Some(("include", _)) if cpp::includes(line).any(is_supplied_header) => {
                (&*blank, &*blank)
            }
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
        cpp::lines(&hoisted).any(|line| matches!(cpp::directive(line), Some(("include", _))));
    let hoisted =
        if has_includes { format!("{saves}#line 1\n{hoisted}\n{undefs}") } else { String::new() };
    let mut scoped = without_c_linkage(scoped);
    let opening = saves + &reveal_overloads(text);
    if !opening.is_empty() {
        scoped = format!("{opening}#line 1\n{scoped}");
    }
    Preamble { hoisted, scoped, undefs }
}

/// Definitions with C linkage would ignore the variants' namespaces, and collide.
fn without_c_linkage(mut code: String) -> String {
    let tokens = cpp::tokens(&code);
    let defines =
        |rest: &[&str]| rest.iter().find(|&&token| matches!(token, "{" | ";")) == Some(&"{");
    let ends: Vec<_> = (0..tokens.len())
        .filter(|&at| tokens[at..].starts_with(&["extern", "\"C\""]) && defines(&tokens[at..]))
        .map(|at| cpp::offset(&code, tokens[at + 1]) + "\"C".len())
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
            && OVERLOADED.split_whitespace().any(|name| name == window[1])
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
