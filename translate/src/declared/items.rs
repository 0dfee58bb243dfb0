//! Signatures, fields and the headers of `impl`s.

use std::rc::Rc;

use quote::ToTokens as _;
use syn::spanned::Spanned as _;
use syn::{Fields, FnArg, ReceiverKind, ReturnType};

use super::{Meaning, Site, Syntax};
use crate::context::Context;
use crate::error::{Result, mistake, unknown, unsupported};
use crate::source::{Def, ItemKind, Namespace, Visibility, name_of};
use crate::ty::{Predicate, Ty};

/// The types of a function. What is no function has only an output: a constant's type, an alias's
/// meaning, or an `impl`'s `Self`.
pub(crate) struct Signature {
    pub(crate) inputs: Vec<Ty>,
    pub(crate) output: Ty,
}

pub(crate) struct ImplHeader {
    /// `None` for an inherent `impl`.
    pub(crate) implements: Option<Predicate>,
}

/// An enum, or a struct as its one variant.
pub(crate) struct Data {
    pub(crate) variants: Vec<Variant>,
}

pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) fields: Vec<Field>,
    /// Whether its path is a function.
    pub(crate) is_tuple: bool,
    pub(crate) discriminant: i128,
}

pub(crate) struct Field {
    /// In a tuple struct, its position.
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) visibility: Visibility,
}

impl Context {
    pub(crate) fn signature(&self, def: Def) -> Result<Rc<Signature>> {
        self.signatures.get(&def, def.span, || {
            let site = Site::of(self, def);
            let output = match self.syntax(def)? {
                Syntax::Function(signature, _) => return function(site, signature).map(Rc::new),
                Syntax::Const(ty, _)
                | Syntax::Alias(syn::TraitItemType { default: Some((_, ty)), .. }) => {
                    site.ty(ty)?
                }
                Syntax::Impl(item) => site.ty(&item.self_ty)?,
                _ => return mistake(def.span, "this has no type"),
            };
            output.refuse_lanes(def.span)?;
            Ok(Rc::new(Signature { inputs: Vec::new(), output }))
        })
    }

    /// The `impl Trait` that is all of a function's result.
    pub(crate) fn opaque_result(&self, def: Def) -> Option<&'static syn::TypeImplTrait> {
        let is_of_trait = def.parent.is_some_and(|parent| parent.kind == ItemKind::Trait);
        match self.syntax(def).ok().filter(|_| !is_of_trait)? {
            Syntax::Function(syn::Signature { output: ReturnType::Type(_, ty), .. }, _) => {
                if let syn::Type::ImplTrait(written) = &**ty {
                    Some(written)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The type of a method's `self`, even if the rest of its signature cannot be translated.
    pub(crate) fn receiver(&self, def: Def) -> Option<Ty> {
        let Syntax::Function(signature, _) = self.syntax(def).ok()? else { return None };
        let written = signature.receiver()?;
        self.signature(def)
            .map(|whole| whole.inputs[0].clone())
            .or_else(|_| receiver(Site::of(self, def), written))
            .ok()
    }

    pub(crate) fn header(&self, def: Def) -> Result<Rc<ImplHeader>> {
        self.headers.get(&def, def.span, || {
            let (site, ty) = (Site::of(self, def), &self.signature(def)?.output);
            let Syntax::Impl(syn::ItemImpl { trait_: Some((path, _)), .. }) = self.syntax(def)?
            else {
                return Ok(Rc::new(ImplHeader { implements: None }));
            };
            match site.path(None, path, Namespace::Types) {
                Ok(Meaning::Trait(of, segment)) => {
                    Ok(Rc::new(ImplHeader { implements: Some(site.bound(ty, of, segment)?) }))
                }
                _ => unknown(
                    path.segments.last().map_or(def.span, |last| last.ident.span()),
                    "kernels cannot use this trait: remove `#[device]` from its `impl`",
                ),
            }
        })
    }

    fn written_variants(
        &self,
        def: Def,
    ) -> Result<Vec<(&'static syn::Ident, &'static Fields, Option<&'static syn::Expr>)>> {
        let Syntax::Data(item) = self.syntax(def)? else {
            return mistake(def.span, "expected a struct or an enum");
        };
        Ok(match &item.data {
            syn::Data::Struct(data) => vec![(&item.ident, &data.fields, None)],
            syn::Data::Enum(data) => (data.variants.iter())
                .filter(|variant| def.scope.krate.cfg.allows(&variant.attrs) != Some(false))
                .map(|variant| {
                    (
                        &variant.ident,
                        &variant.fields,
                        variant.discriminant.as_ref().map(|(_, value)| value),
                    )
                })
                .collect(),
            syn::Data::Union(_) => Vec::new(),
        })
    }

    pub(super) fn variant_names(&self, def: Def) -> Result<Vec<String>> {
        Ok(self.written_variants(def)?.into_iter().map(|(name, ..)| name_of(name)).collect())
    }

    pub(crate) fn data(&self, def: Def) -> Result<Rc<Data>> {
        self.data.get(&def, def.span, || {
            let (site, mut variants) = (Site::of(self, def), Vec::<Variant>::new());
            let tag = tag_type(def);
            for (name, fields, written) in self.written_variants(def)? {
                let discriminant = match (written, tag.as_int()) {
                    (Some(value), Some(int)) => {
                        int.extend(self.evaluate_written(site, value, &tag)?.bits()) as i128
                    }
                    _ => variants.last().map_or(0, |last| last.discriminant.wrapping_add(1)),
                };
                let is_tuple = matches!(fields, Fields::Unnamed(_));
                let kept = fields
                    .iter()
                    .filter(|field| def.scope.krate.cfg.allows(&field.attrs) != Some(false));
                let fields = kept.enumerate().map(|(at, field)| {
                    let visibility: Vec<_> = field.vis.to_token_stream().into_iter().collect();
                    let ty = site.ty(&field.ty)?;
                    ty.refuse_lanes(field.ty.span())?;
                    Ok(Field {
                        name: field.ident.as_ref().map_or_else(|| at.to_string(), name_of),
                        ty,
                        visibility: self.world.visibility(&visibility, def.scope),
                    })
                });
                variants.push(Variant {
                    name: name_of(name),
                    fields: fields.collect::<Result<_>>()?,
                    is_tuple,
                    discriminant,
                });
            }
            Ok(Rc::new(Data { variants }))
        })
    }
}

/// The type of an enum's discriminants.
fn tag_type(def: Def) -> Ty {
    let lists = def.attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
    let mut hints =
        lists.filter(|list| list.path.is_ident("repr")).flat_map(|list| list.tokens.clone());
    hints.find_map(|hint| Ty::primitive(&hint.to_string())).unwrap_or(Ty::ISIZE)
}

fn function(site: Site, signature: &syn::Signature) -> Result<Signature> {
    if let Some(word) = &signature.asyncness {
        return unsupported(word.span(), "a kernel's function cannot be `async`: remove this");
    }
    let generics = site.cx.generics(site.owner)?;
    let all = generics.params.iter().zip(generics.identity().to_vec());
    let mut sources = all.filter_map(|(param, ty)| param.is_source.then_some(ty));
    let input = |input: &FnArg| match input {
        FnArg::Typed(param) => {
            let ty = site.ty(&param.ty)?.map_sources(&mut |written| match written {
                Ty::Hole => sources.next().unwrap_or(Ty::Hole),
                source => source.clone(),
            });
            ty.refuse_lanes(param.ty.span()).map(|()| ty)
        }
        FnArg::Receiver(written) => receiver(site, written),
    };
    Ok(Signature {
        inputs: signature.inputs.iter().map(input).collect::<Result<_>>()?,
        output: site.output(&signature.output)?,
    })
}

fn receiver(site: Site, written: &syn::Receiver) -> Result<Ty> {
    let own = site.ty(&syn::parse_quote_spanned!(written.self_token.span=> Self))?;
    match &written.kind {
        ReceiverKind::Reference(_, _, mutability) => Ok(own.reference(mutability.is_some())),
        ReceiverKind::Typed(_, ty) => site.ty(ty),
        _ => Ok(own),
    }
}
