//! Expands `macro_rules!` macros as rustc does.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser as _};

use super::split::{is, word};

/// The macros in textual scope, each as the tokens of its rules.
pub(super) type Macros = Rc<HashMap<String, Vec<TokenTree>>>;

const LONG_OPERATORS: &str =
    "<<= >>= ..= :: -> => == != <= >= && || += -= *= /= %= ^= &= |= << >> ..";

#[derive(Clone)]
enum Binding {
    One(Vec<TokenTree>),
    Many(Vec<Binding>),
}

type Bindings = HashMap<String, Binding>;

/// `None` if no rule matches, which rustc will say.
pub(super) fn expand(rules: &[TokenTree], input: TokenStream) -> Option<TokenStream> {
    let input: Vec<_> = input.into_iter().collect();
    rules.split(|token| is(token, ';')).find_map(|rule| {
        let [TokenTree::Group(pattern), _, _, TokenTree::Group(body)] = rule else { return None };
        let mut bindings = Bindings::new();
        matches(&trees(pattern), &input, &mut bindings).filter(|rest| rest.is_empty())?;
        transcribe(&trees(body), &bindings).map(unsealed)
    })
}

fn trees(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

/// Reads what follows `$(..)`: the separator, the operator, and the rest.
fn repetition(tokens: &[TokenTree]) -> Option<(&[TokenTree], &TokenTree, &[TokenTree])> {
    let is_operator = |token: &TokenTree| is(token, '*') || is(token, '+') || is(token, '?');
    let mut at = tokens.iter().position(is_operator)?;
    at += usize::from(at == 0 && tokens.get(1).is_some_and(is_operator));
    Some((&tokens[..at], &tokens[at], &tokens[at + 1..]))
}

/// The input that is left once `pattern` has matched its start.
fn matches<'a>(
    mut pattern: &[TokenTree],
    mut input: &'a [TokenTree],
    bindings: &mut Bindings,
) -> Option<&'a [TokenTree]> {
    use TokenTree::{Group, Ident};
    loop {
        (pattern, input) = match (pattern, input) {
            ([], _) => return Some(input),
            ([dollar, Ident(name), _, Ident(kind), rest @ ..], _) if is(dollar, '$') => {
                let kind = kind.to_string();
                let (taken, left) = input.split_at_checked(fragment(&kind, input)?)?;
                bindings.insert(name.to_string(), Binding::One(sealed(&kind, taken)));
                (rest, left)
            }
            ([dollar, Group(repeated), rest @ ..], _) if is(dollar, '$') => {
                let (separator, operator, rest) = repetition(rest)?;
                let (repeated, mut turns) = (trees(repeated), Vec::new());
                while turns.is_empty() || !is(operator, '?') {
                    let mut turn = Bindings::new();
                    let separator = if turns.is_empty() { &[] } else { separator };
                    let left = matches(separator, input, &mut turn);
                    match left.and_then(|left| matches(&repeated, left, &mut turn)) {
                        Some(left) if left.len() < input.len() => input = left,
                        _ => break,
                    }
                    turns.push(turn);
                }
                if turns.is_empty() && is(operator, '+') {
                    return None;
                }
                for name in variables(&repeated) {
                    let values = turns.iter_mut().filter_map(|turn| turn.remove(&name)).collect();
                    bindings.insert(name, Binding::Many(values));
                }
                (rest, input)
            }
            ([Group(expected), rest @ ..], [Group(found), left @ ..]) => {
                let is_whole = matches(&trees(expected), &trees(found), bindings)?.is_empty();
                (is_whole && expected.delimiter() == found.delimiter()).then_some((rest, left))?
            }
            (_, [Group(_), ..]) => return None,
            ([expected, rest @ ..], [found, left @ ..]) => {
                (expected.to_string() == found.to_string()).then_some((rest, left))?
            }
            _ => return None,
        };
    }
}

/// How many tokens a fragment of this kind takes.
fn fragment(kind: &str, input: &[TokenTree]) -> Option<usize> {
    fn length<T>(parse: fn(ParseStream) -> syn::Result<T>, input: &[TokenTree]) -> Option<usize> {
        let rest = |stream: ParseStream| parse(stream).and_then(|_| stream.parse::<TokenStream>());
        input
            .len()
            .checked_sub(rest.parse2(input.iter().cloned().collect()).ok()?.into_iter().count())
    }
    match kind {
        "ident" => word(input.first()).filter(|word| word != "_").map(|_| 1),
        "tt" if is(input.first()?, '\'') => Some(2),
        "tt" => {
            let text: String = input.iter().take(3).map(TokenTree::to_string).collect();
            let is_joint =
                matches!(&input[0], TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
            let operator =
                LONG_OPERATORS.split(' ').find(|long| is_joint && text.starts_with(long));
            Some(operator.map_or(1, str::len))
        }
        "expr" | "expr_2021" if word(input.first()).is_some_and(|word| word == "let") => None,
        "expr" | "expr_2021" => length(syn::Expr::parse, input),
        "ty" => length(syn::Type::parse, input),
        "path" => length(syn::Path::parse, input),
        "pat" => length(syn::Pat::parse_multi_with_leading_vert, input),
        "pat_param" => length(syn::Pat::parse_single, input),
        "block" => length(syn::Block::parse, input),
        "item" => length(syn::Item::parse, input),
        "meta" => length(syn::Meta::parse, input),
        "literal" => length(syn::Lit::parse, input),
        "lifetime" => length(syn::Lifetime::parse, input),
        "vis" => length(syn::Visibility::parse, input),
        _ => None,
    }
}

/// Keeps a fragment from joining the tokens that it is put beside, and another macro from seeing in.
fn sealed(kind: &str, tokens: &[TokenTree]) -> Vec<TokenTree> {
    let mut tokens = tokens.to_vec();
    if let Some(TokenTree::Punct(last)) = tokens.last_mut() {
        let span = last.span();
        *last = Punct::new(last.as_char(), Spacing::Alone);
        last.set_span(span);
    }
    let is_sealed = match kind {
        "expr" | "expr_2021" | "ty" | "literal" => true,
        "ident" | "tt" | "lifetime" => false,
        _ => tokens.len() == 1,
    };
    if !is_sealed {
        return tokens;
    }
    let span = tokens[0].span();
    let mut group = Group::new(Delimiter::None, tokens.into_iter().collect());
    group.set_span(span);
    vec![group.into()]
}

/// Opens the fragments of one token, but for those that are handed to another macro.
fn unsealed(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let open = |(at, token): (usize, &TokenTree)| match (&tokens[..at], token) {
        (_, TokenTree::Group(group))
            if group.delimiter() == Delimiter::None && trees(group).len() == 1 =>
        {
            unsealed(group.stream())
        }
        ([.., TokenTree::Ident(_), bang], _) if is(bang, '!') => token.clone().into(),
        (_, TokenTree::Group(group)) => regrouped(group, unsealed(group.stream())).into(),
        _ => token.clone().into(),
    };
    tokens.iter().enumerate().map(open).collect()
}

pub(super) fn regrouped(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut copy = Group::new(group.delimiter(), tokens);
    copy.set_span(group.span());
    copy.into()
}

fn variables(tokens: &[TokenTree]) -> Vec<String> {
    let named =
        tokens.windows(2).filter(|pair| is(&pair[0], '$')).filter_map(|pair| word(pair.get(1)));
    let nested = tokens.iter().flat_map(|token| match token {
        TokenTree::Group(group) => variables(&trees(group)),
        _ => Vec::new(),
    });
    named.chain(nested).collect()
}

fn transcribe(mut body: &[TokenTree], bindings: &Bindings) -> Option<TokenStream> {
    let mut output = TokenStream::new();
    loop {
        body = match body {
            [] => return Some(output),
            [dollar, TokenTree::Ident(name), rest @ ..] if is(dollar, '$') => {
                match bindings.get(&name.to_string()) {
                    Some(Binding::One(tokens)) => output.extend(tokens.iter().cloned()),
                    Some(Binding::Many(_)) => return None,
                    None if name == "crate" => output.extend([Ident::new("crate", name.span())]),
                    None => output.extend(body[..2].iter().cloned()),
                }
                rest
            }
            [dollar, TokenTree::Group(repeated), rest @ ..] if is(dollar, '$') => {
                let (separator, _, rest) = repetition(rest)?;
                let repeated = trees(repeated);
                let lists: Vec<_> = variables(&repeated)
                    .into_iter()
                    .filter_map(|name| match bindings.get(&name)? {
                        Binding::Many(values) => Some((name, values)),
                        Binding::One(_) => None,
                    })
                    .collect();
                for turn in 0..lists.first()?.1.len() {
                    let mut inner = bindings.clone();
                    for (name, values) in &lists {
                        inner.insert(name.clone(), values.get(turn)?.clone());
                    }
                    output.extend(separator.iter().filter(|_| turn > 0).cloned());
                    output.extend(transcribe(&repeated, &inner)?);
                }
                rest
            }
            [TokenTree::Group(group), rest @ ..] => {
                output.extend([regrouped(group, transcribe(&trees(group), bindings)?)]);
                rest
            }
            [other, rest @ ..] => {
                output.extend([other.clone()]);
                rest
            }
        };
    }
}
