//! Trait bounds, and the associated types that they bring.

use std::rc::Rc;

use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, GenericParam, PathArguments, PathSegment, ReturnType, Token, TypeParamBound,
    WherePredicate,
};

use super::{Meaning, Site, Syntax};
use crate::context::Context;
use crate::error::{Result, mistake};
use crate::source::{Def, ItemKind, Namespace, name_of};
use crate::ty::{Head, Predicate, Ty};

type Bounds = Punctuated<TypeParamBound, Token![+]>;

/// What a list of bounds is on.
enum Subject {
    Param(Ty),
    Written(&'static syn::Type),
}

impl Context {
    /// What a user of `def` must prove, and `def` itself may assume.
    pub(crate) fn predicates(&self, def: Def) -> Result<Rc<[Predicate]>> {
        self.predicates.get(&def, def.span, || {
            let mut found = def
                .parent
                .map(|parent| self.predicates(parent))
                .transpose()?
                .unwrap_or_default()
                .to_vec();
            if def.kind == ItemKind::Trait {
                found.push(Predicate {
                    of: def,
                    args: self.generics(def)?.identity(),
                    equals: None,
                });
            }
            let site = Site::of(self, def);
            for (subject, bounds) in self.written_bounds(def)? {
                let subject = match subject {
                    Subject::Param(param) => param,
                    Subject::Written(ty) => site.ty(ty)?,
                };
                found.extend(site.bounds(&subject, bounds)?);
            }
            for bound in &found {
                let equal = bound.equals.iter().map(|(_, ty)| ty);
                bound.args.iter().chain(equal).try_for_each(|ty| ty.refuse_lanes(def.span))?;
            }
            Ok(found.into())
        })
    }

    /// The supertraits of a trait, or the bounds of an associated type or of a function's result.
    pub(crate) fn implied(&self, def: Def) -> Result<Rc<[Predicate]>> {
        self.implied.get(&def, def.span, || {
            let (site, own) = (Site::of(self, def), self.generics(def)?.identity());
            Ok(match self.syntax(def)? {
                Syntax::Trait(item) => site.bounds(&own[0], &item.supertraits)?.into(),
                Syntax::Alias(item) => {
                    site.bounds(&Ty::Apply(Head::Associated(def), own), &item.bounds)?.into()
                }
                _ => match self.opaque_result(def) {
                    Some(result) => {
                        site.bounds(&Ty::Apply(Head::Opaque(def), own), &result.bounds)?.into()
                    }
                    None => Rc::default(),
                },
            })
        })
    }

    /// `predicates`, with all that their supertraits add.
    pub(crate) fn elaborate(&self, mut predicates: Vec<Predicate>) -> Result<Vec<Predicate>> {
        let mut next = 0;
        while let Some(predicate) = predicates.get(next).cloned() {
            next += 1;
            for implied in self
                .implied(predicate.of)?
                .iter()
                .map(|implied| implied.substitute(&predicate.args))
            {
                if !predicates.contains(&implied) {
                    predicates.push(implied);
                }
            }
        }
        Ok(predicates)
    }

    fn written_bounds(&self, def: Def) -> Result<Vec<(Subject, &'static Bounds)>> {
        let generics = self.generics(def)?;
        let own = generics.params.iter().zip(generics.identity().to_vec()).skip(generics.inherited);
        let inline = own.filter_map(|(param, ty)| match (param.declaration, param.anonymous) {
            (Some(GenericParam::Type(param)), _) => Some((Subject::Param(ty), &param.bounds)),
            (_, anonymous) => Some((Subject::Param(ty), &anonymous?.bounds)),
        });
        let clause =
            self.syntax(def)?.generics().and_then(|generics| generics.where_clause.as_ref());
        let in_clause =
            clause.into_iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| {
                match predicate {
                    WherePredicate::Type(predicate) => {
                        Some((Subject::Written(&predicate.bounded_ty), &predicate.bounds))
                    }
                    _ => None,
                }
            });
        Ok(inline.chain(in_clause).collect())
    }

    /// The associated type `name` of `bound`'s trait, or of a supertrait.
    fn associated_in(&self, bound: Predicate, name: &str) -> Result<Option<Ty>> {
        let own = |bound: &Predicate| {
            let member =
                self.member(bound.of, name).filter(|member| member.kind == ItemKind::Alias)?;
            Some(Ty::Apply(Head::Associated(member), bound.args.clone()))
        };
        Ok(match own(&bound) {
            None => self.elaborate(vec![bound])?.iter().find_map(own),
            found => found,
        })
    }
}

impl Site<'_> {
    /// The traits among `bounds` that are known. Of others, such as `Send`, no body can use anything.
    fn traits(self, bounds: &Bounds) -> impl Iterator<Item = (Def, &PathSegment)> {
        bounds.iter().filter_map(move |bound| match bound {
            TypeParamBound::Trait(bound) if bound.maybe.is_none() => {
                match self.path(None, &bound.path, Namespace::Types) {
                    Ok(Meaning::Trait(of, segment)) => Some((of, segment)),
                    _ => None,
                }
            }
            _ => None,
        })
    }

    /// `subject: of<..>`, without what it says of associated types.
    pub(super) fn bound(self, subject: &Ty, of: Def, segment: &PathSegment) -> Result<Predicate> {
        let PathArguments::Parenthesized(sugar) = &segment.arguments else {
            return Ok(Predicate::new(of, self.arguments(of, vec![subject.clone()], segment)?));
        };
        let inputs = sugar.inputs.iter().map(|input| self.ty(&input.ty)).collect::<Result<_>>()?;
        Ok(Predicate::new(of, [subject.clone(), Ty::Apply(Head::Tuple, inputs)]))
    }

    fn bounds(self, subject: &Ty, bounds: &Bounds) -> Result<Vec<Predicate>> {
        let mut found = Vec::new();
        for (of, segment) in self.traits(bounds) {
            let bound = self.bound(subject, of, segment)?;
            found.push(bound.clone());
            let mut equate = |name: &str, ty: Ty| -> Result<()> {
                if let Some(Ty::Apply(Head::Associated(member), args)) =
                    self.cx.associated_in(bound.clone(), name)?
                {
                    found.extend(member.parent.map(|of| Predicate {
                        of,
                        args,
                        equals: Some((member, ty)),
                    }));
                }
                Ok(())
            };
            match &segment.arguments {
                PathArguments::Parenthesized(sugar) => {
                    equate("Output", self.output(&sugar.output)?)?
                }
                PathArguments::AngleBracketed(list) => {
                    for arg in &list.args {
                        if let GenericArgument::AssocType(binding) = arg {
                            equate(&name_of(&binding.ident), self.ty(&binding.ty)?)?;
                        }
                    }
                }
                PathArguments::None => {}
            }
        }
        Ok(found)
    }

    pub(crate) fn output(self, output: &ReturnType) -> Result<Ty> {
        match output {
            ReturnType::Default => Ok(Ty::unit()),
            ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    /// `ty::name`. It reads bounds as they are written, since those may be what is asking.
    pub(super) fn associated(self, ty: &Ty, name: &str, span: Span) -> Result<Ty> {
        let (cx, around) = (self.cx, self.owner.parent.unwrap_or(self.owner));
        let own = match around.kind {
            ItemKind::Trait => {
                Some(Predicate { of: around, args: cx.generics(around)?.identity(), equals: None })
            }
            ItemKind::Impl => cx.header(around).ok().and_then(|header| header.implements.clone()),
            _ => None,
        };
        if let Some(found) = own
            .filter(|own| own.args[0] == *ty)
            .map(|own| cx.associated_in(own, name))
            .transpose()?
            .flatten()
        {
            return Ok(found);
        }
        for def in [Some(self.owner), self.owner.parent].into_iter().flatten() {
            let site = Site::of(cx, def);
            for (subject, bounds) in cx.written_bounds(def)? {
                let is_about_it = match subject {
                    Subject::Param(param) => param == *ty,
                    Subject::Written(syn::Type::Path(path)) => path.path.is_ident(&ty.to_string()),
                    Subject::Written(_) => false,
                };
                for (of, segment) in site.traits(bounds).filter(|_| is_about_it) {
                    let general = Predicate { of, args: cx.generics(of)?.identity(), equals: None };
                    if let Some(found) = cx.associated_in(general, name)? {
                        return Ok(found.substitute(&site.bound(ty, of, segment)?.args));
                    }
                }
            }
        }
        mistake(
            span,
            format!("cannot tell which trait's `{name}` this is: write `<{ty} as Trait>::{name}`"),
        )
    }
}
