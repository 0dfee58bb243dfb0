//! The keyed arguments of a declaration: `key = value`, `key(..)` and flags.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Span, TokenTree};

use crate::errors::{nearest, one_of};
use crate::options;
use crate::parser::Parser;
use crate::tokens::{self, Tokens, error_at, is_punct, is_word};

/// Keys of CuPy's constructors that have no counterpart among ours.
const CUPY_KEYS: &[(&str, &str)] = &[
    ("name", "the kernel takes its name from the function"),
    ("reduce_dims", "dimensions are merged unless the code asks for coordinates"),
    ("no_return", "call `into` or `over`, which return nothing"),
    ("return_tuple", "several outputs always come back as a tuple"),
    ("map_expr", "write `map`"),
    ("reduce_expr", "write `reduce`"),
    ("post_map_expr", "write `post`"),
];

pub(crate) struct Key {
    pub(crate) span: Span,
    /// What follows the key and its `=`.
    pub(crate) value: Tokens,
}

pub(crate) type Keys = BTreeMap<&'static str, Key>;

/// Whether an argument starts with a key, as opposed to being a string.
pub(crate) fn is_keyed(argument: &[TokenTree]) -> bool {
    match argument {
        [TokenTree::Ident(_), TokenTree::Group(_)] => true,
        [TokenTree::Ident(_), equals, ..] => is_punct(equals, '='),
        _ => false,
    }
}

impl Parser<'_> {
    pub(crate) fn keys(&mut self, arguments: &[Tokens], known: &[&'static str]) -> Keys {
        let mut keys = Keys::new();
        for argument in arguments {
            let (name, value) = match &argument[..] {
                [TokenTree::Ident(name), equals, value @ ..] if is_punct(equals, '=') => {
                    (name, value)
                }
                [TokenTree::Ident(name), value @ ..] => (name, value),
                _ => {
                    let message = format!("expected a key before this: {}", one_of(known));
                    self.report(error_at(argument, message));
                    continue;
                }
            };
            let (span, word) = (name.span(), name.to_string());
            let key = known.iter().copied().find(|&key| key == word).or_else(|| {
                // Carrying on with the likely key keeps it from being reported as missing too.
                let likely = nearest(&word, known.iter().copied());
                let hint = match (CUPY_KEYS.iter().find(|(key, _)| *key == word), likely) {
                    (Some((_, hint)), _) => (*hint).to_owned(),
                    (None, Some(likely)) => format!("did you mean `{likely}`?"),
                    (None, None) => format!("expected {}", one_of(known)),
                };
                self.error(span, format!("unknown key `{word}`: {hint}"));
                likely.filter(|likely| !keys.contains_key(likely))
            });
            if let Some(key) = key
                && keys.insert(key, Key { span, value: value.to_vec() }).is_some()
            {
                self.error(span, format!("`{key}` is given twice: remove one"));
            }
        }
        keys
    }

    /// The C++ under the key `name`; `None` if it is absent or malformed.
    pub(crate) fn code(&mut self, keys: &Keys, name: &str) -> Option<String> {
        let key = keys.get(name)?;
        if key.value.is_empty() {
            return self.fail(key.span, format!("`{name}` needs a string: write `{name} = \"…\"`"));
        }
        self.fragment(name, &key.value)
    }

    pub(crate) fn flag(&mut self, keys: &Keys, name: &str) -> bool {
        match keys.get(name).map(|key| &key.value[..]) {
            None => false,
            Some([]) => true,
            Some([value]) if is_word(value, "true") => true,
            Some([value]) if is_word(value, "false") => false,
            Some(value) => {
                self.report(error_at(value, format!("`{name}` is a flag: write it alone")));
                false
            }
        }
    }

    /// The flags under `options`: a list of strings, or one string of several flags.
    pub(crate) fn options(&mut self, keys: &Keys) -> Vec<String> {
        let Some(Key { span, value }) = keys.get("options") else { return Vec::new() };
        if value.is_empty() {
            self.error(*span, "`options` needs a list: write `options = [\"--use_fast_math\"]`");
            return Vec::new();
        }
        let entries = tokens::list(value, Delimiter::Bracket)
            .or_else(|| tokens::list(value, Delimiter::Parenthesis))
            .unwrap_or_else(|| vec![value.clone()]);
        let texts = self.each(entries, |parser, entry| parser.text(&entry)).unwrap_or_default();
        let mut options = Vec::new();
        for text in &texts {
            options.extend(text.value.split_whitespace().map(str::to_owned));
            self.origins.options.resize(options.len(), text.span);
        }
        let macros = options::macros(&options);
        let mut malformed: Vec<_> = macros
            .iter()
            .filter(|found| !found.is_well_formed())
            .map(|found| found.option)
            .collect();
        malformed.dedup();
        for at in malformed {
            let message = format!(
                "`{}` is not a list of `NAME` or `NAME=value`, as nvcc cuts it at each comma: \
                 write the macro in the C++ with `#define`",
                options[at]
            );
            self.error(self.origins.options[at], message);
        }
        options
    }

    /// Refuses a macro of `options` that would replace one of the declaration's own `names`.
    pub(crate) fn refuse_macros_named<'n>(
        &mut self,
        options: &[String],
        names: impl IntoIterator<Item = &'n String>,
    ) {
        let names: Vec<_> = names.into_iter().map(String::as_str).collect();
        for found in options::macros(options) {
            if found.is_object_like() && names.contains(&found.name()) {
                let message = format!(
                    "`{}` is a placeholder or a parameter of this kernel, so it cannot be a macro \
                     too: rename one, and give a placeholder its types in `types(..)`",
                    found.name()
                );
                self.error(self.origins.options[found.option], message);
            }
        }
    }
}
