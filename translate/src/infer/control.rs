//! Blocks, branches, loops and jumps.

use proc_macro2::Span;
use quote::ToTokens as _;
use syn::spanned::Spanned as _;
use syn::{Expr as Node, Item, Lifetime, RangeLimits, Stmt};

use super::desugar::PANIC;
use super::{Inference, Target};
use crate::error::{Result, mistake, unknown, unsupported};
use crate::solve::Class;
use crate::source::Mark;
use crate::tree::{Expr, Form, Instance, Label, LocalId, Op, Pat};
use crate::ty::{Head, Ty};

/// The positions of `Option`'s variants.
const NONE: usize = 0;
const SOME: usize = 1;
/// Those of `Result`'s.
const OK: usize = 0;
const ERR: usize = 1;

impl Inference<'_> {
    pub(super) fn control(&mut self, node: &'static Node, hint: Option<&Ty>) -> Result<Expr> {
        match node {
            Node::Block(syn::ExprBlock { label: Some(name), block, .. }) => {
                let ty = self.join_type(hint);
                let (body, target) = self.within(Some(name), false, &ty, |this| {
                    let body = this.block(block, hint)?;
                    this.meet(body, &ty)
                })?;
                Ok(body.wrap(Op::Labeled(target.label), ty))
            }
            Node::Block(syn::ExprBlock { block, .. })
            | Node::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block, hint).map(Expr::copied)
            }
            Node::Const(node) => {
                let value = self.block(&node.block, hint)?;
                let ty = value.ty.clone();
                Ok(value.wrap(Op::InlineConst, ty))
            }
            Node::If(node) => self.branch(node, hint),
            Node::Let(node) => {
                let mut value = self.expr(&node.expr, None)?;
                let pat = self.pattern_for(&node.pat, &mut value)?;
                Ok(value.wrap(Op::Test(pat), Ty::Bool))
            }
            Node::Match(node) => self.choice(node, hint),
            Node::Loop(node) => self.endless(node, hint),
            Node::While(node) => self.repeat_while(node),
            Node::ForLoop(node) => self.repeat_for(node),
            Node::Break(node) => {
                let span = node.break_token.span;
                let at = self.target(node.label.as_ref(), span)?;
                self.targets[at].is_left = true;
                let value =
                    self.jump_value(node.expr.as_deref(), self.targets[at].ty.clone(), span)?;
                Ok(Expr::new(Op::Break(self.targets[at].label), [value], Ty::Never, span))
            }
            Node::Continue(node) => {
                let at = self.target(node.label.as_ref(), node.continue_token.span)?;
                Ok(Expr::new(
                    Op::Continue(self.targets[at].label),
                    [],
                    Ty::Never,
                    node.continue_token.span,
                ))
            }
            Node::Return(node) => Ok(self
                .jump_value(node.expr.as_deref(), self.output.clone(), node.return_token.span)?
                .wrap(Op::Return, Ty::Never)),
            Node::Try(node) => self.question(node),
            Node::RawAddr(_) => {
                unsupported(node.span(), "kernels have no raw pointers: use a reference or a slice")
            }
            _ => unsupported(
                node.span(),
                "this kind of expression cannot be translated: write it with plain functions and loops",
            ),
        }
    }

    fn block(&mut self, block: &'static syn::Block, hint: Option<&Ty>) -> Result<Expr> {
        self.scoped(|this| {
            this.declare_items(block)?;
            let (span, mut steps, mut tail) = (block.brace_token.span.open(), Vec::new(), None);
            for (at, stmt) in block.stmts.iter().enumerate() {
                match stmt {
                    Stmt::Local(local) => steps.push(this.declaration(local)?),
                    Stmt::Expr(node, None) if at + 1 == block.stmts.len() => {
                        tail = Some(this.expr(node, hint)?)
                    }
                    Stmt::Expr(node, None) => steps.push(this.coerced(node, &Ty::unit())?),
                    Stmt::Expr(node, Some(_)) => steps.push(this.expr(node, None)?),
                    Stmt::Item(_) | Stmt::Macro(_) => {}
                }
            }
            let diverges = tail.is_none() && steps.iter().any(|step| this.is_never(step));
            let tail = tail.unwrap_or_else(|| Expr::unit(span));
            let (ty, span) = (if diverges { Ty::Never } else { tail.ty.clone() }, tail.span);
            Ok(if steps.is_empty() {
                tail
            } else {
                Expr::new(Op::Block, steps.into_iter().chain([tail]), ty, span)
            })
        })
    }

    fn is_never(&self, expr: &Expr) -> bool {
        self.solver.shallow(&expr.ty) == Ty::Never
    }

    fn declare_items(&mut self, block: &'static syn::Block) -> Result<()> {
        let items = block
            .stmts
            .iter()
            .filter_map(|stmt| if let Stmt::Item(item) = stmt { Some(item) } else { None });
        let tokens = items.map(|item| match item {
            Item::Const(_)
            | Item::Static(_)
            | Item::Use(_)
            | Item::Type(_)
            | Item::Fn(_)
            | Item::Struct(_)
            | Item::Enum(_) => Ok(item.to_token_stream()),
            _ => unsupported(
                item.span(),
                "this item cannot stand in a kernel's function: move it outside",
            ),
        });
        let tokens = tokens.collect::<Result<proc_macro2::TokenStream>>()?;
        if !tokens.is_empty() {
            let (world, site) = (&self.cx.world, &mut self.solver.site);
            site.scope = world.new_block(site.scope);
            world.declare_all(
                site.scope,
                tokens,
                Some(if site.needs_marks { Mark::Implied } else { Mark::None }),
            );
            self.notes.scopes.insert(block, site.scope);
        }
        Ok(())
    }

    fn declaration(&mut self, local: &'static syn::Local) -> Result<Expr> {
        let (pat, written) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.written_type(&typed.ty)?)),
            pat => (pat, None),
        };
        let span = local.let_token.span;
        let Some(init) = &local.init else {
            let ty = written.unwrap_or_else(|| self.any());
            let pat = self.pattern(pat, &ty)?;
            pat.bindings().into_iter().for_each(|(local, _)| self.locals[local].is_mutable = true);
            return Ok(Expr::new(Op::Let(pat), [], Ty::unit(), span));
        };
        let mut value = match &written {
            Some(ty) => self.coerced(&init.expr, ty)?,
            None => self.expr(&init.expr, None)?,
        };
        let otherwise =
            init.diverge.as_ref().map(|(_, block)| self.expr(block, None)).transpose()?;
        let (pat, ty) = match written.filter(|_| self.is_never(&value)) {
            Some(ty) => (self.pattern(pat, &ty)?, Ty::Never),
            None => (
                self.pattern_for(pat, &mut value)?,
                if self.is_never(&value) { Ty::Never } else { Ty::unit() },
            ),
        };
        Ok(Expr::new(Op::Let(pat), [value].into_iter().chain(otherwise), ty, span))
    }

    /// The type that branches meet in.
    fn join_type(&mut self, hint: Option<&Ty>) -> Ty {
        hint.filter(|hint| self.solver.shallow(hint).referent().is_some())
            .cloned()
            .unwrap_or_else(|| self.any())
    }

    fn joined(&self, branches: &[&Expr], ty: Ty) -> Ty {
        if branches.iter().all(|branch| self.is_never(branch)) { Ty::Never } else { ty }
    }

    fn branch(&mut self, node: &'static syn::ExprIf, hint: Option<&Ty>) -> Result<Expr> {
        let (ty, span) = (self.join_type(hint), node.if_token.span);
        let (condition, then) = self.scoped(|this| {
            let (condition, then) =
                (this.coerced(&node.cond, &Ty::Bool)?, this.block(&node.then_branch, hint)?);
            Ok((condition, this.meet(then, &ty)?))
        })?;
        let otherwise = match &node.else_branch {
            Some((_, node)) => self.expr(node, hint)?,
            None => Expr::unit(span),
        };
        let otherwise = self.meet(otherwise, &ty)?;
        let ty = self.joined(&[&then, &otherwise], ty);
        Ok(Expr::new(Op::If, [condition, then, otherwise], ty, span))
    }

    fn choice(&mut self, node: &'static syn::ExprMatch, hint: Option<&Ty>) -> Result<Expr> {
        let (ty, span) = (self.join_type(hint), node.match_token.span);
        let (mut operands, mut pats) = (vec![self.expr(&node.expr, None)?], Vec::new());
        for arm in &node.arms {
            let (pat, guard) = match &arm.pat {
                syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                pat => (pat, None),
            };
            self.scoped(|this| {
                let pat = this.pattern_for(pat, &mut operands[0])?;
                let mut has_choice = false;
                pat.walk(&mut |part| has_choice |= matches!(part.form, Form::Any) && !part.bindings().is_empty());
                if guard.is_some() && has_choice {
                    return unsupported(arm.fat_arrow_token.spans[0], "a guard cannot follow alternatives that bind names: give each an arm of its own");
                }
                pats.push(pat);
                operands.push(guard.map_or_else(|| Ok(Expr::scalar(1, Ty::Bool, span)), |guard| this.coerced(guard, &Ty::Bool))?);
                let value = this.expr(&arm.body, hint)?;
                operands.push(this.meet(value, &ty)?);
                Ok(())
            })?;
        }
        let ty = self.joined(&operands.iter().skip(2).step_by(2).collect::<Vec<_>>(), ty);
        Ok(Expr::new(Op::Match(pats), operands, ty, span))
    }

    /// Runs `work` inside a new target for `break`.
    fn within<T>(
        &mut self,
        name: Option<&syn::Label>,
        is_loop: bool,
        ty: &Ty,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Target)> {
        self.labels += 1;
        let name = name.map(|name| name.name.ident.to_string());
        self.targets.push(Target {
            name,
            label: self.labels,
            is_loop,
            ty: ty.clone(),
            is_left: false,
        });
        let result = self.scoped(work)?;
        Ok((result, self.targets.pop().expect("it was pushed above")))
    }

    fn target(&self, name: Option<&Lifetime>, span: Span) -> Result<usize> {
        let is_it = |target: &Target| {
            name.map_or(target.is_loop, |name| {
                target.name.as_ref().is_some_and(|its| name.ident == its)
            })
        };
        self.targets
            .iter()
            .rposition(is_it)
            .map_or_else(|| mistake(span, "there is no such loop"), Ok)
    }

    fn jump_value(&mut self, value: Option<&'static Node>, ty: Ty, span: Span) -> Result<Expr> {
        match value {
            Some(value) => self.expr(value, Some(&ty)).and_then(|value| self.meet(value, &ty)),
            None => self.coerce(Expr::unit(span), &ty),
        }
    }

    fn loop_body(&mut self, block: &'static syn::Block) -> Result<Expr> {
        let body = self.block(block, None)?;
        self.coerce(body, &Ty::unit())
    }

    fn endless(&mut self, node: &'static syn::ExprLoop, hint: Option<&Ty>) -> Result<Expr> {
        let marked = node
            .attrs
            .iter()
            .filter(|attr| attr.path().is_ident(PANIC))
            .find_map(|attr| attr.meta.require_name_value().ok());
        if let Some(Node::Lit(syn::ExprLit { lit: syn::Lit::Str(message), .. })) =
            marked.map(|pair| &pair.value)
        {
            return Ok(Expr::new(Op::Panic(message.value()), [], Ty::Never, node.loop_token.span));
        }
        let ty = self.join_type(hint);
        let (body, target) =
            self.within(node.label.as_ref(), true, &ty, |this| this.loop_body(&node.body))?;
        Ok(body.wrap(Op::Loop(target.label), if target.is_left { ty } else { Ty::Never }))
    }

    fn repeat_while(&mut self, node: &'static syn::ExprWhile) -> Result<Expr> {
        let ((condition, body), target) =
            self.within(node.label.as_ref(), true, &Ty::unit(), |this| {
                Ok((this.coerced(&node.cond, &Ty::Bool)?, this.loop_body(&node.body)?))
            })?;
        Ok(unless_over(target.label, condition, body).wrap(Op::Loop(target.label), Ty::unit()))
    }

    fn repeat_for(&mut self, node: &'static syn::ExprForLoop) -> Result<Expr> {
        let (span, mut source) = (node.for_token.span, &*node.expr);
        while let Node::Paren(inner) = source {
            source = &inner.expr;
        }
        let mut items = self.expr(source, None)?;
        let turn = |this: &mut Self, ty: &Ty| {
            this.within(node.label.as_ref(), true, &Ty::unit(), |this| {
                Ok((this.pattern(&node.pat, ty)?, this.loop_body(&node.body)?))
            })
        };
        if let Node::Range(syn::ExprRange { start: Some(_), end: Some(_), limits, .. }) = source
            && let ty = self.known(&items.ty.args()[0])?
            && self.solver.class(&ty) == Class::Integer
        {
            let ((counter, body), Target { label, .. }) = turn(self, &ty)?;
            let op = Op::Count {
                label,
                counter,
                is_inclusive: matches!(limits, RangeLimits::Closed(_)),
            };
            items.operands.truncate(2);
            return Ok(Expr::new(op, items.operands.into_iter().chain([body]), Ty::unit(), span));
        }

        let start =
            Instance::new(self.cx.known_member("IntoIterator", "into_iter"), [items.ty.clone()]);
        let iterator = self.call_with(start, vec![items], span)?;
        let (state, local) = self.temporary("items", iterator.ty.clone(), true);
        let (counter, number) = self.temporary("turn", Ty::USIZE, false);
        let mut call = |name, more: Option<LocalId>| {
            let callee =
                Instance::new(self.cx.known_member("Iterator", name), [iterator.ty.clone()]);
            let arguments = [self.local(local, span).borrow(true)]
                .into_iter()
                .chain(more.map(|local| self.local(local, span)));
            self.call_with(callee, arguments.collect(), span)
        };
        let (turns, next) = (call("__turns", None)?, call("__turn", Some(number))?);
        self.solver.progress()?;
        let ((item, body), Target { label, .. }) = turn(self, &next.ty.args()[0])?;
        let some = Pat::new(Form::Fields { variant: SOME }, vec![item], next.ty.clone());
        let operands = [
            Expr::scalar(0, Ty::USIZE, span),
            turns,
            unless_over(label, next.wrap(Op::Test(some), Ty::Bool), body),
        ];
        let count = Expr::new(
            Op::Count { label, counter, is_inclusive: false },
            operands,
            Ty::unit(),
            span,
        );
        Ok(Expr::new(
            Op::Block,
            [iterator.wrap(Op::Let(state), Ty::unit()), count],
            Ty::unit(),
            span,
        ))
    }

    fn question(&mut self, node: &'static syn::ExprTry) -> Result<Expr> {
        let (value, span) = (self.expr(&node.expr, None)?, node.question_token.span);
        let ty = self.needed(&value.ty, span)?;
        if ty.head() == Some(Head::Data(self.cx.known("Result"))) {
            return self.question_of_result(value, &ty, span);
        }
        if ty.head() != Some(Head::Data(self.cx.known("Option"))) {
            return unknown(span, "in a kernel, `?` works on `Option` and `Result`: use `match`");
        }
        let other = self.any();
        let none = Expr::make(NONE, Vec::new(), self.library_type("Option", [other]), span);
        let leave = self.coerce(none, &self.output.clone())?.wrap(Op::Return, Ty::Never);
        let (inner, local) = self.temporary("some", ty.args()[0].clone(), false);
        let unwrap = Expr::new(
            Op::Let(Pat::new(Form::Fields { variant: SOME }, vec![inner], ty.clone())),
            [value, leave],
            Ty::unit(),
            span,
        );
        Ok(Expr::new(Op::Block, [unwrap, self.local(local, span)], ty.args()[0].clone(), span))
    }

    /// `match value { Ok(ok) => ok, Err(error) => return Err(From::from(error)) }`
    fn question_of_result(&mut self, value: Expr, ty: &Ty, span: Span) -> Result<Expr> {
        let [(ok, kept), (error, passed)] = [(OK, "ok"), (ERR, "error")].map(|(variant, name)| {
            let (inner, local) = self.temporary(name, ty.args()[variant].clone(), false);
            (Pat::new(Form::Fields { variant }, vec![inner], ty.clone()), self.local(local, span))
        });
        let (theirs, target) = (self.any(), self.any());
        let output = self.library_type("Result", [theirs, target.clone()]);
        self.unify(&output, &self.output.clone(), span)?;
        let from = Instance::new(self.cx.known_member("From", "from"), [target, passed.ty.clone()]);
        let converted = self.call_with(from, vec![passed], span)?;
        let leave = Expr::make(ERR, vec![converted], output, span).wrap(Op::Return, Ty::Never);
        let (always, ty) = (Expr::scalar(1, Ty::Bool, span), kept.ty.clone());
        let operands = [value, always.clone(), kept, always, leave];
        Ok(Expr::new(Op::Match(vec![ok, error]), operands, ty, span))
    }
}

/// `if condition { body } else { break }`
fn unless_over(label: Label, condition: Expr, body: Expr) -> Expr {
    let span = condition.span;
    let leave = Expr::unit(span).wrap(Op::Break(label), Ty::Never);
    Expr::new(Op::If, [condition, body, leave], Ty::unit(), span)
}
