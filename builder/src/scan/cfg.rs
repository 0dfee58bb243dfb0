//! Evaluates `#[cfg]` as far as a build script can.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use syn::{Attribute, Meta};

/// The configuration options that are set.
///
/// Those that cargo does not tell a build script count as unset. A wrong guess costs only time: the
/// macro compiles what was skipped, and nothing reports what was compiled in vain.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cfg(BTreeSet<(String, Option<String>)>);

impl Cfg {
    pub(crate) fn from_cargo() -> Self {
        let mut cfg = Self::default();
        for (name, values) in std::env::vars_os() {
            if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("CARGO_CFG_")) {
                for value in values.to_string_lossy().split(',') {
                    cfg.set(&name.to_lowercase(), Some(value).filter(|value| !value.is_empty()));
                }
            }
        }
        cfg
    }

    pub(crate) fn set(&mut self, name: &str, value: Option<&str>) {
        self.0.insert((name.to_owned(), value.map(str::to_owned)));
    }

    pub(crate) fn has(&self, name: &str, value: Option<&str>) -> bool {
        self.0.contains(&(name.to_owned(), value.map(str::to_owned)))
    }

    /// Whether every `cfg` among `attrs` holds.
    pub(super) fn allows(&self, attrs: &[Attribute]) -> bool {
        attrs.iter().all(|attr| match &attr.meta {
            Meta::List(list) if list.path.is_ident("cfg") => self.all(list.tokens.clone()),
            _ => true,
        })
    }

    fn all(&self, predicates: TokenStream) -> bool {
        self.each(predicates).into_iter().all(|holds| holds)
    }

    fn each(&self, predicates: TokenStream) -> Vec<bool> {
        let tokens: Vec<_> = predicates.into_iter().collect();
        let is_comma =
            |token: &_| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        tokens
            .split(is_comma)
            .filter(|piece| !piece.is_empty())
            .map(|piece| self.holds(piece))
            .collect()
    }

    fn holds(&self, predicate: &[TokenTree]) -> bool {
        let name = predicate[0].to_string();
        match (name.as_str(), &predicate[1..]) {
            ("all", [TokenTree::Group(group)]) => self.all(group.stream()),
            ("any", [TokenTree::Group(group)]) => self.each(group.stream()).contains(&true),
            ("not", [TokenTree::Group(group)]) => !self.all(group.stream()),
            (_, [_, value]) => self.has(&name, Some(value.to_string().trim_matches('"'))),
            _ => name == "true" || self.has(&name, None),
        }
    }
}
