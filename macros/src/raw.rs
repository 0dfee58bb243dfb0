//! The function that launches a hand-written kernel.

use kernsmith_syntax::{Item, Passing, RawKernel};
use proc_macro2::TokenStream;
use quote::quote;

use crate::function::{Form, Kernel};
use crate::names::{self, Names};

pub(crate) fn emit(raw: &RawKernel, item: &Item, names: &Names) -> TokenStream {
    let RawKernel { placeholders, combinations, .. } = raw;
    let kernel = Kernel { item, placeholders, combinations, names };
    let Names { krate, private, .. } = names;
    let mut idents =
        names::parameters(raw.params.iter().map(|param| &param.name[..]).chain(["launch"]));
    let launch = idents.remove(raw.params.len());

    let mut params = vec![quote!(#launch: #krate::Launch)];
    let mut args = Vec::new();
    for (param, name) in raw.params.iter().zip(&idents) {
        let ty = names.param_type(&param.ty, placeholders);
        let (declaration, arg) = match param.passing {
            Passing::Value => (quote!(#name: #ty), quote!(value(&#name))),
            Passing::Pointer { mutable: false, optional: false } => (
                quote!(#name: impl #krate::ArrayInput<#ty>),
                quote!(reads(::core::option::Option::Some(&#name))),
            ),
            Passing::Pointer { mutable: true, optional: false } => (
                quote!(mut #name: impl #krate::Output<#ty>),
                quote!(writes(::core::option::Option::Some(&mut #name))),
            ),
            // `None` would leave an `impl Trait` without a type.
            Passing::Pointer { mutable: false, optional: true } => (
                quote!(#name: ::core::option::Option<#krate::View<'_, #ty>>),
                quote!(reads(#name.as_ref())),
            ),
            Passing::Pointer { mutable: true, optional: true } => (
                quote!(mut #name: ::core::option::Option<#krate::ViewMut<'_, #ty>>),
                quote!(writes(#name.as_mut())),
            ),
        };
        params.push(declaration);
        let label = &param.name;
        args.push(quote!((#label, #private::RawArg::#arg)));
    }

    let (name, variant) = (&raw.name, kernel.variant());
    let body = quote!(unsafe { #private::launch_raw(#name, #variant, #launch, &[#(#args),*]) });
    kernel.emit(Some(Form { is_unsafe: true, params, returns: quote!(()), body }), Vec::new())
}
