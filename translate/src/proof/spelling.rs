//! Spells types and items so that rustc finds them from a scope, whatever is imported there.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens as _, format_ident, quote};

use crate::declared::{Site, Syntax};
use crate::source::{Def, ItemKind, Mark, Namespace, Origin, Res, Scope};
use crate::tree::Instance;
use crate::ty::{Head, Ty};

#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    site: Site<'a>,
    /// Whether each generic parameter is `A` and its position, as an `impl` of its own declares it.
    renames: bool,
}

pub(super) fn identifier(name: &str) -> Ident {
    let is_plain = name != "gen" && syn::parse_str::<Ident>(name).is_ok();
    if is_plain {
        Ident::new(name, Span::call_site())
    } else {
        Ident::new_raw(name, Span::call_site())
    }
}

impl<'a> Speller<'a> {
    pub(super) fn new(site: Site<'a>) -> Self {
        Self { site, renames: false }
    }

    pub(super) fn renaming(self) -> Self {
        Self { renames: true, ..self }
    }

    /// With `_` for each part that cannot be named.
    pub(super) fn ty(self, ty: &Ty) -> TokenStream {
        self.spell(ty, &mut true)
    }

    /// `None` if a part cannot be named.
    pub(super) fn exactly(self, ty: &Ty) -> Option<TokenStream> {
        let mut is_exact = true;
        Some(self.spell(ty, &mut is_exact)).filter(|_| is_exact)
    }

    fn spell(self, ty: &Ty, is_exact: &mut bool) -> TokenStream {
        let mut args =
            || ty.written_args().iter().map(|arg| self.spell(arg, is_exact)).collect::<Vec<_>>();
        let spelled = match ty {
            Ty::Bool | Ty::Char | Ty::Str | Ty::Int(_) | Ty::Float(_) => {
                let name = format_ident!("{ty}");
                Some(quote!(::core::primitive::#name))
            }
            Ty::Param(at, _) if self.renames => Some(format_ident!("A{at}").into_token_stream()),
            Ty::Param(_, name) if !name.is_empty() => {
                Some(format_ident!("{name}").into_token_stream())
            }
            Ty::Value(value) => Some(Literal::u128_unsuffixed(*value).into_token_stream()),
            Ty::Apply(Head::Data(def), _) if self.has_plain_arguments(*def) => {
                self.item(*def).map(|path| {
                    let lifetimes = match self.site.cx.syntax(*def) {
                        Ok(Syntax::Data(item)) => item.generics.lifetimes().count(),
                        _ => 0,
                    };
                    let args = vec![quote!('_); lifetimes].into_iter().chain(args());
                    quote!(#path<#(#args),*>)
                })
            }
            Ty::Apply(
                head @ (Head::Tuple | Head::Array | Head::Slice | Head::Ref | Head::Mut),
                _,
            ) => {
                let args = args();
                Some(match head {
                    Head::Tuple => quote!((#(#args,)*)),
                    Head::Ref => quote!(&#(#args)*),
                    Head::Mut => quote!(&mut #(#args)*),
                    _ => quote!([#(#args);*]),
                })
            }
            _ => None,
        };
        *is_exact &= spelled.is_some();
        spelled.unwrap_or_else(|| quote!(_))
    }

    /// Whether each of its const parameters is a `usize`, whose argument is spelt as it is stored.
    fn has_plain_arguments(self, def: Def) -> bool {
        let (cx, generics) = (self.site.cx, self.site.cx.generics(def).unwrap_or_default());
        generics
            .params
            .iter()
            .filter_map(|param| param.const_type)
            .all(|ty| Site::of(cx, def).ty(ty).is_ok_and(|ty| ty == Ty::USIZE))
    }

    pub(super) fn variant(self, ty: &Ty, name: &str) -> Option<TokenStream> {
        let (ty, name) = (self.exactly(ty)?, identifier(name));
        Some(quote!(<#ty>::#name))
    }

    /// A path of an item that is no member.
    pub(super) fn item(self, def: Def) -> Option<TokenStream> {
        let (world, name) = (&self.site.cx.world, identifier(&def.name));
        let is_value = matches!(def.kind, ItemKind::Function) && def.mark != Mark::Kernel;
        let (namespace, it) =
            (if is_value { Namespace::Values } else { Namespace::Types }, Some(Res::Item(def)));
        if def.scope.is_block {
            return (world.resolve(self.site.scope, &def.name, namespace, false) == it)
                .then(|| quote!(#name));
        }
        let others: Vec<_> = world
            .modules
            .borrow()
            .iter()
            .copied()
            .filter(|module| module.krate == def.scope.krate && module.is_read())
            .collect();
        [def.scope].into_iter().chain(others).find_map(|module| {
            let path = self.module(module)?;
            (world.resolve_in(&Res::Module(module), &def.name, namespace, self.site.scope) == it)
                .then(|| quote!(#path::#name))
        })
    }

    fn module(self, module: Scope) -> Option<TokenStream> {
        let (world, from) = (&self.site.cx.world, self.site.scope);
        let (Some(parent), Some(name)) = (module.parent, &module.name) else {
            return match module.krate.origin {
                _ if module.is_block => None,
                Origin::Local => Some(quote!(crate)),
                Origin::Library => None,
                Origin::Dependency { .. } => world
                    .name_of_dependency(module)
                    .map(|name| identifier(&name))
                    .map(|name| quote!(::#name)),
            };
        };
        let ident = identifier(name);
        match name.as_str() {
            _ if !module.visibility.reaches(from) => None,
            "std" if parent == world.library() => Some(quote!(::core)),
            "kernsmith" if parent == world.library() => Some(quote!(__kernsmith)),
            _ if parent.is_block => (world.resolve(from, name, Namespace::Types, false)
                == Some(Res::Module(module)))
            .then(|| quote!(#ident)),
            _ => self.module(parent).map(|parent| quote!(#parent::#ident)),
        }
    }

    /// A path of a function, with its generic arguments left to inference.
    pub(super) fn function(self, Instance { def, args, .. }: &Instance) -> Option<TokenStream> {
        let (cx, name) = (self.site.cx, identifier(&def.name));
        let Some(parent) = def.parent else {
            let path = self.item(*def)?;
            return Some(if def.mark == Mark::Kernel { quote!(#path::body) } else { path });
        };
        if parent.kind == ItemKind::Trait {
            let (path, holes) =
                (self.item(parent)?, vec![quote!(_); cx.generics(parent).ok()?.params.len() - 1]);
            return Some(quote!(<_ as #path<#(#holes),*>>::#name));
        }
        let owner = match cx.signature(parent).ok()?.output.clone() {
            family @ Ty::Param(..) => self.exactly(&family.substitute(args))?,
            Ty::Apply(Head::Data(def), args)
                if args.iter().all(|arg| matches!(arg, Ty::Param(..))) =>
            {
                return self.item(def).map(|path| quote!(#path::#name));
            }
            ty => self.exactly(&ty).filter(|_| ty.is_concrete())?,
        };
        Some(quote!(<#owner>::#name))
    }
}
