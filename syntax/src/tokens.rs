//! Token lists, without the invisible groups that `macro_rules!` puts around fragments.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

pub(crate) type Tokens = Vec<TokenTree>;

pub(crate) fn flatten(stream: TokenStream) -> Tokens {
    let mut tokens = Vec::new();
    for token in stream {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                tokens.extend(flatten(group.stream()));
            }
            token => tokens.push(token),
        }
    }
    tokens
}

pub(crate) fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// The non-empty runs between commas.
pub(crate) fn split_commas(tokens: &[TokenTree]) -> Vec<Tokens> {
    let pieces = tokens.split(|token| is_punct(token, ','));
    pieces.filter(|piece| !piece.is_empty()).map(<[_]>::to_vec).collect()
}

/// The entries of `tokens`, if it is one group with this delimiter.
pub(crate) fn list(tokens: &[TokenTree], delimiter: Delimiter) -> Option<Vec<Tokens>> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == delimiter => {
            Some(split_commas(&flatten(group.stream())))
        }
        _ => None,
    }
}

/// An error that underlines all of `tokens`.
pub(crate) fn error_at(tokens: &[TokenTree], message: impl std::fmt::Display) -> syn::Error {
    syn::Error::new_spanned(tokens.iter().cloned().collect::<TokenStream>(), message)
}

/// Prints tokens. `Display` spaces them differently inside and outside the compiler, which would
/// give the build script and the macro different units.
pub(crate) fn stringify(tokens: &[TokenTree]) -> String {
    let mut text = String::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Brace => ('{', '}'),
                    Delimiter::Bracket => ('[', ']'),
                    Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                };
                text += &format!("{open}{}{close}", stringify(&flatten(group.stream())));
            }
            token => text += &token.to_string(),
        }
        if !matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint) {
            text.push(' ');
        }
    }
    text.trim_end().to_owned()
}
