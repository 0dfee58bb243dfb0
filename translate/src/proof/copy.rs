//! Copies a body, with its assertions.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens as _, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Pat, Stmt, parse_quote};

use super::assertions;
use super::spelling::Speller;
use crate::declared::Site;
use crate::error::Result;
use crate::infer::{Inferred, Note, Notes};
use crate::source::{Namespace, Res, name_of};
use crate::ty::Ty;

pub(super) fn annotated(site: Site, inferred: &Inferred) -> Result<TokenStream> {
    let mut originals = Originals::default();
    originals.visit_expr(inferred.source);
    originals.exprs.reverse();
    originals.pats.reverse();
    originals.blocks.reverse();
    let mut copier = Copier {
        site,
        notes: &inferred.notes,
        originals,
        assertions: Vec::new(),
        in_pattern: false,
        outcome: Ok(()),
    };
    let mut copy = super::renaming::renamed(&site.cx.world, inferred);
    copier.visit_expr_mut(&mut copy);
    let assertions = distinct(copier.assertions);
    copier.outcome.map(|()| quote!(#assertions #copy))
}

/// The nodes that the notes are about, in the order in which the copy's are visited.
#[derive(Default)]
struct Originals {
    exprs: Vec<&'static Expr>,
    pats: Vec<&'static Pat>,
    blocks: Vec<&'static Block>,
}

impl Visit<'static> for Originals {
    fn visit_item(&mut self, _: &'static Item) {}

    fn visit_expr(&mut self, node: &'static Expr) {
        self.exprs.push(node);
        visit::visit_expr(self, node);
    }

    fn visit_pat(&mut self, node: &'static Pat) {
        self.pats.push(node);
        visit::visit_pat(self, node);
    }

    fn visit_block(&mut self, node: &'static Block) {
        self.blocks.push(node);
        visit::visit_block(self, node);
    }
}

struct Copier<'a> {
    site: Site<'a>,
    notes: &'a Notes,
    originals: Originals,
    /// For the start of the innermost block that declares items, where names mean the same.
    assertions: Vec<TokenStream>,
    in_pattern: bool,
    outcome: Result<()>,
}

impl Copier<'_> {
    fn assert(&mut self, assertion: Result<TokenStream>) {
        match assertion {
            Ok(assertion) => self.assertions.push(assertion),
            Err(error) => self.outcome = Err(error),
        }
    }

    fn apply(&mut self, note: &Note, original: &Expr, node: &mut Expr) {
        let (site, speller) = (self.site, Speller::new(self.site));
        match (note, original) {
            // A reference may be coerced on its way, and its parts are asserted where they are made.
            (Note::Type(ty), _) if ty.is_void() || ty.referent().is_some() || *ty == Ty::Bool => {}
            (Note::Type(_), Expr::Lit(literal)) if !literal.lit.suffix().is_empty() => {}
            (Note::Type(ty), _) => {
                let ty = speller.ty(ty);
                *node = Expr::Verbatim(quote!(__proof::has_type::<_, _, #ty>(__gate, #node)));
            }
            (Note::Function(callee), _) => {
                if let Some(path) = speller.function(callee) {
                    *node = Expr::Verbatim(quote!(__proof::same_function(#node, #path)));
                }
            }
            (Note::Const(used, ty), _) => {
                self.assert(assertions::constant(site, &original.to_token_stream(), used, ty))
            }
            (Note::Method { callee, receiver, passed_over }, _) => {
                self.assertions.extend(
                    passed_over
                        .as_ref()
                        .and_then(|ty| assertions::no_earlier_method(site, callee, receiver, ty)),
                );
                self.assertions.extend(assertions::no_inherent_method(site, callee));
            }
            (Note::Field { of, ty }, Expr::Field(field)) => {
                self.assertions.extend(assertions::field(site, of, &field.member, ty))
            }
            (Note::Field { .. }, _) => {}
        }
    }

    /// Gives a function that is declared in the body its own proof for a body.
    fn nested_item(&mut self, item: &mut Item) {
        let attrs = match item {
            Item::Fn(item) => &mut item.attrs,
            Item::Struct(item) => &mut item.attrs,
            Item::Enum(item) => &mut item.attrs,
            _ => return,
        };
        let world = &self.site.cx.world;
        attrs.retain(|attr| !world.is_mark(attr, self.site.scope));
        if let Item::Fn(function) = item
            && let Some(Res::Item(def)) = world.resolve(
                self.site.scope,
                &name_of(&function.sig.ident),
                Namespace::Values,
                false,
            )
        {
            match self.site.cx.check(def).and_then(|()| self.site.cx.proof(def)) {
                Ok(proof) => function.block.stmts = vec![Stmt::Expr(Expr::Verbatim(proof), None)],
                Err(error) if def.has_own_macro() => {
                    self.outcome = self.site.cx.seen_at(def, def.span, Err(error))
                }
                Err(error) => self.outcome = Err(error),
            }
        }
    }
}

impl VisitMut for Copier<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        self.nested_item(item);
    }

    fn visit_expr_mut(&mut self, node: &mut Expr) {
        let Some(original) = self.originals.exprs.pop() else { return };
        visit_mut::visit_expr_mut(self, node);
        match node {
            // rustc would repeat what it has to say of a missing arm.
            Expr::Match(choice) => {
                choice.arms.iter_mut().for_each(|arm| arm.comma = Some(Default::default()));
                choice.arms.push(parse_quote!(_ => loop {},));
            }
            // Borrows are checked wherever control can reach, and an assertion makes `&1` a temporary.
            Expr::Closure(closure) => {
                let body = &closure.body;
                *closure.body = Expr::Verbatim(quote!({ loop {}; #body }));
            }
            Expr::Loop(endless) => endless.attrs.clear(),
            Expr::Const(constant) => {
                *node = Expr::Block(syn::ExprBlock {
                    attrs: Vec::new(),
                    label: None,
                    block: constant.block.clone(),
                })
            }
            _ => {}
        }
        let notes =
            self.notes.exprs.get(&std::ptr::from_ref(original)).filter(|_| !self.in_pattern);
        notes.into_iter().flatten().for_each(|note| self.apply(note, original, node));
    }

    fn visit_pat_mut(&mut self, node: &mut Pat) {
        let Some(original) = self.originals.pats.pop() else { return };
        let outer = self.in_pattern;
        self.in_pattern = matches!(node, Pat::Range(_));
        visit_mut::visit_pat_mut(self, node);
        self.in_pattern = outer;
        for (path, used, ty) in
            self.notes.constants.get(&std::ptr::from_ref(original)).into_iter().flatten()
        {
            self.assert(assertions::constant(self.site, path, used, ty));
        }
        // `name @ _` is an error if the name is a constant's.
        if let (Pat::Ident(binding), Pat::Ident(copy)) = (original, node)
            && self.notes.bindings.contains(&std::ptr::from_ref(binding))
        {
            copy.subpat.get_or_insert_with(|| (Default::default(), Box::new(parse_quote!(_))));
        }
    }

    fn visit_field_pat_mut(&mut self, node: &mut syn::FieldPat) {
        node.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, node);
    }

    fn visit_field_value_mut(&mut self, node: &mut syn::FieldValue) {
        node.colon_token.get_or_insert_default();
        visit_mut::visit_field_value_mut(self, node);
    }

    fn visit_local_mut(&mut self, node: &mut syn::Local) {
        let pat = node.init.is_none().then(|| node.pat.clone());
        visit_mut::visit_local_mut(self, node);
        node.pat = pat.unwrap_or_else(|| node.pat.clone());
    }

    fn visit_block_mut(&mut self, node: &mut Block) {
        let Some(&scope) = self
            .originals
            .blocks
            .pop()
            .and_then(|original| self.notes.scopes.get(&std::ptr::from_ref(original)))
        else {
            return visit_mut::visit_block_mut(self, node);
        };
        let outer =
            (std::mem::replace(&mut self.site.scope, scope), std::mem::take(&mut self.assertions));
        visit_mut::visit_block_mut(self, node);
        self.site.scope = outer.0;
        let own = distinct(std::mem::replace(&mut self.assertions, outer.1));
        node.stmts.insert(0, Stmt::Expr(Expr::Verbatim(own), Some(Default::default())));
    }
}

fn distinct(assertions: Vec<TokenStream>) -> TokenStream {
    let mut seen = BTreeSet::new();
    assertions.into_iter().filter(|assertion| seen.insert(assertion.to_string())).collect()
}
