//! Has rustc compare each struct with its C++ twin.

use std::collections::BTreeSet;

use kernsmith_build::__private::{Member, StructLayout};
use kernsmith_syntax::{Declaration, Type};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::names::Names;

/// An error if the layouts differ, or else a warning for each member that holds other numbers.
pub(crate) fn check(
    layout: &StructLayout,
    declaration: &Declaration,
    names: &Names,
) -> TokenStream {
    let (StructLayout { name, bytes, align, members, .. }, private) = (layout, &names.private);
    let (ty, span) = (names.ty(&Type::Struct(name.clone())), declaration.origins.structs[name]);
    let fields = members.iter().map(|Member { name, offset, bytes }| {
        quote!(#private::Field { name: #name, offset: #offset, bytes: #bytes })
    });
    let warnings = members.iter().filter_map(|member| {
        let letters = layout.numbers.get(member.offset..member.offset + member.bytes)?;
        let note = format!(
            "`{name}.{}` holds {} in C++ but not in Rust, so its bits are reinterpreted: give the \
             field one type in both",
            member.name,
            spell(letters)?,
        );
        let (offset, letters) = (member.offset, Literal::byte_string(letters.as_bytes()));
        let differ = quote!(#private::numbers_differ::<#ty>(#offset, #letters));
        Some(warning_if(quote!(LAYOUT.difference::<#ty>().is_none() && #differ), &note, span))
    });
    let fail = quote_spanned!(span=> ::core::panic!("{}", difference.as_str()));
    let difference = Ident::new("difference", span);
    quote! {
        const _: () = {
            const LAYOUT: #private::StructLayout = #private::StructLayout {
                name: #name,
                bytes: #bytes,
                align: #align,
                members: &[#(#fields),*],
            };
            #(#warnings)*
            if let ::core::option::Option::Some(#difference) = LAYOUT.difference::<#ty>() {
                #fail
            }
        };
    }
}

/// The numbers among `letters`, by their Rust names; `None` if there is none.
fn spell(letters: &str) -> Option<String> {
    let names = letters.match_indices(char::is_uppercase).map(|(at, first)| {
        let kind = first.to_lowercase();
        let bytes =
            1 + letters[at + 1..].chars().take_while(|&next| kind.starts_with(next)).count();
        format!("`{}{}`", kind.replace('b', "bf"), 8 * bytes)
    });
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    (!names.is_empty()).then(|| names.join(" and "))
}

/// The constant `condition` chooses between two items of one name, of which one is deprecated.
fn warning_if(condition: TokenStream, note: &str, span: Span) -> TokenStream {
    let used = Ident::new("other_numbers", span);
    quote! {
        const _: () = {
            struct __Twin<const DIFFERS: ::core::primitive::bool>;
            impl __Twin<false> {
                const #used: () = ();
            }
            impl __Twin<true> {
                #[deprecated(note = #note)]
                const #used: () = ();
            }
            __Twin::<{ #condition }>::#used
        };
    }
}
