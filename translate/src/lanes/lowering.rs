//! Chooses the kind of kernel that runs a body with lanes.

use kernsmith_abi::call::MAX_RANK;
use kernsmith_syntax::{FoldKind, ParamKind, Product, RustKernel};

use super::survey::{Fold, Folds, Survey, Uses};
use crate::context::Context;
use crate::error::Result;
use crate::facts;
use crate::tree::{BinOp, Body, Expr, Instance, LocalId, Op};
use crate::ty::{Head, Ty};

/// A larger argument does not fit the slot from which `post` reads it.
const MAX_PER_RESULT_BYTES: usize = 2 * size_of::<[i64; MAX_RANK]>();

#[derive(Default)]
pub(crate) struct Lowering {
    /// `None` for the schedules for lanes.
    pub(crate) single: Option<SingleFold>,
    pub(crate) subscripts: bool,
    pub(crate) reads_index: bool,
    /// For each variant of a single fold, its intrinsic and its identity.
    pub(crate) folds: Vec<(Instance, Option<Expr>)>,
    dots: bool,
    sums: bool,
}

impl Lowering {
    /// Whether the tensor cores can run it, or what is in their way.
    pub(crate) fn product(&self, kernel: &RustKernel) -> Product {
        if kernel.is_segmented || lane_count(kernel) < 2 || !(self.dots || self.sums) {
            return Product::Other;
        }
        Product::NearMiss(match &self.single {
            Some(single) if single.is_dot && kernel.is_strict => {
                "they do not round each operation, as `strict` asks"
            }
            Some(single) if single.is_dot => return Product::dot(kernel.tf32.is_some()),
            Some(_) => "the fold is not `dot` of the only two lanes, just as they are passed",
            None if self.dots => "`dot` is not the only fold, or follows a branch or a loop",
            None => return Product::Other,
        })
    }
}

fn lane_count(kernel: &RustKernel) -> usize {
    kernel.params.iter().filter(|param| param.kind == ParamKind::Lane).count()
}

/// A body that is a reduction, a scan or a segmented reduction.
#[derive(Clone, PartialEq)]
pub(crate) struct SingleFold {
    pub(crate) kind: FoldKind,
    pub(crate) is_ordered: bool,
    /// It is `dot` of the only two lane parameters, so `map` need not run the body.
    pub(crate) is_dot: bool,
    /// For each parameter, whether its value matters before the fold ends, and afterwards.
    pub(crate) needs: Vec<Need>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Need {
    pub(crate) in_map: bool,
    pub(crate) in_post: bool,
}

impl Context {
    pub(crate) fn lowering(&self, kernel: &RustKernel, instances: &[Instance]) -> Result<Lowering> {
        let mut lowering = Lowering::default();
        let (mut survey, mut singles) = (Survey::new(self), Vec::new());
        for instance in instances {
            facts::Survey::new(self).function(instance)?;
            let mut uses = survey.function(instance)?;
            for lane in self.returned_lanes(kernel, instance)? {
                facts::Survey::new(self).function(&lane)?;
                uses.then(survey.function(&lane)?);
            }
            lowering.subscripts |= uses.subscripts;
            lowering.reads_index |= uses.reads_index;
            lowering.dots |= uses.dots;
            lowering.sums |= uses.sums;
            singles.push(match &uses.folds {
                Folds::One(fold) if !uses.subscripts => {
                    lowering.folds.push((fold.intrinsic.clone(), fold.identity.clone()));
                    self.single_fold(kernel, &*self.instance(instance)?, fold, &uses, &mut survey)?
                }
                _ => None,
            });
        }
        if singles.iter().all(|single| *single == singles[0]) {
            lowering.single = singles.swap_remove(0);
        }
        Ok(lowering)
    }

    fn single_fold<'a>(
        &'a self,
        kernel: &RustKernel,
        body: &Body,
        fold: &Fold,
        uses: &Uses,
        survey: &mut Survey<'a>,
    ) -> Result<Option<SingleFold>> {
        let params = body
            .params
            .iter()
            .map(|param| param.bindings().into_iter().map(|(local, _)| local).collect());
        let mut needs = Needs {
            cx: self,
            survey,
            params: params.collect(),
            needs: vec![Need::default(); body.params.len()],
        };
        needs.around_fold(&body.value)?;
        let mut needs = needs.needs;

        let name = fold.intrinsic.def.name.as_str();
        let kind = match (name, kernel.is_segmented) {
            ("scan", true) => return Ok(None),
            ("scan", false) => FoldKind::Scan,
            (_, true) => FoldKind::Segmented,
            (_, false) => FoldKind::Reduction,
        };
        let is_dot = kind == FoldKind::Reduction
            && lane_count(kernel) == 2
            && fold.dot.as_ref().is_some_and(|dot| {
                dot.args[1] != dot.args[2]
                    && dot.args[1..].iter().all(|source| source.is_library("LaneInput"))
            });
        if is_dot {
            needs.fill(Needs::LATE);
        }
        // The operator and the identity are given nothing but accumulators.
        let is_state =
            |_: &Ty, part: &Ty| !matches!(part.head(), Some(Head::Closure(..) | Head::Function(_)));
        let mut fits = !self.holds(&fold.intrinsic.args[2], &is_state)?
            && !self
                .holds(&Ty::apply(Head::Tuple, [fold.intrinsic.args[0].clone()]), &|_, part| {
                    part.referent().is_some()
                })?
            && fold.identity.as_ref().is_none_or(is_constant)
            && kernel.lane_results.iter().all(|&is_lane| is_lane == (kind == FoldKind::Scan));
        fits &= match kind {
            FoldKind::Reduction => true,
            FoldKind::Segmented => !uses.reads_len_early,
            FoldKind::Scan => {
                let is_placed = |_: &Ty, part: &Ty| {
                    part.is_library("LaneInput") || part.is_library("Enumerated")
                };
                !uses.reads_len && !self.holds(&body.output, &is_placed)?
            }
        };
        for (at, need) in needs.iter_mut().enumerate() {
            let is_early = need.in_map && kind != FoldKind::Reduction;
            fits &= match kernel.params[at].kind {
                ParamKind::Element => {
                    // Even one that is never read takes part in the results' shape.
                    need.in_post |= !need.in_map;
                    let is_small = facts::Survey::new(self).bytes(&body.params[at].ty)?
                        <= MAX_PER_RESULT_BYTES;
                    (!need.in_post || is_small && kind != FoldKind::Scan)
                        && !(is_early && kind == FoldKind::Segmented)
                }
                ParamKind::Updated => !need.in_map && kind != FoldKind::Scan,
                ParamKind::Position => !is_early && kind != FoldKind::Scan,
                _ => true,
            };
        }
        Ok(fits.then_some(SingleFold {
            kind,
            is_ordered: name != "fold" || kind != FoldKind::Reduction,
            is_dot,
            needs,
        }))
    }
}

fn is_constant(expr: &Expr) -> bool {
    matches!(expr.op, Op::Value(_) | Op::Make { .. } | Op::Repeat)
        && crate::cpp::constant(expr).is_some()
}

/// `map` and `post` each run the body from its start, with zeros for the arguments that they do not need.
struct Needs<'s, 'a> {
    cx: &'a Context,
    survey: &'s mut Survey<'a>,
    /// The locals that each parameter binds.
    params: Vec<Vec<LocalId>>,
    needs: Vec<Need>,
}

impl Needs<'_, '_> {
    const LATE: Need = Need { in_map: false, in_post: true };

    /// `expr` has the fold in it.
    fn around_fold(&mut self, expr: &Expr) -> Result<()> {
        let mut folding = None;
        for (at, operand) in expr.operands.iter().enumerate() {
            folding = folding.or(self.survey.expr(operand)?.folds().then_some(at));
        }
        for (at, operand) in expr.operands.iter().enumerate() {
            match folding {
                Some(folding) if at == folding => self.around_fold(operand)?,
                // As in `bias + x.dot(w)`, where the first operand only waits for the second.
                Some(folding) if at > folding || is_harmless(operand) => {
                    self.mention(operand, Self::LATE)
                }
                _ => self.before_fold(operand),
            }
        }
        Ok(())
    }

    fn before_fold(&mut self, expr: &Expr) {
        match (&expr.op, &expr.operands[..]) {
            (Op::Call(callee), [lane, closure @ Expr { op: Op::Make { .. }, .. }])
                if callee.def == self.cx.lane_method("map") =>
            {
                self.before_fold(lane);
                self.mention(closure, Need { in_map: true, in_post: false });
            }
            (Op::Local(_), _) => self.mention(expr, Need { in_map: true, in_post: true }),
            (_, operands) => operands.iter().for_each(|operand| self.before_fold(operand)),
        }
    }

    fn mention(&mut self, expr: &Expr, how: Need) {
        expr.walk(&mut |part| {
            let Op::Local(local) = part.op else { return };
            if let Some(at) = self.params.iter().position(|locals| locals.contains(&local)) {
                self.needs[at].in_map |= how.in_map;
                self.needs[at].in_post |= how.in_post;
            }
        });
    }
}

/// Whether it only computes a value, whatever its locals hold.
fn is_harmless(expr: &Expr) -> bool {
    let is_own_harmless = match &expr.op {
        Op::Binary(BinOp::Div | BinOp::Rem) => matches!(expr.ty, Ty::Float(_)),
        Op::Call(callee) => {
            let name = callee.def.name.as_str();
            callee.def.is_library()
                && callee.closure.is_none()
                && matches!(name, "to_f32" | "cast" | "convert")
        }
        op => matches!(
            op,
            Op::Local(_) | Op::Value(_) | Op::Field(_) | Op::Cast | Op::Negate | Op::Binary(_)
        ),
    };
    is_own_harmless && expr.operands.iter().all(is_harmless)
}
