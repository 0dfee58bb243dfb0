//! The Rust function that a declaration names.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};
use syn::ext::IdentExt as _;
use syn::{Attribute, Visibility};

use crate::Statement;
use crate::parser::Parser;
use crate::tokens::{self, Tokens, error_at, is_punct, is_word};

/// The head of a declaration: `#[attrs] pub unsafe fn name`.
pub struct Item {
    /// The outer attributes.
    pub attrs: Vec<Attribute>,
    /// The visibility.
    pub vis: Visibility,
    /// Whether it is an `unsafe fn`.
    pub is_unsafe: bool,
    /// The function's name.
    pub name: Ident,
}

impl Item {
    pub(crate) fn kernel_name(&self) -> String {
        self.name.unraw().to_string()
    }
}

/// `item<generics>(arguments) tail`.
pub(crate) struct Function {
    pub(crate) item: Item,
    /// With their angle brackets.
    pub(crate) generics: Tokens,
    pub(crate) parentheses: Group,
    pub(crate) tail: Tokens,
}

impl Function {
    pub(crate) fn arguments(&self) -> Vec<Tokens> {
        tokens::split_commas(&tokens::flatten(self.parentheses.stream()))
    }
}

impl Parser<'_> {
    /// Parses a function's outline; `form` shows what is expected.
    pub(crate) fn function(&mut self, statement: &Statement, form: &str) -> Option<Function> {
        let tokens = &statement.tokens[..];
        let keyword = tokens.iter().position(|token| is_word(token, "fn"));
        let Some((head, [_, TokenTree::Ident(name), rest @ ..])) =
            keyword.map(|at| tokens.split_at(at))
        else {
            let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
            return self.fail(span, format!("expected a function: write `{form}`"));
        };

        let is_unsafe = head.last().is_some_and(|token| is_word(token, "unsafe"));
        let head = &head[..head.len() - usize::from(is_unsafe)];
        let Ok(vis) = syn::parse2(head.iter().cloned().collect()) else {
            self.report(error_at(head, "only a visibility and `unsafe` may precede `fn`"));
            return None;
        };

        let parenthesised = rest.iter().enumerate().find_map(|(at, token)| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
                Some((at, group.clone()))
            }
            _ => None,
        });
        let Some((at, parentheses)) = parenthesised else {
            return self.fail(name.span(), format!("expected parentheses: write `{form}`"));
        };
        let item = Item { attrs: statement.attrs.clone(), vis, is_unsafe, name: name.clone() };
        let (generics, tail) = (rest[..at].to_vec(), rest[at + 1..].to_vec());
        Some(Function { item, generics, parentheses, tail })
    }

    pub(crate) fn refuse_generics(&mut self, function: &Function) {
        if !function.generics.is_empty() {
            let message = "remove the generics: the signature's one-letter types take their place";
            self.report(error_at(&function.generics, message));
        }
    }

    /// Refuses all that may follow the parentheses, but for `{}`.
    pub(crate) fn refuse_tail(&mut self, function: &Function) {
        let message = match &function.tail[..] {
            [] => return,
            [TokenTree::Group(body)] if body.delimiter() == Delimiter::Brace => {
                if body.stream().is_empty() {
                    return;
                }
                "a kernel has no Rust body: put its C++ in a string, and write `;` here"
            }
            [first, ..] if is_punct(first, '-') => {
                "remove the return type: it follows from the declaration"
            }
            [first, ..] => return self.error(first.span(), "expected `;` before this"),
        };
        self.report(error_at(&function.tail, message));
    }
}
