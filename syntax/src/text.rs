//! Strings: literals, and the built-in macros that make them.

use std::path::Path;

use proc_macro2::{Span, TokenTree};
use syn::Lit;

use crate::parser::Parser;
use crate::tokens::{self, error_at, is_punct};

/// A string, and where it was written.
#[derive(Clone, Debug)]
pub struct Text {
    /// The string's value.
    pub value: String,
    /// The literal, or the arguments of the macro that made the string.
    pub span: Span,
    /// The literal as it was spelt, if the string is a single one.
    spelling: Option<String>,
}

impl Text {
    pub(crate) fn new(value: String, span: Span) -> Self {
        Self { value, span, spelling: None }
    }

    /// How many lines below the literal's opening quote line `line` of the value (from 0) starts.
    pub fn source_line_offset(&self, line: usize) -> Option<usize> {
        let spelling = self.spelling.as_ref()?;
        if spelling.starts_with('r') {
            return Some(line);
        }
        let (mut in_value, mut in_source) = (0, 0);
        let mut characters = spelling.chars().skip(1);
        while let Some(character) = characters.next() {
            match (character, (character == '\\').then(|| characters.next()).flatten()) {
                (_, Some('\n')) => in_source += 1,
                _ if in_value == line && character != ' ' => break,
                ('\n', _) => (in_value, in_source) = (in_value + 1, in_source + 1),
                (_, Some('n')) => in_value += 1,
                _ => {}
            }
        }
        Some(in_source)
    }
}

impl Parser<'_> {
    /// Evaluates a string. `tokens` is not empty.
    pub(crate) fn text(&mut self, tokens: &[TokenTree]) -> Option<Text> {
        let message = match tokens {
            [TokenTree::Literal(literal)] => match Lit::new(literal.clone()) {
                Lit::Str(string) => {
                    let spelling = Some(literal.to_string());
                    return Some(Text { value: string.value(), span: literal.span(), spelling });
                }
                _ => format!("expected a string: write `\"{literal}\"`"),
            },
            [.., TokenTree::Ident(name), bang, TokenTree::Group(group)] if is_punct(bang, '!') => {
                let arguments = tokens::flatten(group.stream());
                let value = match name.to_string().as_str() {
                    "concat" => self.concat(&arguments),
                    "stringify" => Some(tokens::stringify(&arguments)),
                    "include_str" => self.include_str(&arguments, group.span()),
                    _ => self.fail(
                        name.span(),
                        format!(
                            "a kernel is compiled before `{name}!` expands: only `concat!`, \
                             `stringify!` and `include_str!` work here"
                        ),
                    ),
                };
                return Some(Text::new(value?, group.span()));
            }
            [TokenTree::Ident(name)] => format!(
                "expected a string: a macro cannot read `{name}`, so write a literal, or share \
                 text through `include_str!`"
            ),
            _ => "expected a string".to_owned(),
        };
        self.report(error_at(tokens, message));
        None
    }

    /// Evaluates a string of C++, and records it under the name that diagnostics will give it.
    pub(crate) fn fragment(&mut self, name: &str, tokens: &[TokenTree]) -> Option<String> {
        let text = self.text(tokens)?;
        self.origins.fragments.insert(name.to_owned(), text.clone());
        Some(text.value)
    }

    fn concat(&mut self, arguments: &[TokenTree]) -> Option<String> {
        let pieces = self.each(tokens::split_commas(arguments), |parser, piece| {
            let (sign, unsigned) = match &piece[..] {
                [minus, rest @ ..] if is_punct(minus, '-') => ("-", rest),
                all => ("", all),
            };
            match syn::parse2(unsigned.iter().cloned().collect()) {
                Ok(Lit::Int(number)) => Some(format!("{sign}{}", number.base10_digits())),
                Ok(Lit::Float(number)) => Some(format!("{sign}{}", number.base10_digits())),
                Ok(Lit::Bool(flag)) => Some(flag.value.to_string()),
                Ok(Lit::Char(character)) => Some(character.value().to_string()),
                _ => Some(parser.text(&piece)?.value),
            }
        });
        Some(pieces?.concat())
    }

    fn include_str(&mut self, arguments: &[TokenTree], span: Span) -> Option<String> {
        let [name] = &tokens::split_commas(arguments)[..] else {
            return self.fail(span, "`include_str!` takes one path");
        };
        let folder = self.file.and_then(Path::parent).unwrap_or(Path::new(""));
        let path = folder.join(self.text(name)?.value);
        match std::fs::read_to_string(&path)
            .and_then(|text| Ok((text, std::path::absolute(&path)?)))
        {
            Ok((text, path)) => {
                self.origins.files.push(path);
                Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
            }
            Err(error) => self.fail(span, format!("cannot read `{}`: {error}", path.display())),
        }
    }
}
