//! rustc gives a borrowed constant a place that outlives the function, and so must we.

use super::function::Writer;
use crate::error::Result;
use crate::tree::{Expr, Op};
use crate::ty::{Head, Ty};
use crate::value::Value;

impl Writer<'_, '_> {
    /// The value of `place`, if the borrow of it of type `ty` is to point to a table. A small constant
    /// is cheaper in a temporary, which serves where no reference can leave the function.
    pub(super) fn promoted(&self, place: &Expr, ty: &Ty) -> Result<Option<Value>> {
        let is_promoted = ty.head() == Some(Head::Ref)
            && is_closed(place)
            && (place.ty.element().is_some() || self.lends_references()?);
        // One that panics is left to do so when it runs.
        Ok(is_promoted.then(|| self.program.cx.evaluate_closed(place).ok()).flatten())
    }

    /// Whether the function can return a reference, or store one in what it was given.
    fn lends_references(&self) -> Result<bool> {
        let body = self.body;
        let captured = body.captures.iter().map(|capture| (&body.locals[capture.local].ty, 1));
        let mut ways = body.params.iter().map(|param| (&param.ty, 2)).chain(captured);
        ways.try_fold(self.nests_references(&body.output, 1)?, |found, (ty, depth)| {
            Ok(found || self.nests_references(ty, depth)?)
        })
    }

    /// Whether `depth` references can be followed in a row from a value of this type.
    fn nests_references(&self, ty: &Ty, depth: usize) -> Result<bool> {
        match (ty.referent(), ty.element()) {
            (Some(inner), _) => Ok(depth == 1 || self.nests_references(inner, depth - 1)?),
            (_, Some(element)) => self.nests_references(element, depth),
            _ => (self.program.cx.variants(ty)?.iter().flatten())
                .try_fold(false, |found, field| Ok(found || self.nests_references(field, depth)?)),
        }
    }
}

/// Whether it is made of constants, with no call and no local.
fn is_closed(expr: &Expr) -> bool {
    let is_own_closed = match expr.op {
        Op::Borrow => expr.ty.head() == Some(Head::Ref),
        Op::Value(_) | Op::Make { .. } | Op::Repeat | Op::Block => true,
        Op::Field(_) | Op::Index | Op::Deref | Op::Unsize => true,
        Op::Negate | Op::Not | Op::Binary(_) | Op::Cast => true,
        _ => false,
    };
    is_own_closed && expr.operands.iter().all(is_closed)
}
