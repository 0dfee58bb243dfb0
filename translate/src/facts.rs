//! What a kernel reads and costs, for the planner. The walk also refuses what no GPU can run.

use std::collections::HashMap;

use kernsmith_syntax::{Analysis, Cost};
use proc_macro2::Span;

use crate::context::Context;
use crate::error::{Result, unsupported};
use crate::lanes::closure_instance;
use crate::source::Origin;
use crate::tree::{BinOp, Expr, Instance, Op};
use crate::ty::Ty;

/// More operations than these are not unrolled hundreds of times, and not at all.
const MAX_CHEAP_WEIGHT: u64 = 100;
const MAX_LIGHT_WEIGHT: u64 = 300;
/// The same for a body with windows. Its copies share their loads, and it has only one schedule.
pub(crate) const MAX_LIGHT_STENCIL_WEIGHT: u64 = 1000;
/// The weight of a math function or a division.
const COSTLY_WEIGHT: u64 = 10;
/// A loop of so many turns, known beforehand, is unrolled.
pub(crate) const MAX_UNROLLED_TURNS: u64 = 16;
/// Calls that nest deeper are taken for a recursion through ever larger types.
const MAX_CALL_DEPTH: usize = 200;
/// The most bytes of a local array. A GPU's thread has 512 KiB in all, and the host's little more.
const MAX_LOCAL_BYTES: usize = 64 << 10;

/// Those of a function, with all that it calls.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// Its operations, with loops unrolled.
    pub(crate) weight: u64,
    pub(crate) has_loop: bool,
    /// It folds or scans a lane, with the other threads of a team.
    pub(crate) has_team: bool,
    pub(crate) is_costly: bool,
    /// It changes what a reference refers to.
    pub(crate) writes: bool,
    /// It updates a `Scatter`, or skips a check.
    can_do_harm: bool,
    reads_position: bool,
    reads_coordinates: bool,
}

impl Facts {
    pub(crate) fn add(&mut self, other: Self) {
        self.weight = self.weight.saturating_add(other.weight);
        self.has_loop |= other.has_loop;
        self.has_team |= other.has_team;
        self.is_costly |= other.is_costly;
        self.writes |= other.writes;
        self.can_do_harm |= other.can_do_harm;
        self.reads_position |= other.reads_position;
        self.reads_coordinates |= other.reads_coordinates;
    }

    /// Whether it may go on after a bad index, with a zero: it is sure to end, and what it then
    /// changes is only its own element of results that nobody can read.
    pub(crate) fn can_go_on(self) -> bool {
        !self.has_loop && !self.can_do_harm
    }

    /// Those of a body with one fold, whose code alone runs for each element. A loop or a long
    /// epilogue still costs its copies.
    pub(crate) fn repeating_only(self, fold: Self) -> Self {
        let is_long = self.weight > MAX_LIGHT_WEIGHT;
        Self {
            weight: if is_long { self.weight } else { fold.weight },
            is_costly: fold.is_costly,
            ..self
        }
    }

    /// Adds them to what is known of the kernel's other variants.
    pub(crate) fn enter(self, analysis: &mut Analysis, has_windows: bool) {
        let most = if has_windows { MAX_LIGHT_STENCIL_WEIGHT } else { MAX_LIGHT_WEIGHT };
        analysis.cost = analysis.cost.max(if self.weight > most {
            Cost::Heavy
        } else if self.has_loop {
            Cost::Looping
        } else if self.is_costly || self.weight > MAX_CHEAP_WEIGHT {
            Cost::Light
        } else {
            Cost::Cheap
        });
        analysis.reads_position |= self.reads_position || self.reads_coordinates;
        analysis.reads_coordinates |= self.reads_coordinates;
    }
}

/// The facts of the functions that have been reached. `None` is one whose walk has not ended.
pub(crate) struct Survey<'a> {
    cx: &'a Context,
    found: HashMap<Instance, Option<Facts>>,
    updates: Vec<Instance>,
    depth: usize,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(cx: &'a Context) -> Self {
        Self { cx, found: HashMap::new(), updates: Vec::new(), depth: 0 }
    }

    pub(crate) fn function(&mut self, instance: &Instance) -> Result<Facts> {
        if let Some(Some(facts)) = self.found.get(instance) {
            return Ok(*facts);
        }
        let def = instance.def;
        if self.cx.is_intrinsic(def) {
            let has = |name| def.attribute(name).is_some();
            let is_costly = !has("cheap");
            self.updates.extend(has("atomic").then(|| instance.clone()));
            let mut facts = Facts {
                weight: if is_costly { COSTLY_WEIGHT } else { 1 },
                has_loop: false,
                has_team: has("team"),
                is_costly,
                writes: has("atomic"),
                can_do_harm: has("atomic"),
                reads_position: has("position"),
                reads_coordinates: has("coordinates"),
            };
            for closure in instance.args.iter().filter(|_| has("team")).filter_map(closure_instance)
            {
                facts.add(self.function(&closure)?);
            }
            return Ok(facts);
        }
        if let Origin::Dependency { checked } = &def.scope.krate.origin
            && def.has_own_macro()
            && !checked.contains(&self.cx.fingerprint(def)?)
        {
            return unsupported(
                def.span,
                "its source is not what its crate was compiled from: build again, or `cargo clean` that crate",
            );
        }
        self.found.insert(instance.clone(), None);
        self.depth += 1;
        let body = self.cx.instance(instance)?;
        let mut facts = self.expr(&body.value)?;
        facts.writes |= body.captures.iter().any(|capture| body.locals[capture.local].is_mutable);
        self.depth -= 1;
        self.found.insert(instance.clone(), Some(facts));
        Ok(facts)
    }

    /// The names of the atomic intrinsics that have been reached for cells of type `ty`.
    pub(crate) fn updates_of(&self, ty: &Ty) -> impl Iterator<Item = &str> {
        self.updates.iter().filter(move |it| it.args[0] == *ty).map(|it| it.def.name.as_str())
    }

    pub(crate) fn expr(&mut self, expr: &Expr) -> Result<Facts> {
        let mut facts = Facts::default();
        for operand in &expr.operands {
            facts.add(self.expr(operand)?);
        }
        let own = match &expr.op {
            Op::Call(callee) => {
                if matches!(self.found.get(callee), Some(None)) || self.depth > MAX_CALL_DEPTH {
                    return recursion(callee, expr.span);
                }
                let found = self.function(callee);
                facts.can_do_harm |=
                    callee.def.is_library() && callee.def.name.contains("unchecked");
                facts.add(self.cx.seen_from_kernel(callee.def, expr.span, found)?);
                0
            }
            Op::Count { .. } | Op::Loop(_) => {
                facts.has_loop |= turns(expr).is_none();
                facts.weight = facts.weight.saturating_mul(turns(expr).unwrap_or(1));
                0
            }
            Op::Repeat if self.bytes(&expr.ty)? > MAX_LOCAL_BYTES => {
                return unsupported(
                    expr.span,
                    format!(
                        "a kernel's array may have {MAX_LOCAL_BYTES} bytes, and this has more: pass it as a slice"
                    ),
                );
            }
            Op::Binary(BinOp::Div | BinOp::Rem) | Op::Update(BinOp::Div | BinOp::Rem) => {
                facts.is_costly = true;
                COSTLY_WEIGHT
            }
            Op::Binary(_)
            | Op::Update(_)
            | Op::Negate
            | Op::Not
            | Op::Cast
            | Op::Index
            | Op::If
            | Op::And
            | Op::Or => 1,
            _ => 0,
        };
        facts.writes |=
            matches!(expr.op, Op::Assign | Op::Update(_)) && expr.operands[0].root().is_none();
        facts.weight = facts.weight.saturating_add(own);
        Ok(facts)
    }

    pub(crate) fn bytes(&self, ty: &Ty) -> Result<usize> {
        Ok(match (ty, ty.length()) {
            (_, Some(length)) => self.bytes(&ty.args()[0])?.saturating_mul(length),
            (Ty::Float(bits), _) => *bits as usize / 8,
            (Ty::Apply(..), _) if ty.referent().is_none() => {
                let fields = self.cx.variants(ty)?.concat();
                fields.iter().try_fold(0, |sum, field| {
                    self.bytes(field).map(|bytes| bytes.saturating_add(sum))
                })?
            }
            _ => ty.as_int().map_or(8, |int| int.bits.div_ceil(8) as usize),
        })
    }
}

pub(crate) fn recursion<T>(callee: &Instance, call: Span) -> Result<T> {
    unsupported(
        call,
        format!(
            "this call of `{}` is recursive, which a kernel cannot be: write it as a loop",
            callee.def.name
        ),
    )
}

/// The number of turns of a loop that is to be unrolled.
pub(crate) fn turns(expr: &Expr) -> Option<u64> {
    let (Op::Count { counter, is_inclusive, .. }, [start, end, _]) = (&expr.op, &expr.operands[..])
    else {
        return None;
    };
    let int = counter.ty.as_int()?;
    let turns = int
        .extend(end.bits()?)
        .wrapping_sub(int.extend(start.bits()?))
        .checked_add(u128::from(*is_inclusive))?;
    u64::try_from(turns).ok().filter(|&turns| turns <= MAX_UNROLLED_TURNS)
}
