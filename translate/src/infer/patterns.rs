//! Patterns.

use proc_macro2::Span;
use quote::ToTokens as _;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned as _;
use syn::{Pat as Node, RangeLimits, Token};

use super::Inference;
use crate::error::{Result, mistake, unsupported};
use crate::source::{ItemKind, Namespace, Res, name_of};
use crate::tree::{BinOp, Expr, Form, Op, Pat};
use crate::ty::{Head, Ty};

/// What holds while one pattern is read.
#[derive(Clone, Copy)]
struct Mode {
    /// Set below a reference that the pattern does not spell, to whether that is mutable.
    borrows: Option<bool>,
    /// Where the pattern's own locals start among those in sight.
    start: usize,
}

impl Inference<'_> {
    pub(super) fn pattern(&mut self, node: &'static Node, ty: &Ty) -> Result<Pat> {
        self.part(node, ty, Mode { borrows: None, start: self.in_sight.len() })
    }

    pub(super) fn pattern_for(&mut self, node: &'static Node, value: &mut Expr) -> Result<Pat> {
        let ty =
            if self.solver.shallow(&value.ty) == Ty::Never { self.any() } else { value.ty.clone() };
        let pat = self.pattern(node, &ty)?;
        let borrows_mutably = |&(local, by_reference): &(usize, bool)| {
            by_reference && self.locals[local].ty.head() == Some(Head::Mut)
        };
        if pat.bindings().iter().any(borrows_mutably)
            && self.solver.shallow(&ty).referent().is_none()
        {
            self.make_mutable(value)?;
        }
        Ok(pat)
    }

    fn part(&mut self, node: &'static Node, ty: &Ty, mode: Mode) -> Result<Pat> {
        match node {
            Node::Wild(_) | Node::Rest(_) => return Ok(Pat::wild(ty.clone())),
            Node::Paren(inner) => return self.part(&inner.pat, ty, mode),
            Node::Ident(binding) if !self.names_constant(binding) => {
                return self.binding(binding, ty, mode);
            }
            Node::Type(typed) => {
                let written = self.written_type(&typed.ty)?;
                self.unify(ty, &written, typed.colon_token.span)?;
                return self.part(&typed.pat, ty, mode);
            }
            Node::Or(or) => {
                let cases =
                    or.cases.iter().map(|case| self.part(case, ty, mode)).collect::<Result<_>>()?;
                return Ok(Pat::new(Form::Any, cases, ty.clone()));
            }
            Node::Reference(to) => {
                let inner = self.any();
                self.unify(
                    ty,
                    &inner.clone().reference(to.mutability.is_some()),
                    to.and_token.span,
                )?;
                return Ok(Pat::new(
                    Form::Deref,
                    vec![self.part(&to.pat, &inner, Mode { borrows: None, ..mode })?],
                    ty.clone(),
                ));
            }
            _ => {}
        }
        let ty = self.known(ty)?;
        if let Some(inner) = ty.referent() {
            let borrows = Some(ty.head() == Some(Head::Mut) && mode.borrows != Some(false));
            return Ok(Pat::new(
                Form::Deref,
                vec![self.part(node, inner, Mode { borrows, ..mode })?],
                ty,
            ));
        }
        self.shape(node, ty, mode)
    }

    /// A pattern that says something of a value that is no reference.
    fn shape(&mut self, node: &'static Node, ty: Ty, mode: Mode) -> Result<Pat> {
        let span = node.span();
        let (variant, parts) = match node {
            Node::Lit(literal) => {
                let value = self.literal(&literal.lit, Some(&ty))?;
                return self.compare(node, BinOp::Eq, value, None, &ty);
            }
            Node::Ident(name) => return self.named(node, None, &name.ident.clone().into(), ty),
            Node::Path(path) => return self.named(node, path.qself.as_ref(), &path.path, ty),
            Node::Range(range) => {
                let upper =
                    if let RangeLimits::Closed(_) = range.limits { BinOp::Le } else { BinOp::Lt };
                let ends = [(BinOp::Ge, &range.start), (upper, &range.end)]
                    .into_iter()
                    .filter_map(|(op, end)| Some((op, end.as_deref()?)));
                let tests = ends.map(|(op, end)| {
                    let value = self.expr(end, Some(&ty))?;
                    self.compare(node, op, value, Some(end.to_token_stream()), &ty)
                });
                return Ok(Pat::new(Form::All, tests.collect::<Result<_>>()?, ty.clone()));
            }
            Node::Slice(slice) => return self.elements(slice, ty, mode),
            Node::Tuple(tuple) => {
                if ty.head() != Some(Head::Tuple) {
                    let fields = Ty::Apply(Head::Tuple, self.solver.fresh_args(tuple.elems.len()));
                    self.unify(&ty, &fields, span)?;
                }
                (0, self.positional(&tuple.elems, self.solver.shallow(&ty).args(), mode, span)?)
            }
            Node::TupleStruct(tuple) => {
                let (written, def, variant) =
                    self.variant(tuple.qself.as_ref(), &tuple.path, Namespace::Values)?;
                self.unify(&ty, &written, span)?;
                let types = self.field_types(&written, def, variant, span)?;
                (variant, self.positional(&tuple.elems, &types, mode, span)?)
            }
            Node::Struct(structure) => {
                let (written, def, variant) =
                    self.variant(structure.qself.as_ref(), &structure.path, Namespace::Types)?;
                self.unify(&ty, &written, span)?;
                let mut parts: Vec<_> = self
                    .field_types(&written, def, variant, span)?
                    .into_iter()
                    .map(Pat::wild)
                    .collect();
                for field in &structure.fields {
                    let at = self.field_position(def, variant, &field.member)?;
                    parts[at] = self.part(&field.pat, &parts[at].ty.clone(), mode)?;
                }
                (variant, parts)
            }
            _ => {
                return unsupported(
                    span,
                    "this kind of pattern cannot be translated: write it out",
                );
            }
        };
        Ok(Pat::new(Form::Fields { variant }, parts, ty))
    }

    fn names_constant(&self, binding: &syn::PatIdent) -> bool {
        let is_bare =
            binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none();
        is_bare
            && match self.cx.world.resolve_quickly(
                self.site().scope,
                &name_of(&binding.ident),
                Namespace::Values,
            ) {
                Some(Res::Item(def)) => def.kind != ItemKind::Function,
                found => found.is_some(),
            }
    }

    fn binding(&mut self, node: &'static syn::PatIdent, ty: &Ty, mode: Mode) -> Result<Pat> {
        let is_mut = node.mutability.is_some();
        let borrows =
            if node.by_ref.is_some() { Some(is_mut) } else { mode.borrows.filter(|_| !is_mut) };
        let local_ty =
            borrows.map_or_else(|| ty.clone(), |is_mutable| ty.clone().reference(is_mutable));
        // Each alternative binds the same names.
        let is_own =
            |local: &usize| self.in_sight[mode.start..].iter().any(|(own, _)| own == local);
        let local = match self.find_local(&node.ident).filter(is_own) {
            Some(local) => {
                self.unify(&local_ty, &self.locals[local].ty.clone(), node.ident.span())?;
                local
            }
            None => {
                self.bind(&node.ident, local_ty, is_mut && node.by_ref.is_none());
                self.locals.len() - 1
            }
        };
        self.notes.bindings.push(node);
        let below = node
            .subpat
            .iter()
            .map(|(_, below)| self.part(below, ty, mode))
            .collect::<Result<_>>()?;
        Ok(Pat::new(Form::Bind { local, by_reference: borrows.is_some() }, below, ty.clone()))
    }

    /// A constant, or a variant without fields.
    fn named(
        &mut self,
        node: &Node,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        ty: Ty,
    ) -> Result<Pat> {
        let value = self.value(qself, path)?;
        let Op::Make { variant, .. } = value.op else {
            return self.compare(node, BinOp::Eq, value, Some(node.to_token_stream()), &ty);
        };
        self.unify(&ty, &value.ty, value.span)?;
        Ok(Pat::new(Form::Fields { variant }, Vec::new(), ty))
    }

    fn compare(
        &mut self,
        node: &Node,
        op: BinOp,
        value: Expr,
        path: Option<proc_macro2::TokenStream>,
        ty: &Ty,
    ) -> Result<Pat> {
        self.unify(ty, &value.ty, value.span)?;
        if !self.solver.is_scalar(ty) {
            return unsupported(
                value.span,
                "in a kernel, a constant in a pattern must be a number: compare with `==` in a guard",
            );
        }
        if let (Op::Const(constant), Some(path)) = (&value.op, path) {
            self.notes.constants.entry(node).or_default().push((
                path,
                constant.clone(),
                ty.clone(),
            ));
        }
        Ok(Pat::new(Form::Compare(op, Box::new(value)), Vec::new(), ty.clone()))
    }

    fn positional(
        &mut self,
        nodes: &'static Punctuated<Node, Token![,]>,
        types: &[Ty],
        mode: Mode,
        span: Span,
    ) -> Result<Vec<Pat>> {
        let rest = nodes.iter().position(|node| matches!(node, Node::Rest(_)));
        let Some(skipped) = (types.len() + usize::from(rest.is_some()))
            .checked_sub(nodes.len())
            .filter(|&n| rest.is_some() || n == 0)
        else {
            return mistake(span, format!("there are {} fields", types.len()));
        };
        let part = |(at, ty): (usize, &Ty)| match rest.filter(|&rest| at >= rest) {
            Some(rest) if at < rest + skipped => Ok(Pat::wild(ty.clone())),
            Some(_) => self.part(&nodes[at + 1 - skipped], ty, mode),
            None => self.part(&nodes[at], ty, mode),
        };
        types.iter().enumerate().map(part).collect()
    }

    fn elements(&mut self, slice: &'static syn::PatSlice, ty: Ty, mode: Mode) -> Result<Pat> {
        let is_rest = |node: &Node| match node {
            Node::Ident(binding) => {
                binding.subpat.as_ref().is_some_and(|(_, below)| matches!(**below, Node::Rest(_)))
            }
            other => matches!(other, Node::Rest(_)),
        };
        let (rest, count, span) = (
            slice.elems.iter().position(is_rest),
            slice.elems.len(),
            slice.bracket_token.span.open(),
        );
        if ty.head() != Some(Head::Slice) && rest.is_none() {
            let element = self.any();
            self.unify(&ty, &Ty::apply(Head::Array, [element, Ty::Value(count as u128)]), span)?;
        }
        let ty = self.solver.resolve(&ty);
        let Some(element) = ty.element().cloned() else {
            return mistake(span, "expected an array or a slice");
        };
        let others = match ty.length() {
            Some(length) => Ty::apply(
                Head::Array,
                [element.clone(), Ty::Value((length + 1).saturating_sub(count) as u128)],
            ),
            None => ty.clone(),
        };
        let parts = slice.elems.iter().enumerate().map(|(at, node)| {
            self.part(node, if Some(at) == rest { &others } else { &element }, mode)
        });
        Ok(Pat::new(Form::Elements { rest }, parts.collect::<Result<_>>()?, ty.clone()))
    }
}
