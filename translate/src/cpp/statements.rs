//! Declarations, assignments, loops and jumps.

use super::exprs::{Code, is_place};
use super::function::{Flow, Lines, Stop, Target, Writer, ends_if};
use crate::arithmetic::greatest;
use crate::facts::turns;
use crate::tree::{Expr, Form, Label, Op, Pat};

/// What becomes of a value.
#[derive(Clone)]
pub(super) enum Destination {
    Nowhere,
    Variable(String),
    Return,
}

impl Destination {
    pub(super) fn statement(&self, value: &Code) -> Option<String> {
        match self {
            Self::Nowhere => None,
            Self::Variable(name) => Some(format!("{name} = {value};")),
            Self::Return => Some(format!("return {value};")),
        }
    }
}

impl Writer<'_, '_> {
    /// Writes the statements that evaluate `expr` and take its value to `destination`.
    pub(super) fn deliver(&mut self, expr: &Expr, destination: &Destination) -> Flow<()> {
        // What is `()` needs no taking anywhere, and the end of a function returns it.
        let destination = if expr.ty.is_void() { &Destination::Nowhere } else { destination };
        match (&expr.op, &expr.operands[..]) {
            (Op::Block, [steps @ .., last]) => {
                steps.iter().try_for_each(|step| self.deliver(step, &Destination::Nowhere))?;
                self.deliver(last, destination)
            }
            (Op::Let(pat), operands) => self.declaration(pat, operands),
            (Op::Assign | Op::Update(_), [target, source]) => self.assignment(expr, target, source),
            (Op::If | Op::Match(_), _) => self.branches(expr, destination),
            (Op::Labeled(label), [body]) => {
                let (body, target) = self.within(*label, false, destination, |writer| {
                    writer.deliver(body, destination)
                })?;
                self.braces("", body.lines);
                self.after(target, body.ends)
            }
            (Op::Loop(label), [body]) => {
                let (body, target) = self.within(*label, true, destination, |writer| {
                    writer.deliver(body, &Destination::Nowhere)
                })?;
                self.repeat("while (true)", body.lines, &target);
                self.after(target, false)
            }
            (Op::Count { .. }, _) => self.count(expr),
            (Op::Break(label), [value]) => self.jump(*label, Some(value)),
            (Op::Continue(label), _) => self.jump(*label, None),
            (Op::Return, [value]) => {
                self.deliver(value, &Destination::Return)?;
                self.line(self.give_up().to_owned());
                Err(Stop::Diverges)
            }
            (Op::Panic(message), _) => {
                let lines = self.panic(expr.span, message);
                self.lines.extend(lines);
                Err(Stop::Diverges)
            }
            _ => {
                let value = self.value(expr)?;
                self.lines.extend(destination.statement(&value));
                ends_if(!matches!(destination, Destination::Return))
            }
        }
    }

    fn declaration(&mut self, pat: &Pat, operands: &[Expr]) -> Flow<()> {
        let Some((value, otherwise)) = operands.split_first() else {
            return pat.bindings().into_iter().try_for_each(|(local, _)| self.declare_empty(local));
        };
        if let Form::Bind { local, by_reference: false } = pat.form
            && pat.parts.is_empty()
        {
            let code = self.value(value)?;
            let bound = self.bound(value).filter(|_| !self.body.locals[local].is_mutable);
            self.bounds.extend(bound.map(|bound| (local, bound)));
            return self.bind(pat, &code);
        }
        let scrutinee = self.scrutinee(value, std::slice::from_ref(pat))?;
        if let ([otherwise], Some(test)) = (otherwise, self.test(pat, &scrutinee)?) {
            let lines =
                self.nested(|writer| writer.deliver(otherwise, &Destination::Nowhere))?.lines;
            self.braces(&format!("if ({})", test.prefixed("!")), lines);
        }
        self.bind(pat, &scrutinee)
    }

    /// What patterns are matched against.
    pub(super) fn scrutinee(&mut self, expr: &Expr, pats: &[Pat]) -> Flow<Code> {
        if is_place(expr)
            || pats.iter().flat_map(Pat::bindings).any(|(_, by_reference)| by_reference)
        {
            return self.place(expr);
        }
        let code = self.value(expr)?;
        self.simple(code, &expr.ty)
    }

    fn assignment(&mut self, expr: &Expr, target: &Expr, source: &Expr) -> Flow<()> {
        let mut value = self.value(source)?;
        let mut place = None;
        let Lines { lines, .. } =
            self.nested(|writer| writer.place(target).map(|code| place = Some(code)))?;
        if !lines.is_empty() {
            value = self.stable(value, &source.ty)?;
        }
        self.lines.extend(lines);
        let place = place.ok_or(Stop::Diverges)?;
        if let Op::Update(op) = expr.op {
            value = self.binary(op, Code { is_stable: false, ..place.clone() }, value, expr)?;
        }
        self.line(format!("{place} = {value};"));
        Ok(())
    }

    fn within(
        &mut self,
        label: Label,
        is_loop: bool,
        destination: &Destination,
        work: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<(Lines, Target)> {
        self.targets.push(Target {
            label,
            is_loop,
            destination: destination.clone(),
            is_left: false,
            after: None,
            next: None,
        });
        let lines = self.nested(work)?;
        Ok((lines, self.targets.pop().expect("it was pushed above")))
    }

    fn after(&mut self, target: Target, ends: bool) -> Flow<()> {
        self.lines.extend(target.after.map(|label| format!("{label}:;")));
        ends_if(ends || target.is_left)
    }

    fn repeat(&mut self, head: &str, mut body: Vec<String>, target: &Target) {
        if let Some(next) = &target.next {
            let turn = body.into_iter().map(|line| format!("  {line}"));
            body = ["{".to_owned()]
                .into_iter()
                .chain(turn)
                .chain(["}".to_owned(), format!("{next}:;")])
                .collect();
        }
        self.braces(head, body);
    }

    fn count(&mut self, expr: &Expr) -> Flow<()> {
        let ends = &expr.operands[..2];
        let codes = self.values(ends)?;
        let start = self.stable(codes[0].clone(), &ends[0].ty)?;
        let end = self.simple(codes[1].clone(), &ends[1].ty)?;
        self.hoisting_checks(expr, [&start, &end], |writer| writer.turns(expr, [&start, &end]))
    }

    /// Writes the `for` loop `expr`, whose ends have been evaluated.
    fn turns(&mut self, expr: &Expr, [start, end]: [&Code; 2]) -> Flow<()> {
        let (Op::Count { label, counter, is_inclusive }, [ends @ .., body]) =
            (&expr.op, &expr.operands[..])
        else {
            return Ok(());
        };
        let ty = self.program.ty(&counter.ty)?;
        let own = match counter.form {
            Form::Bind { local, by_reference: false } if !self.body.locals[local].is_mutable => {
                Some(local)
            }
            _ => None,
        };
        let bound =
            self.bound(&ends[1]).map(|bound| bound.saturating_sub(u128::from(!is_inclusive)));
        self.bounds.extend(own.zip(bound));
        let at =
            own.map(|local| self.declare(local)).unwrap_or_else(|| self.namer.variable("turn"));
        let may_wrap =
            counter.ty.as_int().zip(ends[1].bits()).is_none_or(|(int, end)| end == greatest(int));
        let head = match (is_inclusive, may_wrap) {
            (false, _) => format!("for ({ty} {at} = {start}; {at} < {end}; ++{at})"),
            (true, false) => format!("for ({ty} {at} = {start}; {at} <= {end}; ++{at})"),
            (true, true) => {
                let more = self.namer.variable("more");
                format!(
                    "for ({ty} {at} = {start}, {more} = {at} <= {end}; {more}; {more} = {at} != {end}, {at} += {more})"
                )
            }
        };
        let (body, target) = self.within(*label, true, &Destination::Nowhere, |writer| {
            if own.is_none() {
                writer.bind(counter, &Code::stable(at))?;
            }
            writer.deliver(body, &Destination::Nowhere)
        })?;
        self.repeat(
            &format!("{}{head}", if turns(expr).is_some() { "KS_SHORT_LOOP " } else { "" }),
            body.lines,
            &target,
        );
        self.after(target, true)
    }

    /// `break` with a value, or `continue` without.
    fn jump(&mut self, label: Label, value: Option<&Expr>) -> Flow<()> {
        let at =
            self.targets.iter().rposition(|target| target.label == label).ok_or(Stop::Diverges)?;
        if let Some(value) = value {
            self.deliver(value, &self.targets[at].destination.clone())?;
            self.targets[at].is_left = true;
        }
        let (is_innermost, target) = (
            self.targets.iter().rposition(|target| target.is_loop) == Some(at),
            &mut self.targets[at],
        );
        let (word, label) = if value.is_some() {
            ("break", &mut target.after)
        } else {
            ("continue", &mut target.next)
        };
        let line = match is_innermost {
            true => format!("{word};"),
            false => format!(
                "goto {};",
                label.get_or_insert_with(|| self.namer.variable(&format!("{word}_to")))
            ),
        };
        self.line(line);
        Err(Stop::Diverges)
    }
}
