//! Writes out macros and decides `cfg`s, so that inference and the proof see plain syntax.

use proc_macro2::{Span, TokenStream};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprLit, Lit, Macro, Pat, Stmt, Token, parse_quote_spanned};

use super::expansions::Expansions;
use crate::error::{Error, Result, unsupported};
use crate::source::{Scope, World, spelling};

/// The attribute that carries a panic's message on the `loop {}` that stands for it.
pub(crate) const PANIC: &str = "panic";

/// Returns each `cfg` predicate that it decided, with its value.
pub(super) fn desugar(
    body: &mut Expr,
    world: &World,
    scope: Scope,
) -> Result<Vec<(TokenStream, bool)>> {
    let mut visitor =
        Desugar { scope, macros: Expansions::new(world, scope), cfgs: Vec::new(), error: None };
    visitor.visit_expr_mut(body);
    visitor.error.map_or(Ok(visitor.cfgs), Err)
}

struct Desugar<'a> {
    scope: Scope,
    macros: Expansions<'a>,
    cfgs: Vec<(TokenStream, bool)>,
    error: Option<Error>,
}

impl Desugar<'_> {
    fn holds(&mut self, predicate: &TokenStream) -> bool {
        let value = self.scope.krate.cfg.holds(predicate).unwrap_or(false);
        self.cfgs.push((predicate.clone(), value));
        value
    }

    /// Whether the `cfg`s among `attrs` hold. No attribute is kept, but for a panic's.
    fn keeps(&mut self, attrs: &mut Vec<Attribute>) -> bool {
        let others = attrs.extract_if(.., |attr| !attr.path().is_ident(PANIC)).collect();
        let attrs = self.scope.krate.cfg.decide(others);
        let lists = attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
        lists.filter(|list| list.path.is_ident("cfg")).all(|list| self.holds(&list.tokens))
    }

    fn keeps_expr(&mut self, expr: &mut Expr) -> bool {
        attributes(expr).is_none_or(|attrs| self.keeps(attrs))
    }

    fn retain<T>(
        &mut self,
        list: &mut Punctuated<T, Token![,]>,
        keeps: fn(&mut Self, &mut T) -> bool,
    ) {
        // Each keeps its comma, which a struct's `..rest` needs before it.
        *list = std::mem::take(list)
            .into_pairs()
            .filter_map(|mut pair| keeps(self, pair.value_mut()).then_some(pair))
            .collect();
    }

    /// Adds them to `written`, with those that the crate's macros stand for in their places.
    fn statements(&mut self, stmts: Vec<Stmt>, written: &mut Vec<Stmt>) -> Result<()> {
        for mut stmt in stmts {
            if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = stmt {
                stmt = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), semi_token);
            }
            let is_kept = match &mut stmt {
                Stmt::Local(local) => self.keeps(&mut local.attrs),
                Stmt::Expr(expr, _) => self.keeps_expr(leftmost(expr)),
                Stmt::Item(syn::Item::Macro(definition)) => self.keeps(&mut definition.attrs),
                _ => true,
            };
            if !is_kept {
                continue;
            }
            if let Some(expansion) = self.macros.statements(&stmt)? {
                self.statements(expansion, written)?;
            } else {
                self.visit_stmt_mut(&mut stmt);
                written.push(stmt);
            }
        }
        Ok(())
    }

    fn expand(&mut self, call: &Macro) -> Result<Expr> {
        let segments = &call.path.segments;
        let (name, span) = segments.last().map_or((String::new(), Span::call_site()), |last| {
            (last.ident.to_string(), last.ident.span())
        });
        let is_std = match segments.len() {
            1 => !self.scope.has_macro(&name),
            _ => segments.len() == 2 && (segments[0].ident == "std" || segments[0].ident == "core"),
        };
        let arguments = || {
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                .map(Vec::from_iter)
        };
        let fail = |arguments: &[Expr], default: String| -> Expr {
            let message = match arguments.first() {
                Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => {
                    text.value().replace("{{", "{").replace("}}", "}")
                }
                _ => default,
            };
            parse_quote_spanned!(span=> #[panic = #message] loop {})
        };
        Ok(match if is_std { name.as_str() } else { "" } {
            "panic" => fail(&arguments()?, "explicit panic".into()),
            "unreachable" => fail(&arguments()?, "entered unreachable code".into()),
            "unimplemented" => fail(&arguments()?, "not implemented".into()),
            "todo" => fail(&arguments()?, "not yet implemented".into()),
            "assert" | "assert_eq" | "assert_ne" => {
                let (arguments, count) = (arguments()?, if name == "assert" { 1 } else { 2 });
                let (condition, text): (Expr, _) = match (arguments.get(..count), name.as_str()) {
                    (Some([condition]), _) => {
                        (parse_quote_spanned!(span=> (#condition)), text(condition))
                    }
                    (Some([a, b]), "assert_eq") => (
                        parse_quote_spanned!(span=> ((#a) == (#b))),
                        format!("{} == {}", text(a), text(b)),
                    ),
                    (Some([a, b]), _) => (
                        parse_quote_spanned!(span=> ((#a) != (#b))),
                        format!("{} != {}", text(a), text(b)),
                    ),
                    _ => return Err(syn::Error::new(span, "expected a condition").into()),
                };
                let fail = fail(&arguments[count..], format!("assertion failed: {text}"));
                parse_quote_spanned!(span=> if #condition {} else { #fail })
            }
            // A kernel means what a release build does.
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                parse_quote_spanned!(span=> ())
            }
            "matches" => {
                let (value, pattern, guard) = call.parse_body_with(matches)?;
                let guard = guard.iter();
                parse_quote_spanned!(span=> (match (#value) { #pattern #(if #guard)* => true, _ => false }))
            }
            "cfg" => {
                let value = self.holds(&call.tokens);
                parse_quote_spanned!(span=> #value)
            }
            "vec" | "format" => {
                return unsupported(
                    span,
                    format!(
                        "`{name}!` allocates, which a kernel cannot: use an array of fixed length"
                    ),
                );
            }
            "print" | "println" | "eprint" | "eprintln" | "dbg" => {
                return unsupported(
                    span,
                    "a kernel cannot print: return the value, or print around a call of its `body`",
                );
            }
            _ => {
                return unsupported(
                    span,
                    format!(
                        "a kernel can expand `{name}!` only if it is defined in the body, or once in the crate and earlier in this file: move it, or make it a `#[device]` function"
                    ),
                );
            }
        })
    }
}

/// As it was written, unless a macro put it together.
fn text(expr: &Expr) -> String {
    let tokens = quote::ToTokens::to_token_stream(expr);
    let is_whole =
        |text: &String| text.parse().ok().map(spelling) == Some(spelling(tokens.clone()));
    let written = syn::spanned::Spanned::span(expr).source_text().filter(is_whole);
    written.unwrap_or_else(|| tokens.to_string()).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn matches(input: ParseStream) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let (value, _) = (input.parse()?, input.parse::<Token![,]>()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}

fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => { match expr { $(Expr::$kind(inner) => Some(&mut inner.attrs),)* _ => None } };
    }
    of! {
        Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index Let Lit Loop Macro
        Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary Unsafe While
    }
}

/// The operand on which the parser leaves the attributes of a statement.
fn leftmost(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Assign(assign) => leftmost(&mut assign.left),
        Expr::Binary(binary) => leftmost(&mut binary.left),
        Expr::Cast(cast) => leftmost(&mut cast.expr),
        other => other,
    }
}

impl VisitMut for Desugar<'_> {
    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.error = self.error.take().or(self.macros.refuse_in(item).err());
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let (in_sight, mut written) = (self.macros.in_sight.len(), Vec::new());
        let outcome = self.statements(std::mem::take(&mut block.stmts), &mut written);
        self.error = self.error.take().or(outcome.err());
        self.macros.in_sight.truncate(in_sight);
        block.stmts = written;
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call) => {
                let expansion = self.macros.expression(&call.mac).transpose();
                match expansion.unwrap_or_else(|| self.expand(&call.mac)) {
                    Ok(expansion) => *expr = expansion,
                    Err(error) => drop(self.error.get_or_insert(error)),
                }
            }
            // A fragment of a `macro_rules!`, which printing would run into its neighbours.
            Expr::Group(group) => {
                let (paren_token, inner) =
                    (syn::token::Paren(group.group_token.span), group.expr.clone());
                *expr = Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token, expr: inner });
            }
            Expr::Match(node) => node.arms.retain_mut(|arm| self.keeps(&mut arm.attrs)),
            Expr::Struct(node) => {
                self.retain(&mut node.fields, |this, field| this.keeps(&mut field.attrs))
            }
            Expr::Array(syn::ExprArray { elems: list, .. })
            | Expr::Call(syn::ExprCall { args: list, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: list, .. }) => {
                self.retain(list, Self::keeps_expr)
            }
            Expr::Tuple(tuple) if tuple.elems.len() > 1 => {
                self.retain(&mut tuple.elems, Self::keeps_expr)
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_attribute_mut(&mut self, attr: &mut Attribute) {
        if attr.path().is_ident("cfg") {
            let error = unsupported::<()>(
                attr.pound_token.span,
                "a `cfg` cannot be translated here: put it on a whole statement",
            );
            self.error = self.error.take().or(error.err());
        }
    }
}
