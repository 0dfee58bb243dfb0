//! A pattern's test, and its bindings.

use super::exprs::Code;
use super::function::{Flow, Writer};
use super::operators::{infix, logical};
use crate::tree::{BinOp, Form, LocalId, Pat};

impl Writer<'_, '_> {
    /// `None` if `pat` matches anything.
    pub(super) fn test(&mut self, pat: &Pat, scrutinee: &Code) -> Flow<Option<Code>> {
        let own = match &pat.form {
            Form::Compare(op, constant) => Some(infix(*op, scrutinee, &self.value(constant)?)),
            Form::Fields { variant } => self
                .program
                .tag(&pat.ty, *variant)?
                .map(|tag| infix(BinOp::Eq, &scrutinee.member("tag"), &Code::stable(tag))),
            Form::Elements { rest } if pat.ty.length().is_none() => {
                let least =
                    Code::stable((pat.parts.len() - usize::from(rest.is_some())).to_string());
                Some(infix(
                    if rest.is_some() { BinOp::Ge } else { BinOp::Eq },
                    &scrutinee.member("len"),
                    &least,
                ))
            }
            _ => None,
        };
        let parts = self.parts(pat, scrutinee)?;
        let tests = pat
            .parts
            .iter()
            .zip(&parts)
            .map(|(part, place)| self.test(part, place))
            .collect::<Flow<Vec<_>>>()?;
        Ok(match pat.form {
            Form::Any => tests
                .into_iter()
                .collect::<Option<Vec<_>>>()
                .and_then(|tests| tests.into_iter().reduce(|a, b| logical(false, &a, &b))),
            _ => own
                .into_iter()
                .chain(tests.into_iter().flatten())
                .reduce(|a, b| logical(true, &a, &b)),
        })
    }

    /// What each part of `pat` is matched against.
    fn parts(&mut self, pat: &Pat, whole: &Code) -> Flow<Vec<Code>> {
        let count = pat.parts.len();
        Ok(match pat.form {
            Form::Deref => vec![whole.referent(&pat.parts[0].ty)],
            Form::Fields { variant } => self.program.members(&pat.ty)?[variant]
                .iter()
                .map(|name| whole.member(name))
                .collect(),
            Form::Elements { rest } => {
                let length = pat
                    .ty
                    .length()
                    .map_or_else(|| whole.member("len").text, |length| length.to_string());
                let part = |at: usize| match (
                    rest.filter(|&rest| at >= rest),
                    pat.parts[at].ty.length(),
                ) {
                    (None, _) => whole.element(&pat.ty, &at),
                    (Some(rest), _) if at > rest => {
                        whole.element(&pat.ty, &format!("{length} - {}", count - at))
                    }
                    (_, Some(taken)) => Code::variable(format!("rs::part<{taken}>({whole}, {at})")),
                    (_, None) => Code::variable(format!(
                        "rs::subslice({whole}, {at}, {length} - {})",
                        count - 1
                    )),
                };
                (0..count).map(part).collect()
            }
            _ => vec![whole.clone(); count],
        })
    }

    pub(super) fn declare_empty(&mut self, local: LocalId) -> Flow<()> {
        let (ty, name) = (self.program.ty(&self.body.locals[local].ty)?, self.declare(local));
        self.line(format!("{ty} {name};"));
        Ok(())
    }

    /// Declares the locals of a pattern that is known to match.
    pub(super) fn bind(&mut self, pat: &Pat, scrutinee: &Code) -> Flow<()> {
        self.assign(pat, scrutinee, false)
    }

    fn assign(&mut self, pat: &Pat, scrutinee: &Code, are_declared: bool) -> Flow<()> {
        match pat.form {
            Form::Bind { local, by_reference } => {
                let value =
                    if by_reference { scrutinee.address(&pat.ty) } else { scrutinee.clone() };
                let target = match are_declared {
                    true => self.name(local),
                    false => format!(
                        "{} {}",
                        self.program.ty(&self.body.locals[local].ty)?,
                        self.declare(local)
                    ),
                };
                self.line(format!("{target} = {value};"));
            }
            Form::Any if pat.bindings().is_empty() => return Ok(()),
            Form::Any => {
                pat.bindings()
                    .into_iter()
                    .filter(|_| !are_declared)
                    .try_for_each(|(local, _)| self.declare_empty(local))?;
                return self.alternatives(&pat.parts, scrutinee);
            }
            _ => {}
        }
        let parts = self.parts(pat, scrutinee)?;
        pat.parts
            .iter()
            .zip(&parts)
            .try_for_each(|(part, place)| self.assign(part, place, are_declared))
    }

    fn alternatives(&mut self, cases: &[Pat], scrutinee: &Code) -> Flow<()> {
        let Some((case, others)) = cases.split_first() else { return Ok(()) };
        let Some(test) = self.test(case, scrutinee)?.filter(|_| !others.is_empty()) else {
            return self.assign(case, scrutinee, true);
        };
        let then = self.nested(|writer| writer.assign(case, scrutinee, true))?;
        let otherwise = self.nested(|writer| writer.alternatives(others, scrutinee))?;
        self.if_else(&test, then, otherwise);
        Ok(())
    }
}
