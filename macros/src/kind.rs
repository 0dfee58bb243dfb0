//! All that differs between the kinds of generated kernel: which call forms each has.

use kernsmith_abi::Role;
use kernsmith_syntax::{Algorithm, FoldKind, Item, Spec};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::calls::{Calls, Extra, Outputs};
use crate::function::Method;
use crate::names::Names;

const INTO: &str = " Writes into existing outputs.";
const OVER: &str = " Runs once for each element of `shape`, to which plain arrays broadcast.";
const OVER_INPUTS: &str = " Gives the inputs the shape `shape`, to which plain arrays broadcast.";
const EXCLUSIVE: &str = " Leaves each element out of its own prefix.";
const EXCLUSIVE_INTO: &str = " Like `exclusive`, but writes into existing outputs.";
const EXPLAIN: &str = " Says how a call with these arguments would run, without running it.";

pub(crate) fn emit(spec: &Spec, item: &Item, names: &Names) -> TokenStream {
    let (extra, forms): (_, fn(&Calls, &Ident) -> TokenStream) = match &spec.algorithm {
        Algorithm::Elementwise { .. } => ("shape", elementwise),
        Algorithm::Lanes(_) | Algorithm::Stencil(_) | Algorithm::Filter { .. } => {
            unreachable!("only `#[kernel]` has these, and its own call forms")
        }
        Algorithm::Fold(fold) => match fold.kind {
            FoldKind::Reduction => ("axes", reduction),
            FoldKind::Scan => ("axis", scan),
            FoldKind::Segmented => ("offsets", segmented),
        },
    };
    let (calls, extra) = Calls::new(spec, item, names, extra);
    forms(&calls, &extra)
}

fn elementwise(calls: &Calls, shape: &Ident) -> TokenStream {
    let has = |role| calls.spec.count(role) > 0;
    let implied = Extra {
        forwarded: quote!(::core::option::Option::None),
        in_place: true,
        ..Extra::default()
    };
    let named = Extra {
        leading: Some(quote!(#shape: impl ::core::convert::AsRef<[::core::primitive::usize]>)),
        forwarded: quote!(::core::option::Option::Some(#shape.as_ref())),
        in_place: true,
        ..Extra::default()
    };
    let mut methods = Vec::new();
    let mut add = |name, doc, form| methods.push(Method { name, doc, form });
    if has(Role::Input) || has(Role::Output) {
        add("into", INTO, calls.form("elementwise", Outputs::Passed, &implied));
    }
    add("over", OVER, calls.form("elementwise", Outputs::Passed, &named));
    let allocates = has(Role::Input) && !has(Role::RawOutput);
    if allocates {
        add("explain", EXPLAIN, calls.form("explain_elementwise", Outputs::Explained, &implied));
    }
    let main = allocates.then(|| calls.form("elementwise", Outputs::Returned, &implied));
    calls.kernel.emit(main, methods)
}

fn reduction(calls: &Calls, axes: &Ident) -> TokenStream {
    let Names { krate, private, .. } = calls.kernel.names;
    let extra = Extra {
        middle: Some(quote!(#axes: impl ::core::convert::Into<#krate::Axes>)),
        forwarded: quote!(::core::convert::Into::into(#axes)),
        ..Extra::default()
    };
    let shape = calls.unused_name("shape");
    let over = Extra {
        leading: Some(quote!(#shape: impl ::core::convert::AsRef<[::core::primitive::usize]>)),
        appended: Some(quote!(#private::Arg::over(#shape.as_ref()))),
        ..extra.clone()
    };
    let over = calls.form("reduce", Outputs::Returned, &over);
    let explain = calls.form("explain_reduce", Outputs::Explained, &extra);
    let methods = vec![
        Method { name: "into", doc: INTO, form: calls.form("reduce", Outputs::Passed, &extra) },
        Method { name: "over", doc: OVER_INPUTS, form: over },
        Method { name: "explain", doc: EXPLAIN, form: explain },
    ];
    calls.kernel.emit(Some(calls.form("reduce", Outputs::Returned, &extra)), methods)
}

fn scan(calls: &Calls, axis: &Ident) -> TokenStream {
    let form = |outputs, exclusive: bool| {
        let runtime = if outputs == Outputs::Explained { "explain_scan" } else { "scan" };
        let middle = Some(quote!(#axis: ::core::primitive::isize));
        calls.form(
            runtime,
            outputs,
            &Extra { middle, forwarded: quote!(#axis, #exclusive), ..Extra::default() },
        )
    };
    let methods = vec![
        Method { name: "into", doc: INTO, form: form(Outputs::Passed, false) },
        Method { name: "exclusive", doc: EXCLUSIVE, form: form(Outputs::Returned, true) },
        Method { name: "exclusive_into", doc: EXCLUSIVE_INTO, form: form(Outputs::Passed, true) },
        Method { name: "explain", doc: EXPLAIN, form: form(Outputs::Explained, false) },
    ];
    calls.kernel.emit(Some(form(Outputs::Returned, false)), methods)
}

fn segmented(calls: &Calls, offsets: &Ident) -> TokenStream {
    let krate = &calls.kernel.names.krate;
    let extra = Extra {
        middle: Some(quote!(#offsets: impl #krate::Offsets)),
        forwarded: quote!(#krate::Offsets::arg(&#offsets)),
        ..Extra::default()
    };
    let into =
        Method { name: "into", doc: INTO, form: calls.form("segmented", Outputs::Passed, &extra) };
    let form = calls.form("explain_segmented", Outputs::Explained, &extra);
    let explain = Method { name: "explain", doc: EXPLAIN, form };
    calls.kernel.emit(Some(calls.form("segmented", Outputs::Returned, &extra)), vec![into, explain])
}
