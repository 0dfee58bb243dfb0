//! `if` and `match`, as one list of arms.

use super::exprs::{Binding, Code};
use super::function::{Flow, Lines, Writer, ends_if};
use super::statements::Destination;
use crate::tree::{BinOp, Expr, Op, Pat};

enum Condition<'t> {
    Holds(&'t Expr),
    /// `let pattern = expression`
    Let(&'t Pat, &'t Expr),
    Matches(&'t Pat, Code),
}

/// Its value is taken if all its conditions hold. Those of the last always do.
struct Arm<'t> {
    conditions: Vec<Condition<'t>>,
    value: &'t Expr,
}

impl Writer<'_, '_> {
    /// The value of what needs statements: `a ? b : c` if it turns out not to, or else a variable.
    pub(super) fn select(&mut self, expr: &Expr) -> Flow<Code> {
        if let (Op::If, [condition, then, otherwise]) = (&expr.op, &expr.operands[..])
            && [condition, then, otherwise].into_iter().all(is_plain)
        {
            let codes = self.values(&expr.operands)?;
            let [a, b, c] = [0, 1, 2].map(|at| codes[at].within(Binding::Conjunction));
            let is_stable = codes.iter().all(|code| code.is_stable);
            return Ok(Code {
                text: format!("{a} ? {b} : {c}"),
                binding: Binding::Loose,
                is_stable,
            });
        }
        let (ty, name) = (self.program.ty(&expr.ty)?, self.namer.variable("t"));
        self.line(format!("{ty} {name};"));
        self.deliver(expr, &Destination::Variable(name.clone()))?;
        Ok(Code::stable(name))
    }

    pub(super) fn branches(&mut self, expr: &Expr, destination: &Destination) -> Flow<()> {
        let arms: Vec<_> = match (&expr.op, &expr.operands[..]) {
            (Op::Match(pats), [scrutinee, rest @ ..]) => {
                let scrutinee = self.scrutinee(scrutinee, pats)?;
                let arms = pats.iter().zip(rest.chunks(2));
                arms.map(|(pat, arm)| {
                    let conditions = [Condition::Matches(pat, scrutinee.clone())]
                        .into_iter()
                        .chain(conditions(&arm[0]));
                    Arm { conditions: conditions.collect(), value: &arm[1] }
                })
                .collect()
            }
            (_, [condition, then, otherwise]) => {
                vec![
                    Arm { conditions: conditions(condition), value: then },
                    Arm { conditions: Vec::new(), value: otherwise },
                ]
            }
            _ => Vec::new(),
        };
        self.arms(&arms, destination)
    }

    fn arms(&mut self, arms: &[Arm], destination: &Destination) -> Flow<()> {
        let Some((arm, others)) = arms.split_first() else { return ends_if(false) };
        let rest = |writer: &mut Self| writer.arms(others, destination);
        match &arm.conditions[..] {
            [] => self.deliver(arm.value, destination),
            [condition] => {
                let (test, bound) = self.condition(condition)?;
                let then = |writer: &mut Self| {
                    bound.iter().try_for_each(|(pat, scrutinee)| writer.bind(pat, scrutinee))?;
                    writer.deliver(arm.value, destination)
                };
                let Some(test) = test.filter(|_| !others.is_empty()) else { return then(self) };
                let (then, otherwise) = (self.nested(then)?, self.nested(rest)?);
                let ends = then.ends || otherwise.ends;
                self.if_else(&test, then, otherwise);
                ends_if(ends)
            }
            // The other arms are written once, after all the tests of this one.
            conditions => {
                let (label, mut is_used) = (self.namer.variable("chosen"), false);
                let all = self.nested(|writer| {
                    writer.nested_conditions(conditions, &mut |writer| {
                        writer.deliver(arm.value, destination)?;
                        writer.line(format!("goto {label};"));
                        is_used = true;
                        ends_if(false)
                    })?;
                    rest(writer)
                })?;
                self.braces("", all.lines);
                self.lines.extend(is_used.then(|| format!("{label}:;")));
                ends_if(all.ends || is_used)
            }
        }
    }

    fn nested_conditions(
        &mut self,
        conditions: &[Condition],
        then: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let Some((first, rest)) = conditions.split_first() else { return then(self) };
        let (test, bound) = self.condition(first)?;
        let inner = self.nested(|writer| {
            bound.iter().try_for_each(|(pat, scrutinee)| writer.bind(pat, scrutinee))?;
            writer.nested_conditions(rest, then)
        })?;
        self.braces(&test.map(|test| format!("if ({test})")).unwrap_or_default(), inner.lines);
        Ok(())
    }

    /// Its test, unless it always holds, and what it binds if it does.
    #[expect(clippy::type_complexity, reason = "it is two plain results")]
    fn condition<'t>(
        &mut self,
        condition: &Condition<'t>,
    ) -> Flow<(Option<Code>, Option<(&'t Pat, Code)>)> {
        let (pat, scrutinee) = match *condition {
            Condition::Holds(expr) => return Ok((Some(self.value(expr)?), None)),
            Condition::Let(pat, expr) => (pat, self.scrutinee(expr, std::slice::from_ref(pat))?),
            Condition::Matches(pat, ref scrutinee) => (pat, scrutinee.clone()),
        };
        Ok((self.test(pat, &scrutinee)?, Some((pat, scrutinee))))
    }

    pub(super) fn if_else(&mut self, test: &Code, then: Lines, otherwise: Lines) {
        // A branch that leaves needs no `else`.
        if !otherwise.ends && then.ends || then.lines.is_empty() {
            self.braces(&format!("if ({})", test.prefixed("!")), otherwise.lines);
            return self.lines.extend(then.lines);
        }
        self.braces(&format!("if ({test})"), then.lines);
        let mut outer = otherwise.lines.iter().filter(|line| !line.starts_with([' ', '}']));
        let is_one_if =
            outer.next().is_some_and(|first| first.starts_with("if (") && first.ends_with('{'))
                && outer.next().is_none();
        if !then.ends || otherwise.lines.is_empty() {
            self.lines.extend(otherwise.lines);
        } else if is_one_if {
            self.lines.pop();
            self.line(format!("}} else {}", otherwise.lines[0]));
            self.lines.extend(otherwise.lines.into_iter().skip(1));
        } else {
            self.lines.pop();
            self.braces("} else", otherwise.lines);
        }
    }
}

/// The links of a chain with `let` in it, or else the whole condition.
fn conditions(expr: &Expr) -> Vec<Condition<'_>> {
    match (&expr.op, &expr.operands[..]) {
        (Op::Test(pat), [value]) => vec![Condition::Let(pat, value)],
        (Op::And, [a, b]) => {
            let links: Vec<_> = [a, b].into_iter().flat_map(conditions).collect();
            if links.iter().any(|link| matches!(link, Condition::Let(..))) {
                links
            } else {
                vec![Condition::Holds(expr)]
            }
        }
        _ if expr.bits() == Some(1) => Vec::new(),
        _ => vec![Condition::Holds(expr)],
    }
}

/// Whether it is sure to need no statement.
fn is_plain(expr: &Expr) -> bool {
    let is_own_plain = match expr.op {
        Op::Binary(BinOp::Div | BinOp::Rem) => expr.ty.as_int().is_none(),
        Op::Value(_)
        | Op::Local(_)
        | Op::Field(_)
        | Op::Block
        | Op::Negate
        | Op::Not
        | Op::Binary(_)
        | Op::And
        | Op::Or
        | Op::Cast => true,
        _ => false,
    };
    is_own_plain && expr.operands.iter().all(is_plain)
}
