//! Unifies types, and proves that they implement traits.

use std::rc::Rc;

use proc_macro2::Span;

use crate::declared::Site;
use crate::error::{Result, mistake};
use crate::source::Def;
use crate::ty::{Args, Head, Predicate, Ty};

/// How deep `impl`s that need other `impl`s are followed in choosing between them.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Any,
    Integer,
    /// `f32` or `f64`.
    Real,
}

#[derive(Clone)]
enum Variable {
    Free(Class),
    Bound(Ty),
}

/// Why a predicate holds.
#[derive(Clone)]
pub(crate) enum Evidence {
    None,
    /// More must be inferred first.
    Ambiguous,
    Assumed(Predicate),
    Impl(Def),
    /// The language says so.
    Builtin,
}

pub(crate) struct Solver<'a> {
    pub(crate) site: Site<'a>,
    assumptions: Rc<[Predicate]>,
    variables: Vec<Variable>,
    /// Each change to a variable, with what it was, so that a trial can be undone.
    trail: Vec<(usize, Variable)>,
    pub(crate) pending: Vec<(Predicate, Span)>,
    /// All that has been required. Each adaptor of an iterator asks again of those before it.
    asked: Vec<Predicate>,
    /// Whether it sees the types behind `impl Trait`, as only what follows inference may.
    reveals: bool,
}

impl<'a> Solver<'a> {
    /// One for concrete types, which assumes nothing.
    pub(crate) fn new(site: Site<'a>) -> Self {
        Self {
            site,
            assumptions: Rc::default(),
            variables: Vec::new(),
            trail: Vec::new(),
            pending: Vec::new(),
            asked: Vec::new(),
            reveals: true,
        }
    }

    /// One that assumes the bounds of the site's owner.
    pub(crate) fn within(site: Site<'a>) -> Result<Self> {
        let assumptions = site.cx.elaborate(site.cx.predicates(site.owner)?.to_vec())?.into();
        Ok(Self { assumptions, reveals: false, ..Self::new(site) })
    }

    pub(crate) fn fresh(&mut self, class: Class) -> Ty {
        self.variables.push(Variable::Free(class));
        Ty::Var(self.variables.len() - 1)
    }

    pub(crate) fn fresh_args(&mut self, count: usize) -> Args {
        (0..count).map(|_| self.fresh(Class::Any)).collect()
    }

    /// What is known of the outermost part of `ty`.
    pub(crate) fn shallow(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Var(at) => match &self.variables[*at] {
                Variable::Bound(bound) => self.shallow(bound),
                Variable::Free(_) => ty.clone(),
            },
            _ => ty.clone(),
        }
    }

    pub(crate) fn resolve(&self, ty: &Ty) -> Ty {
        ty.map(&mut |part| match self.shallow(&part) {
            bound @ Ty::Apply(..) if matches!(part, Ty::Var(_)) => self.resolve(&bound),
            other => other,
        })
    }

    /// Whether nothing at all is known of `ty`.
    pub(crate) fn is_unknown(&self, ty: &Ty) -> bool {
        matches!(self.shallow(ty), Ty::Var(_)) && self.class(ty) == Class::Any
    }

    /// In the library, a parameter can stand for every integer type, or for `f32` and `f64`.
    pub(crate) fn class(&self, ty: &Ty) -> Class {
        match self.shallow(ty) {
            Ty::Int(_) => Class::Integer,
            Ty::Float(_) => Class::Real,
            Ty::Var(at) => {
                if let Variable::Free(class) = self.variables[at] {
                    class
                } else {
                    Class::Any
                }
            }
            ty if self.is_assumed("Integer", &ty) => Class::Integer,
            ty if self.is_assumed("Real", &ty) => Class::Real,
            _ => Class::Any,
        }
    }

    pub(crate) fn is_scalar(&self, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        ty.is_scalar() || self.class(&ty) != Class::Any || self.is_assumed("Scalar", &ty)
    }

    fn is_assumed(&self, family: &str, ty: &Ty) -> bool {
        self.site.owner.is_library()
            && self.assumptions.iter().any(|bound| bound.of.name == family && bound.args[0] == *ty)
    }

    /// Makes two types the same, or changes nothing.
    pub(crate) fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let start = self.trail.len();
        let are_same = self.unify_parts(a, b);
        if !are_same {
            self.undo(start);
        }
        are_same
    }

    pub(crate) fn unify_all(&mut self, a: &[Ty], b: &[Ty]) -> bool {
        self.unify(&Ty::apply(Head::Tuple, a.to_vec()), &Ty::apply(Head::Tuple, b.to_vec()))
    }

    fn unify_parts(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.shallow(a), self.shallow(b)) {
            (Ty::Apply(x, xs), Ty::Apply(y, ys)) => {
                x == y
                    && xs.len() == ys.len()
                    && xs.iter().zip(ys.iter()).all(|(x, y)| self.unify_parts(x, y))
            }
            (a, b) => a == b || self.bind(&a, &b) || self.bind(&b, &a),
        }
    }

    fn bind(&mut self, variable: &Ty, ty: &Ty) -> bool {
        let Ty::Var(at) = *variable else { return false };
        let class = self.class(variable);
        let fits = (class == Class::Any || class == self.class(ty))
            && self.resolve(ty).find(&|part| part == variable).is_none();
        if fits {
            self.trail.push((
                at,
                std::mem::replace(&mut self.variables[at], Variable::Bound(ty.clone())),
            ));
        }
        fits
    }

    fn undo(&mut self, start: usize) {
        for (at, old) in self.trail.drain(start..).rev() {
            self.variables[at] = old;
        }
    }

    /// Whether `trial` succeeds and what it requires may hold. All that it did is undone.
    pub(crate) fn would(&mut self, trial: impl FnOnce(&mut Self) -> bool) -> bool {
        self.would_at(0, trial)
    }

    fn would_at(&mut self, depth: usize, trial: impl FnOnce(&mut Self) -> bool) -> bool {
        let (start, variables, outer) =
            (self.trail.len(), self.variables.len(), std::mem::take(&mut self.pending));
        let (asked, needs_marks) =
            (self.asked.len(), std::mem::replace(&mut self.site.needs_marks, false));
        let succeeds = depth < MAX_DEPTH && trial(self) && self.progress_at(depth + 1).is_ok();
        self.undo(start);
        self.variables.truncate(variables);
        self.asked.truncate(asked);
        (self.pending, self.site.needs_marks) = (outer, needs_marks);
        succeeds
    }

    /// Puts a variable for each hole and each associated type.
    pub(crate) fn normalize(&mut self, ty: &Ty, span: Span) -> Ty {
        ty.map(&mut |part| match part {
            Ty::Hole => self.fresh(Class::Any),
            Ty::Apply(Head::Opaque(def), ref args) if self.reveals => {
                // If its body is at fault, the call of it says so.
                match self.site.cx.refuse_recursion(def).and_then(|()| self.site.cx.infer(def)) {
                    Ok(its) => self.normalize(&its.body.output.substitute(args), span),
                    Err(_) => part,
                }
            }
            Ty::Apply(Head::Associated(member), args) => {
                let args: Args = args.iter().map(|arg| self.resolve(arg)).collect();
                let mut earlier = self
                    .asked
                    .iter()
                    .filter(|asked| asked.args == args)
                    .filter_map(|asked| asked.equals.clone());
                earlier.find(|(its, _)| *its == member).map(|(_, ty)| ty).unwrap_or_else(|| {
                    let variable = self.fresh(Class::Any);
                    let of = member.parent.unwrap_or(member);
                    self.ask(
                        Predicate { of, args, equals: Some((member, variable.clone())) },
                        span,
                    );
                    variable
                })
            }
            other => other,
        })
    }

    /// The type that the owner's body must have, if it is declared to give `declared`.
    pub(crate) fn result(&mut self, declared: &Ty, span: Span) -> Result<Ty> {
        let Some(Head::Opaque(def)) = declared.head() else {
            return Ok(self.normalize(declared, span));
        };
        let hidden = self.fresh(Class::Any);
        for bound in self.site.cx.implied(def)?.iter() {
            let bound = bound.map(|ty| if ty == declared { &hidden } else { ty }.clone());
            self.require(&bound, span);
        }
        Ok(hidden)
    }

    pub(crate) fn require(&mut self, predicate: &Predicate, span: Span) {
        let predicate = predicate.map(|ty| self.normalize(ty, span));
        self.ask(predicate.map(|ty| self.resolve(ty)), span);
    }

    fn ask(&mut self, predicate: Predicate, span: Span) {
        if !self.asked.contains(&predicate) {
            self.asked.push(predicate.clone());
            self.pending.push((predicate, span));
        }
    }

    /// Requires the bounds of `def`.
    pub(crate) fn require_bounds(&mut self, def: Def, args: &[Ty], span: Span) -> Result<()> {
        let cx = self.site.cx;
        cx.seen_at(def, span, cx.predicates(def))?
            .iter()
            .for_each(|bound| self.require(&bound.substitute(args), span));
        Ok(())
    }

    /// Proves what can be proved by now.
    pub(crate) fn progress(&mut self) -> Result<()> {
        self.progress_at(0)
    }

    fn progress_at(&mut self, depth: usize) -> Result<()> {
        for _ in 0..MAX_DEPTH * MAX_DEPTH {
            let mut is_stuck = true;
            for (predicate, span) in std::mem::take(&mut self.pending) {
                match self.select_at(&predicate, depth) {
                    Evidence::Ambiguous => self.pending.push((predicate, span)),
                    evidence => {
                        self.confirm(&predicate, &evidence, span)?;
                        is_stuck = false;
                    }
                }
            }
            if is_stuck {
                break;
            }
        }
        Ok(())
    }

    /// Gives literals whose type is still open `i32` or `f64`.
    pub(crate) fn fall_back(&mut self) {
        for variable in &mut self.variables {
            match variable {
                Variable::Free(Class::Integer) => *variable = Variable::Bound(Ty::I32),
                Variable::Free(Class::Real) => *variable = Variable::Bound(Ty::Float(64)),
                _ => {}
            }
        }
    }

    /// What is assumed of `ty`, if it is a parameter, an associated type of one, or an `impl Trait`.
    pub(crate) fn assumed(&self, ty: &Ty) -> Vec<Predicate> {
        let (cx, mut found) = (self.site.cx, self.assumptions.to_vec());
        if let Ty::Apply(Head::Associated(member) | Head::Opaque(member), args) = self.shallow(ty) {
            let own = cx
                .implied(member)
                .unwrap_or_default()
                .iter()
                .map(|bound| bound.substitute(&args))
                .collect();
            found.extend(cx.elaborate(own).unwrap_or_default());
        }
        found
    }

    pub(crate) fn select(&mut self, goal: &Predicate) -> Evidence {
        self.select_at(goal, 0)
    }

    fn select_at(&mut self, goal: &Predicate, depth: usize) -> Evidence {
        // Only the library makes lanes, and each of its sources gives the lane's elements.
        if goal.of.name == "Source" && goal.of.is_library() && !self.site.owner.is_library() {
            return Evidence::Builtin;
        }
        if self.is_unknown(&goal.args[0]) {
            return Evidence::Ambiguous;
        }
        let bare = Predicate { equals: None, ..goal.clone() };
        let about = |bound: &Predicate| bound.equals.as_ref().map(|(member, _)| *member);
        let mut assumed = self.assumed(&goal.args[0]);
        assumed.retain(|bound| bound.of == goal.of);
        let tiers = [about(goal), None].map(|wanted| {
            assumed
                .iter()
                .filter(|bound| about(bound) == wanted)
                .cloned()
                .map(Evidence::Assumed)
                .collect::<Vec<_>>()
        });
        let span = self.site.owner.span;
        for tier in tiers.into_iter().map(Some).chain([None]) {
            let mut candidates = match tier {
                Some(assumed) => assumed,
                None if goal.of.attribute("builtin").is_some() => return self.builtin(goal),
                None => self.site.cx.impls_of(goal.of).into_iter().map(Evidence::Impl).collect(),
            };
            candidates.retain(|candidate| match candidate {
                Evidence::Impl(def) => {
                    self.would_at(depth, |solver| solver.match_header(goal, *def).is_some())
                }
                _ => self.would_at(depth, |solver| solver.confirm(&bare, candidate, span).is_ok()),
            });
            // `impl`s for references would be tried on an unknown type without end.
            if candidates.len() > 1
                && (depth == 0 || !goal.args.iter().any(|arg| self.is_unknown(arg)))
            {
                candidates.retain(|candidate| {
                    self.would_at(depth, |solver| solver.confirm(&bare, candidate, span).is_ok())
                });
            }
            match candidates.len() {
                0 => {}
                1 => return candidates.remove(0),
                _ => return Evidence::Ambiguous,
            }
        }
        Evidence::None
    }

    /// The arguments with which the `impl`'s header is `goal`.
    fn match_header(&mut self, goal: &Predicate, def: Def) -> Option<Args> {
        let (cx, mine) = (self.site.cx, self.shallow(&goal.args[0]));
        let header = cx.header(def).ok()?;
        let theirs = header.implements.as_ref()?;
        if theirs.args[0].head().is_some_and(|head| Some(head) != mine.head()) {
            return None;
        }
        let args = self.fresh_args(cx.generics(def).ok()?.params.len());
        self.unify_all(&goal.args, &theirs.substitute(&args).args).then_some(args)
    }

    fn builtin(&mut self, goal: &Predicate) -> Evidence {
        let (ty, class) = (self.shallow(&goal.args[0]), self.class(&goal.args[0]));
        let holds = match (goal.of.name.as_str(), &ty) {
            ("Signed" | "Unsigned", Ty::Var(_)) if class == Class::Integer => {
                return Evidence::Ambiguous;
            }
            (sign @ ("Signed" | "Unsigned"), _) => {
                matches!(ty, Ty::Int(int) if int.is_signed == (sign == "Signed"))
            }
            ("Integer", _) => class == Class::Integer,
            ("Real", _) => class == Class::Real,
            ("Arithmetic", _) => class != Class::Any,
            ("Bits", _) => class == Class::Integer || ty == Ty::Bool,
            ("Scalar", _) => self.is_scalar(&ty),
            ("Compound", _) => !self.is_scalar(&ty),
            // rustc sees to the others, and to what is called having the right type.
            _ => true,
        };
        if holds { Evidence::Builtin } else { Evidence::None }
    }

    /// Draws the consequences of `evidence` for `goal`. For an `impl`, returns its arguments.
    pub(crate) fn confirm(
        &mut self,
        goal: &Predicate,
        evidence: &Evidence,
        span: Span,
    ) -> Result<Args> {
        let cx = self.site.cx;
        let (mut args, mut associated) = (Args::default(), None);
        let holds = match evidence {
            Evidence::None | Evidence::Ambiguous => false,
            Evidence::Assumed(bound) => {
                // What is assumed of an associated type is about that type itself.
                let theirs: Vec<_> = (bound.args.iter().enumerate())
                    .map(|(at, ty)| if at == 0 { ty.clone() } else { self.normalize(ty, span) })
                    .collect();
                associated = match (&goal.equals, &bound.equals) {
                    (None, _) => None,
                    (_, Some((_, ty))) => Some(self.normalize(ty, span)),
                    (Some((member, _)), None) => {
                        Some(Ty::Apply(Head::Associated(*member), goal.args.clone()))
                    }
                };
                self.unify_all(&goal.args, &theirs)
            }
            Evidence::Impl(def) => {
                args = self.match_header(goal, *def).unwrap_or_default();
                self.site.require_mark(*def, span)?;
                self.require_bounds(*def, &args, span)?;
                if let Some(member) =
                    goal.equals.as_ref().and_then(|(member, _)| cx.member(*def, &member.name))
                {
                    let ty =
                        cx.seen_at(member, span, cx.signature(member))?.output.substitute(&args);
                    associated = Some(self.normalize(&ty, span));
                }
                true
            }
            Evidence::Builtin if goal.of.name == "FnOnce" => {
                match self.callable(&goal.args[0], span)? {
                    Some((inputs, output)) => {
                        associated = Some(output);
                        self.unify(&goal.args[1], &Ty::apply(Head::Tuple, inputs))
                    }
                    None => false,
                }
            }
            Evidence::Builtin => true,
        };
        if holds
            && goal
                .equals
                .iter()
                .zip(&associated)
                .all(|((_, wanted), found)| self.unify(wanted, found))
        {
            return Ok(args);
        }
        let Predicate { of, args, .. } = goal.map(|ty| self.resolve(ty));
        let with = args.get(1).map(|other| format!(" with `{other}`")).unwrap_or_default();
        mistake(
            span,
            format!(
                "in a kernel, `{}` does not implement `{}`{with}: convert it, or write the operation out",
                args[0], of.name
            ),
        )
    }

    /// The inputs and output of what can be called.
    pub(crate) fn callable(&mut self, ty: &Ty, span: Span) -> Result<Option<(Vec<Ty>, Ty)>> {
        let (cx, ty) = (self.site.cx, self.shallow(ty));
        let (inputs, output) = match (ty.head(), ty.args()) {
            (Some(Head::Ref | Head::Mut), [inner]) => return self.callable(inner, span),
            (Some(Head::Closure(..)), [inputs, output, ..]) => {
                return Ok(Some((inputs.args().to_vec(), output.clone())));
            }
            (Some(Head::Function(def)), _) => {
                let signature = cx.seen_at(def, span, cx.signature(def))?;
                let output = cx.seen_at(def, span, cx.revealed(def, &signature.output))?;
                (signature.inputs.clone(), output)
            }
            (Some(Head::Constructor(def, variant)), _) => {
                let fields = cx.data(def)?.variants[variant]
                    .fields
                    .iter()
                    .map(|field| field.ty.clone())
                    .collect();
                (fields, Ty::Apply(Head::Data(def), cx.generics(def)?.identity()))
            }
            _ => {
                let mut bounds = self
                    .assumed(&ty)
                    .into_iter()
                    .filter(|bound| bound.of.name == "FnOnce" && bound.args[0] == ty);
                let found = bounds.find_map(|bound| Some((bound.args[1].clone(), bound.equals?.1)));
                return Ok(found.map(|(inputs, output)| {
                    (self.normalize(&inputs, span).args().to_vec(), self.normalize(&output, span))
                }));
            }
        };
        let mut normal = |declared: &Ty| self.normalize(&declared.substitute(ty.args()), span);
        Ok(Some((inputs.iter().map(&mut normal).collect(), normal(&output))))
    }
}
