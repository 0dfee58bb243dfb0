//! `#[device]`

use proc_macro2::TokenStream;
use quote::quote;

use super::marked::Marked;
use crate::expand::only_reading;
use crate::names::Names;

/// `f32` is to get an `erf` of its own, which will mean what `Float`'s does.
pub(super) fn quiet() -> TokenStream {
    quote!(#[allow(unstable_name_collisions)])
}

pub(crate) fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if let Some(argument) = arguments.into_iter().next() {
        let message =
            "`#[device]` takes no arguments: those of the `#[kernel]` that uses this hold for it";
        let error = syn::Error::new(argument.span(), message).into_compile_error();
        return quote!(#item #error);
    }
    if only_reading() {
        return item;
    }
    let marked = Marked { tokens: item, names: &Names::new() };
    let (item, beside) = match marked.ask(false, &TokenStream::new()) {
        Ok(accepted) => match marked.proved(&accepted) {
            Ok(item) => (item, marked.beside(&accepted)),
            Err(error) => (marked.tokens.clone(), error.into_compile_error()),
        },
        Err(refusals) => marked.refused(&refusals),
    };
    let quiet = quiet();
    quote!(#quiet #item #beside)
}
