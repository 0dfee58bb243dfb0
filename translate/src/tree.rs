//! The typed tree, which stands between inference and C++.
//!
//! Nothing in it is implicit: each dereference, borrow and method's callee is written out, and `for`,
//! `while` and `?` are made of loops and matches.

use std::rc::Rc;

use proc_macro2::Span;

use crate::source::Def;
use crate::ty::{Args, Ty};
use crate::value::Value;

pub(crate) type LocalId = usize;
pub(crate) type Label = usize;

/// A function, a constant's value, or a closure.
#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) params: Vec<Pat>,
    pub(crate) value: Expr,
    pub(crate) output: Ty,
    /// What a closure holds of the function around it.
    pub(crate) captures: Vec<Capture>,
    /// Those of the whole function, with its closures.
    pub(crate) locals: Rc<[Local]>,
}

#[derive(Clone)]
pub(crate) struct Local {
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) is_mutable: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Capture {
    pub(crate) local: LocalId,
    pub(crate) by_reference: bool,
}

/// A function or constant with its generic arguments, or a closure in one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) def: Def,
    pub(crate) closure: Option<usize>,
    pub(crate) args: Args,
}

impl Instance {
    pub(crate) fn new(def: Def, args: impl IntoIterator<Item = Ty>) -> Self {
        Self { def, closure: None, args: args.into_iter().collect() }
    }
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub(crate) op: Op,
    /// In the order in which they are evaluated, unless `op` says otherwise.
    pub(crate) operands: Vec<Expr>,
    pub(crate) ty: Ty,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) enum Op {
    // Instantiation turns these four into `Value`.
    /// A number's digits, or a message.
    Literal(String),
    Const(Instance),
    ConstParam(Ty),
    /// `const { operand }`
    InlineConst,

    Value(Value),
    Local(LocalId),
    Field(usize),
    Deref,
    /// Of an array or a slice, by a `usize`.
    Index,
    Borrow,
    /// Makes a reference to a slice of one to an array.
    Unsize,

    // Instantiation turns these into calls, unless their operands are scalars.
    Negate,
    Not,
    Binary(BinOp),

    And,
    Or,
    Cast,
    /// Of a place and a value, which is evaluated first.
    Assign,
    /// `+=` and its kin on scalars, in the order of `Assign`.
    Update(BinOp),
    Call(Instance),
    /// Calls what the first operand points to. Instantiation turns it into `Call`.
    Invoke,
    /// A tuple, array, struct or variant, of these fields. An operand more gives the other fields.
    Make {
        variant: usize,
        fields: Vec<usize>,
    },
    /// `[operand; length]`.
    Repeat,
    /// Instantiation turns it into `Make` of its captures.
    Closure(usize),

    /// Statements, and then its value.
    Block,
    /// Of nothing, a value, or a value and an `else`.
    Let(Pat),
    /// `let` as a condition.
    Test(Pat),
    If,
    /// Of the scrutinee, and then a guard and a value for each pattern.
    Match(Vec<Pat>),
    /// A block that `break` leaves.
    Labeled(Label),
    Loop(Label),
    /// `for` over a range of integers: of its start, its end and the body.
    Count {
        label: Label,
        counter: Pat,
        is_inclusive: bool,
    },
    Break(Label),
    Continue(Label),
    Return,
    Panic(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinOp {
    /// Each with its symbol, trait and method.
    const ALL: [(Self, &str, &str, &str); 16] = [
        (Self::Add, "+", "Add", "add"),
        (Self::Sub, "-", "Sub", "sub"),
        (Self::Mul, "*", "Mul", "mul"),
        (Self::Div, "/", "Div", "div"),
        (Self::Rem, "%", "Rem", "rem"),
        (Self::BitAnd, "&", "BitAnd", "bitand"),
        (Self::BitOr, "|", "BitOr", "bitor"),
        (Self::BitXor, "^", "BitXor", "bitxor"),
        (Self::Shl, "<<", "Shl", "shl"),
        (Self::Shr, ">>", "Shr", "shr"),
        (Self::Eq, "==", "PartialEq", "eq"),
        (Self::Ne, "!=", "PartialEq", "ne"),
        (Self::Lt, "<", "PartialOrd", "lt"),
        (Self::Le, "<=", "PartialOrd", "le"),
        (Self::Gt, ">", "PartialOrd", "gt"),
        (Self::Ge, ">=", "PartialOrd", "ge"),
    ];

    pub(crate) fn from_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == symbol).map(|row| row.0)
    }

    pub(crate) fn symbol(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The names of its trait and of that trait's method.
    pub(crate) fn method(self) -> (&'static str, &'static str) {
        (Self::ALL[self as usize].2, Self::ALL[self as usize].3)
    }

    pub(crate) fn compares(self) -> bool {
        self as usize >= Self::Eq as usize
    }

    pub(crate) fn shifts(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }
}

#[derive(Clone)]
pub(crate) struct Pat {
    pub(crate) form: Form,
    pub(crate) parts: Vec<Pat>,
    pub(crate) ty: Ty,
}

#[derive(Clone)]
pub(crate) enum Form {
    /// Matches what all its parts do. With none, it is `_`.
    All,
    /// Matches what the first of its parts to match does.
    Any,
    Bind {
        local: LocalId,
        by_reference: bool,
    },
    /// Matches a scalar for which `scalar op constant` holds.
    Compare(BinOp, Box<Expr>),
    Deref,
    /// With a part for each field of a tuple, a struct or this variant.
    Fields {
        variant: usize,
    },
    /// With a part for each element, but that the part at `rest` takes all that the others leave.
    Elements {
        rest: Option<usize>,
    },
}

impl Pat {
    pub(crate) fn new(form: Form, parts: Vec<Self>, ty: Ty) -> Self {
        Self { form, parts, ty }
    }

    pub(crate) fn wild(ty: Ty) -> Self {
        Self::new(Form::All, Vec::new(), ty)
    }

    /// Visits it and all its parts.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.parts.iter_mut().for_each(|part| part.walk_mut(visit));
    }

    /// What it compares with.
    pub(crate) fn constants(&self) -> Vec<&Expr> {
        let own =
            if let Form::Compare(_, constant) = &self.form { Some(&**constant) } else { None };
        own.into_iter().chain(self.parts.iter().flat_map(Self::constants)).collect()
    }

    /// The locals that it binds, each with whether by reference.
    pub(crate) fn bindings(&self) -> Vec<(LocalId, bool)> {
        let mut found = Vec::new();
        self.walk(&mut |pat| match pat.form {
            Form::Bind { local, by_reference } if !found.contains(&(local, by_reference)) => {
                found.push((local, by_reference))
            }
            _ => {}
        });
        found
    }
}

impl Expr {
    pub(crate) fn new(
        op: Op,
        operands: impl IntoIterator<Item = Self>,
        ty: Ty,
        span: Span,
    ) -> Self {
        Self { op, operands: operands.into_iter().collect(), ty, span }
    }

    pub(crate) fn make(variant: usize, operands: Vec<Self>, ty: Ty, span: Span) -> Self {
        Self::new(Op::Make { variant, fields: (0..operands.len()).collect() }, operands, ty, span)
    }

    pub(crate) fn unit(span: Span) -> Self {
        Self::make(0, Vec::new(), Ty::unit(), span)
    }

    pub(crate) fn scalar(bits: u128, ty: Ty, span: Span) -> Self {
        Self::new(Op::Value(Value::Bits(bits)), [], ty, span)
    }

    /// Makes it the only operand of `op`.
    pub(crate) fn wrap(self, op: Op, ty: Ty) -> Self {
        let span = self.span;
        Self::new(op, [self], ty, span)
    }

    pub(crate) fn borrow(self, is_mutable: bool) -> Self {
        let ty = self.ty.clone().reference(is_mutable);
        self.wrap(Op::Borrow, ty)
    }

    /// Makes a value of a place, as braces do: `&mut { x }` borrows a copy.
    pub(crate) fn copied(self) -> Self {
        let ty = self.ty.clone();
        match self.op {
            Op::Local(_) | Op::Field(_) | Op::Index | Op::Deref => self.wrap(Op::Block, ty),
            _ => self,
        }
    }

    /// The bits of a scalar constant.
    pub(crate) fn bits(&self) -> Option<u128> {
        match self.op {
            Op::Value(Value::Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The local in whose own storage this place is.
    pub(crate) fn root(&self) -> Option<LocalId> {
        match self.op {
            Op::Local(local) => Some(local),
            Op::Field(_) | Op::Index => self.operands[0].root(),
            _ => None,
        }
    }

    pub(crate) fn patterns(&self) -> &[Pat] {
        match &self.op {
            Op::Let(pat) | Op::Test(pat) | Op::Count { counter: pat, .. } => {
                std::slice::from_ref(pat)
            }
            Op::Match(pats) => pats,
            _ => &[],
        }
    }

    fn patterns_mut(&mut self) -> &mut [Pat] {
        match &mut self.op {
            Op::Let(pat) | Op::Test(pat) | Op::Count { counter: pat, .. } => {
                std::slice::from_mut(pat)
            }
            Op::Match(pats) => pats,
            _ => &mut [],
        }
    }

    /// Visits it and all its operands, parents first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// Visits its operands, the constants in its patterns, and then itself.
    pub(crate) fn rewrite(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        self.operands.iter_mut().for_each(|operand| operand.rewrite(visit));
        for pat in self.patterns_mut() {
            pat.walk_mut(&mut |pat| {
                if let Form::Compare(_, constant) = &mut pat.form {
                    constant.rewrite(visit);
                }
            });
        }
        visit(self);
    }
}

impl Body {
    /// Replaces every type in it.
    pub(crate) fn map_types(&mut self, change: &mut impl FnMut(&Ty) -> Ty) {
        self.output = change(&self.output);
        self.locals = self
            .locals
            .iter()
            .map(|local| Local { ty: change(&local.ty), ..local.clone() })
            .collect();
        self.params
            .iter_mut()
            .for_each(|param| param.walk_mut(&mut |pat| pat.ty = change(&pat.ty)));
        self.value.rewrite(&mut |expr| {
            expr.ty = change(&expr.ty);
            expr.patterns_mut()
                .iter_mut()
                .for_each(|pat| pat.walk_mut(&mut |pat| pat.ty = change(&pat.ty)));
            match &mut expr.op {
                Op::Const(instance) | Op::Call(instance) => {
                    instance.args = instance.args.iter().map(&mut *change).collect()
                }
                Op::ConstParam(ty) => *ty = change(ty),
                _ => {}
            }
        });
    }
}
