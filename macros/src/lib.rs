//! The procedural macros of [kernsmith](https://docs.rs/kernsmith), which documents them.
#![allow(missing_docs, reason = "rustdoc would append it to what `kernsmith` says")]

mod calls;
mod cfg;
mod descriptor;
mod element;
mod expand;
mod function;
mod inference;
mod kind;
mod names;
mod raw;
mod report;
mod rust;
mod together;
mod twins;

use kernsmith_syntax::{BlockMacro, FoldKind};
use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn kernel(args: TokenStream, item: TokenStream) -> TokenStream {
    rust::kernel(args.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn device(args: TokenStream, item: TokenStream) -> TokenStream {
    rust::device(args.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn elementwise(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::elementwise(args.into(), item.into()).into()
}

#[proc_macro]
pub fn reduction(block: TokenStream) -> TokenStream {
    expand::block(BlockMacro::Fold(FoldKind::Reduction), block.into()).into()
}

#[proc_macro]
pub fn scan(block: TokenStream) -> TokenStream {
    expand::block(BlockMacro::Fold(FoldKind::Scan), block.into()).into()
}

#[proc_macro]
pub fn segmented_reduction(block: TokenStream) -> TokenStream {
    expand::block(BlockMacro::Fold(FoldKind::Segmented), block.into()).into()
}

#[proc_macro]
pub fn raw_kernel(block: TokenStream) -> TokenStream {
    expand::block(BlockMacro::Raw, block.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn together(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input as together::Together).expand().into()
}

#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    element::derive(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
