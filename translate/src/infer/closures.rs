//! Closures.

use std::rc::Rc;

use syn::ReturnType;

use super::Inference;
use crate::error::{Result, unsupported};
use crate::tree::{Body, Expr, Op};
use crate::ty::{Head, Ty};

pub(super) struct Closure {
    pub(super) body: Body,
    pub(super) is_move: bool,
}

impl Inference<'_> {
    pub(super) fn closure(
        &mut self,
        node: &'static syn::ExprClosure,
        hint: Option<&Ty>,
    ) -> Result<Expr> {
        let span = node.inputs_begin.span;
        if node.asyncness.is_some() {
            return unsupported(span, "a kernel's closure cannot be `async`: remove that");
        }
        let inputs = Ty::Apply(Head::Tuple, self.solver.fresh_args(node.inputs.len()));
        let output = match &node.output {
            ReturnType::Default => self.any(),
            ReturnType::Type(_, ty) => self.written_type(ty)?,
        };
        if let Some(hint) = hint {
            self.expect_signature(hint, &inputs, &output)?;
        }

        let outer = (
            std::mem::take(&mut self.targets),
            std::mem::replace(&mut self.output, output.clone()),
        );
        let (params, value) = self.scoped(|this| {
            let params = node
                .inputs
                .iter()
                .zip(inputs.args())
                .map(|(pat, ty)| this.pattern(pat, ty))
                .collect::<Result<_>>()?;
            let value = this.expr(&node.body, Some(&output))?;
            Ok((params, this.meet(value, &output)?))
        })?;
        (self.targets, self.output) = outer;

        let (owner, number) = (self.site().owner, self.closures.len());
        let ty = Ty::apply(
            Head::Closure(owner, number),
            [inputs, output.clone()]
                .into_iter()
                .chain(self.cx.generics(owner)?.identity().to_vec()),
        );
        let body = Body { params, value, output, captures: Vec::new(), locals: Rc::default() };
        self.closures.push(Closure { body, is_move: node.capture.is_some() });
        Ok(Expr::new(Op::Closure(number), [], ty, span))
    }

    /// Takes a closure's signature from the bounds on the parameter that it is passed as.
    fn expect_signature(&mut self, parameter: &Ty, inputs: &Ty, output: &Ty) -> Result<()> {
        self.solver.progress()?;
        let parameter = self.solver.shallow(parameter);
        for (bound, _) in self.solver.pending.clone() {
            if bound.of.name == "FnOnce" && self.solver.shallow(&bound.args[0]) == parameter {
                self.solver.unify(inputs, &bound.args[1]);
                if let Some((_, ty)) = &bound.equals {
                    self.solver.unify(output, ty);
                }
            }
        }
        Ok(())
    }
}
