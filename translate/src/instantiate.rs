//! The fourth stage: a body for one set of generic arguments.
//!
//! Afterwards every type is concrete, each call names the function that runs, operators are those of
//! scalars alone, and constants are values.

use std::rc::Rc;

use proc_macro2::Span;

use crate::arithmetic;
use crate::context::Context;
use crate::declared::Site;
use crate::error::{Result, mistake};
use crate::solve::{Evidence, Solver};
use crate::source::{Def, ItemKind};
use crate::tree::{Body, Capture, Expr, Form, Instance, Op};
use crate::ty::{Head, Predicate, Ty};
use crate::value::Value;

impl Context {
    pub(crate) fn instance(&self, instance: &Instance) -> Result<Rc<Body>> {
        self.instances.get(instance, instance.def.span, || {
            let inferred = self.infer(instance.def)?;
            let body = instance.closure.map_or(&inferred.body, |number| &inferred.closures[number]);
            self.instantiate(Site::of(self, instance.def), body.clone(), &instance.args)
                .map(Rc::new)
        })
    }

    pub(crate) fn instantiate(&self, site: Site, mut body: Body, args: &[Ty]) -> Result<Body> {
        let mut outcome = Ok(());
        body.map_types(&mut |ty| {
            self.concrete(site.owner, ty, args).unwrap_or_else(|error| {
                outcome = Err(error);
                Ty::unit()
            })
        });
        body.value.rewrite(&mut |expr| {
            if outcome.is_ok() {
                outcome = self.lower(site, expr);
            }
        });
        outcome.map(|()| body)
    }

    /// `ty`, which `owner` declares, with these arguments and no associated type or `impl Trait` left.
    pub(crate) fn concrete(&self, owner: Def, ty: &Ty, args: &[Ty]) -> Result<Ty> {
        let ty = ty.substitute(args);
        if ty
            .find(&|part| matches!(part.head(), Some(Head::Associated(_) | Head::Opaque(_))))
            .is_none()
        {
            return Ok(ty);
        }
        let mut solver = Solver::new(Site { needs_marks: false, ..Site::of(self, owner) });
        let ty = solver.normalize(&ty, owner.span);
        solver.progress()?;
        Ok(solver.resolve(&ty))
    }

    /// The types of the fields of each variant of a tuple, struct, enum or closure.
    pub(crate) fn variants(&self, ty: &Ty) -> Result<Vec<Vec<Ty>>> {
        Ok(match ty.head() {
            Some(Head::Tuple) => vec![ty.args().to_vec()],
            Some(Head::Data(def)) => (self.data(def)?.variants.iter())
                .map(|variant| {
                    variant
                        .fields
                        .iter()
                        .map(|field| self.concrete(def, &field.ty, ty.args()))
                        .collect()
                })
                .collect::<Result<_>>()?,
            Some(Head::Closure(def, number)) => {
                let closure = &self.infer(def)?.closures[number];
                let field = |capture: &Capture| {
                    let held =
                        self.concrete(def, &closure.locals[capture.local].ty, &ty.args()[2..])?;
                    Ok(if capture.by_reference { held.reference(true) } else { held })
                };
                vec![closure.captures.iter().map(field).collect::<Result<_>>()?]
            }
            _ => vec![Vec::new()],
        })
    }

    /// Whether C++ defines it. The library declares those without a body.
    pub(crate) fn is_intrinsic(&self, def: Def) -> bool {
        def.is_library() && self.syntax(def).is_ok_and(|syntax| !syntax.has_body())
    }

    /// The member of an `impl` that a trait's member stands for, or else `used` itself.
    pub(crate) fn implementation(
        &self,
        site: Site,
        used: &Instance,
        span: Span,
    ) -> Result<Instance> {
        let Some(of) = used
            .def
            .parent
            .filter(|parent| parent.kind == ItemKind::Trait && used.closure.is_none())
        else {
            return Ok(used.clone());
        };
        let (theirs, own) = used.args.split_at(self.generics(used.def)?.inherited);
        let (mut solver, goal) = (Solver::new(site), Predicate::new(of, theirs.to_vec()));
        let evidence = solver.select(&goal);
        let args = solver.confirm(&goal, &evidence, span)?;
        solver.progress()?;
        Ok(match evidence {
            Evidence::Impl(def) => self.member(def, &used.def.name),
            _ => None,
        }
        .map_or_else(
            || used.clone(),
            |member| Instance::new(member, args.iter().chain(own).map(|arg| solver.resolve(arg))),
        ))
    }

    fn lower(&self, site: Site, expr: &mut Expr) -> Result<()> {
        let span = expr.span;
        let are_scalars =
            expr.operands.iter().all(|operand| operand.ty.is_scalar() || operand.ty == Ty::Never);
        let types = || expr.operands.iter().map(|operand| operand.ty.clone());
        match &expr.op {
            Op::Literal(digits) if expr.ty.is_scalar() => {
                match arithmetic::literal(digits, &expr.ty) {
                    Some(bits) => expr.op = Op::Value(Value::Bits(bits)),
                    None => return mistake(span, "this number is too large"),
                }
            }
            Op::ConstParam(Ty::Value(bits)) => expr.op = Op::Value(Value::Bits(*bits)),
            // What needs an intrinsic that constants lack has the same value when it runs.
            Op::InlineConst => match self.evaluate_closed(&expr.operands[0]) {
                Ok(value) => (expr.op, expr.operands) = (Op::Value(value), Vec::new()),
                Err(_) => expr.op = Op::Block,
            },
            Op::Const(used) => {
                let constant = self.implementation(site, used, span)?;
                expr.op = Op::Value(self.seen_at(constant.def, span, self.evaluate(&constant))?);
            }
            Op::Negate | Op::Not if !are_scalars => {
                let (of, name) =
                    if let Op::Negate = expr.op { ("Neg", "neg") } else { ("Not", "not") };
                expr.op = Op::Call(Instance::new(self.known_member(of, name), types()));
            }
            &Op::Binary(op) if !are_scalars => {
                expr.op = Op::Call(Instance::new(
                    self.known_member(op.method().0, op.method().1),
                    types(),
                ));
                if op.compares() {
                    expr.operands =
                        expr.operands.drain(..).map(|operand| operand.borrow(false)).collect();
                }
            }
            &Op::Closure(number) => self.lower_closure(expr, number)?,
            Op::Invoke => lower_invoke(expr),
            _ => {}
        }
        if let Op::Call(used) = &expr.op {
            expr.op = self.lower_call(site, used, span)?;
        }
        self.lower_join(expr);
        fold(expr);
        Ok(())
    }

    fn lower_closure(&self, expr: &mut Expr, number: usize) -> Result<()> {
        let Some(Head::Closure(def, _)) = expr.ty.head() else { return Ok(()) };
        let (captures, types) =
            (&self.infer(def)?.closures[number].captures, self.variants(&expr.ty)?.remove(0));
        let fields = captures.iter().zip(types).map(|(capture, ty)| {
            match ty.referent().filter(|_| capture.by_reference) {
                Some(held) => {
                    Expr::new(Op::Local(capture.local), [], held.clone(), expr.span).borrow(true)
                }
                None => Expr::new(Op::Local(capture.local), [], ty, expr.span),
            }
        });
        *expr = Expr::make(0, fields.collect(), expr.ty.clone(), expr.span);
        Ok(())
    }

    /// Passes over the library's functions that only hand their parameters on.
    fn lower_call(&self, site: Site, used: &Instance, span: Span) -> Result<Op> {
        let callee = self.implementation(site, used, span)?;
        site.require_mark(callee.def, span)?;
        if !callee.def.is_library() || callee.closure.is_some() || self.is_intrinsic(callee.def) {
            return Ok(Op::Call(callee));
        }
        if !forwards(&self.infer(callee.def)?.body) {
            return Ok(Op::Call(callee));
        }
        let body = self.seen_at(callee.def, span, self.instance(&callee))?;
        Ok(if forwards(&body) { body.value.op.clone() } else { Op::Call(callee) })
    }
}

/// Whether a body is one operation on its parameters, in their order.
fn forwards(body: &Body) -> bool {
    let Expr { op, operands, .. } = &body.value;
    matches!(op, Op::Call(_) | Op::Binary(_) | Op::Negate | Op::Not | Op::Cast)
        && operands.len() == body.params.len()
        && operands.iter().zip(&body.params).all(|pair| match (&pair.0.op, &pair.1.form) {
            (Op::Local(used), Form::Bind { local, .. }) => used == local,
            _ => false,
        })
}

/// Makes a call of the function or closure that the first operand points to.
fn lower_invoke(expr: &mut Expr) {
    let mut pointer = expr.operands.remove(0);
    while let Some(inner) =
        pointer.ty.referent().filter(|inner| inner.referent().is_some()).cloned()
    {
        pointer = pointer.wrap(Op::Deref, inner);
    }
    let callee = pointer.ty.args()[0].clone();
    match callee.head() {
        Some(Head::Closure(def, number)) => {
            expr.op =
                Op::Call(Instance { def, closure: Some(number), args: callee.args()[2..].into() });
            expr.operands.insert(0, pointer);
        }
        Some(Head::Function(def)) => expr.op = Op::Call(Instance::new(def, callee.args().to_vec())),
        Some(Head::Constructor(_, variant)) => {
            expr.op = Op::Make { variant, fields: (0..expr.operands.len()).collect() }
        }
        _ => {}
    }
}

/// Works out an operator whose operands are constants, and cancels `*&`.
fn fold(expr: &mut Expr) {
    let bits: Option<Vec<_>> = expr.operands.iter().map(Expr::bits).collect();
    let from = expr.operands.first().map_or(&expr.ty, |first| &first.ty);
    let value = match (&expr.op, bits.as_deref(), &expr.operands[..]) {
        (Op::Negate, Some(&[a]), _) => Some(Value::Bits(arithmetic::negate(a, from))),
        (Op::Not, Some(&[a]), _) => Some(Value::Bits(arithmetic::not(a, from))),
        (Op::Cast, Some(&[a]), _) => Some(Value::Bits(arithmetic::cast(a, from, &expr.ty))),
        (&Op::Binary(op), Some(&[a, b]), _) => arithmetic::binary(op, a, b, from).map(Value::Bits),
        (&Op::Field(at), _, [Expr { op: Op::Value(whole), .. }]) => whole.fields().get(at).cloned(),
        (Op::If, _, [condition, ..]) if condition.bits().is_some() => {
            let taken = if condition.bits() == Some(1) { 1 } else { 2 };
            (expr.op, expr.operands) = (Op::Block, vec![expr.operands.swap_remove(taken)]);
            None
        }
        (Op::Deref, _, [Expr { op: Op::Borrow, operands, .. }]) if operands[0].root().is_some() => {
            *expr = operands[0].clone();
            None
        }
        _ => None,
    };
    if let Some(value) = value {
        (expr.op, expr.operands) = (Op::Value(value), Vec::new());
    }
}
