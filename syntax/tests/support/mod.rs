//! Shorthand for parsing one declaration.
#![allow(dead_code, reason = "each test file uses a part")]

use kernsmith_syntax::{BlockMacro, FoldKind, Spec, Statement, Unit};
use proc_macro2::TokenStream;
use quote::quote;

/// The unit, or each error's message.
pub type Parsed = Result<Unit, Vec<String>>;

fn simplify(result: syn::Result<kernsmith_syntax::Declaration>) -> Parsed {
    let messages = |errors: syn::Error| errors.into_iter().map(|error| error.to_string()).collect();
    result.map(|declaration| declaration.unit).map_err(messages)
}

pub fn elementwise(args: TokenStream) -> Parsed {
    simplify(kernsmith_syntax::parse_elementwise(
        args,
        quote!(
            fn f();
        ),
        None,
    ))
}

pub fn block(kind: BlockMacro, tokens: TokenStream) -> Parsed {
    simplify(kernsmith_syntax::parse_block(kind, &Statement::split(tokens), None).remove(0))
}

pub fn reduction(tokens: TokenStream) -> Parsed {
    block(BlockMacro::Fold(FoldKind::Reduction), tokens)
}

#[track_caller]
pub fn spec(parsed: Parsed) -> Spec {
    match parsed {
        Ok(Unit::Generated(spec)) => spec,
        other => panic!("not a generated kernel: {other:?}"),
    }
}
