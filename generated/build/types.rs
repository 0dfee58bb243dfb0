//! The lists of types that the declarations name with a `$`.

use crate::enabled;

/// Each list's name, and its members under the enabled features.
///
/// A list of pairs has one pair for each first type, so that callers' inference does not depend
/// on the features.
pub fn lists() -> Vec<(&'static str, Vec<String>)> {
    let optional =
        |feature, types: &'static [&'static str]| if enabled(feature) { types } else { &[] };
    let floats = [&["f32", "f64"], optional("half", &["f16", "bf16"])].concat();
    let ints = [&["i32", "i64"], optional("small-ints", &["i8", "i16", "u8", "u16", "u32", "u64"])]
        .concat();
    let complexes = optional("complex", &["Complex<f32>", "Complex<f64>"]);
    let reals = [&floats[..], &ints].concat();
    let inexact = [&floats, complexes].concat();
    let numbers = [&reals, complexes].concat();
    let elements = [&numbers[..], &["bool"]].concat();

    let list = |types: &[&str]| types.iter().map(ToString::to_string).collect();
    let pairs = |types: &[&'static str], result: &dyn Fn(&'static str) -> &'static str| {
        types.iter().map(|&ty| format!("({ty}, {})", result(ty))).collect()
    };
    let exact_to = |wide| {
        let inexact = &inexact;
        move |ty| if inexact.contains(&ty) { ty } else { wide }
    };
    let part = |ty: &'static str| ty.trim_start_matches("Complex<").trim_end_matches('>');
    let casts = elements.iter().flat_map(|from| {
        let keeps_both_parts =
            move |to: &&&str| !complexes.contains(from) || complexes.contains(to);
        elements.iter().filter(keeps_both_parts).map(move |to| format!("({from}, {to})"))
    });

    vec![
        ("floats", list(&floats)),
        ("ints", list(&ints)),
        ("reals", list(&reals)),
        ("inexact", list(&inexact)),
        ("numbers", list(&numbers)),
        ("elements", list(&elements)),
        ("sums", pairs(&elements, &exact_to("i64"))),
        ("products", pairs(&numbers, &exact_to("i64"))),
        ("quotients", pairs(&numbers, &exact_to("f64"))),
        ("variances", pairs(&reals, &exact_to("f64"))),
        ("magnitudes", pairs(&numbers, &part)),
        ("norms", pairs(&inexact, &part)),
        ("casts", casts.collect()),
    ]
}
