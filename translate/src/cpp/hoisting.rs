//! Checks the indices of a `for` loop once, ahead of it, where they move by equal steps.
//!
//! The loop is written twice. Unless all those indices are in range, it runs with its checks.
//! In the other copy, an index that is read from memory is only noted if it is bad, and reported after
//! the loop. That leaves the loop one exit, so that the compilers unroll it and overlap its loads.

use std::collections::HashMap;
use std::{mem, ptr};

use super::exprs::Code;
use super::function::{Flow, Writer};
use super::statements::Destination;
use crate::facts::turns;
use crate::tree::{BinOp, Expr, Form, LocalId, Op};
use crate::ty::{Head, Ty};

/// A longer loop spends little of its time on checks, and a second copy would take long to compile.
const MAX_HOISTING_WEIGHT: u64 = 150;

/// An index of a slice, or those of a `Raw`.
struct Indexing<'e> {
    whole: &'e Expr,
    elements: &'e Expr,
    indices: &'e [Expr],
}

/// What is known of the integers in a loop.
struct Terms {
    /// The loop's own locals. Where one is linear in the counter, how often that occurs in it.
    own: HashMap<LocalId, Option<usize>>,
}

impl Writer<'_, '_> {
    /// Writes `count`, a `for` loop from `start` to `end`, by calling `write` once or twice.
    pub(super) fn hoisting_checks(
        &mut self,
        count: &Expr,
        ends: [&Code; 2],
        write: impl Fn(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let Some(condition) = self.check_ahead(count, ends)? else { return write(self) };
        let unchecked = match self.noting_bad_indices(count, &write)? {
            Some(lines) => lines,
            None => self.nested(&write)?.lines,
        };
        self.checked_ahead.clear();
        let checked = self.nested(&write)?.lines;
        self.braces(&format!("if (!rs::unlikely(!({condition})))"), unchecked);
        self.braces("else", checked);
        Ok(())
    }

    /// The loop, going on with a zero after a bad index, if it has such indices and that does no harm.
    fn noting_bad_indices(
        &mut self,
        count: &Expr,
        write: impl Fn(&mut Self) -> Flow<()>,
    ) -> Flow<Option<Vec<String>>> {
        let (mut labels, mut leaves, mut gathers) = (Vec::new(), false, false);
        count.walk(&mut |expr| match expr.op {
            Op::Count { label, .. } | Op::Labeled(label) => labels.push(label),
            Op::Break(label) | Op::Continue(label) => leaves |= !labels.contains(&label),
            Op::Return => leaves = true,
            _ => gathers |= self.is_gather(expr),
        });
        if leaves || !gathers || !self.program.survey.expr(&count.operands[2])?.can_go_on() {
            return Ok(None);
        }
        let noted = self.namer.variable("bad_index");
        let panicked_before = mem::take(&mut self.panics);
        self.bad_index = Some(noted.clone());
        let mut lines = self.nested(write)?.lines;
        self.bad_index = None;
        // Another panic could follow from the zero, and would hide its cause.
        let panics = self.panics;
        self.panics |= panicked_before;
        lines.insert(0, format!("int {noted} = 0;"));
        lines.push(format!("if (rs::unlikely({noted})) {{ fault = {noted}; {} }}", self.give_up()));
        Ok((!panics).then_some(lines))
    }

    /// Whether `expr` reads a number from a slice, by an index that is still to be checked.
    fn is_gather(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Index)
            && is_slice(&expr.operands[0].ty)
            && (expr.ty.as_int().is_some() || matches!(expr.ty, Ty::Float(_)))
            && !self.is_checked_ahead(expr)
    }

    /// The value of `expr`, if it is a gather in a loop that only notes a bad index.
    pub(super) fn noted_gather(&mut self, expr: &Expr) -> Flow<Option<Code>> {
        let Some(noted) = self.bad_index.clone().filter(|_| self.is_gather(expr)) else {
            return Ok(None);
        };
        let (elements, at) = (self.place(&expr.operands[0])?, self.value(&expr.operands[1])?);
        let site = self.bad_index_site(expr.span);
        let read = Code::call("rs::read_or_note", &[elements, at, site, Code::variable(noted)]);
        self.stable(Code { is_stable: false, ..read }, &expr.ty).map(Some)
    }

    pub(super) fn is_checked_ahead(&self, indexing: &Expr) -> bool {
        self.checked_ahead.contains(&ptr::from_ref(indexing))
    }

    /// Whether the indices that it puts in `checked_ahead` stay in range, if there are any.
    fn check_ahead(&mut self, count: &Expr, [start, end]: [&Code; 2]) -> Flow<Option<String>> {
        let (Op::Count { counter, is_inclusive, .. }, [.., body]) =
            (&count.op, &count.operands[..])
        else {
            return Ok(None);
        };
        let Form::Bind { local, by_reference: false } = counter.form else { return Ok(None) };
        let facts = self.program.survey.expr(body)?;
        if turns(count).is_some()
            || facts.has_loop
            || facts.has_team
            || facts.weight > MAX_HOISTING_WEIGHT
            || self.body.locals[local].is_mutable
            || !is_wide(&counter.ty)
        {
            return Ok(None);
        }

        let mut terms = Terms { own: [(local, Some(1))].into() };
        let (mut aliases, mut found) = (Vec::new(), Vec::new());
        body.walk(&mut |expr| {
            let bindings = expr.patterns().iter().flat_map(|pat| pat.bindings());
            terms.own.extend(bindings.map(|(local, _)| (local, None)));
            if let (Op::Let(pat), [value]) = (&expr.op, &expr.operands[..])
                && let Form::Bind { local, by_reference: false } = pat.form
                && pat.parts.is_empty()
                && pat.ty.as_int().is_some()
                && !self.body.locals[local].is_mutable
                && let moves @ Some(_) = self.moves(&terms, value)
            {
                terms.own.insert(local, moves);
                aliases.push(expr);
            }
            found.extend(Indexing::of(expr).filter(|it| {
                let moves: Option<usize> = it.indices.iter().map(|at| self.moves(&terms, at)).sum();
                self.moves(&terms, it.elements) == Some(0) && moves.is_some_and(|moves| moves > 0)
            }));
        });
        if found.is_empty() {
            return Ok(None);
        }

        let (ty, turns) = (self.program.ty(&counter.ty)?, self.namer.variable("turns"));
        self.line(format!("const auto {turns} = ks::Turns<{is_inclusive}, {ty}>({start}, {end});"));
        let mut tests = Vec::new();
        for Indexing { whole, elements, indices } in found {
            for (axis, index) in indices.iter().enumerate() {
                let extent = match whole.op {
                    Op::Index => format!("rs::len({})", self.place(elements)?),
                    _ => format!("rs::extent({}, {axis})", self.value(elements)?),
                };
                let name = self.declare(local);
                let lines = self.nested(|writer| {
                    aliases.iter().try_for_each(|it| writer.deliver(it, &Destination::Nowhere))?;
                    writer.deliver(index, &Destination::Return)
                })?;
                let lambda = format!("[&]({ty} {name}) KS_INLINE {{ {} }}", lines.lines.join(" "));
                tests.push(format!("{turns}.stay_within({extent}, {lambda})"));
            }
            self.checked_ahead.push(ptr::from_ref(whole));
        }
        Ok(Some(tests.join(" && ")))
    }

    /// How often the counter occurs in `expr`, if that is at most once, and `expr` is linear in it,
    /// cannot panic, and is made of what the loop leaves alone.
    fn moves(&self, terms: &Terms, expr: &Expr) -> Option<usize> {
        let operands =
            || expr.operands.iter().map(|it| self.moves(terms, it)).sum::<Option<usize>>();
        let moves = match (&expr.op, &expr.operands[..]) {
            (Op::Value(_), _) if expr.ty.is_scalar() => 0,
            (Op::Local(local), _) => match terms.own.get(local) {
                Some(&moves) => moves?,
                None => (!self.body.locals[*local].is_mutable).then_some(0)?,
            },
            // Two copies of a sum of floats may be rounded differently.
            (Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul) | Op::Cast | Op::Negate, _)
                if expr.ty.as_int().is_some() =>
            {
                operands()?
            }
            (Op::Field(_) | Op::Block, [_]) => operands()?,
            (Op::Borrow, [Expr { op: Op::Deref, .. }]) => operands()?,
            // What a `&mut` refers to may change, but not a slice's length.
            (Op::Deref, [pointer])
                if pointer.ty.head() == Some(Head::Ref) || is_slice(&expr.ty) =>
            {
                operands()?
            }
            (Op::Call(callee), _) if callee.def.attribute("steady").is_some() => operands()?,
            _ => return None,
        };
        (moves == 0 || moves == 1 && is_wide(&expr.ty)).then_some(moves)
    }
}

impl<'e> Indexing<'e> {
    fn of(whole: &'e Expr) -> Option<Self> {
        let [elements, at] = &whole.operands[..] else { return None };
        let indices = match (&whole.op, &at.op) {
            (Op::Index, _) if is_slice(&elements.ty) => std::slice::from_ref(at),
            (Op::Call(callee), Op::Make { .. }) if callee.def.attribute("raw_index").is_some() => {
                &at.operands
            }
            _ => return None,
        };
        Some(Self { whole, elements, indices })
    }
}

fn is_slice(ty: &Ty) -> bool {
    ty.head() == Some(Head::Slice)
}

/// Whether it is an integer whose wrapping `ks::Turns` would notice.
fn is_wide(ty: &Ty) -> bool {
    ty.as_int().is_some_and(|int| matches!(int.bits, 32 | 64))
}
