//! Lets rustc evaluate the `#[cfg]` attributes inside a block, which it leaves to the macro.

use kernsmith_syntax::{BlockMacro, Statement};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Meta};

use crate::names::Names;

/// Expands to one call of the macro for when the block's first predicate holds, and one for when it
/// does not, so that a kernel which is ruled out is never compiled. `None` once none is left.
pub(crate) fn defer(
    kind: BlockMacro,
    statements: &[Statement],
    names: &Names,
) -> Option<TokenStream> {
    let first = statements.iter().flat_map(|statement| &statement.attrs).find_map(predicate)?;
    let spelling = first.to_string();
    let is_first =
        |attr: &Attribute| predicate(attr).is_some_and(|other| other.to_string() == spelling);

    let otherwise = statements.iter().filter(|statement| !statement.attrs.iter().any(is_first));
    let mut all = statements.to_vec();
    all.iter_mut().for_each(|statement| statement.attrs.retain(|attr| !is_first(attr)));

    let (krate, name) = (&names.krate, format_ident!("{}", kind.name()));
    Some(quote! {
        #[cfg(#first)]
        #krate::#name! { #(#all)* }
        #[cfg(not(#first))]
        #krate::#name! { #(#otherwise)* }
    })
}

fn predicate(attr: &Attribute) -> Option<&TokenStream> {
    match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(&list.tokens),
        _ => None,
    }
}
