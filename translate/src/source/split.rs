//! Cuts tokens into items without parsing them, which is many times faster.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::Attribute;
use syn::parse::Parser as _;

/// An item, or in a block a part of a statement.
pub(super) struct Chunk {
    pub(super) attrs: Vec<Attribute>,
    /// All that follows the attributes.
    pub(super) tokens: Vec<TokenTree>,
    /// Where the keyword that says what it is stands, after any visibility and qualifiers.
    start: usize,
}

impl Chunk {
    pub(super) fn keyword(&self) -> String {
        word(self.tokens.get(self.start)).unwrap_or_default()
    }

    /// The tokens from the keyword on.
    pub(super) fn rest(&self) -> &[TokenTree] {
        self.tokens.get(self.start..).unwrap_or_default()
    }

    pub(super) fn name(&self) -> Option<&Ident> {
        self.rest().iter().skip(1).find_map(|token| match token {
            TokenTree::Ident(name) if name != "mut" => Some(name),
            _ => None,
        })
    }

    /// The braces that end it.
    pub(super) fn body(&self) -> Option<&Group> {
        match self.tokens.last() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => Some(group),
            _ => None,
        }
    }
}

/// The inner attributes, and the items.
pub(super) fn split(tokens: TokenStream) -> (Vec<Attribute>, Vec<Chunk>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut inner, mut chunks, mut attrs, mut rest) =
        (Vec::new(), Vec::new(), Vec::new(), &tokens[..]);
    loop {
        rest = match rest {
            [] => return (inner, chunks),
            [pound, bang, TokenTree::Group(group), rest @ ..]
                if is(pound, '#') && is(bang, '!') =>
            {
                inner.extend(attribute(pound, group));
                rest
            }
            [pound, TokenTree::Group(group), rest @ ..] if is(pound, '#') => {
                attrs.extend(attribute(pound, group));
                rest
            }
            _ => {
                let start = qualifiers(rest);
                let keyword = word(rest.get(start)).unwrap_or_default();
                let needs_semicolon = ["use", "const", "static", "type", "let"]
                    .contains(&&*keyword)
                    && word(rest.get(start + 1)).is_some();
                let ends = |token: &TokenTree| match token {
                    TokenTree::Group(group) => {
                        !needs_semicolon
                            && keyword != "use"
                            && group.delimiter() == Delimiter::Brace
                    }
                    other => is(other, ';'),
                };
                let (tokens, rest) =
                    rest.split_at(rest.iter().position(ends).map_or(rest.len(), |at| at + 1));
                chunks.push(Chunk {
                    attrs: std::mem::take(&mut attrs),
                    tokens: tokens.to_vec(),
                    start,
                });
                rest
            }
        };
    }
}

/// How many tokens of visibility and qualifiers `tokens` starts with.
fn qualifiers(tokens: &[TokenTree]) -> usize {
    let mut at = 0;
    loop {
        let next = tokens.get(at + 1);
        at += match (word(tokens.get(at)).as_deref(), next) {
            (Some("pub"), Some(TokenTree::Group(_)))
            | (Some("extern"), Some(TokenTree::Literal(_))) => 2,
            (Some("pub"), _) | (Some("unsafe" | "async"), Some(TokenTree::Ident(_))) => 1,
            (Some("const"), _)
                if matches!(word(next).as_deref(), Some("fn" | "unsafe" | "extern")) =>
            {
                1
            }
            _ => return at,
        };
    }
}

fn is_documentation(brackets: &Group) -> bool {
    word(brackets.stream().into_iter().next().as_ref()).is_some_and(|name| name == "doc")
}

fn attribute(pound: &TokenTree, brackets: &Group) -> Vec<Attribute> {
    if is_documentation(brackets) {
        return Vec::new();
    }
    let tokens = [pound.clone(), brackets.clone().into()].into_iter().collect();
    Attribute::parse_outer.parse2(tokens).unwrap_or_default()
}

pub(super) fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub(super) fn word(token: Option<&TokenTree>) -> Option<String> {
    match token? {
        TokenTree::Ident(ident) => Some(ident.to_string()),
        _ => None,
    }
}

/// An identifier without its `r#`.
pub(crate) fn name_of(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

/// The text and span of each token and delimiter, but for attributes.
///
/// These are the same whether rustc hands an item to a macro or it is read from its file.
pub fn leaves(tokens: TokenStream) -> Vec<(String, Span)> {
    let mut found = Vec::new();
    gather(tokens, &mut found);
    found
}

fn gather(tokens: TokenStream, found: &mut Vec<(String, Span)>) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Parenthesis => ["(", ")"],
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::Bracket => ["[", "]"],
                    Delimiter::None => ["", ""],
                };
                found.push((open.to_owned(), group.span_open()));
                gather(group.stream(), found);
                found.push((close.to_owned(), group.span_close()));
            }
            pound if is(&pound, '#') => {
                drop(tokens.find(|token| matches!(token, TokenTree::Group(_))))
            }
            leaf => found.push((leaf.to_string().replace("$crate", "crate"), leaf.span())),
        }
    }
}

/// The text of the [`leaves`], by which an item is recognised.
pub fn spelling(tokens: TokenStream) -> String {
    leaves(tokens).into_iter().map(|(text, _)| text).collect()
}
