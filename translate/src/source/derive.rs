//! Writes the `impl`s that the standard derives would.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, Path, Token};

/// The last segment of each derive's path.
pub(super) fn derived(attrs: &[Attribute]) -> Vec<String> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let paths = lists
        .flat_map(|attr| attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    paths.flatten().filter_map(|path| Some(path.segments.last()?.ident.to_string())).collect()
}

/// A variant, or a struct's only form.
struct Form<'a> {
    path: TokenStream,
    fields: &'a Fields,
    is_default: bool,
}

impl Form<'_> {
    /// `Path { field: value(k), .. }`, which serves every kind of struct, as a pattern too.
    fn with(&self, value: impl Fn(usize) -> TokenStream) -> TokenStream {
        let (path, members, values) = (&self.path, self.fields.members(), (0..).map(value));
        quote!(#path { #(#members: #values),* })
    }
}

fn binding(side: char) -> impl Fn(usize) -> TokenStream {
    move |k| {
        let name = format_ident!("__{side}{k}");
        quote!(#name)
    }
}

pub(super) fn impls(attrs: &[Attribute], item: TokenStream) -> TokenStream {
    let Ok(input) = syn::parse2::<DeriveInput>(item) else { return TokenStream::new() };
    let forms = match &input.data {
        Data::Struct(data) => {
            vec![Form { path: quote!(Self), fields: &data.fields, is_default: true }]
        }
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { attrs, ident, fields, .. }| Form {
                path: quote!(Self::#ident),
                fields,
                is_default: attrs.iter().any(|attr| attr.path().is_ident("default")),
            })
            .collect(),
        Data::Union(_) => return TokenStream::new(),
    };
    let is_enum = matches!(input.data, Data::Enum(_));
    let implement = |name: &String| {
        let (path, members) = members(name, &forms, is_enum)?;
        let (ty, params) = (&input.ident, input.generics.type_params().map(|param| &param.ident));
        let (generics, arguments, clause) = input.generics.split_for_impl();
        let predicates = clause.iter().flat_map(|clause| &clause.predicates);
        Some(quote! {
            impl #generics #path for #ty #arguments where #(#predicates,)* #(#params: #path,)* { #members }
        })
    };
    derived(attrs).iter().filter_map(implement).collect()
}

fn members(name: &str, forms: &[Form], is_enum: bool) -> Option<(TokenStream, TokenStream)> {
    let (a, b) = (binding('a'), binding('b'));
    // Compares the fields of equal variants with `each`, and those that differ as `otherwise` does.
    let compare = |each: &dyn Fn(TokenStream, TokenStream) -> TokenStream,
                   otherwise: TokenStream| {
        let arms = forms.iter().filter(|form| !form.fields.is_empty()).map(|form| {
            let (left, right) = (form.with(&a), form.with(&b));
            let steps = (0..form.fields.len()).map(|k| each(a(k), b(k)));
            quote!((#left, #right) => { #(#steps)* })
        });
        quote!(match (self, other) { #(#arms)* _ => {} } #otherwise)
    };
    let [mine, theirs] = [quote!(self), quote!(other)].map(|value| match is_enum {
        true => quote!(::core::intrinsics::discriminant(#value)),
        false => quote!(0i64),
    });
    let equal = quote!(::core::cmp::Ordering::Equal);
    Some(match name {
        "Clone" => {
            let arms = forms.iter().map(|form| {
                let copy = form.with(|k| {
                    let field = a(k);
                    quote!(::core::clone::Clone::clone(#field))
                });
                let pattern = form.with(&a);
                quote!(#pattern => #copy)
            });
            (
                quote!(::core::clone::Clone),
                quote!(fn clone(&self) -> Self { match self { #(#arms,)* } }),
            )
        }
        "Default" => {
            let form = forms.iter().find(|form| form.is_default)?;
            let value = form.with(|_| quote!(::core::default::Default::default()));
            (quote!(::core::default::Default), quote!(fn default() -> Self { #value }))
        }
        "PartialEq" => {
            let body =
                compare(&|a, b| quote!(if *#a != *#b { return false; }), quote!(#mine == #theirs));
            (quote!(::core::cmp::PartialEq), quote!(fn eq(&self, other: &Self) -> bool { #body }))
        }
        "PartialOrd" => {
            let (call, option) =
                (quote!(::core::cmp::PartialOrd::partial_cmp), quote!(::core::option::Option));
            let each = |a, b| quote!(match #call(#a, #b) { #option::Some(#equal) => {} __order => return __order });
            let body = compare(&each, quote!(#call(&#mine, &#theirs)));
            let function = quote!(fn partial_cmp(&self, other: &Self) -> #option<::core::cmp::Ordering> { #body });
            (quote!(::core::cmp::PartialOrd), function)
        }
        "Ord" => {
            let call = quote!(::core::cmp::Ord::cmp);
            let each =
                |a, b| quote!(match #call(#a, #b) { #equal => {} __order => return __order });
            let body = compare(&each, quote!(#call(&#mine, &#theirs)));
            (
                quote!(::core::cmp::Ord),
                quote!(fn cmp(&self, other: &Self) -> ::core::cmp::Ordering { #body }),
            )
        }
        _ => return None,
    })
}
