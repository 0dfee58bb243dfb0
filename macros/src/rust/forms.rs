//! The call forms of a kernel whose body is Rust. They mirror its signature.

use kernsmith_syntax::{FoldKind, Operand, ParamKind, RustKernel};
use kernsmith_translate::Argument;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::calls::Outputs;
use crate::function::{Form, Kernel, Method};
use crate::names::{self, Names};

const INTO: &str = " Writes what it returns into existing arrays.";
const INTO_FILTER: &str =
    " Writes what it keeps and what fits into existing arrays, and counts it all. Never waits.";
const OVER: &str = " Runs once for each element of `shape`, to which arrays broadcast.";
const OVER_LANES: &str = " Gives the lanes the shape `shape`, to which their arrays broadcast.";
const EXPLAIN: &str = " Says how a call with these arguments would run, without running it.";

struct Forms<'a> {
    kernel: &'a RustKernel,
    items: Kernel<'a>,
    /// The operands in the runtime's order, each with its name in Rust.
    operands: Vec<(Operand, Ident)>,
    arguments: &'a [Argument],
    /// What a body with one fold or scan was compiled as.
    fold: Option<FoldKind>,
    shape: Ident,
    /// `axes` or `offsets`, which say where the lanes are.
    extent: Ident,
    /// False once an error has been reported, to which the bodies' bounds could only add.
    can_be_called: bool,
}

pub(super) fn emit(
    kernel: &RustKernel,
    arguments: &[Argument],
    fold: Option<FoldKind>,
    names: &Names,
    can_be_called: bool,
) -> TokenStream {
    let RustKernel { item, placeholders, combinations, .. } = kernel;
    let operands = kernel.operands();
    let wishes: Vec<_> = operands.iter().map(|&operand| kernel.name_of(operand)).collect();
    let extra = ["shape", if kernel.is_segmented { "offsets" } else { "axes" }];
    let mut idents = names::parameters(wishes.iter().map(String::as_str).chain(extra));
    let extent = idents.remove(operands.len() + 1);
    let (shape, items) =
        (idents.remove(operands.len()), Kernel { item, placeholders, combinations, names });
    let forms = Forms {
        kernel,
        items,
        operands: operands.into_iter().zip(idents).collect(),
        arguments,
        fold,
        shape,
        extent,
        can_be_called,
    };
    let over = if kernel.has_lanes() { OVER_LANES } else { OVER };
    let into = if kernel.is_filter { INTO_FILTER } else { INTO };
    let mut methods = vec![
        Method { name: "into", doc: into, form: forms.form(Outputs::Passed, false) },
        Method { name: "over", doc: over, form: forms.form(Outputs::Returned, true) },
        Method { name: "explain", doc: EXPLAIN, form: forms.form(Outputs::Explained, false) },
    ];
    methods.retain(|method| !kernel.is_segmented || method.name != "over");
    forms.items.emit(Some(forms.form(Outputs::Returned, false)), methods)
}

impl Forms<'_> {
    fn form(&self, outputs: Outputs, has_shape: bool) -> Form {
        let (Names { krate, private, .. }, kernel, shape) =
            (self.items.names, self.kernel, &self.shape);
        let (mut params, mut prepared, mut args, mut results) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut borders = Vec::new();
        for (operand, name) in &self.operands {
            let ty = kernel.element(*operand);
            let in_place = kernel.results.first().filter(|_| {
                outputs == Outputs::Passed
                    && !kernel.is_filter
                    && kernel.lane_results[0] == kernel.is_lane(*operand)
            });
            let (place, kind) = match *operand {
                Operand::Param(at) => (at, Some(kernel.params[at].kind)),
                Operand::Result(at) => (
                    kernel.params.len() + 1 + at,
                    (outputs == Outputs::Passed).then_some(ParamKind::Updated),
                ),
            };
            let (param, arg) = match kind {
                None => {
                    prepared.push(quote!(let mut #name = #private::Allocated::default();));
                    let result = (quote!(#krate::Array<#ty>), quote!(#name.finish::<#ty>()?));
                    results.extend((!kernel.is_count(*operand)).then_some(result));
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
                Some(ParamKind::Window) => {
                    borders.push(quote!(#private::Arg::border(&#name)));
                    (
                        Some(quote!(#name: #krate::Bordered<'_, #ty>)),
                        quote!(#private::Arg::window(&#name)),
                    )
                }
                Some(ParamKind::Element | ParamKind::Lane | ParamKind::Position) => (
                    Some(quote!(#name: impl #krate::Input<#ty, #in_place>)),
                    quote!(#krate::Input::<#ty, #in_place>::arg(&#name)),
                ),
            };
            params.extend(param.map(|param| (place, param)));
            args.push((*operand, arg));
        }
        let args = self.arguments.iter().flat_map(|argument| {
            args.iter().filter(|(operand, _)| *operand == argument.operand).map(|(_, arg)| arg)
        });
        let extent = &self.extent;
        let over = if has_shape { quote!(Some(#shape.as_ref())) } else { quote!(None) };
        let over = quote!(::core::option::Option::#over);
        let (runtime, param, forwarded) = match (kernel.has_lanes(), kernel.is_segmented) {
            (false, _) if kernel.has_windows() => ("stencil", None, over),
            (false, _) => ("elementwise", None, over),
            (true, false) => (
                "lanes",
                Some(quote!(#extent: impl ::core::convert::Into<#krate::Axes>)),
                quote!(::core::convert::Into::into(#extent), #over),
            ),
            (true, true) => (
                "segments",
                Some(quote!(#extent: impl #krate::Offsets)),
                quote!(#krate::Offsets::arg(&#extent)),
            ),
        };
        params.extend(param.map(|param| (kernel.params.len(), param)));
        params.sort_by_key(|(place, _)| *place);

        let runtime = match self.fold {
            Some(FoldKind::Reduction) => "fold_lanes",
            Some(FoldKind::Scan) => "scan_lanes",
            Some(FoldKind::Segmented) => "fold_segments",
            None if kernel.is_filter => "filter",
            None => runtime,
        };
        let prefix = if outputs == Outputs::Explained { "explain_" } else { "" };
        let (runtime, variant) = (format_ident!("{prefix}{runtime}"), self.items.variant());
        let call =
            quote!(#private::#runtime(#variant, &mut [#(#args,)* #(#borders),*], #forwarded));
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
