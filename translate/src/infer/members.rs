//! Finds the method that `value.name(..)` calls, and the member that `Type::name` is.

use proc_macro2::{Ident, Span};
use syn::Expr as Node;

use super::{Inference, Note};
use crate::error::{Result, mistake, unknown};
use crate::solve::Solver;
use crate::source::{Def, ItemKind, name_of};
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Args, Head, Ty};

/// What a candidate must have in common with a type.
#[derive(Clone, Copy)]
enum By {
    /// The type of its `self`.
    Receiver,
    /// Its `Self`.
    Owner,
}

impl Inference<'_> {
    pub(super) fn method_call(
        &mut self,
        node: &Node,
        call: &'static syn::ExprMethodCall,
        hint: Option<&Ty>,
    ) -> Result<Expr> {
        let (receiver, span) = (self.expr(&call.receiver, None)?, call.method.span());
        let written = receiver.ty.clone();
        let (found, receiver, passed_over) = self.find_method(receiver, &call.method)?;
        let explicit = call.turbofish.iter().flat_map(|list| &list.args).collect();
        let args = self.site().complete(found.def, found.args.to_vec(), explicit, span)?;
        let callee = self.instantiate(found.def, &args, span)?;
        self.note(node, Note::Method { callee: callee.clone(), receiver: written, passed_over });

        let (inputs, output) = self.signature(&callee, span)?;
        self.expect(&output, hint);
        let arguments = self.arguments(call.args.iter().collect(), &inputs[1..], span)?;
        Ok(Expr::new(Op::Call(callee), [receiver].into_iter().chain(arguments), output, span))
    }

    /// Tries the receiver, then a borrow of it, then a mutable one; and then the same for what it
    /// refers to. Returns the method, its `self`, and the last type that was tried in vain.
    fn find_method(
        &mut self,
        mut place: Expr,
        name: &Ident,
    ) -> Result<(Instance, Expr, Option<Ty>)> {
        let (candidates, written) = (self.cx.members_named(&name_of(name)), place.ty.clone());
        let mut passed_over = None;
        loop {
            place.ty = self.needed(&place.ty, name.span())?;
            place.ty.referent().map(|inner| self.known(inner)).transpose()?;
            for borrow in [None, Some(false), Some(true)] {
                let ty = borrow.map_or_else(
                    || place.ty.clone(),
                    |is_mutable| place.ty.clone().reference(is_mutable),
                );
                // No method takes a slice itself by value.
                if ty.head() == Some(Head::Slice) {
                    continue;
                }
                if let Some(found) = self.pick(&candidates, &ty, By::Receiver, name)? {
                    let receiver = match borrow {
                        Some(is_mutable) => self.borrow(place, is_mutable)?,
                        None => place,
                    };
                    return Ok((found, receiver, passed_over));
                }
                passed_over = Some(ty);
            }
            place = match place.ty.referent().cloned() {
                Some(inner) => place.wrap(Op::Deref, inner),
                None if place.ty.head() == Some(Head::Array) => self.as_slice(place),
                None => return self.no_member(&written, name),
            };
        }
    }

    /// The arguments of the result are those of its `impl` or trait.
    pub(super) fn find_member(&mut self, ty: &Ty, name: &Ident) -> Result<Instance> {
        let (ty, candidates) = (self.known(ty)?, self.cx.members_named(&name_of(name)));
        self.pick(&candidates, &ty, By::Owner, name)?.map_or_else(|| self.no_member(&ty, name), Ok)
    }

    fn no_member<T>(&self, ty: &Ty, name: &Ident) -> Result<T> {
        let (ty, span) = (self.solver.resolve(ty), name.span());
        let hint = match name_of(name).as_str() {
            "to_vec" | "to_string" | "to_owned" => {
                "it allocates, so use an array, as `std::array::from_fn` makes"
            }
            _ => "write what it does with the methods that there are, in a `#[device]` function",
        };
        unknown(span, format!("kernels have no `{name}` for `{ty}`: {hint}"))
    }

    fn pick(
        &mut self,
        candidates: &[Def],
        ty: &Ty,
        by: By,
        name: &Ident,
    ) -> Result<Option<Instance>> {
        let mut ranked = Vec::new();
        for &member in candidates {
            let mut rank = None;
            let applies = |solver: &mut Solver| {
                rank = fit(solver, member, ty, by, name.span())
                    .and_then(|args| priority(solver, member, &args));
                rank.is_some()
            };
            if self.solver.would(applies) {
                ranked.extend(rank.map(|rank| (rank, member)));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.retain(|(rank, _)| Some(*rank) == best);
        match ranked[..] {
            [] => Ok(None),
            [(_, member)] => Ok(fit(&mut self.solver, member, ty, by, name.span())
                .map(|args| Instance::new(member, args.to_vec()))),
            _ => mistake(
                name.span(),
                format!("several `{name}` could be meant: write `Type::{name}`"),
            ),
        }
    }
}

/// The arguments of `member`'s `impl` or trait with which it suits `ty`.
fn fit(solver: &mut Solver, member: Def, ty: &Ty, by: By, span: Span) -> Option<Args> {
    let (cx, parent) = (solver.site.cx, member.parent?);
    let args = solver.fresh_args(cx.generics(parent).ok()?.params.len());
    let theirs = match by {
        By::Receiver => cx.receiver(member)?,
        By::Owner if parent.kind == ItemKind::Trait => {
            cx.generics(parent).ok()?.identity()[0].clone()
        }
        By::Owner => cx.signature(parent).ok()?.output.clone(),
    };
    (solver.unify(&theirs.substitute(&args), ty)
        && solver.require_bounds(parent, &args, span).is_ok())
    .then_some(args)
}

/// Inherent members come first, then those of a parameter's bounds, then those of traits in scope.
fn priority(solver: &Solver, member: Def, args: &[Ty]) -> Option<u8> {
    let (site, parent) = (solver.site, member.parent?);
    if parent.kind == ItemKind::Impl {
        let owner = solver.shallow(&site.cx.signature(parent).ok()?.output.substitute(args));
        let is_visible = member.visibility.reaches(site.scope) || site.owner.is_library();
        return (is_visible && !matches!(owner, Ty::Var(_))).then_some(0);
    }
    let owner = solver.resolve(&args[0]);
    if solver.assumed(&owner).iter().any(|bound| bound.of == parent && bound.args[0] == owner) {
        return Some(1);
    }
    let is_implemented_here = site
        .owner
        .parent
        .filter(|around| around.kind == ItemKind::Impl)
        .and_then(|around| site.cx.header(around).ok());
    let is_in_scope = site.owner.is_library()
        || is_implemented_here
            .is_some_and(|header| header.implements.as_ref().is_some_and(|its| its.of == parent))
        || site.cx.has_trait_in_scope(site.scope, parent);
    is_in_scope.then_some(2)
}
