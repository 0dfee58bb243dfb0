//! `#[derive(Element)]`

use kernsmith_abi::call::MAX_ELEMENT_BYTES;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;
use syn::{Data, DeriveInput, Error, Member, Type};

use crate::names::Names;

pub(crate) fn derive(item: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(item)?;
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(name.span(), "only a struct can be an element"));
    };
    if !input.generics.params.is_empty() {
        let message = "an element has one layout, so it cannot be generic";
        return Err(Error::new_spanned(&input.generics, message));
    }
    check_repr(&input)?;

    let Names { krate, private, .. } = Names::new();
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let fields = data.fields.members().zip(&types).map(|(member, ty)| {
        let label = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        quote!(#private::Field {
            name: #label,
            offset: ::core::mem::offset_of!(#name, #member),
            bytes: ::core::mem::size_of::<#ty>(),
        })
    });
    let numbers = types.iter().map(|ty| {
        let element = without_arrays(ty);
        let letters = quote_spanned!(element.span()=> <#element as #krate::Element>::NUMBERS);
        quote!((::core::mem::size_of::<#ty>(), #letters))
    });
    let field_checks = types.iter().map(|ty| {
        let element = without_arrays(ty);
        let message = "a kernel may store any bits in a field, so none can be `bool`: use `u8`";
        quote_spanned!(element.span()=> const _: () = ::core::assert!(<#element as #krate::Element>::ANY_BITS, #message);)
    });
    let padding = format!("`{name}` has padding: reorder its fields, or fill the gaps with fields");
    let size = format!("`{name}` must have from 1 to {MAX_ELEMENT_BYTES} bytes to be an element");
    let size_checks = quote_spanned! {name.span()=>
        const _: () = ::core::assert!(::core::mem::size_of::<#name>() == FIELD_BYTES, #padding);
        const _: () = ::core::assert!(FIELD_BYTES != 0 && FIELD_BYTES <= #MAX_ELEMENT_BYTES, #size);
    };
    let field_bytes = quote_spanned!(name.span()=> FIELD_BYTES);

    Ok(quote! {
        #[allow(clippy::assertions_on_constants)]
        const _: () = {
            const #field_bytes: ::core::primitive::usize = 0 #(+ ::core::mem::size_of::<#types>())*;
            #size_checks
            #(#field_checks)*
            // The checks above are the trait's conditions.
            unsafe impl #krate::Element for #name {
                const FIELDS: &'static [#private::Field] = &[#(#fields),*];
                const NUMBERS: &'static [::core::primitive::u8] =
                    &#private::struct_numbers::<{ ::core::mem::size_of::<#name>() }>(&[#(#numbers),*]);
            }
        };
    })
}

fn check_repr(input: &DeriveInput) -> syn::Result<()> {
    let lists = input.attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
    let mut hints =
        lists.filter(|list| list.path.is_ident("repr")).flat_map(|list| list.tokens.clone());
    if hints.any(|hint| matches!(hint.to_string().as_str(), "C" | "transparent")) {
        return Ok(());
    }
    Err(Error::new(input.ident.span(), "C++ must know this struct's layout: add `#[repr(C)]`"))
}

fn without_arrays(ty: &Type) -> &Type {
    match ty {
        Type::Array(array) => without_arrays(&array.elem),
        Type::Group(group) => without_arrays(&group.elem),
        other => other,
    }
}
