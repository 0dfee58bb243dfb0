//! Cuts a family's source into its functions, and what supports them.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

/// An item of a family, or one statement of a macro such as `reduction!`.
pub struct Item {
    /// The public function that it declares.
    pub name: Option<String>,
    /// Otherwise its function, if it has just one. An item with neither supports the whole family.
    pub helper: Option<String>,
    /// The macro in whose braces it stands.
    pub inside: Option<Ident>,
    /// All of it, with its attributes.
    pub tokens: Vec<TokenTree>,
    /// Whether it serves none of the selected types.
    pub lacks_types: bool,
    /// The source of the impls that name the cargo features of its other types.
    pub absent: String,
}

impl Item {
    fn new(tokens: &[TokenTree], inside: Option<&Ident>) -> Self {
        let name = tokens.windows(3).find_map(|three| match three {
            [TokenTree::Ident(vis), TokenTree::Ident(keyword), TokenTree::Ident(name)] => {
                (vis == "pub" && keyword == "fn").then(|| name.to_string())
            }
            _ => None,
        });
        let functions = tokens.windows(2).filter(|two| is_word(&two[0], "fn"));
        let helper = match Vec::from_iter(functions)[..] {
            [only] if name.is_none() => Some(only[1].to_string()),
            _ => None,
        };
        let (inside, tokens) = (inside.cloned(), tokens.to_vec());
        Self { name, helper, inside, tokens, lacks_types: false, absent: String::new() }
    }

    /// Whether it cannot be declared without `other`, of the same family.
    pub fn needs(&self, other: &Self) -> bool {
        other.name.as_ref().or(other.helper.as_ref()).is_none_or(|name| self.mentions(name))
    }

    /// Whether `name` is one of its words.
    pub fn mentions(&self, name: &str) -> bool {
        leaves(self.tokens.clone()).iter().any(|token| is_word(token, name))
    }

    /// The name of the list of types that is still to be filled in.
    pub(crate) fn list(&self) -> Option<String> {
        let leaves = leaves(self.tokens.clone());
        leaves.windows(2).find(|pair| is(&pair[0], '$')).map(|pair| pair[1].to_string())
    }
}

pub(crate) fn split(source: &str) -> Vec<Item> {
    let tokens: TokenStream = source.parse().expect("the declarations are Rust");
    let mut items = Vec::<Item>::new();
    for item in cut(tokens) {
        match &item[..] {
            [TokenTree::Ident(name), bang, TokenTree::Group(block)] if is(bang, '!') => {
                let statements = cut(block.stream()).into_iter();
                let functions = Vec::from_iter(statements.map(|one| Item::new(&one, Some(name))));
                if functions.iter().all(|function| function.name.is_some()) {
                    items.extend(functions);
                } else {
                    items.push(Item::new(&Vec::from_iter(block.stream()), Some(name)));
                }
            }
            // This completes the function before it.
            [first, ..] if is_word(first, "served_by") => {
                items.last_mut().expect("a function comes first").tokens.extend(item);
            }
            _ => items.push(Item::new(&item, None)),
        }
    }
    items
}

/// An item ends with a semicolon, or with braces that none follows.
fn cut(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(tokens);
    let is_braced = |group: &Group| group.delimiter() == Delimiter::Brace;
    let items = tokens.chunk_by(|last, next| match last {
        TokenTree::Group(group) if is_braced(group) => is(next, ';'),
        _ => !is(last, ';'),
    });
    items.map(<[_]>::to_vec).collect()
}

fn leaves(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let leaves_of = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(leaves_of).collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
