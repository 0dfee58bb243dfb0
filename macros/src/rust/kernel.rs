//! `#[kernel]`

use kernsmith_build::__private::{Artifact, Config, Gpu, Host, compile, is_compiled};
use kernsmith_syntax::{
    Algorithm, Builtin, Declaration, Item, Operand, Origins, ParamKind, RustKernel, Spec, Type,
    Unit, parse_kernel,
};
use kernsmith_translate::{Argument, Blame, PanicSite, Translation, Translator};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::device::quiet;
use super::marked::Marked;
use super::{forms, worker};
use crate::descriptor::{self, Code, Description};
use crate::expand::only_reading;
use crate::function::lints;
use crate::names::{Names, generic};
use crate::report;

pub(crate) fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut kernel = match parse_kernel(arguments.clone(), item.clone()).and_then(refuse_name) {
        Ok(kernel) => kernel,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#[allow(dead_code)] #item #error);
        }
    };
    let names = &Names::new().with_structs(&kernel.origins);
    let marked = Marked { tokens: item.clone(), names };
    let (mut translation, mut can_be_called) = (None, true);
    let (item, reports) = match (!only_reading()).then(|| marked.ask(true, &arguments)) {
        None => (item, TokenStream::new()),
        Some(Ok(mut accepted)) => {
            translation = accepted.translation.take();
            (marked.proved(&accepted).unwrap_or(item), marked.beside(&accepted))
        }
        Some(Err(refusals)) => {
            can_be_called = refusals.iter().all(|refusal| refusal.blame != Blame::Unsupported);
            marked.refused(&refusals)
        }
    };
    let body = body(&mut kernel, item, names);
    let arguments = (translation.as_ref())
        .map_or_else(|| Argument::all(&kernel), |translation| translation.arguments.clone());
    let fold = translation.as_ref().and_then(|translation| match &translation.spec.algorithm {
        Algorithm::Fold(fold) => Some(fold.kind),
        _ => None,
    });
    let forms = forms::emit(&kernel, &arguments, fold, names, can_be_called);
    let statics = statics(&kernel, &arguments, translation, names);
    quote!(#forms #body #statics #reports)
}

/// The kernel's other forms are those of a struct of its name.
fn refuse_name(kernel: RustKernel) -> syn::Result<RustKernel> {
    let name = &kernel.item.name;
    match Builtin::ALL
        .iter()
        .map(|ty| ty.rust_name())
        .chain(["usize", "isize"])
        .any(|ty| name == ty)
    {
        true => Err(syn::Error::new(
            name.span(),
            format!("this kernel would hide the type `{name}`: give it another name"),
        )),
        false => Ok(kernel),
    }
}

/// The function as it was written. It takes the attributes that are not for the other forms.
fn body(kernel: &mut RustKernel, item: TokenStream, names: &Names) -> TokenStream {
    let is =
        |attr: &syn::Attribute, names: &[&str]| names.iter().any(|name| attr.path().is_ident(name));
    let own: Vec<_> = kernel
        .item
        .attrs
        .iter()
        .filter(|attr| !is(attr, &["doc", "deprecated"]))
        .cloned()
        .collect();
    kernel.item.attrs.retain(|attr| is(attr, &["doc", "deprecated", "allow", "expect"]));

    let (name, quiet, block) = (&kernel.item.name, quiet(), item.into_iter().last());
    let signature =
        syn::Signature { ident: Ident::new("body", name.span()), ..kernel.signature.clone() };
    let variants = kernel.combinations.iter().filter(|types| !types.is_empty()).map(|types| {
        let types = types.iter().map(|ty| names.ty(ty));
        quote_spanned!(name.span()=> const _: () = { let _ = #name::body::<#(#types),*>; };)
    });
    quote! {
        #[allow(dead_code, deprecated, unreachable_pub, clippy::missing_panics_doc, clippy::missing_safety_doc, clippy::must_use_candidate)]
        #[allow(clippy::too_many_arguments)]
        impl #name {
            /// The function as it was written: for tests and debuggers, and for other kernels to call.
            #quiet
            #(#own)*
            pub #signature #block
        }
        #(#[allow(deprecated)] #variants)*
    }
}

fn statics(
    kernel: &RustKernel,
    arguments: &[Argument],
    translation: Option<Translation>,
    names: &Names,
) -> TokenStream {
    let (private, item) = (&names.private, &kernel.item);
    let params = arguments.iter().map(|&Argument { operand, role, is_per_result, rank, reach }| {
        let (name, role) =
            (kernel.name_of(operand), format_ident!("{}", format!("{role:?}")));
        let updated =
            matches!(operand, Operand::Param(at) if kernel.params[at].kind == ParamKind::Updated)
                .then(|| quote!(.updated()));
        let (rank, lane) = (rank.into_iter(), kernel.is_lane(operand).then(|| quote!(.lane())));
        let per_result = is_per_result.then(|| quote!(.per_result()));
        let window = reach.map(|reach| {
            let (dims, radius) = (reach.dims, reach.radius);
            quote!(.window(#dims, #radius))
        });
        quote!(#private::Param::new(#name, #private::Role::#role) #window #updated #lane #per_result #(.of_rank(#rank))*)
    });
    let panics = translation.iter().flat_map(|translation| &translation.panics).map(|PanicSite { file, line, message }| {
        quote!(#private::PanicSite { file: #file, line: #line, message: #message })
    });
    let mut description = Description {
        params: params.collect(),
        panics: panics.collect(),
        variants: kernel.combinations.iter().map(|types| (item, types)).collect(),
        checks: TokenStream::new(),
        origins: &kernel.origins,
    };
    let Some(Translation { spec, .. }) = translation else {
        return descriptor::describe(&description, None, names);
    };

    let declaration = Declaration {
        unit: Unit::Generated(spec.clone()),
        items: vec![Item {
            attrs: item.attrs.clone(),
            vis: item.vis.clone(),
            is_unsafe: item.is_unsafe,
            name: item.name.clone(),
        }],
        origins: Origins::default(),
    };
    match build(&declaration.unit) {
        Ok((config, artifact)) => {
            let report::Report { tokens, host_error } =
                report::examine(&declaration, &artifact, &config.root);
            description.checks = layout_checks(kernel, arguments, &spec, &artifact, names);
            let lent = descriptor::lend_images(&config, names);
            let statics = descriptor::describe(
                &description,
                Some(&Code { config: &config, artifact: &artifact, host_error }),
                names,
            );
            quote!(#tokens #lent #statics)
        }
        Err(message) => {
            let (error, statics) = (
                syn::Error::new(item.name.span(), message).into_compile_error(),
                descriptor::describe(&description, None, names),
            );
            quote!(#error #statics)
        }
    }
}

/// Macros expand one at a time, so the first kernel that must be compiled takes the others along.
fn build(unit: &Unit) -> Result<(Config, Artifact), String> {
    let config = Config::load().map_err(|error| error.to_string())?;
    let others =
        if is_compiled(&config, unit) { Vec::new() } else { worker::ask(Translator::kernels)? };
    let others: Vec<_> = others.into_iter().map(Unit::Generated).collect();
    let units: Vec<_> = [unit].into_iter().chain(&others).collect();
    let mut artifact =
        compile(&config, &units).map_err(|error| error.to_string())?.swap_remove(0)?;
    if let (Gpu::Rejected(log), _) | (_, Host::Rejected(log)) = (&artifact.gpu, &artifact.host) {
        let cause = log.lines().find(|line| line.contains("error")).unwrap_or(log);
        return Err(format!(
            "a compiler refuses what kernsmith made of this kernel, which is a fault of kernsmith's: please report it ({cause})"
        ));
    }
    artifact.warnings.clear();
    Ok((config, artifact))
}

/// A struct that is an element has no padding, so one of the same size has its fields in place.
fn layout_checks(
    kernel: &RustKernel,
    arguments: &[Argument],
    spec: &Spec,
    artifact: &Artifact,
    names: &Names,
) -> TokenStream {
    let mut checks = TokenStream::new();
    for (ours, theirs) in kernel.combinations.iter().zip(&spec.combinations) {
        let (placeholders, types) = (
            kernel.placeholders.iter().map(|name| generic(name)),
            ours.iter().map(|ty| names.ty(ty)),
        );
        let each = arguments.iter().zip(&spec.params).filter_map(|(argument, param)| {
            let Type::Struct(name) = param.ty.resolve(theirs) else { return None };
            let (layout, ty) = (
                artifact.structs.iter().find(|layout| layout.name == *name)?,
                kernel.element(argument.operand),
            );
            let (bytes, align) = (layout.bytes, layout.align);
            Some(quote!(::core::assert!(
                ::core::mem::size_of::<#ty>() == #bytes && ::core::mem::align_of::<#ty>() == #align,
                "a kernel lays this struct out as `#[repr(C)]` does: remove `packed`",
            );))
        });
        let (each, lints) = (each.collect::<TokenStream>(), lints(&[]));
        checks.extend(
            (!each.is_empty())
                .then(|| quote!(#lints const _: () = { #(type #placeholders = #types;)* #each };)),
        );
    }
    checks
}
