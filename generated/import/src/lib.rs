//! The procedural macro behind `kernsmith_kernels::import!`, which documents it.
//!
//! This crate is an implementation detail of `kernsmith-kernels` and has no stable interface.

mod emit;
mod request;

use proc_macro::TokenStream;

/// Takes the path of `kernsmith-kernels` and its features, each in brackets, and then the user's
/// names and types.
#[proc_macro]
pub fn import(input: TokenStream) -> TokenStream {
    emit::import(syn::parse_macro_input!(input)).into()
}
