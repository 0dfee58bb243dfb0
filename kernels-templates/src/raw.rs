//! Hand-written kernels: their source, then a check and a name for each variant.

use kernsmith_syntax::{Builtin, Passing, RawKernel, RawParam, RawSource, RawSpec, Type, cpp};
use serde::Serialize;
use tera::{Context, Tera};

use crate::RenderError;

#[derive(Serialize)]
struct Variant<'a> {
    name: &'a str,
    cpp_name: &'a str,
    fragment: String,
    typedefs: Vec<String>,
    params: Vec<Param>,
}

#[derive(Serialize)]
struct Param {
    fragment: String,
    /// The C++ type that Rust's corresponds to.
    cpp: String,
    /// As Rust declares it.
    rust: String,
}

/// Writes the translation unit for `spec`. `code` is its source with all that it includes.
pub fn render_raw(spec: &RawSpec, code: &str) -> Result<String, RenderError> {
    let variants: Vec<_> = spec.variants().map(|(kernel, types)| variant(kernel, types)).collect();
    let mut context = Context::new();
    // The source brings its own environment, so only the element classes that it needs are added.
    let names_halves = cpp::tokens(code).iter().any(|word| matches!(*word, "float16" | "bfloat16"));
    context.insert("half", &(names_halves || uses(spec, [Builtin::F16, Builtin::Bf16])));
    context.insert("complex", &uses(spec, [Builtin::Complex64, Builtin::Complex128]));
    context.insert("variants", &variants);
    let (fragment, source) = match &spec.source {
        RawSource::Inline(source) => ("source", source.clone()),
        RawSource::File(path) => ("file", format!("#include \"{path}\"")),
    };
    context.insert("fragment", fragment);
    context.insert("source", &source);
    let mut tera = Tera::new();
    tera.add_raw_templates([("raw", include_str!("../templates/raw.tera"))])
        .map_err(RenderError)?;
    tera.render("raw", &context).map_err(RenderError)
}

/// Reads each variant's symbol out of the unit's PTX, where `KS_RAW_SYMBOL` left it.
/// An error is in the form of nvcc's, and stands in the variant's entry of `fragments`.
pub fn raw_symbols(ptx: &str, fragments: &[String]) -> Result<Vec<String>, String> {
    let symbol = |variant: usize| {
        let (_, comment) = ptx.split_once(&format!("/* ks_symbol {variant};"))?;
        let (_, instruction) = comment.split_once("*/")?.0.split_once("mov.")?;
        let symbol = instruction.split([',', ';']).nth(1)?.trim();
        ptx.contains(&format!(".entry {symbol}(")).then(|| symbol.to_owned())
    };
    let found = fragments.iter().enumerate().map(|(variant, fragment)| {
        symbol(variant).ok_or_else(|| {
            format!("ks-user/{variant}/{fragment}(2): error: the function is not `__global__`")
        })
    });
    found.collect()
}

fn variant<'a>(kernel: &'a RawKernel, types: &[Type]) -> Variant<'a> {
    let typedefs = kernel.placeholders.iter().zip(types);
    let param = |param: &RawParam| {
        let ty = param.ty.resolve(types);
        let (cpp, rust) = (ty.cpp_name(), ty.rust_name());
        let (cpp, rust) = match param.passing {
            Passing::Value => (cpp.to_owned(), rust.to_owned()),
            Passing::Pointer { mutable: true, .. } => (format!("{cpp}*"), format!("*mut {rust}")),
            Passing::Pointer { .. } => (format!("const {cpp}*"), format!("*const {rust}")),
        };
        Param { fragment: kernel.fragment(Some(param)), cpp, rust }
    };
    Variant {
        name: &kernel.name,
        cpp_name: &kernel.cpp_name,
        fragment: kernel.fragment(None),
        typedefs: typedefs.map(|(name, ty)| format!("{} {name}", ty.cpp_name())).collect(),
        params: kernel.params.iter().map(param).collect(),
    }
}

fn uses(spec: &RawSpec, kinds: [Builtin; 2]) -> bool {
    spec.variants().any(|(kernel, types)| {
        let mut types = kernel.params.iter().map(|param| param.ty.resolve(types)).chain(types);
        types.any(|ty| matches!(ty, Type::Builtin(builtin) if kinds.contains(builtin)))
    })
}
