//! One call form of a generated kernel, which gathers its arguments and calls the runtime.

use kernsmith_abi::Role;
use kernsmith_syntax::{Item, Param, ScalarCause, Spec};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::function::{Form, Kernel};
use crate::names::{self, Names};

/// What becomes of the outputs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outputs {
    Returned,
    Passed,
    /// Planned for, and not made.
    Explained,
}

/// What a form takes besides the signature's parameters.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    /// Before the inputs.
    pub(crate) leading: Option<TokenStream>,
    /// Between the inputs and the outputs.
    pub(crate) middle: Option<TokenStream>,
    /// An argument beyond those of the parameters.
    pub(crate) appended: Option<TokenStream>,
    /// What the runtime's function takes after the arguments.
    pub(crate) forwarded: TokenStream,
    /// Whether an input may be `InPlace`.
    pub(crate) in_place: bool,
}

pub(crate) struct Calls<'a> {
    pub(crate) kernel: Kernel<'a>,
    pub(crate) spec: &'a Spec,
    /// The parameters' names in Rust.
    idents: Vec<Ident>,
}

impl<'a> Calls<'a> {
    /// Also gives the Rust name of the one parameter, `extra`, that the kind adds.
    pub(crate) fn new(
        spec: &'a Spec,
        item: &'a Item,
        names: &'a Names,
        extra: &str,
    ) -> (Self, Ident) {
        let Spec { placeholders, combinations, .. } = spec;
        let mut idents =
            names::parameters(spec.params.iter().map(|param| &param.name[..]).chain([extra]));
        let extra = idents.remove(spec.params.len());
        (Self { kernel: Kernel { item, placeholders, combinations, names }, spec, idents }, extra)
    }

    /// A Rust name like `wish` that no parameter of the signature has.
    pub(crate) fn unused_name(&self, wish: &str) -> Ident {
        let taken = self.spec.params.iter().map(|param| &param.name[..]);
        names::parameters(taken.chain([wish])).remove(self.spec.params.len())
    }

    pub(crate) fn form(&self, runtime: &str, outputs: Outputs, extra: &Extra) -> Form {
        let Names { krate, private, .. } = self.kernel.names;
        let in_place =
            self.in_place_type().filter(|_| extra.in_place && outputs == Outputs::Passed);
        let (mut inputs, mut passed, mut args) = (Vec::new(), Vec::new(), Vec::new());
        let (mut slots, mut types) = (Vec::new(), Vec::new());
        for (param, name) in self.spec.params.iter().zip(&self.idents) {
            let ty = self.ty(param);
            match param.role {
                Role::Scalar => {
                    match self.spec.analysis.implied_scalars.get(&param.name) {
                        None => {
                            inputs.push(quote!(#name: #ty));
                            args.push(quote!(#private::Arg::value(&#name)));
                        }
                        Some(&cause) => {
                            let bound = scalar_bound(cause);
                            inputs.push(quote!(#name: impl #private::#bound<#ty>));
                            args.push(quote!(#private::Arg::value(&#private::#bound::<#ty>::value(#name))));
                        }
                    }
                }
                Role::Input | Role::RawInput => {
                    let first_output = in_place.as_ref().filter(|_| param.role == Role::Input);
                    inputs.push(quote!(#name: impl #krate::Input<#ty, #first_output>));
                    args.push(quote!(#krate::Input::<#ty, #first_output>::arg(&#name)));
                }
                Role::Output | Role::RawOutput if outputs == Outputs::Passed => {
                    passed.push(quote!(mut #name: impl #krate::Output<#ty>));
                    args.push(quote!(#krate::Output::<#ty>::arg(&mut #name)));
                }
                Role::Output | Role::RawOutput => {
                    args.push(quote!(#private::Arg::allocate::<#ty>(&mut #name)));
                    slots.push(name);
                    types.push(ty);
                }
            }
        }

        let (runtime, variant) = (format_ident!("{runtime}"), self.kernel.variant());
        args.extend(extra.appended.clone());
        let forwarded = &extra.forwarded;
        let call = quote!(#private::#runtime(#variant, &mut [#(#args),*], #forwarded));
        let (returns, result) = match outputs {
            Outputs::Explained => (quote!(#krate::Explanation), call),
            Outputs::Passed => (quote!(()), call),
            Outputs::Returned => (tuple(types.iter().map(|ty| quote!(#krate::Array<#ty>))), {
                let arrays =
                    slots.iter().zip(&types).map(|(slot, ty)| quote!(#slot.finish::<#ty>()?));
                let arrays = tuple(arrays);
                quote!(#call?; ::core::result::Result::Ok(#arrays))
            }),
        };
        let params = extra.leading.iter().chain(&inputs).chain(&extra.middle).chain(&passed);
        Form {
            is_unsafe: self.kernel.item.is_unsafe && outputs != Outputs::Explained,
            params: params.cloned().collect(),
            returns,
            // The variant was compiled for exactly these roles and types, in this order.
            body: quote! {
                #(let mut #slots = #private::Allocated::default();)*
                unsafe { #result }
            },
        }
    }

    /// The type of `InPlace`, where the kernel has an output for it to stand for.
    fn in_place_type(&self) -> Option<TokenStream> {
        let first = self.spec.params.iter().find(|param| param.role.is_output())?;
        (first.role == Role::Output).then(|| self.ty(first))
    }

    fn ty(&self, param: &Param) -> TokenStream {
        self.kernel.names.param_type(&param.ty, &self.spec.placeholders)
    }
}

/// The trait whose error says why a parameter takes no array.
fn scalar_bound(cause: ScalarCause) -> TokenStream {
    match cause {
        ScalarCause::LoopPrep => quote!(ScalarInLoopPrep),
        ScalarCause::Reduce => quote!(ScalarInReduce),
        ScalarCause::Post => quote!(ScalarInPost),
        ScalarCause::Identity => quote!(ScalarInIdentity),
        ScalarCause::NoSubscript => quote!(ScalarWithoutSubscript),
    }
}

/// A tuple, or its only member.
fn tuple(members: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    if members.len() == 1 { members.collect() } else { quote!((#(#members),*)) }
}
