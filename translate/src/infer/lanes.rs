//! Infers the sources of lanes, which rustc's types do not have, and makes lanes safe to return.

use std::collections::BTreeSet;

use proc_macro2::Span;

use super::{Inference, captures};
use crate::error::{Result, unsupported};
use crate::solve::Solver;
use crate::tree::{Body, Expr, Form, Instance, Local, LocalId, Op, Pat};
use crate::ty::{Head, Ty};

/// A lane that arrives where branches meet.
pub(super) struct Arrival {
    source: Ty,
    /// The source there, which is left open until all have arrived.
    joint: Ty,
    span: Span,
}

impl Inference<'_> {
    /// A hint says nothing of sources, as each branch may have its own.
    pub(super) fn loosen(&mut self, hint: &Ty) -> Option<Ty> {
        let hint = self.solver.resolve(hint);
        hint.has_lane().then(|| hint.map_sources(&mut |_| self.any()))
    }

    /// As [`Self::coerce`], for a value that meets those of other branches in `joint`.
    pub(super) fn meet(&mut self, expr: Expr, joint: &Ty) -> Result<Expr> {
        let (ty, span) = (self.solver.resolve(&expr.ty), expr.span);
        let is_open = ty.is_lane() || ty.head() == Some(Head::Tuple) && ty.has_lane();
        let Some(loose) = self.loosen(&ty).filter(|_| is_open && !self.site().owner.is_library())
        else {
            return self.coerce(expr, joint);
        };
        self.unify(&loose, joint, span)?;
        if let ([element, source], [_, joint], true) = (ty.args(), loose.args(), ty.is_lane()) {
            self.arrivals.push(Arrival { source: source.clone(), joint: joint.clone(), span });
            let join =
                Instance::new(self.cx.lane_method("join"), [element, source, joint].map(Ty::clone));
            return Ok(expr.wrap(Op::Call(join), loose));
        }
        let (mut pats, mut parts) = (Vec::new(), Vec::new());
        for (own, joint) in ty.args().iter().zip(loose.args()) {
            let (pat, local) = self.temporary("part", own.clone(), false);
            pats.push(pat);
            parts.push(self.meet(self.local(local, span), joint)?);
        }
        let split = expr.wrap(Op::Let(Pat::new(Form::Fields { variant: 0 }, pats, ty)), Ty::unit());
        Ok(Expr::new(Op::Block, [split, Expr::make(0, parts, loose.clone(), span)], loose, span))
    }

    /// A closure is not generic, so the lanes of all its calls meet in its parameters.
    pub(super) fn closure_arguments(
        &mut self,
        call: &'static syn::ExprCall,
        inputs: &[Ty],
        span: Span,
    ) -> Result<Vec<Expr>> {
        let loose = Vec::from_iter(inputs.iter().map(|ty| self.loosen(ty).unwrap_or(ty.clone())));
        let arguments = self.arguments(call.args.iter().collect(), &loose, span)?;
        let arrive = |(argument, input): (Expr, &Ty)| {
            let (from, to) = (self.solver.resolve(&argument.ty), self.solver.resolve(input));
            match (from.referent(), to.referent()) {
                (Some(lane), Some(joint)) if lane.is_lane() && to.head() == Some(Head::Ref) => {
                    Ok(self.meet(argument.wrap(Op::Deref, lane.clone()), joint)?.borrow(false))
                }
                _ if to.has_lane() => self.meet(argument, &to),
                _ => Ok(argument),
            }
        };
        arguments.into_iter().zip(inputs).map(arrive).collect()
    }

    /// Makes each joint the choice among the sources that arrive there.
    pub(super) fn close_joints(&mut self) -> Result<()> {
        let mut joints: Vec<(Ty, Vec<Arrival>)> = Vec::new();
        for arrival in std::mem::take(&mut self.arrivals) {
            let joint = self.solver.resolve(&arrival.joint);
            match joints.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, arrivals)) => arrivals.push(arrival),
                None => joints.push((joint, vec![arrival])),
            }
        }
        for (joint, arrivals) in joints {
            let mut sources = Vec::new();
            for source in arrivals.iter().map(|arrival| self.solver.resolve(&arrival.source)) {
                sources.extend((!sources.contains(&source)).then_some(source));
            }
            let either = |rest, first| self.library_type("Either", [first, rest]);
            if let Some(choice) = sources.into_iter().rev().reduce(either)
                && !self.solver.unify(&joint, &choice)
            {
                return different_lanes(arrivals[0].span);
            }
        }
        Ok(())
    }

    /// `lane[index]`
    pub(super) fn subscript(&mut self, lane: Expr, index: Expr, span: Span) -> Result<Expr> {
        let callee = Instance::new(self.cx.lane_method("subscript"), lane.ty.args().to_vec());
        let index = self.coerce(index, &Ty::USIZE)?;
        self.call_with(callee, vec![lane.borrow(false), index], span)
    }
}

pub(super) fn different_lanes<T>(span: Span) -> Result<T> {
    unsupported(
        span,
        "a kernel stores no lane, so this cannot take the place of one that is made in another way: choose between \
         lanes with `let lane = if ..`, by value or with `clone`, and carry numbers around a loop",
    )
}

/// A lane runs its closures after the call that took them, perhaps after the function has returned.
/// So they get copies of what they use, also of what that refers to.
pub(super) fn detach(
    solver: &Solver,
    body: &mut Body,
    closures: &mut [Body],
    moves: &[bool],
) -> Result<()> {
    let kept = kept_closures(solver, body, closures)?;
    refuse_local_slices(body, closures, &kept)?;
    if kept.is_empty() {
        return Ok(());
    }
    let (mut locals, mut copies) = (body.locals.to_vec(), vec![Vec::new(); closures.len()]);
    for &number in &kept {
        let closure = &mut closures[number];
        let span = closure.value.span;
        let mut steps = Vec::new();
        for original in closure.captures.iter().map(|capture| capture.local) {
            let Local { name, ty, .. } = locals[original].clone();
            let Some(inner) = ty.referent().filter(|_| !is_slice(&ty)).cloned() else { continue };
            let copy = locals.len();
            locals.push(Local { name, ty: inner.clone(), is_mutable: false });
            let referent =
                Expr::new(Op::Local(original), [], ty.clone(), span).wrap(Op::Deref, inner.clone());
            copies[number].push(binding(copy, referent));
            steps.push(binding(
                original,
                Expr::new(Op::Local(copy), [], inner, span).wrap(Op::Borrow, ty),
            ));
        }
        precede(&mut closure.value, steps);
    }
    body.locals = locals.into();
    closures.iter_mut().for_each(|closure| closure.locals = body.locals.clone());
    for each in closures.iter_mut().chain([body]) {
        each.value.rewrite(&mut |expr| {
            if let Op::Closure(number) = expr.op {
                precede(expr, copies[number].clone());
            }
        });
    }
    let moves: Vec<_> =
        (0..moves.len()).map(|number| moves[number] || kept.contains(&number)).collect();
    captures::find(solver, closures, &moves);
    Ok(())
}

/// The closures of this function that a lane holds, or that those hold.
fn kept_closures(solver: &Solver, body: &Body, closures: &[Body]) -> Result<BTreeSet<usize>> {
    let (mut open, mut kept) = (Vec::new(), BTreeSet::new());
    for each in closures.iter().chain([body]) {
        each.value.walk(&mut |expr| lanes_in(&expr.ty, &mut open));
    }
    let held = |closure: &Body| -> Vec<Ty> {
        closure.captures.iter().map(|capture| closure.locals[capture.local].ty.clone()).collect()
    };
    while let Some(ty) = open.pop() {
        match ty.head() {
            Some(Head::Closure(def, number)) if def == solver.site.owner => {
                open.extend(if kept.insert(number) { held(&closures[number]) } else { Vec::new() });
            }
            // Its type names all of its function's generic arguments, held or not.
            Some(Head::Closure(def, number)) => {
                let theirs = held(&solver.site.cx.infer(def)?.closures[number]);
                open.extend(theirs.iter().map(|held| held.substitute(&ty.args()[2..])));
            }
            Some(Head::Function(_)) => {}
            _ => open.extend(ty.args().iter().cloned()),
        }
    }
    Ok(kept)
}

fn lanes_in(ty: &Ty, found: &mut Vec<Ty>) {
    match ty.is_lane() {
        true => found.push(ty.clone()),
        false => ty.args().iter().for_each(|arg| lanes_in(arg, found)),
    }
}

/// A slice cannot be copied, so a lane may keep only one that the kernel was given.
fn refuse_local_slices(body: &Body, closures: &[Body], kept: &BTreeSet<usize>) -> Result<()> {
    let params: Vec<_> =
        body.params.iter().flat_map(Pat::bindings).map(|(local, _)| local).collect();
    let is_given = |local: LocalId| params.contains(&local) && !body.locals[local].is_mutable;
    let mut found = None;
    for each in closures.iter().chain([body]) {
        each.value.walk(&mut |expr| {
            let is_at_fault = match expr.op {
                Op::Closure(number) if kept.contains(&number) => (closures[number].captures.iter())
                    .any(|capture| {
                        is_slice(&body.locals[capture.local].ty) && !is_given(capture.local)
                    }),
                Op::Call(_) | Op::Invoke if expr.ty.has_lane() => {
                    expr.operands.iter().any(|operand| {
                        is_slice(&operand.ty)
                            && !matches!(operand.op, Op::Local(local) if is_given(local))
                    })
                }
                _ => false,
            };
            found = found.or(is_at_fault.then_some(expr.span));
        });
    }
    found.map_or(Ok(()), |span| {
        unsupported(span, "a lane can keep a slice only if that is a parameter: use the array itself, or slice inside the closure")
    })
}

fn is_slice(ty: &Ty) -> bool {
    ty.referent().is_some_and(|inner| inner.head() == Some(Head::Slice))
}

fn binding(local: LocalId, value: Expr) -> Expr {
    let pat = Pat::new(Form::Bind { local, by_reference: false }, Vec::new(), value.ty.clone());
    value.wrap(Op::Let(pat), Ty::unit())
}

fn precede(expr: &mut Expr, steps: Vec<Expr>) {
    if !steps.is_empty() {
        *expr = Expr::new(
            Op::Block,
            steps.into_iter().chain([expr.clone()]),
            expr.ty.clone(),
            expr.span,
        );
    }
}
