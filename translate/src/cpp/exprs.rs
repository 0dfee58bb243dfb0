//! Values, places and calls.

use std::fmt::{self, Display};

use super::function::{Flow, Stop, Writer};
use super::statements::Destination;
use super::types::is_unsized;
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Ty};
use crate::value::{Place, Value};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Loose,
    Conjunction,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// A C++ expression that has no effect.
#[derive(Clone)]
pub(super) struct Code {
    pub(super) text: String,
    pub(super) binding: Binding,
    /// No later statement can change its value.
    pub(super) is_stable: bool,
}

impl Code {
    pub(super) fn stable(text: String) -> Self {
        Self {
            binding: if text.starts_with('-') { Binding::Prefix } else { Binding::Atom },
            text,
            is_stable: true,
        }
    }

    pub(super) fn variable(text: String) -> Self {
        Self { text, binding: Binding::Atom, is_stable: false }
    }

    pub(super) fn unit() -> Self {
        Self::stable("rs::Unit{}".to_owned())
    }

    /// `function(arguments)`
    pub(super) fn call(function: &str, arguments: &[Self]) -> Self {
        let list: Vec<_> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        let is_stable = arguments.iter().all(|argument| argument.is_stable);
        Self { text: format!("{function}({})", list.join(", ")), binding: Binding::Atom, is_stable }
    }

    /// Its text, in parentheses if it is looser than `binding`.
    pub(super) fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({self})") } else { self.text.clone() }
    }

    pub(super) fn prefixed(&self, operator: &str) -> Self {
        Self {
            text: format!("{operator}{}", self.within(Binding::Atom)),
            binding: Binding::Prefix,
            is_stable: self.is_stable,
        }
    }

    pub(super) fn member(&self, name: &str) -> Self {
        let text = match self.text.strip_prefix('*').filter(|_| self.binding == Binding::Prefix) {
            Some(pointer) => format!("{pointer}->{name}"),
            None => format!("{}.{name}", self.within(Binding::Atom)),
        };
        Self { text, binding: Binding::Atom, is_stable: self.is_stable }
    }

    /// What a reference to `ty` refers to. A slice is its own reference.
    pub(super) fn referent(&self, ty: &Ty) -> Self {
        Self { is_stable: false, ..if is_unsized(ty) { self.clone() } else { self.prefixed("*") } }
    }

    pub(super) fn address(&self, ty: &Ty) -> Self {
        match self.text.strip_prefix('*').filter(|_| self.binding == Binding::Prefix) {
            _ if is_unsized(ty) => self.clone(),
            Some(pointer) => Self::variable(pointer.to_owned()),
            None => Self {
                is_stable: self
                    .text
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "_.".contains(letter)),
                ..self.prefixed("&")
            },
        }
    }

    /// An element of an array or slice of type `ty`.
    pub(super) fn element(&self, ty: &Ty, index: &dyn Display) -> Self {
        let elements =
            if is_unsized(ty) { self.within(Binding::Atom) } else { self.member("at").text };
        Self {
            text: format!("{elements}[{index}]"),
            binding: Binding::Atom,
            is_stable: self.is_stable,
        }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Writer<'_, '_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Code> {
        if let Some(code) = self.noted_gather(expr)? {
            return Ok(code);
        }
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Value(value), _) => Code::stable(self.program.constant(value, &expr.ty)?),
            (Op::Literal(_), _) => Code::unit(),
            (Op::Field(at), [whole]) if !is_place(whole) => {
                self.value(whole)?.member(&self.program.members(&whole.ty)?[0][*at])
            }
            (Op::Local(_) | Op::Field(_) | Op::Index | Op::Deref, _) => self.readable(expr)?,
            (Op::Borrow, [place]) => self.borrow(place, &expr.ty)?,
            (Op::Unsize, [array]) => Code::call("rs::unsize", &[self.value(array)?]),
            (Op::Negate | Op::Not | Op::Binary(_) | Op::And | Op::Or | Op::Cast, _) => {
                self.operator(expr)?
            }
            (Op::Call(callee), _) => self.call(callee, expr)?,
            (Op::Make { variant, fields }, operands) => {
                let mut given = self.values(operands)?;
                let is_stable = given.iter().all(|field| field.is_stable);
                let mut members = match given.split_off(fields.len()).pop() {
                    Some(base) => self.program.members(&expr.ty)?[0]
                        .iter()
                        .map(|name| base.member(name).text)
                        .collect(),
                    None => vec![String::new(); fields.len()],
                };
                fields.iter().zip(given).for_each(|(&at, field)| members[at] = field.text);
                Code {
                    is_stable,
                    ..Code::stable(self.program.aggregate(&expr.ty, *variant, members)?)
                }
            }
            (Op::Repeat, [element]) => {
                Code::call(&format!("rs::repeat<{}>", expr.ty.args()[1]), &[self.value(element)?])
            }
            (Op::Block, [steps @ .., last]) => {
                steps.iter().try_for_each(|step| self.deliver(step, &Destination::Nowhere))?;
                self.value(last)?
            }
            _ if expr.ty.is_void() => {
                self.deliver(expr, &Destination::Nowhere)?;
                Code::unit()
            }
            _ => self.select(expr)?,
        })
    }

    /// Evaluates them in order: one that a later one's statements could change is saved before those.
    pub(super) fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Code>> {
        let mut codes = Vec::new();
        for expr in exprs {
            codes.push((self.value(expr)?, self.lines.len()));
        }
        let end = self.lines.len();
        for ((code, at), expr) in codes.iter_mut().zip(exprs).rev() {
            if *at < end {
                let later = self.lines.split_off(*at);
                *code = self.stable(code.clone(), &expr.ty)?;
                self.lines.extend(later);
            }
        }
        Ok(codes.into_iter().map(|(code, _)| code).collect())
    }

    pub(super) fn stable(&mut self, code: Code, ty: &Ty) -> Flow<Code> {
        if code.is_stable { Ok(code) } else { self.save(&code, ty) }
    }

    /// As [`Self::stable`], for what will be written more than once.
    pub(super) fn simple(&mut self, code: Code, ty: &Ty) -> Flow<Code> {
        if code.is_stable && !code.text.contains([' ', '[']) {
            Ok(code)
        } else {
            self.save(&code, ty)
        }
    }

    fn save(&mut self, code: &Code, ty: &Ty) -> Flow<Code> {
        let (ty, name) = (self.program.ty(ty)?, self.namer.variable("t"));
        self.line(format!("{ty} {name} = {code};"));
        Ok(Code::stable(name))
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Flow<Code> {
        self.locate(expr, false)
    }

    /// A place that is only read, so that a constant need not be copied.
    fn readable(&mut self, expr: &Expr) -> Flow<Code> {
        self.locate(expr, true)
    }

    fn locate(&mut self, expr: &Expr, is_read: bool) -> Flow<Code> {
        if let Some(value) = constant(expr).filter(|_| is_read) {
            return Ok(Code::stable(format!(
                "rs::table({})",
                self.program.table(&value, &expr.ty)?
            )));
        }
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Local(local), _) => Code {
                is_stable: !self.body.locals[*local].is_mutable,
                ..Code::variable(self.name(*local))
            },
            (Op::Field(at), [whole]) => {
                self.locate(whole, is_read)?.member(&self.program.members(&whole.ty)?[0][*at])
            }
            (Op::Deref, [pointer]) => {
                let code = self.value(pointer)?;
                if is_unsized(&expr.ty) && !is_place(pointer) {
                    self.simple(code, &pointer.ty)?
                } else {
                    code
                }
                .referent(&expr.ty)
            }
            (Op::Index, [whole, index]) => {
                let (elements, at) = (self.locate(whole, is_read)?, self.value(index)?);
                let at = self.simple(at, &index.ty)?;
                self.checked_element(expr, &elements, &at)
            }
            _ => {
                let (code, ty, name) =
                    (self.value(expr)?, self.program.ty(&expr.ty)?, self.namer.variable("t"));
                self.storage.push(format!("{ty} {name};"));
                self.line(format!("{name} = {code};"));
                Code::variable(name)
            }
        })
    }

    fn borrow(&mut self, place: &Expr, ty: &Ty) -> Flow<Code> {
        match self.promoted(place, ty)? {
            Some(value) => {
                Ok(Code::stable(self.program.constant(&Value::Pointer(Place::new(value)), ty)?))
            }
            None => Ok(self
                .locate(place, ty.head() == Some(Head::Ref) && is_place(place))?
                .address(&place.ty)),
        }
    }

    fn call(&mut self, callee: &Instance, expr: &Expr) -> Flow<Code> {
        let mut arguments = self.values(&expr.operands)?;
        let (name, has_effect, panics) = match self.program.cx.is_intrinsic(callee.def) {
            _ if self.is_checked_ahead(expr) => ("rs::element".to_owned(), false, false),
            true if callee.def.name == "discriminant" => {
                return Ok(Code::call(
                    "i64",
                    &[arguments[0].referent(&callee.args[0]).member("tag")],
                ));
            }
            true if callee.def.attribute("checks_index").is_some() => {
                self.check_index(arguments, expr.span);
                return Ok(Code::unit());
            }
            true if callee.def.attribute("team").is_some() => {
                let (name, panics) = self.team_call(callee, expr, &mut arguments)?;
                (name, true, panics)
            }
            true => {
                (self.intrinsic(callee, &expr.ty)?, callee.def.attribute("atomic").is_some(), false)
            }
            false => {
                let written = self.program.function(callee);
                let written = self.program.cx.seen_from_kernel(callee.def, expr.span, written)?;
                let name = self.with_team(&written, &mut arguments);
                arguments.extend(self.panic_arguments(&written, expr));
                (
                    name,
                    written.writes || written.panics || written.team.is_needed || expr.ty.is_void(),
                    written.panics,
                )
            }
        };
        let mut code = Code::call(&name, &arguments);
        code.is_stable &= !has_effect && expr.operands.iter().all(|operand| operand.ty.is_scalar());
        if expr.ty.is_void() {
            self.line(format!("{code};"));
            code = Code::unit();
        } else if has_effect {
            code = self.stable(code, &expr.ty)?;
        }
        if panics {
            self.line(format!("if (fault) {}", self.give_up()));
        }
        if expr.ty == Ty::Never { Err(Stop::Diverges) } else { Ok(code) }
    }

    fn intrinsic(&mut self, callee: &Instance, output: &Ty) -> Flow<String> {
        let (def, name) = (callee.def, &callee.def.name);
        Ok(match callee.args.first() {
            _ if def.attribute("by_output").is_some() => {
                format!("rs::{name}<{}>", self.program.ty(output)?)
            }
            Some(ty) if def.attribute("by_argument").is_some() => {
                format!("rs::{name}<{}>", self.program.ty(ty)?)
            }
            Some(ty) if def.attribute("atomic").is_some() => match self.program.cx.builtin(ty) {
                Some(element) => format!("rs::{name}<{}>", element.cpp_name()),
                None => format!("rs::{name}"),
            },
            _ => format!("rs::{name}"),
        })
    }
}

pub(super) fn is_place(expr: &Expr) -> bool {
    match expr.op {
        Op::Local(_) | Op::Index | Op::Deref => true,
        Op::Field(_) => is_place(&expr.operands[0]),
        _ => false,
    }
}

/// The value of a constant, or of what is made of constants.
pub(crate) fn constant(expr: &Expr) -> Option<Value> {
    match &expr.op {
        Op::Value(value) => Some(value.clone()),
        Op::Make { variant, fields } if fields.iter().copied().eq(0..expr.operands.len()) => {
            Some(Value::parts(*variant, expr.operands.iter().map(constant).collect::<Option<_>>()?))
        }
        Op::Repeat => Some(Value::parts(0, vec![constant(&expr.operands[0])?; expr.ty.length()?])),
        _ => None,
    }
}
