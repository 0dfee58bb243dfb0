//! Hand-written kernels: their source, then a check and a name for each variant.

use kernsmith_syntax::{
    Analysis, Passing, PreludePart, RawKernel, RawParam, RawSource, RawSpec, Type,
};
use serde::Serialize;
use tera::{Context, Tera};

use crate::scope::MacroScope;
use crate::{RenderError, prelude};

/// What one variant's C++ function is checked against.
#[derive(Serialize)]
struct Prototype<'a> {
    name: &'a str,
    cpp_name: &'a str,
    fragment: String,
    typedefs: Vec<String>,
    params: Vec<Expected>,
}

/// What one of its parameters must be.
#[derive(Serialize)]
struct Expected {
    fragment: String,
    /// The C++ type that Rust's corresponds to.
    cpp: String,
    /// As Rust declares it.
    rust: String,
}

/// Writes the translation unit for `spec`.
pub fn render_raw(spec: &RawSpec, analysis: &Analysis) -> Result<String, RenderError> {
    let variants: Vec<_> =
        spec.variants().map(|(kernel, types)| prototype(kernel, types)).collect();
    let mut context = Context::new();
    for (name, part) in [("half", PreludePart::Half), ("complex", PreludePart::Complex)] {
        context.insert(name, &(analysis.prelude.contains(&part) || needs(spec, part)));
    }
    context.insert("macros", &MacroScope::new(&spec.options));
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

fn prototype<'a>(kernel: &'a RawKernel, types: &[Type]) -> Prototype<'a> {
    let typedefs = kernel.placeholders.iter().zip(types);
    let param = |param: &RawParam| {
        let ty = param.ty.resolve(types);
        let (cpp, rust) = (ty.cpp_name(), ty.rust_name());
        let (cpp, rust) = match param.passing {
            Passing::Value => (cpp.to_owned(), rust.to_owned()),
            Passing::Pointer { mutable: true, .. } => (format!("{cpp}*"), format!("*mut {rust}")),
            Passing::Pointer { .. } => (format!("const {cpp}*"), format!("*const {rust}")),
        };
        Expected { fragment: kernel.fragment(Some(param)), cpp, rust }
    };
    Prototype {
        name: &kernel.name,
        cpp_name: &kernel.cpp_name,
        fragment: kernel.fragment(None),
        typedefs: typedefs.map(|(name, ty)| format!("{} {name}", ty.cpp_name())).collect(),
        params: kernel.params.iter().map(param).collect(),
    }
}

fn needs(spec: &RawSpec, part: PreludePart) -> bool {
    spec.variants().any(|(kernel, types)| {
        let mut types = kernel.params.iter().map(|param| param.ty.resolve(types)).chain(types);
        types.any(|ty| prelude::defining(ty) == Some(part))
    })
}
