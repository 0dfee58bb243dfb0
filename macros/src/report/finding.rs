//! A C++ error, placed in what the user wrote.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use kernsmith_build::__private::{Diagnostic, Place};
use kernsmith_syntax::{Declaration, ParamType, Text, Unit};
use proc_macro2::Span;

use super::hints::hints;
use crate::function::{spell_tuple, spell_types};

const MAX_LISTED_TYPES: usize = 8;
pub(super) const ASSERTION: &str = "static assertion failed with ";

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

impl Finding {
    pub(super) fn plain(span: Span, message: String) -> Self {
        Self { span, message, excerpt: None, notes: Vec::new() }
    }

    pub(super) fn new(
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
            None => (faulty_option(error, declaration).or(first_of(&["body"])), None),
        };
        notes.extend(types_note(&declaration.unit, variants));
        notes.extend(hints(&error.message, &declaration.unit));
        Self {
            span: span.unwrap_or(declaration.items[0].name.span()),
            message: in_users_terms(&error.message, &declaration.unit),
            excerpt,
            notes,
        }
    }

    pub(super) fn line(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|excerpt| excerpt.text.as_str())
    }
}

/// Where the option was written that an error outside the user's code is about.
fn faulty_option(error: &Diagnostic, declaration: &Declaration) -> Option<Span> {
    let (options, spans) = (declaration.unit.options(), &declaration.origins.options);
    let quoted = error.message.split(['\'', '"']).skip(1).step_by(2);
    let mut words = quoted.map(|word| word.trim_start_matches('-')).filter(|word| !word.is_empty());
    let is_about_options = error.places.first().is_none_or(|place| place.file == "ks-options");
    let named = words.find_map(|word| options.iter().position(|option| option.contains(word)));
    // ptxas gives no place for a fault in the code either.
    let first = (!error.message.starts_with("ptxas")).then_some(0);
    spans.get(named.or(first).filter(|_| is_about_options)?).copied()
}

/// Replaces the names that the templates give to the parameters' types.
fn in_users_terms(message: &str, unit: &Unit) -> String {
    if let Some(assertion) = message.strip_prefix(ASSERTION) {
        return assertion.trim_matches('"').replace('\'', "`");
    }
    let Unit::Generated(spec) = unit else { return message.to_owned() };
    // Backwards, since `_ks_type1` is the start of `_ks_type10`.
    let params = spec.params.iter().enumerate().rev();
    params.fold(message.replace("_ks_code::", ""), |message, (position, param)| {
        let written = match &param.ty {
            ParamType::Placeholder(index) => &spec.placeholders[*index],
            ParamType::Concrete(ty) => ty.cpp_name(),
        };
        message.replace(&format!("_ks_type{position}"), written)
    })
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
