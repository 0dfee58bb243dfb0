//! Declares what was asked for, and what it needs, in a module of its own.

use std::collections::HashSet;

use kernsmith_catalog::{FAMILIES, Family, Item, Selection};
use kernsmith_syntax::{BlockMacro, Builtin, one_of};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Error;

use crate::request::Request;

pub(crate) fn import(request: Request) -> TokenStream {
    let Request { krate, names, mut selection, mut mistakes } = request;
    if mistakes.is_empty() {
        mistakes.extend(names.iter().filter_map(|name| check_types(name, &selection).err()));
    }
    // After a mistake the functions are still declared, so that calls add no errors.
    let mode = if mistakes.is_empty() {
        quote!(compiled)
    } else {
        selection = Selection::all();
        quote!(declared)
    };
    let errors = mistakes.iter().map(Error::to_compile_error);
    let Some(first) = names.first() else { return errors.collect() };

    let (mut kernels, mut others) = (TokenStream::new(), TokenStream::new());
    for item in needed(&names, &selection) {
        let tokens = without_examples(&item.tokens);
        let is_kernel = |name| BlockMacro::ALL.iter().any(|block| name == block.name());
        match (&item.inside, elementwise(&tokens)) {
            (Some(name), _) if is_kernel(name) => kernels.extend(quote!(#name { #(#tokens)* })),
            (Some(name), _) => others.extend(quote!(#name! { #(#tokens)* })),
            (None, Some(declaration)) => kernels.extend(declaration),
            (None, None) => others.extend(tokens),
        }
        others.extend(item.absent.parse::<TokenStream>());
    }
    let module = format_ident!("__kernsmith_{first}", span = proc_macro2::Span::call_site());
    quote! {
        #(#errors)*

        // The documentation may refer to kernels that were not imported.
        #[allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links, rustdoc::private_intra_doc_links)]
        mod #module {
            use #krate as kernsmith_kernels;
            use #krate::__private::kernsmith;

            #krate::__private::together! { #mode [#krate::__private::kernsmith] #kernels }
            #others
        }
        #[allow(unreachable_pub)]
        pub use #module::{#(#names),*};
    }
}

/// The items that declare `names`, and those that they need.
fn needed(names: &[Ident], selection: &Selection) -> Vec<Item> {
    let mut all = Vec::<(&Family, Item)>::new();
    for family in FAMILIES {
        let callers = all.iter().filter(|(caller, _)| caller.uses.contains(&family.name));
        let is_wanted = |own: &String| {
            names.iter().any(|name| name == own) || callers.clone().any(|(_, it)| it.mentions(own))
        };
        let is_named = |item: &Item| item.name.iter().any(is_wanted);
        let (mut taken, mut rest): (Vec<_>, Vec<_>) =
            family.items(selection).into_iter().partition(is_named);
        let is_needed = |taken: &[Item], other: &Item| {
            let can_need = |item: &&Item| {
                item.name.is_some() || item.helper.is_some() || other.helper.is_some()
            };
            taken.iter().filter(can_need).any(|item| item.needs(other))
        };
        while let Some(at) = rest.iter().position(|other| is_needed(&taken, other)) {
            taken.push(rest.remove(at));
        }
        all.extend(taken.into_iter().map(|item| (family, item)));
    }
    // Two families may have the same `use`.
    let mut seen = HashSet::new();
    all.retain(|(_, Item { tokens, .. })| seen.insert(quote!(#(#tokens)*).to_string()));
    all.into_iter().map(|(_, item)| item).collect()
}

fn check_types(name: &Ident, selection: &Selection) -> syn::Result<()> {
    let serves = |selection: &Selection| {
        !needed(std::slice::from_ref(name), selection).iter().any(|item| item.lacks_types)
    };
    if serves(selection) {
        return Ok(());
    }
    let served = Builtin::ALL.iter().filter(|&&ty| serves(&Selection::Listed(vec![ty])));
    let served = one_of(&Vec::from_iter(served.map(|ty| ty.rust_name())));
    Err(Error::new(name.span(), format!("`{name}` takes none of the listed types: add {served}")))
}

/// Turns `#[elementwise(args)] item` into `elementwise { (args) item }`.
fn elementwise(tokens: &[TokenTree]) -> Option<TokenStream> {
    tokens.iter().enumerate().skip(1).find_map(|(at, token)| {
        let TokenTree::Group(attribute) = token else { return None };
        let [TokenTree::Ident(name), args] = &Vec::from_iter(attribute.stream())[..] else {
            return None;
        };
        let (before, after) = (&tokens[..at - 1], &tokens[at + 1..]);
        (name == "elementwise").then(|| quote!(#name { #args #(#before)* #(#after)* }))
    })
}

/// Cuts the documentation off at its first example, which would become one of the user's doctests.
fn without_examples(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let is_doc = |pair: &&[TokenTree]| matches!(pair, [_, TokenTree::Group(group)] if group.stream().to_string().starts_with("doc"));
    let docs = Vec::from_iter(tokens.chunks(2).take_while(is_doc));
    let kept = docs.iter().take_while(|line| !line[1].to_string().contains("```"));
    kept.flat_map(|line| *line).chain(&tokens[2 * docs.len()..]).cloned().collect()
}
