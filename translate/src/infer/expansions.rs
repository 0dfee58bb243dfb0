//! The crate's own `macro_rules!`, as a body calls them.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::parse::{ParseStream, Parser as _};
use syn::visit::Visit;
use syn::{Block, Expr, Item, Stmt, Token, parse_quote_spanned};

use crate::error::{Result, mistake, unsupported};
use crate::source::{Macro, Scope, World, leaves, name_of};

/// The most calls that one body may expand, which ends a recursion that has no end.
const MAX_CALLS: usize = 2000;

pub(super) struct Expansions<'a> {
    world: &'a World,
    scope: Scope,
    /// Those that the body has defined so far, innermost last.
    pub(super) in_sight: Vec<Macro>,
    calls: usize,
}

impl<'a> Expansions<'a> {
    pub(super) fn new(world: &'a World, scope: Scope) -> Self {
        Self { world, scope, in_sight: Vec::new(), calls: 0 }
    }

    /// What a call stands for, if it is of one of the crate's macros.
    pub(super) fn expression(&mut self, call: &syn::Macro) -> Result<Option<Expr>> {
        let Some(tokens) = self.expand(call)? else { return Ok(None) };
        let parse = |input: ParseStream| {
            let expr = input.parse()?;
            input.parse::<Option<Token![;]>>().map(|_| expr)
        };
        let (paren_token, expr) = (syn::token::Paren(call.bang_token.span), parse.parse2(tokens)?);
        Ok(Some(Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token, expr })))
    }

    /// What a statement stands for, if it defines or calls one of the crate's macros.
    pub(super) fn statements(&mut self, stmt: &Stmt) -> Result<Option<Vec<Stmt>>> {
        match stmt {
            Stmt::Item(Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. })) => {
                let anchor = format_ident!("__macro_{}", self.in_sight.len(), span = name.span());
                let (name, rules) = (name.clone(), mac.tokens.clone());
                self.in_sight.push(Macro { name, rules, anchor: Some(anchor.to_string()) });
                Ok(Some(vec![parse_quote_spanned!(anchor.span()=> let #anchor = ();)]))
            }
            Stmt::Expr(Expr::Macro(call), semicolon) => {
                let Some(tokens) = self.expand(&call.mac)? else { return Ok(None) };
                let mut stmts = Block::parse_within.parse2(tokens)?;
                if let Some(
                    Stmt::Expr(_, end) | Stmt::Macro(syn::StmtMacro { semi_token: end, .. }),
                ) = stmts.last_mut()
                {
                    *end = end.or(*semicolon);
                }
                Ok(Some(stmts))
            }
            _ => Ok(None),
        }
    }

    /// An item in a body is read on its own, and so does not see the body's macros.
    pub(super) fn refuse_in(&self, item: &Item) -> Result<()> {
        let mut names = Called(Vec::new());
        names.visit_item(item);
        names.0.into_iter().find(|name| self.own(name).is_some()).map_or(Ok(()), |name| {
            let message =
                format!("`{name}!` is that of the function around this: define it outside");
            unsupported(name.span(), message)
        })
    }

    fn own(&self, name: &Ident) -> Option<&Macro> {
        self.in_sight.iter().rfind(|known| name_of(&known.name) == name_of(name))
    }

    fn expand(&mut self, call: &syn::Macro) -> Result<Option<TokenStream>> {
        let Some(name) = call.path.get_ident() else { return Ok(None) };
        let Some(called) =
            self.own(name).cloned().or_else(|| self.world.macro_above(self.scope, name))
        else {
            return Ok(None);
        };
        self.calls += 1;
        if self.calls > MAX_CALLS {
            let message = format!("a body may call macros {MAX_CALLS} times: use a loop");
            return unsupported(name.span(), message);
        }
        let words = leaves(called.rules.clone());
        if words.windows(2).any(|pair| pair[0].0 == ":" && pair[1].0 == "stmt") {
            let message = format!("a kernel cannot expand the `stmt` of `{name}!`: take a `block`");
            return unsupported(name.span(), message);
        }
        match self.world.expand_call(&called, call.tokens.clone(), name.span()) {
            None => mistake(name.span(), format!("no rule of `{name}!` matches this")),
            tokens => Ok(tokens),
        }
    }
}

/// The names of the macros that are called.
struct Called<'a>(Vec<&'a Ident>);

impl<'a> Visit<'a> for Called<'a> {
    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.0.extend(call.path.get_ident());
    }
}
