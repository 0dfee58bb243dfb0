//! The call forms of a kernel whose body is Rust. They mirror its signature.

use kernsmith_syntax::{Operand, ParamKind, RustKernel};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::calls::Outputs;
use crate::function::{Form, Kernel, Method};
use crate::names::{self, Names};

const INTO: &str = " Writes what it returns into existing arrays.";
const OVER: &str = " Runs once for each element of `shape`, to which arrays broadcast.";
const EXPLAIN: &str = " Says how a call with these arguments would run, without running it.";

struct Forms<'a> {
    kernel: &'a RustKernel,
    items: Kernel<'a>,
    /// The operands in the runtime's order, each with its name in Rust.
    operands: Vec<(Operand, Ident)>,
    shape: Ident,
    /// False once an error has been reported, to which the bodies' bounds could only add.
    can_be_called: bool,
}

pub(super) fn emit(kernel: &RustKernel, names: &Names, can_be_called: bool) -> TokenStream {
    let RustKernel { item, placeholders, combinations, .. } = kernel;
    let operands = kernel.operands();
    let wishes: Vec<_> = operands.iter().map(|&operand| kernel.name_of(operand)).collect();
    let mut idents = names::parameters(wishes.iter().map(String::as_str).chain(["shape"]));
    let (shape, items) =
        (idents.remove(operands.len()), Kernel { item, placeholders, combinations, names });
    let forms = Forms {
        kernel,
        items,
        operands: operands.into_iter().zip(idents).collect(),
        shape,
        can_be_called,
    };
    let methods = vec![
        Method { name: "into", doc: INTO, form: forms.form(Outputs::Passed, false) },
        Method { name: "over", doc: OVER, form: forms.form(Outputs::Returned, true) },
        Method { name: "explain", doc: EXPLAIN, form: forms.form(Outputs::Explained, false) },
    ];
    forms.items.emit(Some(forms.form(Outputs::Returned, false)), methods)
}

impl Forms<'_> {
    fn form(&self, outputs: Outputs, has_shape: bool) -> Form {
        let (Names { krate, private, .. }, kernel, shape) =
            (self.items.names, self.kernel, &self.shape);
        let in_place = kernel.results.first().filter(|_| outputs == Outputs::Passed);
        let (mut params, mut prepared, mut args, mut results) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (operand, name) in &self.operands {
            let ty = kernel.element(*operand);
            let (place, kind) = match *operand {
                Operand::Param(at) => (at, Some(kernel.params[at].kind)),
                Operand::Result(at) => (
                    kernel.params.len() + at,
                    (outputs == Outputs::Passed).then_some(ParamKind::Updated),
                ),
            };
            let (param, arg) = match kind {
                None => {
                    prepared.push(quote!(let mut #name = #private::Allocated::default();));
                    results.push((quote!(#krate::Array<#ty>), quote!(#name.finish::<#ty>()?)));
                    (None, quote!(#private::Arg::allocate::<#ty>(&mut #name)))
                }
                Some(ParamKind::Size) => {
                    // Each has 64 bits in a kernel, and the cast keeps a sign's.
                    prepared.push(quote!(let #name = #name as ::core::primitive::u64;));
                    (Some(quote!(#name: #ty)), quote!(#private::Arg::value(&#name)))
                }
                Some(ParamKind::Updated | ParamKind::Scatter) => (
                    Some(quote!(mut #name: impl #krate::Output<#ty>)),
                    quote!(#krate::Output::<#ty>::arg(&mut #name)),
                ),
                Some(ParamKind::Slice | ParamKind::Raw) => (
                    Some(quote!(#name: impl #krate::ArrayInput<#ty>)),
                    quote!(#krate::Input::<#ty>::arg(&#name)),
                ),
                Some(ParamKind::Element | ParamKind::Position) => (
                    Some(quote!(#name: impl #krate::Input<#ty, #in_place>)),
                    quote!(#krate::Input::<#ty, #in_place>::arg(&#name)),
                ),
            };
            params.extend(param.map(|param| (place, param)));
            args.push(arg);
        }
        params.sort_by_key(|(place, _)| *place);

        let runtime = format_ident!(
            "{}",
            if outputs == Outputs::Explained { "explain_elementwise" } else { "elementwise" }
        );
        let over = if has_shape { quote!(Some(#shape.as_ref())) } else { quote!(None) };
        let variant = self.items.variant();
        let call =
            quote!(#private::#runtime(#variant, &mut [#(#args),*], ::core::option::Option::#over));
        let (types, arrays): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let tuple = |parts: Vec<TokenStream>| {
            if kernel.returns_tuple { quote!((#(#parts,)*)) } else { quote!(#(#parts)*) }
        };
        let (returns, result) = match outputs {
            Outputs::Explained => (quote!(#krate::Explanation), call),
            _ if types.is_empty() => (quote!(()), call),
            _ => {
                let arrays = tuple(arrays);
                (tuple(types), quote!(#call?; ::core::result::Result::Ok(#arrays)))
            }
        };
        let shape = has_shape
            .then(|| quote!(#shape: impl ::core::convert::AsRef<[::core::primitive::usize]>));
        Form {
            is_unsafe: kernel.item.is_unsafe && outputs != Outputs::Explained,
            params: shape.into_iter().chain(params.into_iter().map(|(_, param)| param)).collect(),
            returns,
            // The variant was compiled for exactly these roles and types, in this order.
            body: if self.can_be_called {
                quote!(#(#prepared)* unsafe { #result })
            } else {
                quote!(loop {})
            },
        }
    }
}
