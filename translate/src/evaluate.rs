//! Works out the values of constants, by running their typed trees.

use std::cell::Cell;
use std::collections::BTreeMap;

use proc_macro2::Span;

use crate::arithmetic::{self, narrow, widen};
use crate::context::Context;
use crate::declared::Site;
use crate::error::{Error, Result, mistake, unsupported};
use crate::tree::{BinOp, Body, Expr, Form, Instance, Label, LocalId, Op, Pat};
use crate::ty::{Head, Ty};
use crate::value::{Place, Value};

/// The most operations that one constant may take, and the longest array that it may hold.
const MAX_STEPS: u32 = 20_000_000;
const MAX_LENGTH: usize = 1 << 20;
/// rustc's own limit on a constant's calls.
const MAX_CALLS: usize = 128;

enum Jump {
    Break(Label, Value),
    Continue(Label),
    Return(Value),
    Failed(Error),
}

impl From<Error> for Jump {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Flow<T> = std::result::Result<T, Jump>;

struct Frame<'a> {
    cx: &'a Context,
    locals: BTreeMap<LocalId, Place>,
    steps: &'a Cell<u32>,
    depth: usize,
}

impl Context {
    pub(crate) fn evaluate(&self, constant: &Instance) -> Result<Value> {
        self.values.get(constant, constant.def.span, || {
            run(self, &*self.instance(constant)?, Vec::new(), &Cell::new(0), 0)
        })
    }

    /// The value of an instantiated expression that uses no local but those that it declares.
    pub(crate) fn evaluate_closed(&self, expr: &Expr) -> Result<Value> {
        Frame { cx: self, locals: BTreeMap::new(), steps: &Cell::new(0), depth: 0 }.result(expr)
    }

    /// The value of an expression that stands in a type.
    pub(crate) fn evaluate_written(&self, site: Site, value: &syn::Expr, ty: &Ty) -> Result<Value> {
        let body = self.instantiate(
            Site { needs_marks: false, ..site },
            self.infer_written(site, value, ty)?,
            &[],
        )?;
        run(self, &body, Vec::new(), &Cell::new(0), 0)
    }
}

fn run(
    cx: &Context,
    body: &Body,
    arguments: Vec<Value>,
    steps: &Cell<u32>,
    depth: usize,
) -> Result<Value> {
    let mut frame = Frame { cx, locals: BTreeMap::new(), steps, depth };
    for (param, argument) in body.params.iter().zip(arguments) {
        frame.matches(param, &Place::new(argument));
    }
    frame.result(&body.value)
}

fn panicked<T>(span: Span) -> Flow<T> {
    Ok(mistake(span, "working out this constant panics")?)
}

impl Frame<'_> {
    fn result(&mut self, expr: &Expr) -> Result<Value> {
        match self.value(expr) {
            Ok(value) | Err(Jump::Return(value) | Jump::Break(_, value)) => Ok(value),
            Err(Jump::Continue(_)) => Ok(Value::unit()),
            Err(Jump::Failed(error)) => Err(error),
        }
    }

    fn place(&mut self, expr: &Expr) -> Flow<Place> {
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Local(local), _) => {
                self.locals.entry(*local).or_insert_with(|| Place::new(Value::unit())).clone()
            }
            (Op::Field(at), [whole]) => self.place(whole)?.field(*at),
            (Op::Index, [whole, index]) => {
                let (whole, at) = (self.place(whole)?, self.value(index)?.bits() as usize);
                if at >= whole.read().fields().len() {
                    return panicked(expr.span);
                }
                whole.field(at)
            }
            (Op::Deref, [pointer]) => referent(self.value(pointer)?),
            _ => Place::new(self.value(expr)?),
        })
    }

    fn holds(&mut self, condition: &Expr) -> Flow<bool> {
        Ok(self.value(condition)?.bits() != 0)
    }

    fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn value(&mut self, expr: &Expr) -> Flow<Value> {
        if self.steps.replace(self.steps.get() + 1) > MAX_STEPS || self.depth > MAX_CALLS {
            unsupported(
                expr.span,
                format!(
                    "a constant may take {MAX_STEPS} steps, and this takes more: pass it as an array"
                ),
            )?;
        }
        let scalar = |bits: Option<u128>| {
            bits.map_or_else(|| panicked(expr.span), |bits| Ok(Value::Bits(bits)))
        };
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Value(value), _) => value.clone(),
            (Op::Literal(_), _) => Value::unit(),
            (Op::Local(_) | Op::Field(_) | Op::Index | Op::Deref, _) => self.place(expr)?.read(),
            (Op::Borrow, [place]) => Value::Pointer(self.place(place)?),
            (Op::Unsize, [pointer]) => self.value(pointer)?,
            (Op::Negate, [a]) => Value::Bits(arithmetic::negate(self.value(a)?.bits(), &a.ty)),
            (Op::Not, [a]) => Value::Bits(arithmetic::not(self.value(a)?.bits(), &a.ty)),
            (Op::Binary(op), [a, b]) => scalar(arithmetic::binary(
                *op,
                self.value(a)?.bits(),
                self.value(b)?.bits(),
                &a.ty,
            ))?,
            (Op::And, [a, b]) => Value::Bits((self.holds(a)? && self.holds(b)?).into()),
            (Op::Or, [a, b]) => Value::Bits((self.holds(a)? || self.holds(b)?).into()),
            (Op::Cast, [a]) => match (self.value(a)?, a.ty.head(), expr.ty.as_int()) {
                (Value::Parts(variant, _), Some(Head::Data(def)), Some(int)) => Value::Bits(
                    int.truncate(self.cx.data(def)?.variants[variant].discriminant as u128),
                ),
                (value, ..) => Value::Bits(arithmetic::cast(value.bits(), &a.ty, &expr.ty)),
            },
            (Op::Assign | Op::Update(_), [target, source]) => {
                let (mut value, place) = (self.value(source)?, self.place(target)?);
                if let Op::Update(op) = expr.op {
                    value = scalar(arithmetic::binary(
                        op,
                        place.read().bits(),
                        value.bits(),
                        &target.ty,
                    ))?;
                }
                place.write(value);
                Value::unit()
            }
            (Op::Call(callee), arguments) => {
                let arguments = self.values(arguments)?;
                let result = match self.cx.is_intrinsic(callee.def) {
                    true => intrinsic(callee, &arguments, expr),
                    false => self.cx.instance(callee).and_then(|body| {
                        run(self.cx, &body, arguments, self.steps, self.depth + 1)
                    }),
                };
                self.cx.seen_at(callee.def, expr.span, result)?
            }
            (Op::Make { variant, fields }, operands) => {
                let mut given = self.values(operands)?;
                let base = (given.len() > fields.len()).then(|| given.pop()).flatten();
                let mut parts = base.map_or_else(
                    || vec![Value::Bits(0); fields.len()],
                    |base| base.fields().to_vec(),
                );
                fields.iter().zip(given).for_each(|(&at, value)| parts[at] = value);
                Value::parts(*variant, parts)
            }
            (Op::Repeat, [element]) => {
                match expr.ty.length().filter(|&length| length <= MAX_LENGTH) {
                    Some(length) => Value::parts(0, vec![self.value(element)?; length]),
                    None => unsupported(
                        expr.span,
                        format!("a constant may have {MAX_LENGTH} elements: pass this as an array"),
                    )?,
                }
            }
            _ => self.control(expr)?,
        })
    }

    fn control(&mut self, expr: &Expr) -> Flow<Value> {
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Block, steps) => self.values(steps)?.pop().unwrap_or_else(Value::unit),
            (Op::Let(_), []) => Value::unit(),
            (Op::Let(pat) | Op::Test(pat), [value, otherwise @ ..]) => {
                let place = self.place(value)?;
                let is_match = self.matches(pat, &place);
                self.values(if is_match { &[] } else { otherwise })?;
                Value::Bits(is_match.into())
            }
            (Op::If, [condition, then, otherwise]) => {
                let taken = if self.holds(condition)? { then } else { otherwise };
                self.value(taken)?
            }
            (Op::Match(pats), [scrutinee, arms @ ..]) => {
                let place = self.place(scrutinee)?;
                for (pat, arm) in pats.iter().zip(arms.chunks(2)) {
                    if self.matches(pat, &place) && self.holds(&arm[0])? {
                        return self.value(&arm[1]);
                    }
                }
                panicked(expr.span)?
            }
            (Op::Labeled(label), [body]) => match self.value(body) {
                Err(Jump::Break(target, value)) if target == *label => value,
                other => other?,
            },
            (Op::Loop(label), [body]) => loop {
                if let Some(value) = self.turn(*label, body)? {
                    break value;
                }
            },
            (Op::Count { label, counter, is_inclusive }, [start, end, body]) => {
                let (mut at, end) = (self.value(start)?.bits(), self.value(end)?.bits());
                let test = if *is_inclusive { BinOp::Le } else { BinOp::Lt };
                while arithmetic::binary(test, at, end, &counter.ty) == Some(1) {
                    self.matches(counter, &Place::new(Value::Bits(at)));
                    if self.turn(*label, body)?.is_some() || at == end {
                        break;
                    }
                    at = arithmetic::binary(BinOp::Add, at, 1, &counter.ty).unwrap_or(end);
                }
                Value::unit()
            }
            (Op::Break(label), [value]) => return Err(Jump::Break(*label, self.value(value)?)),
            (Op::Continue(label), _) => return Err(Jump::Continue(*label)),
            (Op::Return, [value]) => return Err(Jump::Return(self.value(value)?)),
            _ => panicked(expr.span)?,
        })
    }

    /// What `break` gives, if it ends the loop.
    fn turn(&mut self, label: Label, body: &Expr) -> Flow<Option<Value>> {
        match self.value(body) {
            Err(Jump::Break(target, value)) if target == label => Ok(Some(value)),
            Err(Jump::Continue(target)) if target == label => Ok(None),
            other => other.map(|_| None),
        }
    }

    fn matches(&mut self, pat: &Pat, place: &Place) -> bool {
        match &pat.form {
            Form::All => pat.parts.iter().all(|part| self.matches(part, place)),
            Form::Any => pat.parts.iter().any(|part| self.matches(part, place)),
            Form::Bind { local, by_reference } => {
                let value =
                    if *by_reference { Value::Pointer(place.clone()) } else { place.read() };
                self.locals.insert(*local, Place::new(value));
                pat.parts.iter().all(|part| self.matches(part, place))
            }
            Form::Compare(op, constant) => {
                constant
                    .bits()
                    .and_then(|bits| arithmetic::binary(*op, place.read().bits(), bits, &pat.ty))
                    == Some(1)
            }
            Form::Deref => self.matches(&pat.parts[0], &referent(place.read())),
            Form::Fields { variant } => {
                matches!(place.read(), Value::Parts(its, _) if its == *variant)
                    && pat
                        .parts
                        .iter()
                        .enumerate()
                        .all(|(at, part)| self.matches(part, &place.field(at)))
            }
            Form::Elements { rest } => {
                let (whole, count) = (place.read(), pat.parts.len());
                let length = whole.fields().len();
                let mut part = |(at, part): (usize, &Pat)| match rest.filter(|&rest| at >= rest) {
                    None => self.matches(part, &place.field(at)),
                    Some(rest) if at > rest => {
                        self.matches(part, &place.field(at + length - count))
                    }
                    Some(_) => self.matches(
                        part,
                        &Place::new(Value::parts(
                            0,
                            whole.fields()[at..at + length + 1 - count].to_vec(),
                        )),
                    ),
                };
                (length == count || rest.is_some() && length + 1 >= count)
                    && pat.parts.iter().enumerate().all(&mut part)
            }
        }
    }
}

fn referent(pointer: Value) -> Place {
    match pointer {
        Value::Pointer(place) => place,
        other => Place::new(other),
    }
}

/// Those that a `const fn` of std can need.
fn intrinsic(callee: &Instance, arguments: &[Value], call: &Expr) -> Result<Value> {
    let ty = call.operands.first().map_or(&call.ty, |first| &first.ty);
    let ([a, b], width) = (
        [0, 1].map(|at| arguments.get(at).map_or(0, Value::bits)),
        ty.as_int().map_or(0, |int| int.bits),
    );
    let (x, y) = (widen(a, ty), widen(b, ty));
    Ok(Value::Bits(match callee.def.name.as_str() {
        "bit_cast" => a,
        "count_ones" => a.count_ones().into(),
        "leading_zeros" => (a.leading_zeros() + width - 128).into(),
        "trailing_zeros" => a.trailing_zeros().min(width).into(),
        "reverse_bits" => a.reverse_bits() >> (128 - width),
        "bits_of" => callee.args[0]
            .as_int()
            .map_or_else(|| if callee.args[0] == Ty::Float(32) { 32 } else { 64 }, |int| int.bits)
            .into(),
        "len" => referent(arguments[0].clone()).read().fields().len() as u128,
        "abs" => narrow(x.abs(), ty),
        "min" => narrow(x.min(y), ty),
        "max" => narrow(x.max(y), ty),
        "copysign" => narrow(x.copysign(y), ty),
        "floor" => narrow(x.floor(), ty),
        "ceil" => narrow(x.ceil(), ty),
        "trunc" => narrow(x.trunc(), ty),
        "round" => narrow(x.round(), ty),
        name => {
            return unsupported(
                call.span,
                format!("`{name}` cannot be worked out in a kernel's constant: write its value"),
            );
        }
    }))
}
