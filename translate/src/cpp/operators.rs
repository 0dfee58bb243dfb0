//! Operators and casts. C++'s own serve wherever they mean what Rust's do.

use super::exprs::{Binding, Code};
use super::function::{Flow, Writer};
use super::statements::Destination;
use crate::tree::{BinOp, Expr, Op};
use crate::ty::Ty;

impl Writer<'_, '_> {
    pub(super) fn operator(&mut self, expr: &Expr) -> Flow<Code> {
        if let Op::And | Op::Or = expr.op {
            return self.short_circuit(expr);
        }
        let (operands, from) = (self.values(&expr.operands)?, &expr.operands[0].ty);
        let (a, name) = (&operands[0], self.program.ty(&expr.ty)?);
        Ok(match (&expr.op, from) {
            (Op::Binary(op), _) => self.binary(*op, a.clone(), operands[1].clone(), expr)?,
            (Op::Negate, Ty::Float(_)) => a.prefixed("-"),
            (Op::Negate, _) => Code::call("rs::neg", &operands),
            (Op::Not, Ty::Bool) => a.prefixed("!"),
            (Op::Not, _) => self.narrowed(a.prefixed("~"), from)?,
            (_, Ty::Float(_)) if expr.ty.as_int().is_some() => {
                Code::call(&format!("rs::saturate<{name}>"), &operands)
            }
            _ if self.program.ty(from)? == name => a.clone(),
            (_, Ty::Apply(..)) => Code::call(&name, &[a.member("tag")]),
            _ => Code::call(&name, &operands),
        })
    }

    /// `a op b`, where `expr` has the operands' trees.
    pub(super) fn binary(
        &mut self,
        op: BinOp,
        mut a: Code,
        mut b: Code,
        expr: &Expr,
    ) -> Flow<Code> {
        let ty = &expr.operands[0].ty;
        let helper = |a, b| Code::call(&format!("rs::{}", op.method().1), &[a, b]);
        let Some(int) = ty.as_int().filter(|_| !op.compares()) else {
            return Ok(if op == BinOp::Rem { helper(a, b) } else { infix(op, &a, &b) });
        };
        let wraps = !int.is_signed && int.bits >= 32;
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul if !wraps => return Ok(helper(a, b)),
            BinOp::Shl | BinOp::Shr => {
                let is_short = expr.operands[1].bits().is_some_and(|bits| bits < int.bits.into());
                if !is_short || op == BinOp::Shl && !wraps {
                    return Ok(helper(a, b));
                }
            }
            BinOp::Div | BinOp::Rem => (a, b) = self.check_division(op, a, b, expr)?,
            _ => {}
        }
        self.narrowed(infix(op, &a, &b), ty)
    }

    /// Undoes C++'s promotion to `int`.
    fn narrowed(&mut self, code: Code, ty: &Ty) -> Flow<Code> {
        Ok(if ty.as_int().is_some_and(|int| int.bits < 32) {
            Code::call(&self.program.ty(ty)?, &[code])
        } else {
            code
        })
    }

    fn short_circuit(&mut self, expr: &Expr) -> Flow<Code> {
        let (first, is_and) = (self.value(&expr.operands[0])?, matches!(expr.op, Op::And));
        let mut second = None;
        let mut before = self
            .nested(|writer| writer.value(&expr.operands[1]).map(|code| second = Some(code)))?
            .lines;
        if let Some(second) = second.as_ref().filter(|_| before.is_empty()) {
            return Ok(logical(is_and, &first, second));
        }
        let name = self.namer.variable("holds");
        self.line(format!("bool {name} = {first};"));
        before.extend(
            second.and_then(|second| Destination::Variable(name.clone()).statement(&second)),
        );
        self.braces(&format!("if ({}{name})", if is_and { "" } else { "!" }), before);
        Ok(Code::stable(name))
    }
}

pub(super) fn infix(op: BinOp, a: &Code, b: &Code) -> Code {
    let (binding, left, right) = match op {
        BinOp::Add | BinOp::Sub => (Binding::Sum, Binding::Sum, Binding::Product),
        BinOp::Mul | BinOp::Div | BinOp::Rem => {
            (Binding::Product, Binding::Product, Binding::Prefix)
        }
        _ if op.compares() => (Binding::Comparison, Binding::Sum, Binding::Sum),
        _ => (Binding::Loose, Binding::Prefix, Binding::Prefix),
    };
    Code {
        text: format!("{} {} {}", a.within(left), op.symbol(), b.within(right)),
        binding,
        is_stable: a.is_stable && b.is_stable,
    }
}

pub(super) fn logical(is_and: bool, a: &Code, b: &Code) -> Code {
    let (binding, symbol) =
        if is_and { (Binding::Conjunction, "&&") } else { (Binding::Loose, "||") };
    let text =
        format!("{} {symbol} {}", a.within(Binding::Conjunction), b.within(Binding::Conjunction));
    Code { text, binding, is_stable: a.is_stable && b.is_stable }
}
