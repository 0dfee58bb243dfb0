//! Panics, and the checks that lead to them.

use proc_macro2::Span;

use super::exprs::Code;
use super::function::{Flow, Writer};
use super::operators::{infix, logical};
use super::{Written, position_of};
use crate::arithmetic::least;
use crate::tree::{BinOp, Expr, Op};
use crate::ty::Ty;
use crate::value::Value;

const BAD_INDEX: &str = "index out of bounds";

impl Writer<'_, '_> {
    /// The statement that ends a function which has panicked.
    pub(super) fn give_up(&self) -> &'static str {
        if self.body.output.is_void() { "return;" } else { "return {};" }
    }

    /// The value of `fault` for the first of `messages`.
    fn site(&mut self, span: Span, messages: &[String]) -> String {
        match &mut self.relayed {
            Some(relayed) => format!("site + {}", position_of(relayed, messages)),
            None => self.program.sites(span, messages).to_string(),
        }
    }

    pub(super) fn panic(&mut self, span: Span, message: &str) -> Vec<String> {
        self.panics = true;
        vec![
            format!("fault = {};", self.site(span, &[message.to_owned()])),
            self.give_up().to_owned(),
        ]
    }

    fn panic_if(&mut self, condition: &Code, span: Span, message: &str) {
        let panic = self.panic(span, message).join(" ");
        self.line(format!("if (rs::unlikely({condition})) {{ {panic} }}"));
    }

    /// What a call passes after its own arguments.
    pub(super) fn panic_arguments(&mut self, callee: &Written, call: &Expr) -> Vec<Code> {
        self.panics |= callee.panics;
        // `expect` panics with the message that it is given.
        let given = call.operands.iter().find_map(|operand| {
            if let Op::Literal(text) = &operand.op { Some(text) } else { None }
        });
        let messages: Vec<_> =
            callee.relayed.iter().map(|own| given.unwrap_or(own).clone()).collect();
        let site = (!messages.is_empty()).then(|| self.site(call.span, &messages));
        site.into_iter()
            .chain(callee.panics.then(|| "fault".to_owned()))
            .map(Code::stable)
            .collect()
    }

    /// The place that the index expression `expr` names, once it has been checked.
    pub(super) fn checked_element(&mut self, expr: &Expr, elements: &Code, at: &Code) -> Code {
        let whole = &expr.operands[0].ty;
        if self.is_checked_ahead(expr) {
            return elements.element(whole, at);
        }
        let Some(length) = whole.length() else {
            self.check_index(vec![elements.clone(), at.clone()], expr.span);
            return elements.member(&format!("checked({at})"));
        };
        if self.bound(&expr.operands[1]).is_none_or(|bound| bound > length as u128) {
            let is_past = infix(BinOp::Ge, at, &Code::stable(length.to_string()));
            self.panic_if(&is_past, expr.span, BAD_INDEX);
        }
        elements.element(whole, at)
    }

    pub(super) fn bad_index_site(&mut self, span: Span) -> Code {
        Code::stable(self.site(span, &[BAD_INDEX.to_owned()]))
    }

    /// `operands` are a slice or a `Raw`, and an index. A kernel's own may be lenient.
    pub(super) fn check_index(&mut self, mut operands: Vec<Code>, span: Span) {
        operands.push(self.bad_index_site(span));
        self.panic_if(&Code::call("rs::refuses", &operands), span, BAD_INDEX);
    }

    /// What an unsigned value is plainly less than. The compilers remove many more checks, but a
    /// kernel with none left is known not to panic, and its calls need no record for one.
    pub(super) fn bound(&self, expr: &Expr) -> Option<u128> {
        let int = expr.ty.as_int().filter(|int| !int.is_signed)?;
        let found = match (&expr.op, &expr.operands[..]) {
            (Op::Value(Value::Bits(bits)), _) => bits.checked_add(1),
            (Op::Local(local), _) => self.bounds.get(local).copied(),
            (Op::Cast, [inner]) => self.bound(inner),
            (Op::Binary(BinOp::BitAnd), [a, b]) => {
                self.bound(a).into_iter().chain(self.bound(b)).min()
            }
            (Op::Binary(BinOp::Rem), [_, b]) => b.bits(),
            _ => None,
        };
        found.into_iter().chain(1u128.checked_shl(int.bits)).min()
    }

    /// Returns the operands, which it may have had to save.
    pub(super) fn check_division(
        &mut self,
        op: BinOp,
        mut a: Code,
        mut b: Code,
        expr: &Expr,
    ) -> Flow<(Code, Code)> {
        let (ty, divisor) = (&expr.operands[0].ty, expr.operands[1].bits());
        let Some(int) = ty.as_int() else { return Ok((a, b)) };
        let (minus_one, verb) = (
            int.truncate(u128::MAX),
            if op == BinOp::Div { "divide" } else { "calculate the remainder" },
        );
        if divisor.is_none_or(|bits| bits == 0) {
            b = self.simple(b, ty)?;
            let is_zero = self.equals(&b, 0, ty)?;
            self.panic_if(
                &is_zero,
                expr.span,
                &format!(
                    "attempt to {verb} {} zero",
                    if op == BinOp::Div { "by" } else { "with a divisor of" }
                ),
            );
        }
        if int.is_signed && divisor.is_none_or(|bits| bits == minus_one) {
            a = self.simple(a, ty)?;
            let overflows =
                logical(true, &self.equals(&a, least(int), ty)?, &self.equals(&b, minus_one, ty)?);
            self.panic_if(&overflows, expr.span, &format!("attempt to {verb} with overflow"));
        }
        Ok((a, b))
    }

    fn equals(&mut self, code: &Code, bits: u128, ty: &Ty) -> Flow<Code> {
        Ok(infix(BinOp::Eq, code, &Code::stable(self.program.constant(&Value::Bits(bits), ty)?)))
    }
}
