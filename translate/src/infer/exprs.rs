//! Hands each kind of expression to its rule, and has those of literals, casts and aggregates.

use proc_macro2::Span;
use syn::spanned::Spanned as _;
use syn::{Expr as Node, Lit, Member, RangeLimits, Stmt, UnOp};

use super::{Inference, Note};
use crate::declared::Meaning;
use crate::error::{Result, mistake, unsupported};
use crate::solve::Class;
use crate::source::{Def, ItemKind, Namespace, name_of};
use crate::tree::{BinOp, Expr, Op};
use crate::ty::{Head, Ty};

impl Inference<'_> {
    pub(super) fn dispatch(&mut self, node: &'static Node, hint: Option<&Ty>) -> Result<Expr> {
        let expr = match node {
            Node::Paren(inner) => return self.expr(&inner.expr, hint),
            Node::Path(path) => return self.path(node, path),
            Node::Field(field) => return self.field(node, field),
            Node::Index(index) => return self.index(index).map(|expr| self.placed(expr, node)),
            Node::Unary(unary) => return self.unary(unary, hint),
            Node::Binary(binary) => return self.binary(binary).map(|expr| self.placed(expr, node)),
            Node::Assign(assign) => return self.assign(assign),
            Node::Reference(to) => return self.reference(to, hint),
            Node::Closure(closure) => return self.closure(closure, hint),
            Node::Tuple(tuple) => return self.tuple(tuple, hint),
            Node::Array(array) => return self.array(array, hint),
            Node::Range(range) => return self.range(range),
            Node::Lit(literal) => self.literal(&literal.lit, hint)?,
            Node::Call(call) => self.call(call, hint)?,
            Node::MethodCall(call) => self.method_call(node, call, hint)?,
            Node::Cast(cast) => self.cast(cast)?,
            Node::Struct(literal) => self.structure(literal, hint)?,
            Node::Repeat(repeat) => {
                let hint = self.element_hint(hint)?;
                let (value, length) = (
                    self.expr(&repeat.expr, hint.as_ref())?,
                    self.site().constant(&repeat.len, &Ty::USIZE)?,
                );
                let ty = Ty::apply(
                    Head::Array,
                    [value.ty.clone(), self.solver.normalize(&length, value.span)],
                );
                value.wrap(Op::Repeat, ty)
            }
            _ => return self.control(node, hint),
        };
        self.note(node, Note::Type(expr.ty.clone()));
        Ok(expr)
    }

    /// rustc places the panic of a subscript or a division where the whole expression starts.
    fn placed(&self, expr: Expr, node: &Node) -> Expr {
        let may_panic = match expr.op {
            Op::Binary(BinOp::Div | BinOp::Rem) | Op::Update(BinOp::Div | BinOp::Rem) => {
                self.solver.class(&expr.operands[0].ty) == Class::Integer
            }
            _ => matches!(expr.op, Op::Index),
        };
        if may_panic { Expr { span: node.span(), ..expr } } else { expr }
    }

    pub(super) fn literal(&mut self, literal: &Lit, hint: Option<&Ty>) -> Result<Expr> {
        let span = literal.span();
        let (digits, class) = match literal {
            Lit::Int(number) => (number.base10_digits(), Class::Integer),
            Lit::Float(number) => (number.base10_digits(), Class::Real),
            Lit::Bool(truth) => return Ok(Expr::scalar(truth.value.into(), Ty::Bool, span)),
            Lit::Byte(byte) => return Ok(Expr::scalar(byte.value().into(), Ty::U8, span)),
            Lit::Char(character) => {
                return Ok(Expr::scalar(character.value().into(), Ty::Char, span));
            }
            Lit::Str(text) => {
                return Ok(Expr::new(
                    Op::Literal(text.value()),
                    [],
                    Ty::Str.reference(false),
                    span,
                ));
            }
            Lit::ByteStr(text) => {
                let bytes: Vec<_> = text
                    .value()
                    .into_iter()
                    .map(|byte| Expr::scalar(byte.into(), Ty::U8, span))
                    .collect();
                let ty = Ty::apply(Head::Array, [Ty::U8, Ty::Value(bytes.len() as u128)]);
                return Ok(Expr::make(0, bytes, ty, span).borrow(false));
            }
            _ => {
                return unsupported(
                    span,
                    "this kind of literal cannot be translated: use an array of bytes",
                );
            }
        };
        let expected = hint.filter(|hint| self.solver.class(hint) == class).cloned();
        let ty = Ty::primitive(literal.suffix())
            .or(expected)
            .unwrap_or_else(|| self.solver.fresh(class));
        Ok(Expr::new(Op::Literal(digits.to_owned()), [], ty, span))
    }

    fn cast(&mut self, cast: &'static syn::ExprCast) -> Result<Expr> {
        let ty = self.written_type(&cast.ty)?;
        // A literal takes the type that it is cast to, which asserting its type would prevent.
        let literal = bare_literal(&cast.expr);
        let hint = literal.map(|_| if ty == Ty::Char { Ty::U8 } else { ty.clone() });
        let value = self.expr(&cast.expr, hint.as_ref())?;
        literal.and_then(|literal| self.notes.exprs.remove(&std::ptr::from_ref(literal)));
        if ty.referent().is_some() {
            return self.coerce(value, &ty);
        }
        Ok(value.wrap(Op::Cast, ty))
    }

    fn tuple(&mut self, tuple: &'static syn::ExprTuple, hint: Option<&Ty>) -> Result<Expr> {
        let hint = hint
            .map(|hint| self.solver.shallow(hint))
            .filter(|hint| hint.head() == Some(Head::Tuple));
        let fields = tuple.elems.iter().enumerate().map(|(at, field)| {
            match hint.as_ref().and_then(|hint| hint.args().get(at)) {
                Some(ty) => self.coerced(field, ty).map(|field| (ty.clone(), field)),
                None => self.expr(field, None).map(|field| (field.ty.clone(), field)),
            }
        });
        let (types, fields): (Vec<_>, _) = fields.collect::<Result<_>>()?;
        Ok(Expr::make(0, fields, Ty::apply(Head::Tuple, types), tuple.paren_token.span.open()))
    }

    fn element_hint(&mut self, hint: Option<&Ty>) -> Result<Option<Ty>> {
        Ok(hint.map(|hint| self.known(hint)).transpose()?.and_then(|hint| hint.element().cloned()))
    }

    fn array(&mut self, array: &'static syn::ExprArray, hint: Option<&Ty>) -> Result<Expr> {
        let element = self.element_hint(hint)?.unwrap_or_else(|| self.any());
        let elements = array
            .elems
            .iter()
            .map(|node| self.coerced(node, &element))
            .collect::<Result<Vec<_>>>()?;
        let ty = Ty::apply(Head::Array, [element, Ty::Value(elements.len() as u128)]);
        Ok(Expr::make(0, elements, ty, array.bracket_token.span.open()))
    }

    fn range(&mut self, range: &'static syn::ExprRange) -> Result<Expr> {
        let (ty, span) = (self.any(), range.limits.span());
        let ends = [&range.start, &range.end].into_iter().flatten();
        let mut fields = ends.map(|end| self.coerced(end, &ty)).collect::<Result<Vec<_>>>()?;
        let name = match (&range.start, &range.end, range.limits) {
            (None, None, _) => {
                return Ok(Expr::make(0, fields, self.library_type("RangeFull", []), span));
            }
            (Some(_), None, _) => "RangeFrom",
            (None, _, RangeLimits::HalfOpen(_)) => "RangeTo",
            (None, _, RangeLimits::Closed(_)) => "RangeToInclusive",
            (_, _, RangeLimits::HalfOpen(_)) => "Range",
            (_, _, RangeLimits::Closed(_)) => {
                fields.push(Expr::scalar(0, Ty::Bool, span));
                "RangeInclusive"
            }
        };
        Ok(Expr::make(0, fields, self.library_type(name, [ty]), span))
    }

    /// The type and variant that a path names in a struct's literal or pattern.
    pub(super) fn variant(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Result<(Ty, Def, usize)> {
        let span = last_span(path);
        let (ty, variant) = match self.site().path(qself, path, namespace)? {
            Meaning::Type(ty) => (ty, 0),
            Meaning::Variant(ty, variant) => (ty, variant),
            _ => return mistake(span, "expected a struct or a variant"),
        };
        let ty = self.solver.normalize(&ty, span);
        match self.known(&ty)? {
            ty @ Ty::Apply(Head::Data(def), _) => Ok((ty, def, variant)),
            _ => mistake(span, "expected a struct or a variant"),
        }
    }

    /// The types of the fields of a variant of `ty`.
    pub(super) fn field_types(
        &mut self,
        ty: &Ty,
        def: Def,
        variant: usize,
        span: Span,
    ) -> Result<Vec<Ty>> {
        let data = self.cx.seen_at(def, span, self.cx.data(def))?;
        let fields = data.variants.get(variant).into_iter().flat_map(|variant| &variant.fields);
        Ok(fields
            .map(|field| self.solver.normalize(&field.ty.substitute(ty.args()), span))
            .collect())
    }

    pub(super) fn field_position(
        &self,
        def: Def,
        variant: usize,
        member: &Member,
    ) -> Result<usize> {
        let (name, data) =
            (member_name(member), self.cx.seen_at(def, member.span(), self.cx.data(def))?);
        let mut fields = data.variants.get(variant).into_iter().flat_map(|variant| &variant.fields);
        let is_it = |field: &crate::declared::Field| {
            field.name == name
                && (def.kind == ItemKind::Enum
                    || field.visibility.reaches(self.site().scope)
                    || self.site().owner.is_library())
        };
        fields.position(is_it).map_or_else(
            || mistake(member.span(), format!("`{}` has no field `{name}` here", def.name)),
            Ok,
        )
    }

    fn structure(&mut self, literal: &'static syn::ExprStruct, hint: Option<&Ty>) -> Result<Expr> {
        let span = last_span(&literal.path);
        let (ty, def, variant) =
            self.variant(literal.qself.as_ref(), &literal.path, Namespace::Types)?;
        self.expect(&ty, hint);
        let types = self.field_types(&ty, def, variant, span)?;
        let fields = literal
            .fields
            .iter()
            .map(|field| self.field_position(def, variant, &field.member))
            .collect::<Result<Vec<_>>>()?;
        if literal.rest.is_none() && fields.len() != types.len() {
            return mistake(span, "a field is missing");
        }
        let given =
            literal.fields.iter().zip(&fields).map(|(field, &at)| (&field.expr, &types[at]));
        let operands = given
            .chain(literal.rest.as_deref().map(|rest| (rest, &ty)))
            .map(|(node, ty)| self.coerced(node, ty));
        Ok(Expr::new(
            Op::Make { variant, fields: fields.clone() },
            operands.collect::<Result<Vec<_>>>()?,
            ty.clone(),
            span,
        ))
    }

    /// Learns what it can of `ty` from where it is going, unless a coercion may come between.
    pub(super) fn expect(&mut self, ty: &Ty, hint: Option<&Ty>) {
        if let Some(hint) = hint.filter(|hint| {
            self.solver.shallow(hint).referent().is_none() && !self.solver.is_unknown(hint)
        }) && self.solver.shallow(hint).head() != Some(Head::Slice)
        {
            self.solver.unify(ty, hint);
        }
    }
}

pub(super) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name_of(name),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

pub(super) fn last_span(path: &syn::Path) -> Span {
    path.segments.last().map_or_else(Span::call_site, |last| last.ident.span())
}

fn bare_literal(node: &Node) -> Option<&Node> {
    match node {
        Node::Lit(_) => Some(node),
        Node::Paren(inner) => bare_literal(&inner.expr),
        Node::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => bare_literal(&unary.expr),
        Node::Block(block) => match block.block.stmts.last()? {
            Stmt::Expr(tail, None) => bare_literal(tail),
            _ => None,
        },
        _ => None,
    }
}
