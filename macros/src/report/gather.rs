//! Picks the errors worth showing: each once, whatever the number of variants and architectures.

use std::collections::BTreeSet;
use std::path::Path;

use kernsmith_build::__private::{Diagnostic, Place};
use kernsmith_syntax::{Declaration, Type, TypeDeclaration, Unit};

use super::finding::{ASSERTION, Finding};
use super::hints::placeholder_is_no_struct;

/// Later errors of a C++ compiler mostly follow from earlier ones.
const MAX_FINDINGS: usize = 8;

/// The distinct errors in a compiler's output; at least one.
pub(super) fn gather(log: &str, declaration: &Declaration, root: &Path) -> Vec<Finding> {
    match unbalanced_bracket(declaration).or_else(|| struct_of_one_letter(declaration)) {
        Some(finding) => vec![finding],
        None => distinct(without_follow_ups(Diagnostic::parse(log)), declaration, root),
    }
}

/// The distinct warnings that arose in the user's code.
pub(super) fn gather_warnings(log: &str, declaration: &Declaration, root: &Path) -> Vec<Finding> {
    let mut warnings = Diagnostic::parse_warnings(log);
    warnings.retain(|warning| is_users(&warning.places[0], declaration, root));
    distinct(warnings, declaration, root)
}

fn is_users(place: &Place, declaration: &Declaration, root: &Path) -> bool {
    match place.variant {
        Some(_) => declaration.origins.fragments.contains_key(&place.file),
        None => Path::new(&place.file).is_relative() && root.join(&place.file).is_file(),
    }
}

fn distinct(diagnostics: Vec<Diagnostic>, declaration: &Declaration, root: &Path) -> Vec<Finding> {
    let is_users = |place: &&Place| is_users(place, declaration, root);
    let any_placed =
        diagnostics.iter().any(|error| error.places.iter().any(|place| is_users(&place)));

    let mut groups: Vec<(&Diagnostic, Option<&Place>, BTreeSet<usize>)> = Vec::new();
    for error in &diagnostics {
        let place = error.places.iter().find(is_users);
        let variant =
            error.places.iter().filter(|place| !is_shared(place)).find_map(|place| place.variant);
        let same = |other: Option<&Place>| match (place, other) {
            (Some(a), Some(b)) => (&a.file, a.line) == (&b.file, b.line),
            (a, b) => a.is_none() && b.is_none(),
        };
        // One line can hold several mistakes, but they show within a single variant.
        let is_repeat = |(first, other, variants): &&mut (&Diagnostic, _, BTreeSet<_>)| {
            same(*other)
                && (first.message == error.message
                    || place.is_none()
                    || variant.is_some_and(|variant| !variants.contains(&variant)))
        };
        match groups.iter_mut().find(is_repeat) {
            Some((_, _, variants)) => variants.extend(variant),
            None if place.is_some() || !any_placed => {
                groups.push((error, place, variant.into_iter().collect()))
            }
            None => {}
        }
    }
    groups.truncate(MAX_FINDINGS);
    let findings = groups
        .iter()
        .map(|(error, place, variants)| Finding::new(error, *place, variants, declaration, root));
    findings.collect()
}

/// Drops the errors that only come of an earlier one. In the generated checks of a raw kernel, whose
/// fragments have a dot in their names, that is all but the first and the failed assertions.
fn without_follow_ups(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_in =
        |error: &Diagnostic, key: &str| error.places.first().is_some_and(|place| place.file == key);
    if diagnostics.first().is_some_and(|first| is_in(first, "reduce_type")) {
        diagnostics.retain(|error| is_in(error, "reduce_type"));
    }
    let mut failed_checks = BTreeSet::new();
    let mut is_cause = |position, error: &Diagnostic| {
        let check = error.places.first().filter(|place| place.file.contains('.'));
        let is_first = check
            .and_then(|place| place.variant)
            .is_none_or(|variant| failed_checks.insert(variant));
        position == 0
            || error.message.starts_with(ASSERTION)
            || is_first && !error.message.contains("error-type")
    };
    let causes =
        diagnostics.into_iter().enumerate().filter(|(position, error)| is_cause(*position, error));
    causes.map(|(_, error)| error).collect()
}

/// A compiler would notice this mistake only in the generated code that follows the string.
fn unbalanced_bracket(declaration: &Declaration) -> Option<Finding> {
    let (bracket, key) = declaration.unit.analysis(&[]).unbalanced_bracket?;
    let message = match bracket {
        '(' | '[' | '{' => format!("a `{bracket}` is never closed in `{key}`"),
        _ => format!("a `{bracket}` closes nothing in `{key}`"),
    };
    Some(Finding::plain(declaration.origins.fragments.get(key)?.span, message))
}

/// The struct collides with the placeholder's typedef, and every use of it is an error too.
fn struct_of_one_letter(declaration: &Declaration) -> Option<Finding> {
    let Unit::Generated(spec) = &declaration.unit else { return None };
    let (_, name) = spec.placeholders.iter().enumerate().find(|&(column, name)| {
        matches!(spec.analysis.declared_types.get(name), Some(TypeDeclaration::Class(_)))
            && spec.combinations.iter().any(|types| types[column] != Type::Struct(name.clone()))
    })?;
    let span = declaration.origins.fragments.get("preamble")?.span;
    Some(Finding::plain(span, placeholder_is_no_struct(name)))
}

/// Whether a place is in a raw unit's source, which belongs to no one variant.
fn is_shared(place: &Place) -> bool {
    matches!(place.file.as_str(), "source" | "file")
}
