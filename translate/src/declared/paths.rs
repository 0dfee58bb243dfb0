//! Resolves a path as far as that needs no inference.

use syn::{Path, PathSegment, QSelf};

use super::Site;
use crate::error::{Result, mistake, unknown, unsupported};
use crate::source::{Def, ItemKind, Mark, Namespace, Res, name_of};
use crate::ty::{Head, Ty};

const ALLOCATES: &[&str] =
    &["Vec", "String", "Box", "HashMap", "HashSet", "BTreeMap", "VecDeque", "Rc", "Arc"];

pub(crate) enum Meaning<'p> {
    /// A module, or what else can have names below it and is no type.
    Parent(Res),
    Type(Ty),
    Trait(Def, &'p PathSegment),
    /// A function or a constant, with its generic arguments.
    Value(Def, Vec<Ty>),
    ConstParam(Ty, Ty),
    /// A variant of this enum, or with number zero a struct.
    Variant(Ty, usize),
    /// A function or constant of a type, which inference must find.
    Member(Ty, &'p PathSegment),
}

impl Site<'_> {
    pub(crate) fn path<'p>(
        self,
        qself: Option<&QSelf>,
        path: &'p Path,
        namespace: Namespace,
    ) -> Result<Meaning<'p>> {
        let segments: Vec<_> = path.segments.iter().collect();
        let is_global = path.leading_colon.is_some();
        let Some(QSelf { ty, position, .. }) = qself else {
            return self.segments(&segments, is_global, namespace);
        };
        let (ty, (of, rest)) = (self.ty(ty)?, segments.split_at(*position));
        let (start, rest) = match (of, rest) {
            ([], rest) => (Meaning::Type(ty), rest),
            (of, [member, rest @ ..]) => match self.segments(of, is_global, Namespace::Types)? {
                Meaning::Trait(of, written) => (self.trait_member(of, ty, written, member)?, rest),
                _ => return mistake(member.ident.span(), "expected a trait"),
            },
            (.., []) => return mistake(proc_macro2::Span::call_site(), "expected a member"),
        };
        self.descend(start, rest, namespace)
    }

    fn segments<'p>(
        self,
        segments: &[&'p PathSegment],
        is_global: bool,
        namespace: Namespace,
    ) -> Result<Meaning<'p>> {
        let (first, rest) = (segments[0], &segments[1..]);
        let start = self.first(
            first,
            is_global,
            if rest.is_empty() { namespace } else { Namespace::Types },
        )?;
        // After `use std::f32`, the name is a module's and a type's at once.
        let primitive =
            Ty::primitive(&name_of(&first.ident)).filter(|_| matches!(start, Meaning::Parent(_)));
        match (self.descend(start, rest, namespace), primitive) {
            (Ok(Meaning::Parent(_)) | Err(_), Some(ty)) => {
                self.descend(Meaning::Type(ty), rest, namespace)
            }
            (found, _) => found,
        }
    }

    fn first(
        self,
        segment: &PathSegment,
        is_global: bool,
        namespace: Namespace,
    ) -> Result<Meaning<'_>> {
        let (name, span, cx) = (name_of(&segment.ident), segment.ident.span(), self.cx);
        match (cx.generics(self.owner)?.find(&name).filter(|_| !is_global), namespace) {
            (Some((param, declared)), Namespace::Types) if declared.const_type.is_none() => {
                return Ok(Meaning::Type(param));
            }
            (Some((param, declared)), Namespace::Values) => {
                if let Some(ty) = declared.const_type {
                    return Ok(Meaning::ConstParam(param, self.ty(ty)?));
                }
            }
            _ => {}
        }
        if name == "Self" {
            let around = self.owner.parent.unwrap_or(self.owner);
            let ty = match around.kind {
                ItemKind::Impl => cx.signature(around)?.output.clone(),
                ItemKind::Struct | ItemKind::Enum => {
                    Ty::Apply(Head::Data(around), cx.generics(around)?.identity())
                }
                _ => return mistake(span, "there is no `Self` here"),
            };
            return Ok(if namespace == Namespace::Values {
                Meaning::Variant(ty, 0)
            } else {
                Meaning::Type(ty)
            });
        }
        match (cx.world.resolve(self.scope, &name, namespace, is_global), Ty::primitive(&name)) {
            (Some(res), _) => self.meaning(res, segment, namespace),
            (None, Some(ty)) if namespace == Namespace::Types => Ok(Meaning::Type(ty)),
            (None, _) => not_found(segment),
        }
    }

    fn descend<'p>(
        self,
        start: Meaning<'p>,
        segments: &[&'p PathSegment],
        namespace: Namespace,
    ) -> Result<Meaning<'p>> {
        segments.iter().enumerate().try_fold(start, |parent, (at, &segment)| {
            let namespace = if at + 1 == segments.len() { namespace } else { Namespace::Types };
            let (name, span) = (name_of(&segment.ident), segment.ident.span());
            match parent {
                Meaning::Parent(parent) => {
                    match self.cx.world.resolve_in(&parent, &name, namespace, self.scope) {
                        Some(res) => self.meaning(res, segment, namespace),
                        None if matches!(parent, Res::Item(_)) => launches(segment),
                        None => not_found(segment),
                    }
                }
                Meaning::Trait(of, written) => self.trait_member(of, Ty::Hole, written, segment),
                Meaning::Type(ty) => {
                    let variant = match ty.head() {
                        Some(Head::Data(def)) if def.kind == ItemKind::Enum => {
                            self.variant(def, &name, segment)?
                        }
                        _ => None,
                    };
                    match (variant, namespace) {
                        (Some(variant), _) => Ok(Meaning::Variant(ty, variant)),
                        (None, Namespace::Values) => Ok(Meaning::Member(ty, segment)),
                        (None, Namespace::Types) => {
                            self.associated(&ty, &name, span).map(Meaning::Type)
                        }
                    }
                }
                _ => mistake(span, "this cannot follow what is before it"),
            }
        })
    }

    fn meaning(self, res: Res, segment: &PathSegment, namespace: Namespace) -> Result<Meaning<'_>> {
        let value = |def| Ok(Meaning::Value(def, self.arguments(def, Vec::new(), segment)?));
        match res {
            Res::Module(_) => Ok(Meaning::Parent(res)),
            Res::Body(def) => value(def),
            Res::Variant(def, name) => match self.variant(def, &name, segment)? {
                Some(variant) => Ok(Meaning::Variant(self.named_type(def, segment)?, variant)),
                None => not_found(segment),
            },
            Res::Item(def) => match (def.kind, namespace) {
                (ItemKind::Function, Namespace::Types) => Ok(Meaning::Parent(res)),
                (ItemKind::Function, _) if def.mark == Mark::Kernel => unsupported(
                    segment.ident.span(),
                    format!("a kernel cannot launch a kernel: call `{}::body`", def.name),
                ),
                (ItemKind::Function | ItemKind::Const | ItemKind::Static, _) => value(def),
                (ItemKind::Trait, _) => Ok(Meaning::Trait(def, segment)),
                (_, Namespace::Values) => Ok(Meaning::Variant(self.named_type(def, segment)?, 0)),
                (_, Namespace::Types) => self.named_type(def, segment).map(Meaning::Type),
            },
            Res::Doubtful => unsupported(
                segment.ident.span(),
                format!(
                    "what `{}` is depends on its crate's features, which cannot be seen from here: mark any function \
                     of that crate with `#[device]`",
                    segment.ident
                ),
            ),
        }
    }

    fn variant(self, def: Def, name: &str, segment: &PathSegment) -> Result<Option<usize>> {
        let names = self.cx.seen_at(def, segment.ident.span(), self.cx.variant_names(def))?;
        Ok(names.iter().position(|known| known == name))
    }

    fn trait_member<'p>(
        self,
        of: Def,
        ty: Ty,
        written: &PathSegment,
        segment: &PathSegment,
    ) -> Result<Meaning<'p>> {
        let args = self.arguments(of, vec![ty], written)?;
        match self.cx.member(of, &name_of(&segment.ident)) {
            Some(member) if member.kind == ItemKind::Alias => {
                Ok(Meaning::Type(Ty::apply(Head::Associated(member), args)))
            }
            Some(member) => Ok(Meaning::Value(member, self.arguments(member, args, segment)?)),
            None => not_found(segment),
        }
    }
}

fn launches<T>(segment: &PathSegment) -> Result<T> {
    unknown(segment.ident.span(), "a kernel cannot launch a kernel: call its `body`")
}

fn not_found<T>(segment: &PathSegment) -> Result<T> {
    let (name, span) = (name_of(&segment.ident), segment.ident.span());
    if ALLOCATES.contains(&&*name) {
        return unsupported(
            span,
            format!(
                "`{name}` allocates, which a kernel cannot: use an array of fixed length, or pass a slice"
            ),
        );
    }
    unknown(
        span,
        format!(
            "`{name}` is not available in kernels: they can use constants, items that are marked `#[device]`, and the \
             numeric parts of `std`, `half` and `num_complex`"
        ),
    )
}
