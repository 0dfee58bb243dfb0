//! The state that the parts of one declaration share.

use std::fmt::Display;
use std::path::Path;

use proc_macro2::Span;

use crate::{Declaration, Item, Origins, Unit};

/// Collects errors, so that a declaration's mistakes are all reported at once.
///
/// A method that returns `None` has reported why.
pub(crate) struct Parser<'a> {
    pub(crate) file: Option<&'a Path>,
    pub(crate) origins: Origins,
    /// Whether the body is Rust, so that a struct needs no definition in C++.
    pub(crate) is_rust: bool,
    errors: Option<syn::Error>,
}

impl<'a> Parser<'a> {
    pub(crate) fn run(
        file: Option<&'a Path>,
        parse: impl FnOnce(&mut Self) -> Option<(Unit, Vec<Item>)>,
    ) -> syn::Result<Declaration> {
        Self::collect(file, parse).map(|((unit, items), origins)| Declaration {
            unit,
            items,
            origins,
        })
    }

    /// What `parse` makes, and where its parts were written; or else all its errors.
    pub(crate) fn collect<T>(
        file: Option<&'a Path>,
        parse: impl FnOnce(&mut Self) -> Option<T>,
    ) -> syn::Result<(T, Origins)> {
        let mut parser = Self { file, origins: Origins::default(), is_rust: false, errors: None };
        match (parse(&mut parser), parser.errors) {
            (_, Some(errors)) => Err(errors),
            (Some(parsed), None) => Ok((parsed, parser.origins)),
            (None, None) => unreachable!("parsing stopped without an error"),
        }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Display) {
        self.report(syn::Error::new(span, message));
    }

    pub(crate) fn fail<T>(&mut self, span: Span, message: impl Display) -> Option<T> {
        self.error(span, message);
        None
    }

    pub(crate) fn report(&mut self, error: syn::Error) {
        match &mut self.errors {
            Some(errors) => errors.combine(error),
            None => self.errors = Some(error),
        }
    }

    /// Parses every one of `inputs`, even after a failure.
    pub(crate) fn each<I, T>(
        &mut self,
        inputs: impl IntoIterator<Item = I>,
        mut parse: impl FnMut(&mut Self, I) -> Option<T>,
    ) -> Option<Vec<T>> {
        let results: Vec<_> = inputs.into_iter().map(|input| parse(self, input)).collect();
        results.into_iter().collect()
    }
}
