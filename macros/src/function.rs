//! What every kernel's Rust items have in common: a function, and a struct of the same name that
//! holds the other call forms.

use kernsmith_syntax::{Item, Type};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Attribute;
use syn::ext::IdentExt as _;

use crate::names::{Names, generic};

/// A kernel's Rust side.
pub(crate) struct Kernel<'a> {
    pub(crate) item: &'a Item,
    pub(crate) placeholders: &'a [String],
    pub(crate) combinations: &'a [Vec<Type>],
    pub(crate) names: &'a Names,
}

/// One way to call a kernel.
pub(crate) struct Form {
    pub(crate) is_unsafe: bool,
    pub(crate) params: Vec<TokenStream>,
    /// The type inside `Result`.
    pub(crate) returns: TokenStream,
    pub(crate) body: TokenStream,
}

/// A form that is called as `kernel::name`.
pub(crate) struct Method {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) form: Form,
}

impl Kernel<'_> {
    /// The expression for the variant that the generic parameters select.
    pub(crate) fn variant(&self) -> TokenStream {
        let (name, bound) = (&self.item.name, self.bound());
        quote!(<#name as #bound>::variant())
    }

    pub(crate) fn emit(&self, main: Option<Form>, methods: Vec<Method>) -> TokenStream {
        let Item { attrs, vis, name, .. } = self.item;
        let (lints, types) = (lints(attrs), self.types_doc());
        let shown = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
        let (function, struct_docs) = match main {
            Some(form) => {
                let function = self.function(quote!(#vis), quote!(#name), &form);
                let doc = format!(" The other forms of the kernel `{}`.", name.unraw());
                let flags = shown.filter(|attr| attr.meta.require_list().is_ok());
                let others = attrs.iter().filter(|attr| !is_lint(attr));
                let function = quote!(#(#others)* #[doc = ""] #[doc = #types] #lints #function);
                (function, quote!(#[doc = #doc] #(#flags)*))
            }
            None => (TokenStream::new(), quote!(#(#shown)* #[doc = ""] #[doc = #types])),
        };
        let deprecated: Vec<_> =
            attrs.iter().filter(|attr| attr.path().is_ident("deprecated")).collect();
        let methods = methods.iter().map(|Method { name, doc, form }| {
            let name = format_ident!("{name}");
            let function = self.function(quote!(pub), quote!(#name), form);
            quote!(#[doc = #doc] #(#deprecated)* #function)
        });

        let (krate, private) = (&self.names.krate, &self.names.private);
        let variants = self.combinations.iter().map(|types| {
            let types = types.iter().map(|ty| self.names.ty(ty));
            quote!(<Self as #krate::Compiled<(#(#types,)*)>>::variant())
        });
        let decided = self.decided_impls();
        quote! {
            #function

            #struct_docs
            #lints
            #vis struct #name {}

            #decided

            #lints
            impl #name {
                #(#methods)*

                /// Loads the kernel on the current device now, so that no call has to.
                pub fn preload() -> #krate::Result<()> {
                    #private::preload(&[#(#variants),*])
                }
            }
        }
    }

    fn function(&self, vis: TokenStream, name: TokenStream, form: &Form) -> TokenStream {
        let Form { is_unsafe, params, returns, body } = form;
        let (kernel, krate, bound) = (&self.item.name, &self.names.krate, self.bound());
        let generics = self.placeholders.iter().map(|name| generic(name));
        let decided = self.decided_bound();
        let unsafety = is_unsafe.then(|| quote!(unsafe));
        quote! {
            #[inline]
            #vis #unsafety fn #name<#(#generics: #krate::Element),*>(#(#params),*)
                -> #krate::Result<#returns>
            where
                #kernel: #bound #decided,
            {
                #body
            }
        }
    }

    fn bound(&self) -> TokenStream {
        let (krate, generics) =
            (&self.names.krate, self.placeholders.iter().map(|name| generic(name)));
        quote!(#krate::Compiled<(#(#generics,)*)>)
    }

    fn types_doc(&self) -> String {
        if self.placeholders.is_empty() {
            return " A kernsmith kernel.".to_owned();
        }
        let rows = self.combinations.iter().map(|types| format!("`{}`", spell_types(types)));
        let rows: Vec<_> = rows.collect();
        format!(" Compiled for `{}` = {}.", spell_tuple(self.placeholders), rows.join(", "))
    }
}

/// `T`, or `(S, T)`.
pub(crate) fn spell_tuple(names: &[impl std::borrow::Borrow<str>]) -> String {
    if names.len() == 1 { names.concat() } else { format!("({})", names.join(", ")) }
}

pub(crate) fn spell_types(types: &[Type]) -> String {
    spell_tuple(&types.iter().map(Type::rust_name).collect::<Vec<_>>())
}

fn is_lint(attr: &Attribute) -> bool {
    ["allow", "expect", "warn", "deny"].iter().any(|level| attr.path().is_ident(level))
}

/// The user's lint levels, and silence about what the user did not write: most programs call only
/// some of a kernel's forms, and its names follow C++.
pub(crate) fn lints(attrs: &[Attribute]) -> TokenStream {
    let own =
        attrs.iter().filter(|attr| is_lint(attr)).map(|attr| match attr.meta.require_list() {
            // An expectation could not be met by each of the items that it is copied to.
            Ok(list) if list.path.is_ident("expect") => {
                let lints = &list.tokens;
                quote!(#[allow(#lints)])
            }
            _ => quote!(#attr),
        });
    quote! {
        #[allow(
            dead_code,
            missing_copy_implementations,
            missing_debug_implementations,
            non_camel_case_types,
            non_snake_case,
            non_upper_case_globals,
            unreachable_pub,
            clippy::missing_errors_doc,
            clippy::missing_safety_doc,
            clippy::too_many_arguments,
            clippy::type_complexity,
        )]
        #(#own)*
    }
}
