//! Paths and calls.

use proc_macro2::Span;
use syn::Expr as Node;

use super::exprs::last_span;
use super::{Inference, Note};
use crate::declared::Meaning;
use crate::error::{Result, mistake};
use crate::source::{Def, ItemKind, Namespace};
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Ty};

impl Inference<'_> {
    pub(super) fn path(&mut self, node: &Node, path: &syn::ExprPath) -> Result<Expr> {
        let expr = self.value(path.qself.as_ref(), &path.path)?;
        match (&expr.op, &expr.ty) {
            (Op::Const(instance), ty) => self.note(node, Note::Const(instance.clone(), ty.clone())),
            (Op::Make { .. }, Ty::Apply(Head::Function(def), args)) => {
                self.note(node, Note::Function(Instance::new(*def, args.to_vec())))
            }
            _ => {}
        }
        Ok(expr)
    }

    pub(super) fn value(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Result<Expr> {
        let span = last_span(path);
        if let Some(local) =
            path.get_ident().filter(|_| qself.is_none()).and_then(|name| self.find_local(name))
        {
            return Ok(self.local(local, span));
        }
        let (def, args) = match self.site().path(qself, path, Namespace::Values)? {
            Meaning::Value(def, args) => (def, args),
            Meaning::Member(ty, segment) => {
                let ty = self.solver.normalize(&ty, span);
                let Instance { def, args, .. } = self.find_member(&ty, &segment.ident)?;
                (def, self.site().arguments(def, args.to_vec(), segment)?)
            }
            Meaning::ConstParam(param, ty) => {
                return Ok(Expr::new(Op::ConstParam(param), [], ty, span));
            }
            Meaning::Variant(ty, variant) => {
                let ty = self.solver.normalize(&ty, span);
                let Some(Head::Data(def)) = ty.head() else {
                    return mistake(span, "expected a value");
                };
                return Ok(
                    match self.cx.seen_at(def, span, self.cx.data(def))?.variants[variant].is_tuple
                    {
                        true => Expr::make(
                            0,
                            Vec::new(),
                            Ty::apply(Head::Constructor(def, variant), ty.args().to_vec()),
                            span,
                        ),
                        false => Expr::make(variant, Vec::new(), ty, span),
                    },
                );
            }
            _ => return mistake(span, "expected a value"),
        };
        let instance = self.instantiate(def, &args, span)?;
        if def.kind == ItemKind::Function {
            return Ok(Expr::make(
                0,
                Vec::new(),
                Ty::Apply(Head::Function(def), instance.args),
                span,
            ));
        }
        let ty =
            self.cx.seen_at(def, span, self.cx.signature(def))?.output.substitute(&instance.args);
        let ty = self.solver.normalize(&ty, span);
        Ok(Expr::new(Op::Const(instance), [], ty, span))
    }

    /// A use of a function or constant, which must meet its bounds.
    pub(super) fn instantiate(&mut self, def: Def, args: &[Ty], span: Span) -> Result<Instance> {
        // What only declares a function is as good as the `impl`s that define it.
        if def.kind == ItemKind::Function
            && self.cx.seen_at(def, span, self.cx.syntax(def))?.has_body()
        {
            self.site().require_mark(def, span)?;
        }
        let args: Vec<_> =
            args.iter()
                .map(|arg| {
                    if let Ty::Var(_) = arg {
                        arg.clone()
                    } else {
                        self.solver.normalize(arg, span)
                    }
                })
                .collect();
        self.solver.require_bounds(def, &args, span)?;
        Ok(Instance::new(def, args))
    }

    pub(super) fn signature(&mut self, callee: &Instance, span: Span) -> Result<(Vec<Ty>, Ty)> {
        let ty = Ty::Apply(Head::Function(callee.def), callee.args.clone());
        self.solver.callable(&ty, span)?.map_or_else(|| mistake(span, "this cannot be called"), Ok)
    }

    /// A call that the language makes, of arguments that have the right types.
    pub(super) fn call_with(
        &mut self,
        callee: Instance,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.solver.require_bounds(callee.def, &callee.args, span)?;
        let (_, output) = self.signature(&callee, span)?;
        Ok(Expr::new(Op::Call(callee), arguments, output, span))
    }

    pub(super) fn call(&mut self, call: &'static syn::ExprCall, hint: Option<&Ty>) -> Result<Expr> {
        let callee = self.expr(&call.func, None)?;
        let (callee, span) = (self.peel(callee.clone())?, callee.span);
        let Some((inputs, output)) = self.solver.callable(&callee.ty, span)? else {
            return mistake(span, "this cannot be called");
        };
        self.expect(&output, hint);
        let mut arguments = match callee.ty.head() {
            Some(Head::Closure(..)) => self.closure_arguments(call, &inputs, span)?,
            _ => self.arguments(call.args.iter().collect(), &inputs, span)?,
        };
        Ok(match (&callee.op, &callee.ty) {
            (Op::Make { .. }, Ty::Apply(Head::Function(def), args)) => {
                Expr::new(Op::Call(Instance::new(*def, args.to_vec())), arguments, output, span)
            }
            (Op::Make { .. }, Ty::Apply(Head::Constructor(_, variant), _)) => {
                Expr::make(*variant, arguments, output, span)
            }
            _ => {
                arguments.insert(0, callee.borrow(false));
                Expr::new(Op::Invoke, arguments, output, span)
            }
        })
    }

    /// Closures come last, so that the other arguments can say what their parameters are.
    pub(super) fn arguments(
        &mut self,
        nodes: Vec<&'static Node>,
        inputs: &[Ty],
        span: Span,
    ) -> Result<Vec<Expr>> {
        if nodes.len() != inputs.len() {
            return mistake(span, format!("this takes {} arguments", inputs.len()));
        }
        let mut order: Vec<_> = (0..nodes.len()).collect();
        order.sort_by_key(|&at| matches!(nodes[at], Node::Closure(_)));
        let mut arguments = order
            .into_iter()
            .map(|at| Ok((at, self.coerced(nodes[at], &inputs[at])?)))
            .collect::<Result<Vec<_>>>()?;
        arguments.sort_by_key(|(at, _)| *at);
        Ok(arguments.into_iter().map(|(_, argument)| argument).collect())
    }
}
