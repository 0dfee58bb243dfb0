//! Makes a call with a type that needs a cargo feature name that feature.
//!
//! For each such type a kernel gets an impl of `Compiled` whose bound never holds. rustc then
//! reports that bound, in the words of `kernsmith_kernels::__private::absent`.

use std::collections::BTreeSet;

use crate::Selection;
use crate::lists::{rows, spell, tuple};

pub(crate) fn impls(kernel: &str, list: &str, selection: &Selection) -> String {
    let impls = rows(list, &Selection::all()).into_iter().filter_map(|row| {
        let lacking = |ty| Some((spell(ty), selection.missing_feature(ty)?.bound));
        // In `cast::<_, f16>`, rustc looks at the bound only if it has one impl to choose from.
        let (generics, types, (ty, bound)) = match (list, lacking(row[row.len() - 1])) {
            ("casts", Some(target)) => ("T", format!("(T, {})", target.0), target),
            _ => ("", tuple(&row), lacking(row[0])?),
        };
        let arguments = format!("[{generics}] {kernel}, {types}, {ty}: {bound}");
        let mut impls = format!("kernsmith_kernels::__private::absent!({arguments});\n");
        // No real type has the rule that takes a complex number to the type of its parts.
        if matches!(list, "magnitudes" | "norms") && row[0] != row[1] {
            impls += &format!(
                "#[doc(hidden)] impl kernsmith::__private::Decided<{types}> for {kernel} {{}}\n"
            );
        }
        Some(impls)
    });
    BTreeSet::from_iter(impls).into_iter().collect()
}
