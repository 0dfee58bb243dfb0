//! What a function does with lanes. The walk also refuses what a lane cannot hold.

use std::collections::HashMap;

use crate::context::Context;
use crate::declared::Site;
use crate::error::{Result, unsupported};
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Ty};

use super::closure_instance;

/// Those of a function or an expression, with all that it calls.
#[derive(Clone, Default)]
pub(super) struct Uses {
    pub(super) folds: Folds,
    /// It has a loop or a jump, so what follows it is costly to reach, or may not be.
    wanders: bool,
    pub(super) reads_len: bool,
    pub(super) reads_len_early: bool,
    pub(super) reads_index: bool,
    pub(super) subscripts: bool,
    pub(super) dots: bool,
    pub(super) sums: bool,
}

/// Scans count as folds.
#[derive(Clone, Default)]
pub(super) enum Folds {
    #[default]
    None,
    /// It runs exactly once, after straight code.
    One(Box<Fold>),
    Other,
}

#[derive(Clone)]
pub(super) struct Fold {
    pub(super) intrinsic: Instance,
    pub(super) identity: Option<Expr>,
    /// The call of `dot` that it is.
    pub(super) dot: Option<Instance>,
}

impl Uses {
    pub(super) fn folds(&self) -> bool {
        !matches!(self.folds, Folds::None)
    }

    /// Adds what runs next.
    pub(super) fn then(&mut self, next: Self) {
        self.reads_len_early |= next.reads_len_early || self.reads_len && next.folds();
        if next.folds() {
            self.folds = if self.folds() || self.wanders { Folds::Other } else { next.folds };
        }
        self.wanders |= next.wanders;
        self.reads_len |= next.reads_len;
        self.reads_index |= next.reads_index;
        self.subscripts |= next.subscripts;
        self.dots |= next.dots;
        self.sums |= next.sums;
    }
}

/// It follows the survey of facts, which has refused recursion.
pub(super) struct Survey<'a> {
    cx: &'a Context,
    found: HashMap<Instance, Uses>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(cx: &'a Context) -> Self {
        Self { cx, found: HashMap::new() }
    }

    pub(super) fn function(&mut self, instance: &Instance) -> Result<Uses> {
        if let Some(uses) = self.found.get(instance) {
            return Ok(uses.clone());
        }
        let uses = match self.cx.is_intrinsic(instance.def) {
            true => self.intrinsic(instance)?,
            false => self.expr(&self.cx.instance(instance)?.value)?,
        };
        self.found.insert(instance.clone(), uses.clone());
        Ok(uses)
    }

    fn intrinsic(&mut self, instance: &Instance) -> Result<Uses> {
        let mut uses = Uses::default();
        if instance.def.attribute("team").is_none() {
            return Ok(uses);
        }
        for closure in
            instance.args[instance.args.len().min(1)..].iter().filter_map(closure_instance)
        {
            uses.then(Uses { wanders: false, ..self.function(&closure)? });
        }
        let name = instance.def.name.as_str();
        let fold = Fold { intrinsic: instance.clone(), identity: None, dot: None };
        uses.then(Uses {
            folds: if matches!(name, "fold" | "fold_ordered" | "scan") {
                Folds::One(Box::new(fold))
            } else {
                Folds::None
            },
            reads_len: name == "lane_len",
            reads_index: name == "lane_index",
            subscripts: name == "visit",
            ..Uses::default()
        });
        Ok(uses)
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Uses> {
        let is_loop = matches!(expr.op, Op::Loop(_) | Op::Count { .. });
        let branches = matches!(expr.op, Op::If | Op::Match(_) | Op::And | Op::Or | Op::Let(_));
        let mut uses = Uses { wanders: is_loop, ..Uses::default() };
        for (at, operand) in expr.operands.iter().enumerate() {
            let mut own = self.expr(operand)?;
            if branches && at > 0 && own.folds() {
                own.folds = Folds::Other;
            }
            uses.then(own);
        }
        match &expr.op {
            Op::Call(callee) => uses.then(self.call(callee, expr)?),
            Op::Return | Op::Break(_) | Op::Continue(_) => uses.wanders = true,
            Op::Assign if self.holds_prefixes(&expr.operands[0].ty)? => {
                let message = "the next `scan` in the same place would overwrite this one: bind it with `let`";
                return unsupported(expr.span, message);
            }
            _ => {}
        }
        Ok(uses)
    }

    fn call(&mut self, callee: &Instance, call: &Expr) -> Result<Uses> {
        let found = self.function(callee);
        let mut uses = self.cx.seen_from_kernel(callee.def, call.span, found)?;
        if callee.closure.is_some() || !self.cx.is_lane_method(callee.def) {
            return Ok(uses);
        }
        let name = callee.def.name.as_str();
        if let ("map" | "reduce" | "reduce_ordered" | "scan", Some(function)) =
            (name, call.operands.last())
        {
            self.check_function(function, name == "map")?;
        }
        uses.dots |= name == "dot";
        uses.sums |= name == "sum";
        match (&mut uses.folds, name) {
            (Folds::One(fold), "reduce" | "reduce_ordered") => {
                fold.identity = Some(call.operands[1].clone())
            }
            (Folds::One(fold), "dot") => fold.dot = Some(callee.clone()),
            _ => {}
        }
        if name == "map" && self.holds_reference(&call.ty.args()[0], false)? {
            return unsupported(
                call.span,
                "a lane's elements are values: copy what this refers to, with `*`",
            );
        }
        Ok(uses)
    }

    /// `function` is run for each element, by one thread. If it `is_kept`, that happens later.
    fn check_function(&mut self, function: &Expr, is_kept: bool) -> Result<()> {
        let (cx, span) = (self.cx, function.span);
        let mut ty = &function.ty;
        while let Some(inner) = ty.referent() {
            ty = inner;
        }
        let code = match ty.head() {
            Some(Head::Function(def)) => {
                let site = Site { needs_marks: false, ..Site::of(cx, def) };
                Some(cx.implementation(site, &Instance::new(def, ty.args().to_vec()), span)?)
            }
            _ => closure_instance(ty),
        };
        if let Some(code) = code {
            crate::facts::Survey::new(cx).function(&code)?;
            if self.function(&code)?.folds() {
                let message = "this runs for each element, so it cannot fold or scan a lane: do that before, and use the result here";
                return unsupported(span, message);
            }
        }
        if is_kept && self.holds_reference(&function.ty, true)? {
            return unsupported(
                span,
                "a lane keeps this for later, so it cannot borrow: give it a copy of what it refers to",
            );
        }
        Ok(())
    }

    /// With `allows_slices`, a closure may hold one.
    fn holds_reference(&self, ty: &Ty, allows_slices: bool) -> Result<bool> {
        let is_refused = |owner: &Ty, part: &Ty| {
            let is_captured = allows_slices && matches!(owner.head(), Some(Head::Closure(..)));
            part.referent().is_some_and(|inner| !(is_captured && inner.head() == Some(Head::Slice)))
        };
        Ok(ty.referent().is_some() || self.cx.holds(ty, &is_refused)?)
    }

    fn holds_prefixes(&self, ty: &Ty) -> Result<bool> {
        self.cx.holds(ty, &|_, part| part.is_library("Prefixes"))
    }
}
