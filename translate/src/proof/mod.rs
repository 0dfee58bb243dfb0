//! Hands the translator's conclusions to rustc, which refuses the item if one is not its own.
//!
//! A function gets a second copy of its body, in a branch that never runs. The copy asserts the type
//! of each literal, call and cast, the function behind each path, that no other method comes before
//! the one that was chosen, the value of each constant and `cfg`, and that each binding is one. The
//! assertions of types wait until inference is over, so they cannot steer it.
//!
//! The helpers are in `kernsmith::__private::proof`, which the copy knows as `__proof`.

mod assertions;
mod copy;
mod renaming;
mod spelling;

use proc_macro2::TokenStream;
use quote::quote;
use syn::FnArg;

use self::spelling::Speller;
use crate::context::Context;
use crate::declared::{Site, Syntax};
use crate::error::Result;
use crate::source::{CHECKED, Def, ItemKind};
use crate::ty::{Head, Ty};

impl Context {
    /// Statements that never end, for the start of a function or of a constant's value.
    pub(crate) fn proof(&self, def: Def) -> Result<TokenStream> {
        let (site, inferred, signature) =
            (Site::of(self, def), self.infer(def)?, self.signature(def)?);
        let (speller, copy) = (Speller::new(site), copy::annotated(site, &inferred)?);
        let mut signed = TokenStream::new();
        if let Syntax::Function(written, _) = self.syntax(def)? {
            for (input, ty) in written.inputs.iter().zip(&signature.inputs) {
                if let (FnArg::Typed(input), Some(ty)) = (input, speller.exactly(ty)) {
                    let written = &input.ty;
                    signed.extend(quote!(__proof::same_type::<#written, #ty>();));
                }
            }
            if let (syn::ReturnType::Type(_, written), Some(ty)) =
                (&written.output, speller.exactly(&signature.output))
            {
                signed.extend(quote!(__proof::same_type::<#written, #ty>();));
            }
        }
        let cfgs = inferred.cfgs.iter().map(|(predicate, value)| {
            assertions::at_compile_time(
                quote!(::core::cfg!(#predicate) == #value),
                &format!("`cfg({predicate})`"),
            )
        });
        let note = format!("{CHECKED}{}", self.fingerprint(def)?);
        let copy = match self.opaque_result(def) {
            Some(result) => assertions::meets_bounds(result, &copy),
            None if def.kind == ItemKind::Function => quote!(let _ = return unsafe { #copy };),
            None => {
                let output = speller.ty(&signature.output);
                quote!(let _: #output = unsafe { #copy };)
            }
        };
        Ok(quote! {
            loop {}
            let _ = ::core::option_env!(#note);
            let __gate = 0;
            #signed
            #(#cfgs)*
            #copy
        })
    }

    /// Items to stand beside a marked one. The crate's first also notes its `cfg` options.
    pub(crate) fn proof_beside(&self, def: Def, is_first: bool) -> Result<TokenStream> {
        let notes = self.world.invocation.notes().filter(|_| is_first);
        let mut proof =
            quote!(#(const _: ::core::option::Option<&str> = ::core::option_env!(#notes);)*);
        let Syntax::Data(item) = self.syntax(def)? else { return Ok(proof) };
        let (name, (generics, arguments, clause)) = (&item.ident, item.generics.split_for_impl());
        proof.extend(quote! {
            trait AKernelWouldNotRunItsDrop {}
            impl<T: ::core::ops::Drop> AKernelWouldNotRunItsDrop for T {}
            impl #generics AKernelWouldNotRunItsDrop for #name #arguments #clause {}
        });
        let (data, site) = (self.data(def)?, Site::of(self, def));
        if def.kind == ItemKind::Enum
            && data.variants.iter().all(|variant| variant.fields.is_empty() && !variant.is_tuple)
        {
            let ty = Ty::apply(Head::Data(def), []);
            let each = data.variants.iter().map(|variant| {
                let (path, value) =
                    (Speller::new(site).variant(&ty, &variant.name), variant.discriminant);
                path.map(|path| {
                    assertions::at_compile_time(
                        quote!(#path as ::core::primitive::i128 == #value),
                        &format!("`{}`", variant.name),
                    )
                })
            });
            proof.extend(quote!(#(#each)*));
        }
        Ok(proof)
    }
}
