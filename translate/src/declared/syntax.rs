//! Parses an item, but for a function's body and the members of an `impl` or a trait.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser as _};
use syn::{
    DeriveInput, Expr, ItemImpl, ItemStatic, ItemTrait, StaticMutability, TraitItemConst,
    TraitItemType, Type,
};

use crate::context::Context;
use crate::error::{Result, unsupported};
use crate::source::{Def, ItemKind};

#[allow(clippy::large_enum_variant, reason = "each is leaked where it is made")]
pub(crate) enum Syntax {
    /// With the braces of its body, if it has one.
    Function(syn::Signature, Option<Group>),
    Const(Type, Option<Expr>),
    Data(DeriveInput),
    Alias(TraitItemType),
    Trait(ItemTrait),
    Impl(ItemImpl),
}

impl Syntax {
    pub(super) fn generics(&self) -> Option<&syn::Generics> {
        match self {
            Self::Function(signature, _) => Some(&signature.generics),
            Self::Const(..) => None,
            Self::Data(item) => Some(&item.generics),
            Self::Alias(item) => Some(&item.generics),
            Self::Trait(item) => Some(&item.generics),
            Self::Impl(item) => Some(&item.generics),
        }
    }

    pub(crate) fn has_body(&self) -> bool {
        matches!(self, Self::Function(_, Some(_)) | Self::Const(_, Some(_)))
    }
}

impl Context {
    pub(crate) fn syntax(&self, def: Def) -> Result<&'static Syntax> {
        self.syntax.get(&def, def.span, || Ok(&*Box::leak(Box::new(parse(def)?))))
    }
}

fn parse(def: Def) -> Result<Syntax> {
    let whole = def.tokens.clone();
    let mut head: Vec<_> = whole.clone().into_iter().collect();
    let last = head.pop();
    let head: TokenStream = head.into_iter().collect();
    let emptied = || {
        head.clone()
            .into_iter()
            .chain([Group::new(Delimiter::Brace, TokenStream::new()).into()])
            .collect()
    };
    Ok(match def.kind {
        ItemKind::Function => match last {
            Some(TokenTree::Group(body)) => Syntax::Function(after_visibility(head)?, Some(body)),
            _ => Syntax::Function(after_visibility(head)?, None),
        },
        ItemKind::Const => {
            let item: TraitItemConst = after_visibility(whole)?;
            Syntax::Const(item.ty, item.default.map(|(_, value)| value))
        }
        ItemKind::Static => {
            let item: ItemStatic = syn::parse2(whole)?;
            if let StaticMutability::Mut(_) = item.mutability {
                return unsupported(
                    def.span,
                    "a `static mut` is in the host's memory: pass its value as an argument",
                );
            }
            Syntax::Const(*item.ty, Some(*item.expr))
        }
        ItemKind::Struct | ItemKind::Enum => Syntax::Data(syn::parse2(whole)?),
        ItemKind::Union => {
            return unsupported(def.span, "kernels have no unions: use `to_bits` and `from_bits`");
        }
        ItemKind::Alias => Syntax::Alias(after_visibility(whole)?),
        ItemKind::Trait => Syntax::Trait(syn::parse2(emptied())?),
        ItemKind::Impl => Syntax::Impl(syn::parse2(emptied())?),
    })
}

fn after_visibility<T: Parse>(tokens: TokenStream) -> syn::Result<T> {
    (|input: ParseStream| input.parse::<syn::Visibility>().and_then(|_| input.parse()))
        .parse2(tokens)
}
