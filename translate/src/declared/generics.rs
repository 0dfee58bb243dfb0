//! An item's generic parameters.

use std::rc::Rc;

use syn::visit::{self, Visit};
use syn::{GenericParam, PathArguments, PathSegment, Type, TypeImplTrait};

use super::Syntax;
use crate::context::Context;
use crate::error::Result;
use crate::source::{Def, ItemKind, name_of};
use crate::ty::{Args, Ty};

/// Lifetimes mean nothing to a kernel, and are left out.
#[derive(Clone, Default)]
pub(crate) struct Generics {
    /// Those of the `impl` or trait first. A trait's start with `Self`.
    pub(crate) params: Vec<Param>,
    /// How many are the `impl`'s or the trait's.
    pub(crate) inherited: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Param {
    pub(crate) name: Rc<str>,
    /// The type of a const parameter.
    pub(crate) const_type: Option<&'static Type>,
    pub(super) declaration: Option<&'static GenericParam>,
    /// The `impl Trait` that it stands for.
    pub(super) anonymous: Option<&'static TypeImplTrait>,
    /// Whether it is the source of a lane among the function's parameters.
    pub(crate) is_source: bool,
}

impl Generics {
    /// Each parameter as its own argument.
    pub(crate) fn identity(&self) -> Args {
        self.params
            .iter()
            .enumerate()
            .map(|(at, param)| Ty::Param(at, param.name.clone()))
            .collect()
    }

    pub(crate) fn find(&self, name: &str) -> Option<(Ty, &Param)> {
        let at = self.params.iter().rposition(|param| &*param.name == name)?;
        Some((Ty::Param(at, self.params[at].name.clone()), &self.params[at]))
    }
}

impl Context {
    pub(crate) fn generics(&self, def: Def) -> Result<Rc<Generics>> {
        self.generics.get(&def, def.span, || {
            let mut params = match def.parent {
                Some(parent) => self.generics(parent)?.params.clone(),
                None => Vec::new(),
            };
            let (inherited, syntax) = (params.len(), self.syntax(def)?);
            if def.kind == ItemKind::Trait {
                params.push(Param { name: "Self".into(), ..Param::default() });
            }
            for declaration in syntax.generics().iter().flat_map(|generics| &generics.params) {
                let (name, const_type) = match declaration {
                    GenericParam::Type(param) => (&param.ident, None),
                    GenericParam::Const(param) => (&param.ident, Some(&param.ty)),
                    GenericParam::Lifetime(_) => continue,
                };
                params.push(Param {
                    name: name_of(name).into(),
                    const_type,
                    declaration: Some(declaration),
                    ..Param::default()
                });
            }
            if let Syntax::Function(signature, _) = syntax {
                signature
                    .inputs
                    .iter()
                    .for_each(|input| Anonymous(&mut params).visit_fn_arg(input));
            }
            Ok(Rc::new(Generics { params, inherited }))
        })
    }
}

struct Anonymous<'a>(&'a mut Vec<Param>);

impl Visit<'static> for Anonymous<'_> {
    fn visit_type_impl_trait(&mut self, ty: &'static TypeImplTrait) {
        self.0.push(Param { anonymous: Some(ty), ..Param::default() });
        visit::visit_type_impl_trait(self, ty);
    }

    fn visit_path_segment(&mut self, segment: &'static PathSegment) {
        if let PathArguments::AngleBracketed(list) = &segment.arguments
            && segment.ident == "Lane"
            && list.args.len() == 1
        {
            self.0.push(Param { is_source: true, ..Param::default() });
        }
        visit::visit_path_segment(self, segment);
    }
}
