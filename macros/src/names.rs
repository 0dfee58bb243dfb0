//! How the expansion spells the runtime, types and parameters.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kernsmith_build::__private::Manifest;
use kernsmith_syntax::{Builtin, Origins, ParamType, Type};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

#[derive(Clone)]
pub(crate) struct Names {
    /// The path of the `kernsmith` crate, which its user may have renamed.
    pub(crate) krate: TokenStream,
    pub(crate) private: TokenStream,
    structs: BTreeMap<String, Span>,
}

impl Names {
    pub(crate) fn new() -> Self {
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let name = identifier(&Manifest::read(&root).runtime_name(), Span::call_site());
        Self::at(quote!(::#name))
    }

    /// For a `kernsmith` that is reached by this path.
    pub(crate) fn at(krate: TokenStream) -> Self {
        Self { private: quote!(#krate::__private), krate, structs: BTreeMap::new() }
    }

    /// Spells structs with the user's spans, so that rustc's errors about them point there.
    pub(crate) fn with_structs(&self, origins: &Origins) -> Self {
        Self { structs: origins.structs.clone(), ..self.clone() }
    }

    pub(crate) fn ty(&self, ty: &Type) -> TokenStream {
        let krate = &self.krate;
        match ty {
            Type::Builtin(Builtin::F16) => quote!(#krate::f16),
            Type::Builtin(Builtin::Bf16) => quote!(#krate::bf16),
            Type::Builtin(Builtin::Complex64) => quote!(#krate::Complex<::core::primitive::f32>),
            Type::Builtin(Builtin::Complex128) => quote!(#krate::Complex<::core::primitive::f64>),
            Type::Builtin(primitive) => {
                let name = format_ident!("{}", primitive.rust_name());
                quote!(::core::primitive::#name)
            }
            Type::Struct(name) => {
                let span = self.structs.get(name).copied().unwrap_or_else(Span::call_site);
                Ident::new(name, span).into_token_stream()
            }
        }
    }

    pub(crate) fn param_type(&self, ty: &ParamType, placeholders: &[String]) -> TokenStream {
        match ty {
            ParamType::Placeholder(index) => generic(&placeholders[*index]).into_token_stream(),
            ParamType::Concrete(ty) => self.ty(ty),
        }
    }
}

pub(crate) fn generic(placeholder: &str) -> Ident {
    identifier(placeholder, Span::call_site())
}

/// Distinct Rust names for parameters.
///
/// They are in lower case, since a constant such as `N` would turn its namesake into a pattern.
pub(crate) fn parameters<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Ident> {
    let mut taken: Vec<String> = ["self", "super", "crate", "_"].map(String::from).into();
    let distinct = |name: &str| {
        let mut name = name.to_lowercase();
        while taken.contains(&name) {
            name.push('_');
        }
        taken.push(name.clone());
        identifier(&name, Span::mixed_site())
    };
    names.into_iter().map(distinct).collect()
}

fn identifier(name: &str, span: Span) -> Ident {
    let is_keyword = name == "gen" || syn::parse_str::<Ident>(name).is_err();
    if is_keyword { Ident::new_raw(name, span) } else { Ident::new(name, span) }
}
