//! Evaluates `cfg` predicates.

use cargo_platform::CfgExpr;
use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// The options that are set for one crate.
pub(crate) struct Cfg {
    options: Vec<cargo_platform::Cfg>,
    /// False for a dependency that left no note of them.
    knows_features: bool,
}

impl Cfg {
    pub(super) fn new<'a>(options: impl Iterator<Item = &'a String>, knows_features: bool) -> Self {
        Self { options: options.filter_map(|option| option.parse().ok()).collect(), knows_features }
    }

    /// `None` if it is not known.
    pub(crate) fn holds(&self, predicate: &TokenStream) -> Option<bool> {
        let text = format!("all({predicate})");
        if !self.knows_features && text.contains("feature") {
            return None;
        }
        Some(text.parse::<CfgExpr>().is_ok_and(|predicate| predicate.matches(&self.options)))
    }

    /// Whether every `cfg` among `attrs` holds; `None` if that is not known.
    pub(crate) fn allows(&self, attrs: &[Attribute]) -> Option<bool> {
        let attrs = self.decide(attrs.to_vec());
        let values: Vec<_> = predicates(&attrs).map(|predicate| self.holds(predicate)).collect();
        if values.contains(&Some(false)) {
            Some(false)
        } else {
            values.into_iter().try_fold(true, |_, value| value)
        }
    }

    /// Replaces each `cfg_attr` by the attributes that it gives.
    pub(crate) fn decide(&self, attrs: Vec<Attribute>) -> Vec<Attribute> {
        let given = |attr: Attribute| match &attr.meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let Ok((predicate, metas)) = conditional.parse2(list.tokens.clone()) else {
                    return Vec::new();
                };
                let metas = metas.into_iter().filter(|_| self.holds(&predicate) != Some(false));
                self.decide(metas.map(|meta| Attribute { meta, ..attr.clone() }).collect())
            }
            _ => vec![attr],
        };
        attrs.into_iter().flat_map(given).collect()
    }
}

fn predicates(attrs: &[Attribute]) -> impl Iterator<Item = &TokenStream> {
    let lists = attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident("cfg")).map(|list| &list.tokens)
}

fn conditional(input: ParseStream) -> syn::Result<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let mut predicate = TokenStream::new();
    while input.parse::<Option<Token![,]>>()?.is_none() {
        predicate.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    Ok((predicate, Punctuated::parse_terminated(input)?))
}
