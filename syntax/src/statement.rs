//! Cuts a block into statements, so that `cfg` can drop one before it is parsed.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};
use syn::Attribute;
use syn::parse::Parser as _;

use crate::tokens::{self, Tokens, is_punct};

/// One declaration or setting of a block, still unparsed.
#[derive(Clone)]
pub struct Statement {
    /// The outer attributes.
    pub attrs: Vec<Attribute>,
    /// What follows them, without the semicolon.
    pub(crate) tokens: Tokens,
}

impl Statement {
    /// Cuts `block` at its semicolons.
    pub fn split(block: TokenStream) -> Vec<Self> {
        let tokens = tokens::flatten(block);
        let pieces = tokens.split(|token| is_punct(token, ';'));
        pieces.filter(|piece| !piece.is_empty()).map(Self::new).collect()
    }

    pub(crate) fn new(mut tokens: &[TokenTree]) -> Self {
        let mut attrs = Vec::new();
        while let [pound, TokenTree::Group(group), rest @ ..] = tokens
            && is_punct(pound, '#')
            && group.delimiter() == Delimiter::Bracket
            && let Ok(parsed) = Attribute::parse_outer.parse2(tokens[..2].iter().cloned().collect())
        {
            attrs.extend(parsed);
            tokens = rest;
        }
        Self { attrs, tokens: tokens.to_vec() }
    }

    /// Whether it has the form `key = value`.
    pub(crate) fn is_setting(&self) -> bool {
        matches!(&self.tokens[..], [TokenTree::Ident(_), equals, ..] if is_punct(equals, '='))
    }
}

impl ToTokens for Statement {
    fn to_tokens(&self, stream: &mut TokenStream) {
        stream.append_all(&self.attrs);
        stream.append_all(&self.tokens);
        <syn::Token![;]>::default().to_tokens(stream);
    }
}
