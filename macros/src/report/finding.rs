//! A C++ error, once for all the variants that share it, placed in what the user wrote.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use kernsmith_build::__private::{Diagnostic, Place};
use kernsmith_syntax::{Declaration, Text, Unit, cpp};
use proc_macro2::Span;

use crate::function::{spell_tuple, spell_types};

/// Later errors of a C++ compiler mostly follow from earlier ones.
const MAX_FINDINGS: usize = 8;
const MAX_LISTED_TYPES: usize = 8;

pub(super) struct Finding {
    pub(super) span: Span,
    pub(super) message: String,
    excerpt: Option<Excerpt>,
    notes: Vec<String>,
}

/// A line of the user's C++.
struct Excerpt {
    /// The file and line that hold it.
    location: Option<String>,
    /// Its number within its string or file.
    number: usize,
    text: String,
    caret: Option<usize>,
}

/// The distinct errors in a compiler's output; at least one.
pub(super) fn gather(log: &str, declaration: &Declaration, root: &Path) -> Vec<Finding> {
    if let Some(finding) = unbalanced_bracket(declaration) {
        return vec![finding];
    }
    let mut diagnostics = Diagnostic::parse(log);
    let follow_ups = diagnostics.split_off(1.min(diagnostics.len()));
    diagnostics
        .extend(follow_ups.into_iter().filter(|error| !error.message.contains("error-type")));
    let is_users = |place: &&Place| match place.variant {
        Some(_) => declaration.origins.fragments.contains_key(&place.file),
        None => Path::new(&place.file).is_relative() && root.join(&place.file).is_file(),
    };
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

/// A compiler would notice this mistake only in the generated code that follows the string.
fn unbalanced_bracket(declaration: &Declaration) -> Option<Finding> {
    declaration.origins.fragments.iter().filter(|(key, _)| *key != "file").find_map(
        |(key, text)| {
            let message = match cpp::unbalanced_bracket(&text.value)? {
                open @ ("(" | "[" | "{") => format!("a `{open}` is never closed in `{key}`"),
                close => format!("a `{close}` closes nothing in `{key}`"),
            };
            Some(Finding { span: text.span, message, excerpt: None, notes: Vec::new() })
        },
    )
}

/// Whether a place is in a raw unit's source, which belongs to no one variant.
fn is_shared(place: &Place) -> bool {
    matches!(place.file.as_str(), "source" | "file")
}

impl Finding {
    fn new(
        error: &Diagnostic,
        place: Option<&Place>,
        variants: &BTreeSet<usize>,
        declaration: &Declaration,
        root: &Path,
    ) -> Self {
        let fragments = &declaration.origins.fragments;
        let first_of =
            |keys: &[&str]| keys.iter().find_map(|key| fragments.get(*key)).map(|text| text.span);
        let mut notes = Vec::new();
        let (span, excerpt) = match place {
            Some(place) if place.variant.is_some() => {
                let text = &fragments[&place.file];
                (Some(text.span), Excerpt::of_string(text, place))
            }
            Some(place) => {
                (first_of(&["file", "source", "preamble"]), Excerpt::of_file(root, place))
            }
            None => (first_of(&["body"]), None),
        };
        notes.extend(types_note(&declaration.unit, variants));
        if error.message.contains("RawArray") {
            notes.push(
                "help: a `raw` parameter is an array: subscript it, or make it `scalar`".to_owned(),
            );
        }
        let assertion = error.message.strip_prefix("static assertion failed with ");
        Self {
            span: span.unwrap_or(declaration.items[0].name.span()),
            message: assertion.map_or_else(
                || error.message.clone(),
                |text| text.trim_matches('"').replace('\'', "`"),
            ),
            excerpt,
            notes,
        }
    }

    pub(super) fn line(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|excerpt| excerpt.text.as_str())
    }
}

fn types_note(unit: &Unit, variants: &BTreeSet<usize>) -> Option<String> {
    let all: Vec<_> = match unit {
        Unit::Generated(spec) => {
            spec.combinations.iter().map(|types| (&spec.placeholders, &types[..])).collect()
        }
        Unit::Raw(spec) => {
            spec.variants().map(|(kernel, types)| (&kernel.placeholders, types)).collect()
        }
    };
    let failed: Vec<_> = variants.iter().filter_map(|&variant| all.get(variant)).collect();
    let (placeholders, _) = failed.first().filter(|(placeholders, _)| !placeholders.is_empty())?;
    let mut listed: Vec<_> =
        failed.iter().take(MAX_LISTED_TYPES).map(|(_, types)| spell_types(types)).collect();
    if failed.len() > MAX_LISTED_TYPES {
        listed.push(format!("and {} more", failed.len() - MAX_LISTED_TYPES));
    }
    Some(format!("note: for {} = {}", spell_tuple(placeholders), listed.join(", ")))
}

impl Excerpt {
    fn new(code: &str, place: &Place, location: Option<String>) -> Option<Self> {
        let line = code.lines().nth(place.line.checked_sub(1)?)?;
        let indent = line.len() - line.trim_start().len();
        let caret = place.offset_in(line).map(|at| line[indent.min(at)..at].chars().count());
        Some(Self { location, number: place.line, text: line.trim().replace('\t', " "), caret })
    }

    fn of_string(text: &Text, place: &Place) -> Option<Self> {
        let span = text.span.unwrap();
        let offset = text.source_line_offset(place.line.saturating_sub(1));
        // rustc itself points at the string's first line.
        let below = offset.filter(|&offset| offset != 0);
        Self::new(
            &text.value,
            place,
            below.map(|offset| format!("{}:{}", span.file(), span.line() + offset)),
        )
    }

    fn of_file(root: &Path, place: &Place) -> Option<Self> {
        let code = std::fs::read_to_string(root.join(&place.file)).ok()?;
        Self::new(
            &code,
            place,
            Some(format!("{}:{}", place.file.trim_start_matches("./"), place.line)),
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let width = self.excerpt.as_ref().map_or(1, |excerpt| excerpt.number.to_string().len());
        let margin = " ".repeat(width);
        if let Some(Excerpt { location, number, text, caret }) = &self.excerpt {
            location.iter().try_for_each(|location| write!(f, "\n{margin}--> {location}"))?;
            let carets =
                caret.map_or_else(|| "^".repeat(text.chars().count()), |at| " ".repeat(at) + "^");
            write!(f, "\n{number} | {text}\n{margin} | {carets}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{margin} = {note}"))
    }
}
