//! Operators and assignments.

use proc_macro2::Span;
use quote::ToTokens as _;
use syn::spanned::Spanned as _;
use syn::{Expr as Node, UnOp};

use super::Inference;
use crate::error::{Result, mistake, unsupported};
use crate::solve::Solver;
use crate::tree::{BinOp, Expr, Form, Instance, Op, Pat};
use crate::ty::{Head, Predicate, Ty};

impl Inference<'_> {
    pub(super) fn unary(
        &mut self,
        node: &'static syn::ExprUnary,
        hint: Option<&Ty>,
    ) -> Result<Expr> {
        let span = node.op.span();
        let (op, name) = match node.op {
            UnOp::Neg(_) => (Op::Negate, "Neg"),
            UnOp::Not(_) => (Op::Not, "Not"),
            _ => {
                let pointer = self.expr(&node.expr, None)?;
                return match self.needed(&pointer.ty, span)?.referent() {
                    Some(inner) => Ok(Expr::new(Op::Deref, [pointer], inner.clone(), span)),
                    None => mistake(
                        span,
                        "in a kernel, only a reference can be dereferenced: name the field",
                    ),
                };
            }
        };
        let hint = hint.filter(|hint| self.solver.is_scalar(hint));
        let operand = self.expr(&node.expr, hint)?;
        let operand = self.scalar(operand)?;
        let ty = match self.solver.is_scalar(&operand.ty) {
            true => operand.ty.clone(),
            false => self.output_of(name, vec![operand.ty.clone()], span),
        };
        Ok(Expr::new(op, [operand], ty, span))
    }

    /// Reads through a reference to a scalar.
    fn scalar(&mut self, expr: Expr) -> Result<Expr> {
        Ok(match self.scalar_type(&expr.ty)? {
            Some(ty) if self.solver.shallow(&expr.ty).referent().is_some() => {
                expr.wrap(Op::Deref, ty)
            }
            _ => expr,
        })
    }

    /// The scalar that `ty` is, or refers to.
    fn scalar_type(&mut self, ty: &Ty) -> Result<Option<Ty>> {
        let ty = self.known(ty)?;
        let ty = self.known(ty.referent().unwrap_or(&ty))?;
        Ok(self.solver.is_scalar(&ty).then_some(ty))
    }

    fn output_of(&mut self, name: &str, args: Vec<Ty>, span: Span) -> Ty {
        self.solver.normalize(
            &Ty::apply(Head::Associated(self.cx.known_member(name, "Output")), args),
            span,
        )
    }

    pub(super) fn binary(&mut self, node: &'static syn::ExprBinary) -> Result<Expr> {
        let symbol = node.op.to_token_stream().to_string();
        let span = node
            .op
            .to_token_stream()
            .into_iter()
            .next()
            .map_or_else(Span::call_site, |first| first.span());
        if symbol == "&&" || symbol == "||" {
            let operands =
                [self.coerced(&node.left, &Ty::Bool)?, self.coerced(&node.right, &Ty::Bool)?];
            return Ok(Expr::new(
                if symbol == "&&" { Op::And } else { Op::Or },
                operands,
                Ty::Bool,
                span,
            ));
        }
        let plain = BinOp::from_symbol(&symbol);
        let Some(op) = plain.or_else(|| BinOp::from_symbol(symbol.strip_suffix('=')?)) else {
            return unsupported(span, "this operator cannot be translated: write it another way");
        };
        let (mut left, mut right) = (self.expr(&node.left, None)?, self.expr(&node.right, None)?);
        let is_builtin =
            self.scalar_type(&left.ty)?.is_some() && self.scalar_type(&right.ty)?.is_some();
        if is_builtin {
            (left, right) =
                (if plain.is_some() { self.scalar(left)? } else { left }, self.scalar(right)?);
            if !op.shifts() {
                self.unify(&right.ty, &left.ty, span)?;
            }
        }
        let (name, types) = (op.method().0, vec![left.ty.clone(), right.ty.clone()]);
        let (op, ty, bound) = match plain {
            None => {
                self.make_mutable(&mut left)?;
                (Op::Update(op), Ty::unit(), Some(format!("{name}Assign")))
            }
            Some(op) if op.compares() => (Op::Binary(op), Ty::Bool, Some(name.to_owned())),
            Some(op) if is_builtin => (Op::Binary(op), left.ty.clone(), None),
            Some(op) => (Op::Binary(op), self.output_of(name, types.clone(), span), None),
        };
        if let Some(bound) = bound.filter(|_| !is_builtin) {
            self.solver.require(&Predicate::new(self.cx.known(&bound), types), span);
        }
        Ok(Expr::new(op, [left, right], ty, span))
    }

    pub(super) fn assign(&mut self, node: &'static syn::ExprAssign) -> Result<Expr> {
        let span = node.eq_token.span;
        if !matches!(*node.left, Node::Tuple(_) | Node::Array(_) | Node::Infer(_)) {
            let place = self.assignee(&node.left)?;
            let value = self.coerced(&node.right, &place.ty)?;
            return Ok(Expr::new(Op::Assign, [place, value], Ty::unit(), span));
        }
        let mut steps = Vec::new();
        let pat = self.destructure(&node.left, &mut steps)?;
        let value = self.coerced(&node.right, &pat.ty)?;
        steps.insert(0, Expr::new(Op::Let(pat), [value], Ty::unit(), span));
        steps.push(Expr::unit(span));
        Ok(Expr::new(Op::Block, steps, Ty::unit(), span))
    }

    fn assignee(&mut self, node: &'static Node) -> Result<Expr> {
        if matches!(node, Node::Struct(_) | Node::Call(_) | Node::Range(_)) {
            return unsupported(
                node.span(),
                "a kernel can assign to a place, a tuple or an array: take this apart with `let`",
            );
        }
        let mut place = self.expr(node, None)?;
        self.make_mutable(&mut place)?;
        Ok(place)
    }

    /// A pattern that binds a temporary for each place in `node`, which `steps` then assign.
    fn destructure(&mut self, node: &'static Node, steps: &mut Vec<Expr>) -> Result<Pat> {
        let mut parts = |nodes: &'static syn::punctuated::Punctuated<Node, _>| {
            nodes.iter().map(|node| self.destructure(node, steps)).collect::<Result<Vec<_>>>()
        };
        Ok(match node {
            Node::Tuple(tuple) => {
                let parts = parts(&tuple.elems)?;
                let ty = Ty::apply(Head::Tuple, parts.iter().map(|part| part.ty.clone()));
                Pat::new(Form::Fields { variant: 0 }, parts, ty)
            }
            Node::Array(array) => {
                let (parts, element) = (parts(&array.elems)?, self.any());
                parts.iter().try_for_each(|part| self.unify(&part.ty, &element, node.span()))?;
                let ty = Ty::apply(Head::Array, [element, Ty::Value(parts.len() as u128)]);
                Pat::new(Form::Elements { rest: None }, parts, ty)
            }
            Node::Infer(_) => Pat::wild(self.any()),
            _ => {
                let place = self.assignee(node)?;
                let ((pat, local), span) =
                    (self.temporary("next", place.ty.clone(), false), place.span);
                steps.push(Expr::new(
                    Op::Assign,
                    [place, self.local(local, span)],
                    Ty::unit(),
                    span,
                ));
                pat
            }
        })
    }
}

/// Unless both sides are known to be scalars, `a += b` is a call, and so evaluates `a` first.
pub(super) fn overload_update(solver: &Solver, expr: &mut Expr) {
    let Op::Update(op) = expr.op else { return };
    if !expr.operands.iter().all(|operand| solver.is_scalar(&operand.ty) || operand.ty == Ty::Never)
    {
        let (name, method) = op.method();
        let def =
            solver.site.cx.known_member(&format!("{name}Assign"), &format!("{method}_assign"));
        expr.op =
            Op::Call(Instance::new(def, expr.operands.iter().map(|operand| operand.ty.clone())));
        let place = expr.operands.remove(0);
        expr.operands.insert(0, place.borrow(true));
    }
}
