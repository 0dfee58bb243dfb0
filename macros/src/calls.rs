//! The call forms of a generated kernel. Each gathers its arguments and calls the runtime.

use kernsmith_abi::Role;
use kernsmith_syntax::{Algorithm, FoldKind, Item, Param, ScalarCause, Spec};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::function::{Form, Kernel, Method};
use crate::names::{self, Names};

const INTO: &str = " Writes into existing outputs.";
const OVER: &str = " Runs once for each element of `shape`, to which plain arrays broadcast.";
const EXCLUSIVE: &str = " Leaves each element out of its own prefix.";
const EXCLUSIVE_INTO: &str = " Like `exclusive`, but writes into existing outputs.";
const EXPLAIN: &str = " Says how a call with these arguments would run, without running it.";

/// What becomes of the outputs.
#[derive(Clone, Copy, PartialEq)]
enum Outputs {
    Returned,
    Passed,
    /// Planned for, and not made.
    Explained,
}

/// What a form takes besides the signature's parameters.
#[derive(Default)]
struct Extra {
    /// Before the inputs.
    leading: Option<TokenStream>,
    /// Between the inputs and the outputs.
    middle: Option<TokenStream>,
    /// What the runtime's function takes after the arguments.
    forwarded: TokenStream,
}

struct Calls<'a> {
    kernel: Kernel<'a>,
    spec: &'a Spec,
    /// The parameters' names in Rust.
    idents: Vec<Ident>,
}

pub(crate) fn emit(spec: &Spec, item: &Item, names: &Names) -> TokenStream {
    let Spec { placeholders, combinations, .. } = spec;
    let kind = match &spec.algorithm {
        Algorithm::Elementwise { .. } => None,
        Algorithm::Fold(fold) => Some(fold.kind),
    };
    let extra = match kind {
        None => "shape",
        Some(FoldKind::Reduction) => "axes",
        Some(FoldKind::Scan) => "axis",
        Some(FoldKind::Segmented) => "offsets",
    };
    let mut idents =
        names::parameters(spec.params.iter().map(|param| &param.name[..]).chain([extra]));
    let extra = idents.remove(spec.params.len());
    let calls = Calls { kernel: Kernel { item, placeholders, combinations, names }, spec, idents };
    match kind {
        None => calls.elementwise(&extra),
        Some(FoldKind::Reduction) => calls.reduction(&extra),
        Some(FoldKind::Scan) => calls.scan(&extra),
        Some(FoldKind::Segmented) => calls.segmented(&extra),
    }
}

impl Calls<'_> {
    fn elementwise(&self, shape: &Ident) -> TokenStream {
        let has = |role| self.spec.params.iter().any(|param| param.role == role);
        let implied = Extra { forwarded: quote!(::core::option::Option::None), ..Extra::default() };
        let named = Extra {
            leading: Some(quote!(#shape: impl ::core::convert::AsRef<[::core::primitive::usize]>)),
            middle: None,
            forwarded: quote!(::core::option::Option::Some(#shape.as_ref())),
        };
        let mut methods = Vec::new();
        let mut add = |name, doc, form| methods.push(Method { name, doc, form });
        if has(Role::Input) || has(Role::Output) {
            add("into", INTO, self.form("elementwise", Outputs::Passed, &implied));
        }
        add("over", OVER, self.form("elementwise", Outputs::Passed, &named));
        let allocates = has(Role::Input) && !has(Role::RawOutput);
        if allocates {
            add("explain", EXPLAIN, self.form("explain_elementwise", Outputs::Explained, &implied));
        }
        let main = allocates.then(|| self.form("elementwise", Outputs::Returned, &implied));
        self.kernel.emit(main, methods)
    }

    fn reduction(&self, axes: &Ident) -> TokenStream {
        let krate = &self.kernel.names.krate;
        let extra = Extra {
            leading: None,
            middle: Some(quote!(#axes: impl ::core::convert::Into<#krate::Axes>)),
            forwarded: quote!(::core::convert::Into::into(#axes)),
        };
        let explain = self.form("explain_reduce", Outputs::Explained, &extra);
        let methods = vec![
            Method { name: "into", doc: INTO, form: self.form("reduce", Outputs::Passed, &extra) },
            Method { name: "explain", doc: EXPLAIN, form: explain },
        ];
        self.kernel.emit(Some(self.form("reduce", Outputs::Returned, &extra)), methods)
    }

    fn scan(&self, axis: &Ident) -> TokenStream {
        let form = |outputs, exclusive: bool| {
            let middle = Some(quote!(#axis: ::core::primitive::isize));
            self.form(
                "scan",
                outputs,
                &Extra { leading: None, middle, forwarded: quote!(#axis, #exclusive) },
            )
        };
        let methods = vec![
            Method { name: "into", doc: INTO, form: form(Outputs::Passed, false) },
            Method { name: "exclusive", doc: EXCLUSIVE, form: form(Outputs::Returned, true) },
            Method {
                name: "exclusive_into",
                doc: EXCLUSIVE_INTO,
                form: form(Outputs::Passed, true),
            },
        ];
        self.kernel.emit(Some(form(Outputs::Returned, false)), methods)
    }

    fn segmented(&self, offsets: &Ident) -> TokenStream {
        let krate = &self.kernel.names.krate;
        let extra = Extra {
            leading: None,
            middle: Some(quote!(#offsets: impl #krate::Offsets)),
            forwarded: quote!(#krate::Offsets::arg(&#offsets)),
        };
        let into = Method {
            name: "into",
            doc: INTO,
            form: self.form("segmented", Outputs::Passed, &extra),
        };
        self.kernel.emit(Some(self.form("segmented", Outputs::Returned, &extra)), vec![into])
    }

    fn form(&self, runtime: &str, outputs: Outputs, extra: &Extra) -> Form {
        let Names { krate, private, .. } = self.kernel.names;
        let in_place = self.in_place_type().filter(|_| outputs == Outputs::Passed);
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
        let is_elementwise = matches!(self.spec.algorithm, Algorithm::Elementwise { .. });
        (is_elementwise && first.role == Role::Output).then(|| self.ty(first))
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
