//! What to say beside a C++ error that a known mistake causes.

use kernsmith_syntax::Unit;

/// Words of a compiler's message, and the help for them.
const HINTS: &[(&[&str], &str)] = &[
    (&["RawArray"], "a `raw` parameter is an array: subscript it, or make it `scalar`"),
    (
        &["'_raw_", "\"_raw_"],
        "that name is internal to CuPy: declare the parameter `raw`, and subscript it by its own name",
    ),
    (
        &["CArray", "CIndexer", "CUPY_FOR"],
        "that name is internal to CuPy: declare a `raw` parameter, and let a function take it as a \
         template parameter",
    ),
    (
        &["_ks_withheld", "void _ks_code::", "function \"_ks_code::"],
        "kernsmith did not see that the code uses this: write the name out in the declaration",
    ),
];

/// Words for a number that is used as a struct, or for a type that is defined twice.
const NOT_A_STRUCT: &[&str] = &[
    "non-class type",
    "must have class type",
    "not a structure or union",
    "typedef-name",
    "conflicting declaration",
    "typedef redefinition",
    "redeclaration of type name",
    "already been declared",
];

pub(super) fn hints(message: &str, unit: &Unit) -> Vec<String> {
    let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
    let known = HINTS.iter().filter(|(words, _)| says(words));
    let mut hints: Vec<_> = known.map(|(_, hint)| format!("help: {hint}")).collect();
    if let Unit::Generated(spec) = unit
        && let [placeholder, ..] = &spec.placeholders[..]
        && says(NOT_A_STRUCT)
    {
        hints.push(format!("help: {}", placeholder_is_no_struct(placeholder)));
    }
    hints
}

pub(super) fn placeholder_is_no_struct(name: &str) -> String {
    format!(
        "a type of one letter is a placeholder: if `{name}` is a struct, give it a longer name, or \
         add `types({name} = [{name}])`"
    )
}
