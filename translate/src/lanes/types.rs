//! The source that a lane's type has besides its element.

use proc_macro2::Span;

use crate::context::Context;
use crate::error::{Result, unsupported};
use crate::source::Def;
use crate::tree::{Expr, Instance, Op};
use crate::ty::{Head, Ty};

impl Ty {
    /// Whether it is the library's type of this name.
    pub(crate) fn is_library(&self, name: &str) -> bool {
        matches!(self.head(), Some(Head::Data(def)) if def.is_library() && def.name == name)
    }

    pub(crate) fn is_lane(&self) -> bool {
        self.is_library("Lane")
    }

    pub(crate) fn has_lane(&self) -> bool {
        self.find(&Self::is_lane).is_some()
    }

    /// Gives each lane in it the source that `change` makes of its own, from left to right.
    pub(crate) fn map_sources(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        self.map(&mut |part| match &part {
            Self::Apply(head, args) if part.is_lane() => {
                Self::apply(*head, [args[0].clone(), change(&args[1])])
            }
            _ => part,
        })
    }

    /// The arguments that rustc knows of.
    pub(crate) fn written_args(&self) -> &[Self] {
        if self.is_lane() { &self.args()[..1] } else { self.args() }
    }

    /// Fails if it is declared where nothing can give a lane its source.
    pub(crate) fn refuse_lanes(&self, span: Span) -> Result<()> {
        match self.find(&|part| part.is_lane() && part.args()[1] == Self::Hole) {
            None => Ok(()),
            Some(_) => unsupported(
                span,
                "a kernel has lanes only as parameters, locals and results, written as `Lane<T>`: pass this one to a function",
            ),
        }
    }
}

impl Context {
    pub(crate) fn lane_method(&self, name: &str) -> Def {
        let is_ours = |member: &Def| self.is_lane_method(*member);
        self.members_named(name).iter().copied().find(is_ours).expect("the library has this method")
    }

    pub(crate) fn is_lane_method(&self, def: Def) -> bool {
        let is_of_lanes = |parent| self.signature(parent).is_ok_and(|its| its.output.is_lane());
        def.is_library() && def.parent.is_some_and(is_of_lanes)
    }

    /// What a function returns. Its body reveals the sources of the lanes in that.
    pub(crate) fn revealed(&self, def: Def, declared: &Ty) -> Result<Ty> {
        if def.is_library() || !declared.has_lane() {
            return Ok(declared.clone());
        }
        Ok(self.infer(def)?.body.output.clone())
    }

    /// Turns a call of `join` into the lane with its source wrapped.
    pub(crate) fn lower_join(&self, expr: &mut Expr) {
        if !matches!(&expr.op, Op::Call(callee) if callee.def.is_library() && callee.def.name == "join" && expr.ty.is_lane())
        {
            return;
        }
        let lane = expr.operands.remove(0);
        let from = lane.ty.args()[1].clone();
        *expr = match lane.ty == expr.ty {
            true => lane,
            false => {
                let source = inject(lane.wrap(Op::Field(0), from), &expr.ty.args()[1]);
                Expr::make(0, vec![source], expr.ty.clone(), expr.span)
            }
        };
    }

    /// Whether a value of type `ty` has a part that passes `test`, which is also given the part's owner.
    pub(super) fn holds(&self, ty: &Ty, test: &impl Fn(&Ty, &Ty) -> bool) -> Result<bool> {
        let parts = match ty.element() {
            Some(element) => vec![element.clone()],
            None => self.variants(ty)?.concat(),
        };
        for part in &parts {
            if test(ty, part) || self.holds(part, test)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `to` is the source's own type, or a chain of `Either`s that has it.
fn inject(source: Expr, to: &Ty) -> Expr {
    let span = source.span;
    match to.args() {
        _ if source.ty == *to => source,
        [first, _] if source.ty == *first => Expr::make(0, vec![source], to.clone(), span),
        rest => Expr::make(1, vec![inject(source, &rest[1])], to.clone(), span),
    }
}

/// The code of the closure that `ty` is, or refers to.
pub(crate) fn closure_instance(ty: &Ty) -> Option<Instance> {
    match ty.head()? {
        Head::Ref | Head::Mut => closure_instance(&ty.args()[0]),
        Head::Closure(def, number) => {
            Some(Instance { def, closure: Some(number), args: ty.args()[2..].into() })
        }
        _ => None,
    }
}
