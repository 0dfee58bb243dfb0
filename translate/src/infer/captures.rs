//! Decides what each closure holds.
//!
//! A local that a closure only reads cannot change while the closure lives, so a copy serves as well
//! as a reference. One that it writes or borrows is held by reference, unless the closure takes it.

use std::collections::{BTreeMap, BTreeSet};

use crate::solve::Solver;
use crate::source::Def;
use crate::tree::{Body, Capture, Expr, Form, LocalId, Op, Pat};
use crate::ty::{Head, Ty};

/// The fields that lead from a local to a part of it.
type Path = Vec<usize>;

#[derive(Default)]
struct Use {
    /// The parts that are written or borrowed.
    addressed: Vec<Path>,
    /// A closure inside holds a reference to it.
    is_lent: bool,
    moved: Vec<Path>,
}

impl Use {
    /// Whether all that the closure needs the address of is its own, because it moves that too.
    fn is_taken(&self) -> bool {
        let is_moved = |part: &Path| {
            self.moved.iter().any(|moved| moved.starts_with(part) || part.starts_with(moved))
        };
        self.moved.contains(&Path::new())
            || !self.moved.is_empty() && !self.is_lent && self.addressed.iter().all(is_moved)
    }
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

        let mut survey = Survey { solver, inner, uses: BTreeMap::new() };
        survey.expr(&closure.value, true);
        let capture = |(local, how): (LocalId, Use)| {
            let ty = &closure.locals[local].ty;
            let is_large = ty.head() == Some(Head::Array) && is_copy(solver, ty);
            let wants_address = how.is_lent || !how.addressed.is_empty() || is_large;
            Capture { local, by_reference: wants_address && !is_move && !how.is_taken() }
        };
        closures[number].captures = survey
            .uses
            .into_iter()
            .filter(|(local, _)| !own.contains(local))
            .map(capture)
            .collect();
    }
}

struct Survey<'a, 's> {
    solver: &'a Solver<'s>,
    inner: &'a [Body],
    uses: BTreeMap<LocalId, Use>,
}

impl Survey<'_, '_> {
    fn expr(&mut self, expr: &Expr, is_read: bool) {
        if let Some((local, path)) = part(expr) {
            let is_moved = is_read && !is_copy(self.solver, &expr.ty);
            self.uses.entry(local).or_default().moved.extend(is_moved.then_some(path));
        }
        if let Op::Closure(number) = expr.op {
            for capture in &self.inner[number].captures {
                self.uses.entry(capture.local).or_default().is_lent |= capture.by_reference;
            }
        }
        let is_addressed = matches!(expr.op, Op::Borrow | Op::Assign | Op::Update(_));
        if let Some((local, path)) = expr.operands.first().and_then(part) {
            expr.patterns().iter().for_each(|pat| self.pattern(pat, local, &path));
            self.uses.entry(local).or_default().addressed.extend(is_addressed.then_some(path));
        }
        let looks = is_addressed
            || matches!(expr.op, Op::Field(_) | Op::Index | Op::Deref)
            || matches!(expr.op, Op::Match(_) | Op::Test(_) | Op::Let(_));
        let is_compared = matches!(expr.op, Op::Binary(op) if op.compares());
        for (at, operand) in expr.operands.iter().enumerate() {
            self.expr(operand, !is_compared && (at > 0 || !looks));
        }
    }

    /// One that is matched against this part of `local`.
    fn pattern(&mut self, pat: &Pat, local: LocalId, path: &[usize]) {
        let how = self.uses.entry(local).or_default();
        match pat.form {
            Form::Deref => return,
            Form::Bind { by_reference: true, .. } => how.addressed.push(path.to_vec()),
            Form::Bind { .. } if !is_copy(self.solver, &pat.ty) => how.moved.push(path.to_vec()),
            _ => {}
        }
        for (at, part) in pat.parts.iter().enumerate() {
            let field = matches!(pat.form, Form::Fields { .. }).then_some(at);
            self.pattern(part, local, &[path, field.as_slice()].concat());
        }
    }
}

/// The local in whose own storage a place is, and the way there. An index adds nothing to that.
fn part(place: &Expr) -> Option<(LocalId, Path)> {
    match place.op {
        Op::Local(local) => Some((local, Path::new())),
        Op::Index => part(&place.operands[0]),
        Op::Field(at) => {
            part(&place.operands[0]).map(|(local, path)| (local, [path, vec![at]].concat()))
        }
        _ => None,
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
        _ if matches!(ty, Ty::Param(..) | Ty::Apply(Head::Associated(_) | Head::Opaque(_), _)) => {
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
