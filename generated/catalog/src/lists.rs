//! The lists of types that the declarations name with a `$`.
//!
//! But for `casts` and `indexed`, a list of pairs has one pair for each first type, so that callers' inference
//! does not depend on the selection.

use kernsmith_syntax::Builtin::{self, *};

use crate::Selection;

/// One type for each of a kernel's placeholders.
pub(crate) type Row = Vec<Builtin>;

const FLOATS: &[Builtin] = &[F32, F64, F16, Bf16];
const INTS: &[Builtin] = &[I32, I64, I8, I16, U8, U16, U32, U64];
const COMPLEXES: &[Builtin] = &[Complex64, Complex128];

pub(crate) fn rows(list: &str, selection: &Selection) -> Vec<Row> {
    let types =
        |classes: &[&[Builtin]]| classes.concat().into_iter().filter(|&ty| selection.has(ty));
    let single = |classes| types(classes).map(|ty| vec![ty]).collect();
    let pairs = |classes, result: fn(Builtin) -> Builtin| {
        types(classes).map(|ty| vec![ty, result(ty)]).collect()
    };
    let (reals, inexact) = (&[FLOATS, INTS][..], &[FLOATS, COMPLEXES][..]);
    let (numbers, elements) =
        (&[FLOATS, INTS, COMPLEXES][..], &[FLOATS, INTS, COMPLEXES, &[Bool]][..]);
    match list {
        "floats" => single(&[FLOATS][..]),
        "integers" => single(&[INTS]),
        "indexed" => types(reals).flat_map(|ty| [vec![ty, I32], vec![ty, I64]]).collect(),
        "reals" => single(reals),
        "inexact" => single(inexact),
        "numbers" => single(numbers),
        "elements" => single(elements),
        "keys" => single(&[FLOATS, INTS, &[Bool]]),
        "sums" => pairs(elements, |ty| if_exact(ty, I64)),
        "products" => pairs(numbers, |ty| if_exact(ty, I64)),
        "quotients" => pairs(numbers, |ty| if_exact(ty, F64)),
        "variances" => pairs(reals, |ty| if_exact(ty, F64)),
        "widened" => pairs(&[FLOATS], |ty| if ty == F64 { F64 } else { F32 }),
        "magnitudes" => pairs(numbers, part),
        "norms" => pairs(inexact, part),
        "casts" => types(elements)
            .flat_map(|from| types(elements).map(move |to| vec![from, to]))
            .filter(|row| !COMPLEXES.contains(&row[0]) || COMPLEXES.contains(&row[1]))
            .collect(),
        _ => panic!("a declaration names `${list}`, which is no list"),
    }
}

fn if_exact(ty: Builtin, wide: Builtin) -> Builtin {
    if ty == Bool || INTS.contains(&ty) { wide } else { ty }
}

fn part(ty: Builtin) -> Builtin {
    match ty {
        Complex64 => F32,
        Complex128 => F64,
        real => real,
    }
}

/// Replaces each list's name in `text` by its members.
pub(crate) fn fill(text: &str, selection: &Selection) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_lowercase());
        let rows = rows(&piece[..piece.len() - rest.len()], selection).into_iter();
        let rows = rows.map(|row| match row[..] {
            [only] => spell(only),
            _ => tuple(&row),
        });
        filled += &rows.collect::<Vec<_>>().join(", ");
        filled += rest;
    }
    filled
}

pub(crate) fn tuple(row: &[Builtin]) -> String {
    format!("({})", row.iter().map(|&ty| spell(ty) + ",").collect::<String>())
}

pub(crate) fn spell(ty: Builtin) -> String {
    match ty {
        F16 | Bf16 | Complex64 | Complex128 => format!("kernsmith::{}", ty.rust_name()),
        primitive => primitive.rust_name().to_owned(),
    }
}
