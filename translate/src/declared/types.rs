//! Turns written types into [`Ty`].

use proc_macro2::Span;
use syn::spanned::Spanned as _;
use syn::{Expr, ExprLit, GenericArgument, GenericParam, Lit, PathArguments, PathSegment, Type};

use super::{Meaning, Syntax};
use crate::context::Context;
use crate::error::{Result, mistake, unsupported};
use crate::source::{Def, ItemKind, Mark, Namespace, Scope};
use crate::ty::{Head, Ty};

/// Where something is written.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cx: &'a Context,
    /// Whose generic parameters are in scope.
    pub(crate) owner: Def,
    pub(crate) scope: Scope,
    /// Whether it is in an expression, where generic arguments that are left out are inferred.
    pub(crate) infers: bool,
    /// Whether it will run on the device, and so may use only what is marked. A constant's value is
    /// worked out beforehand, from any `const fn`.
    pub(crate) needs_marks: bool,
}

impl<'a> Site<'a> {
    pub(crate) fn of(cx: &'a Context, owner: Def) -> Self {
        let is_free_const =
            matches!(owner.kind, ItemKind::Const | ItemKind::Static) && owner.parent.is_none();
        let needs_marks = owner.mark != Mark::None && !is_free_const;
        Self { cx, owner, scope: owner.scope, infers: false, needs_marks }
    }

    pub(crate) fn ty(self, ty: &Type) -> Result<Ty> {
        Ok(match ty {
            Type::Group(inner) => self.ty(&inner.elem)?,
            Type::Paren(inner) => self.ty(&inner.elem)?,
            Type::Infer(_) => Ty::Hole,
            Type::Never(_) => Ty::Never,
            Type::Array(array) => Ty::apply(
                Head::Array,
                [self.ty(&array.elem)?, self.constant(&array.len, &Ty::USIZE)?],
            ),
            Type::Slice(slice) => Ty::apply(Head::Slice, [self.ty(&slice.elem)?]),
            Type::Reference(to) => self.ty(&to.elem)?.reference(to.mutability.is_some()),
            Type::Tuple(tuple) => Ty::Apply(
                Head::Tuple,
                tuple.elems.iter().map(|ty| self.ty(ty)).collect::<Result<_>>()?,
            ),
            Type::Path(path) => {
                match self.path(path.qself.as_ref(), &path.path, Namespace::Types)? {
                    Meaning::Type(ty) => ty,
                    _ => return mistake(ty.span(), "expected a type"),
                }
            }
            Type::ImplTrait(written) => {
                let generics = self.cx.generics(self.owner)?;
                let is_it = |at: &usize| {
                    generics.params[*at].anonymous.is_some_and(|its| std::ptr::eq(its, written))
                };
                let result = self.cx.opaque_result(self.owner);
                match (0..generics.params.len()).find(is_it) {
                    Some(at) => generics.identity()[at].clone(),
                    None if result.is_some_and(|its| std::ptr::eq(its, written)) => {
                        Ty::Apply(Head::Opaque(self.owner), generics.identity())
                    }
                    None => {
                        let message = "in a kernel, `impl Trait` is a parameter, or the whole result of a function outside a trait: name the type";
                        return unsupported(written.impl_token.span, message);
                    }
                }
            }
            Type::TraitObject(_) => {
                return unsupported(
                    ty.span(),
                    "kernels have no `dyn`: take a generic parameter, or match on an enum",
                );
            }
            Type::FnPtr(_) => {
                return unsupported(
                    ty.span(),
                    "kernels have no function pointers: take an `impl Fn(..)`, or match on an enum",
                );
            }
            Type::Ptr(_) => {
                return unsupported(
                    ty.span(),
                    "kernels have no raw pointers: use a reference or a slice",
                );
            }
            _ => {
                return unsupported(
                    ty.span(),
                    "this type cannot be translated: write it out, with no macro",
                );
            }
        })
    }

    /// The type that a struct, an enum or an alias names, with the arguments in `segment`.
    pub(super) fn named_type(self, def: Def, segment: &PathSegment) -> Result<Ty> {
        let span = segment.ident.span();
        let args = self.arguments(def, Vec::new(), segment)?;
        let ty = match self.cx.seen_at(def, span, self.cx.syntax(def))? {
            Syntax::Alias(_) => {
                self.cx.seen_at(def, span, self.cx.signature(def))?.output.substitute(&args)
            }
            Syntax::Data(_) => Ty::apply(Head::Data(def), args),
            _ => return mistake(span, format!("`{}` is not a type", def.name)),
        };
        self.require_marks(&ty, span)?;
        Ok(ty)
    }

    pub(crate) fn require_marks(self, ty: &Ty, span: Span) -> Result<()> {
        match ty
            .find(&|ty| matches!(ty.head(), Some(Head::Data(def)) if def.mark == Mark::None))
            .and_then(Ty::head)
        {
            Some(Head::Data(def)) => self.require_mark(def, span),
            _ => Ok(()),
        }
    }

    pub(crate) fn require_mark(self, def: Def, span: Span) -> Result<()> {
        if !self.needs_marks || def.mark != Mark::None {
            return Ok(());
        }
        let marked = def.parent.unwrap_or(def);
        let (file, line) = self.cx.world.place(marked.span);
        let subject = if def.kind == ItemKind::Impl {
            "this needs an `impl` that".to_owned()
        } else {
            format!("`{}`", def.name)
        };
        let target = match marked.kind {
            ItemKind::Impl => "the `impl`",
            ItemKind::Trait => "the trait",
            _ => "it",
        };
        unsupported(
            span,
            format!(
                "{subject} is not marked for kernels: put `#[device]` on {target}, at {file}:{line}"
            ),
        )
    }

    /// Completes `args` with what `segment` gives `def`.
    pub(crate) fn arguments(
        self,
        def: Def,
        args: Vec<Ty>,
        segment: &PathSegment,
    ) -> Result<Vec<Ty>> {
        let written = match &segment.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        self.complete(def, args, written, segment.ident.span())
    }

    pub(crate) fn complete(
        self,
        def: Def,
        mut args: Vec<Ty>,
        written: Vec<&GenericArgument>,
        span: Span,
    ) -> Result<Vec<Ty>> {
        let mut written = written
            .into_iter()
            .filter(|arg| matches!(arg, GenericArgument::Type(_) | GenericArgument::Const(_)))
            .peekable();
        let (theirs, infers) = (Site::of(self.cx, def), self.infers && written.peek().is_none());
        let generics = self.cx.seen_at(def, span, self.cx.generics(def))?;
        for param in generics.params.iter().skip(args.len()) {
            let const_type = param.const_type.map(|ty| theirs.ty(ty)).transpose()?;
            let arg = match (written.next(), const_type) {
                (Some(GenericArgument::Type(Type::Path(path))), Some(ty)) => self.constant(
                    &Expr::Path(syn::ExprPath {
                        attrs: Vec::new(),
                        qself: None,
                        path: path.path.clone(),
                    }),
                    &ty,
                )?,
                (Some(GenericArgument::Const(value)), Some(ty)) => self.constant(value, &ty)?,
                (Some(GenericArgument::Type(ty)), _) => self.ty(ty)?,
                (_, const_type) => match (param.declaration.filter(|_| !infers), const_type) {
                    (
                        Some(GenericParam::Type(syn::TypeParam { default: Some((_, ty)), .. })),
                        _,
                    ) => theirs.ty(ty)?.substitute(&args),
                    (
                        Some(GenericParam::Const(syn::ConstParam {
                            default: Some((_, value)),
                            ..
                        })),
                        Some(ty),
                    ) => theirs.constant(value, &ty)?.substitute(&args),
                    _ => Ty::Hole,
                },
            };
            args.push(arg);
        }
        match written.next() {
            Some(extra) => {
                mistake(extra.span(), format!("`{}` takes fewer generic arguments", def.name))
            }
            None => Ok(args),
        }
    }

    /// A length or a const argument of type `ty`.
    pub(crate) fn constant(self, value: &Expr, ty: &Ty) -> Result<Ty> {
        match value {
            Expr::Infer(_) => return Ok(Ty::Hole),
            Expr::Lit(ExprLit { lit: Lit::Int(digits), .. }) if *ty == Ty::USIZE => {
                return Ok(Ty::Value(digits.base10_parse()?));
            }
            Expr::Block(block) => {
                if let [syn::Stmt::Expr(inner, None)] = &block.block.stmts[..] {
                    return self.constant(inner, ty);
                }
            }
            Expr::Path(path) => {
                let generics = self.cx.generics(self.owner)?;
                if let Some((param, _)) =
                    path.path.get_ident().and_then(|name| generics.find(&name.to_string()))
                {
                    return Ok(param);
                }
            }
            _ => {}
        }
        Ok(Ty::Value(self.cx.evaluate_written(self, value, ty)?.bits()))
    }
}
