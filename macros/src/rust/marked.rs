//! A marked item: asks the translator about it, and puts the answer into its tokens.
//!
//! A body's own tokens are passed on unopened wherever they can be. Opened, the fragments of a
//! `macro_rules!` in them would lose the invisible parentheses that keep their precedence.

use std::collections::HashMap;

use kernsmith_translate::{Accepted, Blame, Refusal, Request, leaves, spelling};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens as _, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};

use super::worker;
use crate::names::Names;

pub(super) struct Marked<'a> {
    pub(super) tokens: TokenStream,
    pub(super) names: &'a Names,
}

impl Marked<'_> {
    pub(super) fn ask(
        &self,
        is_kernel: bool,
        arguments: &TokenStream,
    ) -> Result<Accepted, Vec<Refusal>> {
        let leaves = leaves(self.tokens.clone());
        let keyword = leaves
            .iter()
            .position(|(text, _)| ["fn", "struct", "enum", "trait", "impl"].contains(&&**text));
        let name = keyword.map_or(0, |at| at + usize::from(leaves[at].0 != "impl"));
        let span = leaves.get(name).map_or_else(Span::call_site, |(_, span)| *span).unwrap();
        let request = Request {
            is_kernel,
            arguments: arguments.to_string(),
            text: self.text(),
            spelling: spelling(self.tokens.clone()),
            file: span.local_file().map_or_else(|| span.file(), |path| path.display().to_string()),
            line: span.line() as u32,
        };
        let failed = |message| Err(vec![Refusal { blame: Blame::Unsupported, offset: 0, message }]);
        worker::ask(move |translator| translator.answer(&request)).unwrap_or_else(failed)
    }

    fn text(&self) -> String {
        fn has_fragments(tokens: TokenStream) -> bool {
            tokens.into_iter().any(|token| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::None || has_fragments(group.stream())))
        }
        match has_fragments(self.tokens.clone())
            .then(|| syn::parse2::<syn::Item>(self.tokens.clone()))
        {
            Some(Ok(mut item)) => {
                Refuser(Vec::new()).visit_item_mut(&mut item);
                item.into_token_stream().to_string()
            }
            _ => self.tokens.to_string(),
        }
    }

    /// The statements of `proof`, as a statement of their own.
    fn dead_code(&self, proof: &str, locals: &HashMap<String, Span>) -> TokenStream {
        // `proc_macro2` would lex it once more, with a lexer that users' builds do not optimise.
        let proof = proof.parse::<proc_macro::TokenStream>().unwrap_or_default().into();
        let krate = &self.names.krate;
        let proof = if locals.is_empty() { proof } else { respan(proof, locals) };
        quote! {
            #[allow(warnings, unused, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
            #[allow(arithmetic_overflow, overflowing_literals, unconditional_panic, bindings_with_variant_name)]
            if false {
                use #krate::{self as __kernsmith, __private::proof as __proof};
                #proof
            }
        }
    }

    pub(super) fn beside(&self, accepted: &Accepted) -> TokenStream {
        if accepted.beside.is_empty() {
            return TokenStream::new();
        }
        let statements = self.dead_code(&accepted.beside, &HashMap::new());
        quote!(const _: () = { #statements };)
    }

    /// The item with each proof in its function or constant. One that has no place is an error.
    pub(super) fn proved(&self, accepted: &Accepted) -> syn::Result<TokenStream> {
        let mut unplaced: Vec<_> = accepted.proofs.iter().map(|(name, _)| name).collect();
        let mut insert = |tokens| self.insert(tokens, accepted, &mut unplaced);
        let mut tokens: Vec<_> = self.tokens.clone().into_iter().collect();
        let is_function = tokens.iter().any(|token| is_word(token, "fn"));
        let proved = match tokens.last_mut().filter(|_| !is_function && !accepted.proofs.is_empty())
        {
            Some(TokenTree::Group(members)) => {
                *members = regroup(members, insert(members.stream()));
                tokens.into_iter().collect()
            }
            _ => insert(self.tokens.clone()),
        };
        match unplaced.first() {
            Some(name) => Err(syn::Error::new(
                Span::call_site(),
                format!(
                    "`{name}` is made by a macro inside this item: have the macro make the whole item"
                ),
            )),
            None => Ok(proved),
        }
    }

    fn insert(
        &self,
        tokens: TokenStream,
        accepted: &Accepted,
        unplaced: &mut Vec<&String>,
    ) -> TokenStream {
        let (mut output, mut head) = (TokenStream::new(), Vec::new());
        for token in tokens.into_iter().flat_map(open_items) {
            head.push(token);
            let named = |keyword| {
                head.windows(2)
                    .find(|pair| is_word(&pair[0], keyword))
                    .map(|pair| pair[1].to_string().replace("r#", ""))
            };
            let (function, ends_here) = (named("fn"), is_punct(&head[head.len() - 1], ';'));
            let body = head.last().and_then(braces).filter(|_| function.is_some());
            if body.is_none() && !ends_here {
                continue;
            }
            let name = function.or_else(|| named("const"));
            if let Some((name, proof)) =
                accepted.proofs.iter().find(|(its, _)| Some(its) == name.as_ref())
            {
                unplaced.retain(|its| *its != name);
                let locals =
                    if accepted.is_from_macro { parameter_spans(&head) } else { HashMap::new() };
                let proof = self.dead_code(proof, &locals);
                head.pop();
                match (body, head.iter().position(|token| is_punct(token, '='))) {
                    (Some(body), _) => head.push(prepend(proof, &body).into()),
                    (None, Some(equals)) => {
                        let value = head.split_off(equals + 1).into_iter().map(parenthesize);
                        head.extend(quote!({ #proof #(#value)* };));
                    }
                    (None, None) => head.extend(quote!(;)),
                }
            }
            output.extend(head.drain(..));
        }
        output.extend(head);
        output
    }

    /// The item, and beside it what has each refusal reported once, by us or by rustc.
    pub(super) fn refused(&self, refusals: &[Refusal]) -> (TokenStream, TokenStream) {
        let (mut reports, mut unknown) = (TokenStream::new(), Vec::new());
        for Refusal { blame, offset, message } in refusals {
            let span = self.span_at(*offset);
            reports.extend(match blame {
                Blame::Unsupported => syn::Error::new(span, message).into_compile_error(),
                // A lint speaks only once rustc has found no error in the whole crate.
                _ => quote_spanned! {span=>
                    #[deny(unused_must_use)]
                    const _: () = {
                        #[must_use = #message]
                        const fn cannot_be_translated() -> bool { true }
                        cannot_be_translated();
                    };
                },
            });
            unknown.extend((*blame == Blame::Unknown).then(|| (span, message.clone())));
        }
        match (!unknown.is_empty()).then(|| syn::parse2::<syn::Item>(self.tokens.clone())) {
            Some(Ok(mut item)) => {
                Refuser(unknown).visit_item_mut(&mut item);
                (item.into_token_stream(), reports)
            }
            _ => (self.tokens.clone(), reports),
        }
    }

    fn span_at(&self, offset: usize) -> Span {
        let mut end = 0;
        let reaches = |(text, _): &(String, Span)| {
            end += text.len();
            end > offset
        };
        leaves(self.tokens.clone())
            .into_iter()
            .find(reaches)
            .map_or_else(Span::call_site, |(_, span)| span)
    }
}

/// Has each expression that ends in an unknown name fail a bound whose error is our message. It
/// fails when a literal falls back to `i32`, which it does not once rustc has found an error itself.
struct Refuser(Vec<(Span, String)>);

impl VisitMut for Refuser {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let names: Vec<_> = match expr {
            syn::Expr::Group(group) => {
                return *expr = syn::Expr::Verbatim(
                    parenthesize(Group::new(Delimiter::None, group.expr.to_token_stream()).into())
                        .into(),
                );
            }
            syn::Expr::MethodCall(call) => vec![call.method.span()],
            syn::Expr::Path(path) => {
                path.path.segments.iter().map(|segment| segment.ident.span()).collect()
            }
            syn::Expr::Try(question) => vec![question.question_token.span],
            _ => return,
        };
        let place = |span: &Span| (span.unwrap().line(), span.unwrap().column());
        if let Some((span, message)) =
            self.0.iter().find(|(span, _)| names.iter().map(place).any(|its| its == place(span)))
        {
            let message = message.replace('{', "{{").replace('}', "}}");
            *expr = syn::Expr::Verbatim(quote_spanned! {*span=>
                (match #expr {
                    value => {
                        #[diagnostic::on_unimplemented(message = #message, label = "this cannot be translated")]
                        trait InKernel {}
                        #[diagnostic::do_not_recommend]
                        impl InKernel for ::core::primitive::u8 {}
                        #[diagnostic::do_not_recommend]
                        impl InKernel for ::core::primitive::u16 {}
                        fn translate<T: InKernel>(_: T) {}
                        translate(0);
                        value
                    }
                })
            });
        }
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn regroup(group: &Group, tokens: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new
}

/// The braces of a block, also one that is a `$body:block`.
pub(super) fn braces(token: &TokenTree) -> Option<Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.clone()),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            braces(&group.stream().into_iter().next()?)
        }
        _ => None,
    }
}

/// The tokens of a `$member:item`, or else the token itself.
fn open_items(token: TokenTree) -> TokenStream {
    match &token {
        TokenTree::Group(group)
            if group.delimiter() == Delimiter::None
                && syn::parse2::<syn::ImplItem>(group.stream()).is_ok() =>
        {
            group.stream()
        }
        _ => token.into(),
    }
}

fn parenthesize(token: TokenTree) -> TokenTree {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            Group::new(Delimiter::Parenthesis, group.stream()).into()
        }
        other => other,
    }
}

fn prepend(statement: TokenStream, body: &Group) -> Group {
    let own = body.stream();
    let has_inner_attribute =
        own.clone().into_iter().nth(1).is_some_and(|second| is_punct(&second, '!'))
            && own.clone().into_iter().next().is_some_and(|first| is_punct(&first, '#'));
    regroup(
        body,
        if has_inner_attribute { quote!(#statement { #own }) } else { quote!(#statement #own) },
    )
}

/// Where each name among a function's parameters was written, which decides who can refer to it.
fn parameter_spans(head: &[TokenTree]) -> HashMap<String, Span> {
    let after_name = head.iter().skip_while(|token| !is_word(token, "fn"));
    let lists = after_name.filter(|token| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis));
    let names = lists
        .flat_map(|list| leaves(list.clone().into()))
        .filter(|(name, _)| name.starts_with(|first: char| !first.is_uppercase()));
    names.map(|(name, span)| (name, Span::call_site().resolved_at(span))).collect()
}

fn respan(tokens: TokenStream, spans: &HashMap<String, Span>) -> TokenStream {
    let one = |token| match token {
        TokenTree::Group(group) => regroup(&group, respan(group.stream(), spans)).into(),
        TokenTree::Ident(mut ident) => {
            let span = spans.get(&ident.to_string()).copied();
            span.into_iter().for_each(|span| Ident::set_span(&mut ident, span));
            ident.into()
        }
        other => other,
    };
    tokens.into_iter().map(one).collect()
}
