//! The third stage: infers the types in a body as rustc does, and builds its typed tree.
//!
//! It assumes that the body is good Rust, and checks no more than inference needs. Where it could
//! differ from rustc it leaves a [`Note`], which the proof has rustc confirm.

mod calls;
mod captures;
mod closures;
mod control;
mod desugar;
mod expansions;
mod exprs;
mod lanes;
mod locals;
mod members;
mod operators;
mod patterns;
mod places;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens as _;
use syn::FnArg;
use syn::spanned::Spanned as _;

use crate::context::Context;
use crate::declared::{Site, Syntax};
use crate::error::{Result, mistake, unsupported};
use crate::solve::{Class, Solver};
use crate::source::{Def, Scope};
use crate::tree::{Body, Expr, Form, Instance, Label, Local, LocalId, Op, Pat};
use crate::ty::{Head, Ty};

/// How deeply expressions may nest. Each stage recurses over them.
pub(crate) const MAX_NESTING: usize = 2000;

pub(crate) struct Inferred {
    pub(crate) body: Body,
    pub(crate) closures: Vec<Body>,
    /// The syntax that was read, with std's macros written out.
    pub(crate) source: &'static syn::Expr,
    /// The `cfg` predicates that were decided in that.
    pub(crate) cfgs: Vec<(TokenStream, bool)>,
    pub(crate) notes: Notes,
}

/// What was concluded of the nodes of the source, by their address.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) exprs: HashMap<*const syn::Expr, Vec<Note>>,
    /// The names in patterns that were taken to bind a local.
    pub(crate) bindings: Vec<*const syn::PatIdent>,
    /// The constants that patterns name.
    pub(crate) constants: HashMap<*const syn::Pat, Vec<(TokenStream, Instance, Ty)>>,
    /// The local that each name binds or uses.
    pub(crate) locals: RefCell<HashMap<*const Ident, LocalId>>,
    /// The blocks that declare items.
    pub(crate) scopes: HashMap<*const syn::Block, Scope>,
}

#[derive(Clone)]
pub(crate) enum Note {
    Type(Ty),
    /// A path names this function.
    Function(Instance),
    /// A path names this constant, of this type.
    Const(Instance, Ty),
    /// A method call goes to this function. `passed_over` is the type of `self` that was tried just
    /// before the one that it has.
    Method {
        callee: Instance,
        receiver: Ty,
        passed_over: Option<Ty>,
    },
    Field {
        of: Ty,
        ty: Ty,
    },
}

/// A loop or a labelled block.
struct Target {
    name: Option<String>,
    label: Label,
    is_loop: bool,
    /// The type of what `break` gives.
    ty: Ty,
    is_left: bool,
}

struct Inference<'a> {
    cx: &'a Context,
    solver: Solver<'a>,
    locals: Vec<Local>,
    /// The locals that names refer to, innermost last, each with the macro that wrote its name.
    in_sight: Vec<(LocalId, Option<usize>)>,
    targets: Vec<Target>,
    labels: usize,
    /// Of the innermost function or closure.
    output: Ty,
    closures: Vec<closures::Closure>,
    arrivals: Vec<lanes::Arrival>,
    notes: Notes,
    nesting: usize,
}

impl Context {
    /// The body of a function or of a constant.
    pub(crate) fn infer(&self, def: Def) -> Result<Rc<Inferred>> {
        self.inferred.get(&def, def.span, || {
            let (signature, site) = (self.signature(def)?, Site::of(self, def));
            let (params, source) = match self.syntax(def)? {
                Syntax::Function(written, Some(body)) => {
                    (written.inputs.iter().collect(), syn::parse2(body.to_token_stream())?)
                }
                Syntax::Const(_, Some(value)) => (Vec::new(), value.clone()),
                _ => return mistake(def.span, "this has no body"),
            };
            let params: Vec<_> = params.into_iter().zip(&signature.inputs).collect();
            Inference::run(site, &params, source, &signature.output).map(Rc::new)
        })
    }

    /// An expression that stands in a type.
    pub(crate) fn infer_written(&self, site: Site, value: &syn::Expr, ty: &Ty) -> Result<Body> {
        Ok(Inference::run(Site { needs_marks: false, ..site }, &[], value.clone(), ty)?.body)
    }
}

impl<'a> Inference<'a> {
    fn run(
        site: Site<'a>,
        params: &[(&'static FnArg, &Ty)],
        mut source: syn::Expr,
        output: &Ty,
    ) -> Result<Inferred> {
        let (cx, span) = (site.cx, site.owner.span);
        let cfgs = desugar::desugar(&mut source, &cx.world, site.scope)?;
        let source = &*Box::leak(Box::new(source));
        // A length may stand in the very bounds that would be assumed.
        let site = Site { infers: true, ..site };
        let mut solver = if params.is_empty() {
            Solver::within(site).unwrap_or_else(|_| Solver::new(site))
        } else {
            Solver::within(site)?
        };
        let mut this = Self {
            cx,
            output: solver.result(output, span)?,
            solver,
            locals: Vec::new(),
            in_sight: Vec::new(),
            targets: Vec::new(),
            labels: 0,
            closures: Vec::new(),
            arrivals: Vec::new(),
            notes: Notes::default(),
            nesting: 0,
        };
        let params =
            params.iter().map(|(param, ty)| this.parameter(param, ty)).collect::<Result<_>>()?;
        let output = this.output.clone();
        let value = this.expr(source, Some(&output))?;
        let value = this.meet(value, &output)?;
        this.finish(
            Body { params, value, output, captures: Vec::new(), locals: Rc::default() },
            source,
            cfgs,
        )
    }

    fn parameter(&mut self, param: &'static FnArg, ty: &Ty) -> Result<Pat> {
        let ty = self.solver.normalize(ty, param.span());
        self.solver.progress()?;
        match param {
            FnArg::Typed(param) => self.pattern(&param.pat, &ty),
            FnArg::Receiver(receiver) => {
                let name: Ident = Ident::new("self", receiver.self_token.span);
                Ok(self.bind(&name, ty, receiver.mutability.is_some()))
            }
        }
    }

    fn finish(
        mut self,
        mut body: Body,
        source: &'static syn::Expr,
        cfgs: Vec<(TokenStream, bool)>,
    ) -> Result<Inferred> {
        self.solver.progress()?;
        self.solver.fall_back();
        self.solver.progress()?;
        self.close_joints()?;
        if let Some((predicate, span)) = self.solver.pending.first() {
            return mistake(
                *span,
                format!(
                    "cannot tell which `{}` this needs: write out the types here",
                    predicate.of.name
                ),
            );
        }

        // What is still open is the type of something that never has a value.
        let solver = &self.solver;
        let mut settle = |ty: &Ty| {
            solver
                .resolve(ty)
                .map(&mut |part| if let Ty::Var(_) = part { Ty::unit() } else { part })
        };
        body.locals = self.locals.into();
        let (mut closures, moves): (Vec<_>, Vec<_>) =
            self.closures.into_iter().map(|closure| (closure.body, closure.is_move)).unzip();
        for body in closures.iter_mut().chain([&mut body]) {
            body.map_types(&mut settle);
            body.value.rewrite(&mut |expr| operators::overload_update(solver, expr));
            let mut marks = Ok(());
            body.value.walk(&mut |expr| {
                marks = marks.clone().and_then(|()| solver.site.require_marks(&expr.ty, expr.span))
            });
            marks?;
        }
        closures.iter_mut().for_each(|closure| closure.locals = body.locals.clone());
        captures::find(solver, &mut closures, &moves);
        lanes::detach(solver, &mut body, &mut closures, &moves)?;
        self.notes.map_types(&mut |ty| settle(ty).map_sources(&mut |_| Ty::unit()));
        Ok(Inferred { body, closures, source, cfgs, notes: self.notes })
    }

    fn site(&self) -> Site<'a> {
        self.solver.site
    }

    fn any(&mut self) -> Ty {
        self.solver.fresh(Class::Any)
    }

    fn note(&mut self, node: &syn::Expr, note: Note) {
        self.notes.exprs.entry(node).or_default().push(note);
    }

    fn written_type(&mut self, ty: &syn::Type) -> Result<Ty> {
        let lowered = self.site().ty(ty)?;
        Ok(self.solver.normalize(&lowered, ty.span()))
    }

    /// The outermost part of `ty`, after all that can be inferred so far.
    fn known(&mut self, ty: &Ty) -> Result<Ty> {
        if let Ty::Var(_) = self.solver.shallow(ty) {
            self.solver.progress()?;
        }
        Ok(self.solver.shallow(ty))
    }

    /// As [`Self::known`], where rustc too needs to know the type by now.
    fn needed(&mut self, ty: &Ty, span: Span) -> Result<Ty> {
        let ty = self.known(ty)?;
        if self.solver.is_unknown(&ty) {
            mistake(span, "the type must be known here: write it out")
        } else {
            Ok(ty)
        }
    }

    fn unify(&mut self, found: &Ty, expected: &Ty, span: Span) -> Result<()> {
        if self.solver.unify(found, expected) {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|ty| self.solver.resolve(ty));
        if [&found, &expected].iter().all(|ty| matches!(ty.head(), Some(Head::Function(_)))) {
            let message = "two functions meet only as pointers, which kernels lack: call each in a branch of its own";
            return unsupported(span, message);
        }
        if let Some(loose) = self.loosen(&found)
            && self.solver.unify(&loose, &expected)
        {
            return lanes::different_lanes(span);
        }
        mistake(
            span,
            format!(
                "in a kernel, this seems to be `{found}` where `{expected}` is needed: write out the types here"
            ),
        )
    }

    /// A local that no name refers to.
    fn temporary(&mut self, name: &str, ty: Ty, is_mutable: bool) -> (Pat, LocalId) {
        self.locals.push(Local { name: name.to_owned(), ty: ty.clone(), is_mutable });
        let local = self.locals.len() - 1;
        (Pat::new(Form::Bind { local, by_reference: false }, Vec::new(), ty), local)
    }

    fn local(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(Op::Local(local), [], self.locals[local].ty.clone(), span)
    }

    /// Runs `work`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (in_sight, scope) = (self.in_sight.len(), self.solver.site.scope);
        let result = work(self);
        self.in_sight.truncate(in_sight);
        self.solver.site.scope = scope;
        result
    }

    fn library_type(&self, name: &str, args: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::apply(Head::Data(self.cx.known(name)), args)
    }

    fn expr(&mut self, node: &'static syn::Expr, hint: Option<&Ty>) -> Result<Expr> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message = format!(
                "expressions nest more than {MAX_NESTING} deep here: name some parts with `let`"
            );
            return unsupported(self.site().owner.span, message);
        }
        let loose = hint.and_then(|hint| self.loosen(hint));
        let expr = self.dispatch(node, loose.as_ref().or(hint));
        self.nesting -= 1;
        expr
    }
}

impl Notes {
    fn map_types(&mut self, change: &mut impl FnMut(&Ty) -> Ty) {
        let mut types = Vec::new();
        let mut instances = Vec::new();
        for note in self.exprs.values_mut().flatten() {
            match note {
                Note::Type(ty) => types.push(ty),
                Note::Function(instance) => instances.push(instance),
                Note::Const(instance, ty) => {
                    instances.push(instance);
                    types.push(ty);
                }
                Note::Method { callee, receiver, passed_over } => {
                    instances.push(callee);
                    types.extend(passed_over.iter_mut().chain([receiver]));
                }
                Note::Field { of, ty } => types.extend([of, ty]),
            }
        }
        for (_, instance, ty) in self.constants.values_mut().flatten() {
            instances.push(instance);
            types.push(ty);
        }
        types.into_iter().for_each(|ty| *ty = change(ty));
        instances
            .into_iter()
            .for_each(|instance| instance.args = instance.args.iter().map(&mut *change).collect());
    }
}
