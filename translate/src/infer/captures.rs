//! Decides what each closure holds.
//!
//! A local that a closure only reads cannot change while the closure lives, so a copy serves as well
//! as a reference. One that it writes or borrows is held by reference, unless the closure takes it.

use std::collections::{BTreeMap, BTreeSet};

use crate::solve::Solver;
use crate::source::Def;
use crate::tree::{Body, Capture, Expr, Form, LocalId, Op, Pat};
use crate::ty::{Head, Ty};

#[derive(Clone, Copy, Default)]
struct Use {
    is_addressed: bool,
    is_read_whole: bool,
}

/// A closure comes after those inside it.
pub(super) fn find(solver: &Solver, closures: &mut [Body], moves: &[bool]) {
    for (number, &is_move) in moves.iter().enumerate() {
        let (inner, closure) = (&closures[..number], &closures[number]);
        let mut own = BTreeSet::new();
        let mut declare = |pats: &[Pat]| {
            own.extend(pats.iter().flat_map(|pat| pat.bindings()).map(|(local, _)| local))
        };
        declare(&closure.params);
        closure.value.walk(&mut |expr| declare(expr.patterns()));

        let mut uses = BTreeMap::new();
        gather(&closure.value, true, inner, &mut uses);
        let capture = |(local, how): (LocalId, Use)| {
            let ty = &closure.locals[local].ty;
            let is_copy = is_copy(solver, ty);
            let is_taken = is_move || how.is_read_whole && !is_copy;
            Capture {
                local,
                by_reference: !is_taken
                    && (how.is_addressed || is_copy && ty.head() == Some(Head::Array)),
            }
        };
        closures[number].captures =
            uses.into_iter().filter(|(local, _)| !own.contains(local)).map(capture).collect();
    }
}

fn gather(expr: &Expr, is_read: bool, inner: &[Body], uses: &mut BTreeMap<LocalId, Use>) {
    let borrows = expr.patterns().iter().any(Pat::borrows);
    let is_addressed = borrows || matches!(expr.op, Op::Borrow | Op::Assign | Op::Update(_));
    if let Some(local) = expr.operands.first().and_then(Expr::root).filter(|_| is_addressed) {
        uses.entry(local).or_default().is_addressed = true;
    }
    match expr.op {
        Op::Local(local) => uses.entry(local).or_default().is_read_whole |= is_read,
        Op::Closure(number) => {
            for capture in &inner[number].captures {
                uses.entry(capture.local).or_default().is_addressed |= capture.by_reference;
            }
        }
        _ => {}
    }
    let looks = match expr.op {
        Op::Field(_) | Op::Index | Op::Deref | Op::Match(_) | Op::Test(_) => true,
        Op::Let(ref pat) => !matches!(pat.form, Form::Bind { by_reference: false, .. }),
        _ => is_addressed,
    };
    for (at, operand) in expr.operands.iter().enumerate() {
        let is_compared = matches!(expr.op, Op::Binary(op) if op.compares());
        gather(operand, !is_compared && (at > 0 || !looks), inner, uses);
    }
}

/// A `&mut` counts, as it is borrowed again where it seems to be moved.
fn is_copy(solver: &Solver, ty: &Ty) -> bool {
    let (cx, copy) = (solver.site.cx, solver.site.cx.known("Copy"));
    match ty.head() {
        Some(Head::Data(def)) if def.derives("Copy") => {
            ty.args().iter().all(|arg| is_copy(solver, arg))
        }
        Some(Head::Data(_)) => cx.impls_of(copy).into_iter().any(|def| makes_copy(solver, def, ty)),
        Some(Head::Array) => is_copy(solver, &ty.args()[0]),
        Some(Head::Tuple) => ty.args().iter().all(|arg| is_copy(solver, arg)),
        _ if matches!(ty, Ty::Param(..) | Ty::Apply(Head::Associated(_), _)) => {
            solver.assumed(ty).iter().any(|bound| bound.of == copy && bound.args[0] == *ty)
        }
        _ => true,
    }
}

/// Whether this `impl` of `Copy` is for `ty`. Unlike a derived one, it may ask nothing of an argument.
fn makes_copy(solver: &Solver, def: Def, ty: &Ty) -> bool {
    let (cx, copy) = (solver.site.cx, solver.site.cx.known("Copy"));
    let (Ok(signature), Ok(bounds)) = (cx.signature(def), cx.predicates(def)) else { return false };
    let bounds = cx.elaborate(bounds.to_vec()).unwrap_or_default();
    let fits = |(declared, arg): (&Ty, &Ty)| {
        is_copy(solver, arg) || !bounds.iter().any(|its| its.of == copy && its.args[0] == *declared)
    };
    signature.output.head() == ty.head() && signature.output.args().iter().zip(ty.args()).all(fits)
}
