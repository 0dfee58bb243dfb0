//! Fields, subscripts, borrows and coercions.

use syn::spanned::Spanned as _;
use syn::{Expr as Node, Member};

use super::{Inference, Note};
use crate::error::{Result, mistake};
use crate::solve::Class;
use crate::source::ItemKind;
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Predicate, Ty};

impl Inference<'_> {
    pub(super) fn coerced(&mut self, node: &'static Node, ty: &Ty) -> Result<Expr> {
        let expr = self.expr(node, Some(ty))?;
        self.coerce(expr, ty)
    }

    /// An expression that never has a value keeps its type `!`.
    pub(super) fn coerce(&mut self, mut expr: Expr, to: &Ty) -> Result<Expr> {
        let from = self.solver.shallow(&expr.ty);
        if from == Ty::Never {
            return Ok(expr);
        }
        let to = if from.referent().is_some() { self.known(to)? } else { self.solver.shallow(to) };
        let from = if to.referent().is_some() { self.known(&from)? } else { from };
        let (Some(source), Some(target)) = (from.referent(), to.referent()) else {
            self.unify(&from, &to, expr.span)?;
            return Ok(expr);
        };
        let (source, target) = (self.known(source)?, self.solver.shallow(target));
        if source.head() == Some(Head::Array) && target.head() == Some(Head::Slice) {
            self.unify(&source.args()[0], &target.args()[0], expr.span)?;
            return Ok(expr.wrap(Op::Unsize, to));
        }
        if source.referent().is_some()
            && !self.solver.would(|solver| solver.unify(&source, &target))
        {
            return self.coerce(expr.wrap(Op::Deref, source), &to);
        }
        self.unify(&source, &target, expr.span)?;
        if from.head() != to.head() {
            expr = expr.wrap(Op::Deref, source).wrap(Op::Borrow, to);
        }
        Ok(expr)
    }

    pub(super) fn reference(
        &mut self,
        node: &'static syn::ExprReference,
        hint: Option<&Ty>,
    ) -> Result<Expr> {
        let hint = hint.and_then(|hint| self.solver.shallow(hint).referent().cloned());
        let is_literal = matches!(
            *node.expr,
            Node::Array(_) | Node::Repeat(_) | Node::Lit(_) | Node::Closure(_)
        );
        let place = self.expr(&node.expr, hint.as_ref().filter(|_| is_literal))?;
        self.borrow(place, node.mutability.is_some())
    }

    pub(super) fn borrow(&mut self, mut place: Expr, is_mutable: bool) -> Result<Expr> {
        if is_mutable {
            self.make_mutable(&mut place)?;
        }
        Ok(place.borrow(is_mutable))
    }

    /// Has each `Index` on the way to a place that is written become `IndexMut`, and each `&` `&mut`.
    pub(super) fn make_mutable(&mut self, place: &mut Expr) -> Result<()> {
        let index = self.cx.known_member("Index", "index");
        match (&place.op, &mut place.operands[..]) {
            (Op::Deref, [Expr { op: Op::Call(callee), operands, span, .. }])
                if callee.def == index =>
            {
                callee.def = self.cx.known_member("IndexMut", "index_mut");
                self.solver.require(
                    &Predicate::new(self.cx.known("IndexMut"), callee.args.to_vec()),
                    *span,
                );
                self.make_borrow_mutable(&mut operands[0])
            }
            (Op::Deref, [Expr { op: Op::Unsize, operands, .. }]) => {
                self.make_borrow_mutable(&mut operands[0])
            }
            (Op::Field(_) | Op::Index | Op::Deref, [base, ..]) => self.make_mutable(base),
            _ => Ok(()),
        }
    }

    fn make_borrow_mutable(&mut self, pointer: &mut Expr) -> Result<()> {
        let (Op::Borrow, [base]) = (&pointer.op, &mut pointer.operands[..]) else { return Ok(()) };
        pointer.ty = base.ty.clone().reference(true);
        self.make_mutable(base)
    }

    /// Follows references to what they refer to.
    pub(super) fn peel(&mut self, mut expr: Expr) -> Result<Expr> {
        loop {
            expr.ty = self.needed(&expr.ty, expr.span)?;
            match expr.ty.referent().cloned() {
                Some(inner) => expr = expr.wrap(Op::Deref, inner),
                None => return Ok(expr),
            }
        }
    }

    pub(super) fn field(&mut self, node: &Node, field: &'static syn::ExprField) -> Result<Expr> {
        let base = self.expr(&field.base, None)?;
        let (base, span) = (self.peel(base)?, field.member.span());
        let (at, ty) = match (base.ty.head(), &field.member) {
            (Some(Head::Tuple), Member::Unnamed(at))
                if (at.index as usize) < base.ty.args().len() =>
            {
                (at.index as usize, base.ty.args()[at.index as usize].clone())
            }
            (Some(Head::Data(def)), member) if def.kind == ItemKind::Struct => {
                let at = self.field_position(def, 0, member)?;
                let ty = self.field_types(&base.ty, def, 0, span)?.swap_remove(at);
                self.note(node, Note::Field { of: base.ty.clone(), ty: ty.clone() });
                (at, ty)
            }
            _ => {
                return mistake(
                    span,
                    format!("`{}` has no such field", self.solver.resolve(&base.ty)),
                );
            }
        };
        Ok(Expr::new(Op::Field(at), [base], ty, span))
    }

    pub(super) fn index(&mut self, node: &'static syn::ExprIndex) -> Result<Expr> {
        let base = self.expr(&node.expr, None)?;
        let (mut base, index, span) =
            (self.peel(base)?, self.expr(&node.index, None)?, node.bracket_token.span.open());
        if base.ty.is_lane() {
            return self.subscript(base, index, span);
        }
        if let Some(element) = base.ty.element().cloned() {
            let by = self.known(&index.ty)?;
            if self.solver.class(&by) == Class::Integer {
                self.unify(&by, &Ty::USIZE, index.span)?;
                return Ok(Expr::new(Op::Index, [base, index], element, span));
            }
            base = self.as_slice(base);
        }
        let callee = Instance::new(
            self.cx.known_member("Index", "index"),
            [base.ty.clone(), index.ty.clone()],
        );
        let mut call = self.call_with(callee, vec![base.borrow(false), index], span)?;
        self.solver.progress()?;
        let ty = call.ty.args()[0].clone();
        call.span = span;
        Ok(call.wrap(Op::Deref, ty))
    }

    /// The place of an array as that of a slice. Any other is left as it is.
    pub(super) fn as_slice(&self, place: Expr) -> Expr {
        if place.ty.head() != Some(Head::Array) {
            return place;
        }
        let slice = Ty::apply(Head::Slice, [place.ty.args()[0].clone()]);
        place.borrow(false).wrap(Op::Unsize, slice.clone().reference(false)).wrap(Op::Deref, slice)
    }
}
