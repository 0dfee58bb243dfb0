//! `#[kernel(..)] fn name(..) { .. }`: what its signature says, going by how the types are written.

use kernsmith_abi::Role;
use kernsmith_abi::call::MAX_PARAMS;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt as _;
use syn::parse::{ParseStream, Parser as _};
use syn::spanned::Spanned as _;
use syn::{
    Attribute, FnArg, GenericArgument, GenericParam, Pat, PathArguments, ReturnType, Safety,
    Signature,
};

use crate::parser::Parser;
use crate::{Item, Origins, Type, tokens};

const KEYS: &[&str] = &["types", "strict", "fast_math", "tf32", "segmented"];

/// A kernel whose body is Rust.
pub struct RustKernel {
    /// Its attributes, visibility and name.
    pub item: Item,
    /// As it was written.
    pub signature: Signature,
    /// Its parameters.
    pub params: Vec<BodyParam>,
    /// The types of the elements that it returns.
    pub results: Vec<syn::Type>,
    /// For each of those, whether it is a whole lane of them.
    pub lane_results: Vec<bool>,
    /// Whether its lanes lie between offsets, and not along axes.
    pub is_segmented: bool,
    /// Whether the results are in an `Option`. The last of them is then the count, and is not in it.
    pub is_filter: bool,
    /// Whether floats must be rounded after each operation.
    pub is_strict: bool,
    /// Where the flag `tf32` is written, if it is.
    pub tf32: Option<Span>,
    /// Whether the results are in a tuple.
    pub returns_tuple: bool,
    /// Its type parameters.
    pub placeholders: Vec<String>,
    /// One type for each of those, for each variant to compile. Never empty.
    pub combinations: Vec<Vec<Type>>,
    /// Flags for nvcc.
    pub options: Vec<String>,
    /// Where `types` names structs.
    pub origins: Origins,
}

/// A parameter of a Rust body.
pub struct BodyParam {
    /// Its name, or one that is made up for a pattern.
    pub name: String,
    /// What the body sees.
    pub kind: ParamKind,
    /// The type of its elements, or else its own.
    pub element: syn::Type,
}

/// What a body sees of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// `T`
    Element,
    /// `usize` or `isize`
    Size,
    /// `&mut T`
    Updated,
    /// `&[T]`
    Slice,
    /// `&Raw<T, N>`
    Raw,
    /// `&Scatter<T>`
    Scatter,
    /// `&Lane<T>`
    Lane,
    /// `&Window<T, DIMS, RADIUS>`
    Window,
    /// `Position`
    Position,
}

/// What the runtime is given an argument for, by its position among its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A parameter.
    Param(usize),
    /// A returned element.
    Result(usize),
}

impl RustKernel {
    /// The inputs, the results, and then the outputs that are parameters.
    pub fn operands(&self) -> Vec<Operand> {
        let given = (0..self.params.len())
            .filter(|&at| self.params[at].kind != ParamKind::Position)
            .map(Operand::Param);
        let (outputs, inputs): (Vec<_>, Vec<_>) =
            given.partition(|&operand| self.role(operand).is_output());
        [inputs, (0..self.results.len()).map(Operand::Result).collect(), outputs].concat()
    }

    /// How the templates treat it.
    pub fn role(&self, operand: Operand) -> Role {
        let Operand::Param(at) = operand else { return Role::Output };
        match self.params[at].kind {
            ParamKind::Element | ParamKind::Lane | ParamKind::Window => Role::Input,
            ParamKind::Size | ParamKind::Position => Role::Scalar,
            ParamKind::Updated => Role::Output,
            ParamKind::Slice | ParamKind::Raw => Role::RawInput,
            ParamKind::Scatter => Role::RawOutput,
        }
    }

    /// Whether it has an element for each of a lane's.
    pub fn is_lane(&self, operand: Operand) -> bool {
        match operand {
            Operand::Param(at) => self.params[at].kind == ParamKind::Lane,
            Operand::Result(at) => self.lane_results[at],
        }
    }

    /// Whether it is a filter's count.
    pub fn is_count(&self, operand: Operand) -> bool {
        self.is_filter && operand == Operand::Result(self.results.len() - 1)
    }

    /// Whether it runs once for each lane.
    pub fn has_lanes(&self) -> bool {
        self.params.iter().any(|param| param.kind == ParamKind::Lane)
    }

    /// Whether it takes a window.
    pub fn has_windows(&self) -> bool {
        self.params.iter().any(|param| param.kind == ParamKind::Window)
    }

    /// Its name in errors, and in the forms that take it.
    pub fn name_of(&self, operand: Operand) -> String {
        match operand {
            Operand::Param(at) => self.params[at].name.clone(),
            _ if self.is_count(operand) => "count".to_owned(),
            Operand::Result(at) if self.returns_tuple => format!("result{at}"),
            Operand::Result(_) => "result".to_owned(),
        }
    }

    /// The type of its elements.
    pub fn element(&self, operand: Operand) -> &syn::Type {
        match operand {
            Operand::Param(at) => &self.params[at].element,
            Operand::Result(at) => &self.results[at],
        }
    }
}

/// Parses `#[kernel(arguments)] item`, but for the body.
pub fn parse_kernel(arguments: TokenStream, item: TokenStream) -> syn::Result<RustKernel> {
    let mut head: Vec<_> = item.into_iter().collect();
    let has_body = matches!(head.pop(), Some(TokenTree::Group(_)));
    let outline = |input: ParseStream| {
        Ok((Attribute::parse_outer(input)?, input.parse()?, input.parse::<Signature>()?))
    };
    let Some((attrs, vis, signature)) =
        outline.parse2(head.into_iter().collect()).ok().filter(|_| has_body)
    else {
        let message = "`#[kernel]` marks a function with a body: for a struct, an enum or an `impl`, write `#[device]`";
        return Err(syn::Error::new(Span::call_site(), message));
    };
    let item = Item {
        attrs,
        vis,
        is_unsafe: matches!(signature.safety, Safety::Unsafe(_)),
        name: signature.ident.clone(),
    };
    let (kernel, origins) =
        Parser::collect(None, |parser| parser.rust_kernel(arguments, item, signature))?;
    Ok(RustKernel { origins, ..kernel })
}

impl Parser<'_> {
    fn rust_kernel(
        &mut self,
        arguments: TokenStream,
        item: Item,
        signature: Signature,
    ) -> Option<RustKernel> {
        self.is_rust = true;
        let keys = self.keys(&tokens::split_commas(&tokens::flatten(arguments)), KEYS);
        let is_strict = self.flag(&keys, "strict");
        let tf32 = self.flag(&keys, "tf32").then(|| keys["tf32"].span);
        let options = match (is_strict, self.flag(&keys, "fast_math")) {
            (true, true) => self
                .fail(keys["fast_math"].span, "`fast_math` allows what `strict` forbids: keep one"),
            (true, _) => Some("--fmad=false"),
            (_, true) => Some("--use_fast_math"),
            _ => None,
        };
        let generics = signature
            .generics
            .params
            .iter()
            .filter(|param| !matches!(param, GenericParam::Lifetime(_)));
        let placeholders = self.each(generics, |parser, param| match param {
            GenericParam::Type(param) => Some(param.ident.unraw().to_string()),
            _ => parser.fail(param.span(), "a kernel cannot have a const parameter: put that on a `#[device]` function, and call it"),
        });
        let params = self.each(signature.inputs.iter().enumerate(), Self::body_param);
        let (output, is_filter) = match &signature.output {
            ReturnType::Default => (None, false),
            ReturnType::Type(_, ty) => match named(bare(ty)) {
                Some(("Option", Some(kept))) => (Some(bare(kept)), true),
                _ => (Some(bare(ty)), false),
            },
        };
        let (mut results, returns_tuple) = match output {
            Some(syn::Type::Tuple(tuple)) => (tuple.elems.iter().cloned().collect(), true),
            other => (Vec::from_iter(other.cloned()), false),
        };
        results.extend(is_filter.then(|| syn::parse_quote!(::core::primitive::i64)));
        let (results, lane_results) = (results.iter())
            .map(|ty: &syn::Type| match named(bare(ty)) {
                Some(("Lane", Some(element))) => (element.clone(), true),
                _ => (ty.clone(), false),
            })
            .unzip();
        let is_segmented = self.flag(&keys, "segmented");
        let (params, placeholders) = (params?, placeholders?);
        let combinations = self.combinations(keys.get("types"), &placeholders)?;
        let options = options.into_iter().map(str::to_owned).collect();
        let kernel = RustKernel {
            item,
            signature,
            params,
            results,
            lane_results,
            is_segmented,
            is_filter,
            is_strict,
            tf32,
            returns_tuple,
            placeholders,
            combinations,
            options,
            origins: Origins::default(),
        };

        let (operands, span) = (kernel.operands(), kernel.item.name.span());
        if operands.len() > MAX_PARAMS {
            let count = operands.len();
            return self.fail(span, format!("this has {count} parameters and results, and the limit is {MAX_PARAMS}: gather some in a struct"));
        }
        if !operands.iter().any(|&operand| kernel.role(operand).is_output()) {
            return self.fail(
                span,
                "this kernel has no effect: return an element, or take a `&mut` or a `&Scatter`",
            );
        }
        if kernel.is_segmented && !kernel.has_lanes() {
            return self.fail(
                keys["segmented"].span,
                "each segment is a lane, and this function takes none: add a `&Lane<T>`",
            );
        }
        let scatter = kernel.params.iter().find(|param| param.kind == ParamKind::Scatter);
        if let Some(scatter) = scatter.filter(|_| kernel.has_lanes()) {
            return self.fail(scatter.element.span(), "a lane's closures may run many times, so its kernel cannot scatter: return the values, and scatter them in another");
        }
        if kernel.has_windows() && kernel.has_lanes() {
            return self.fail(span, "a kernel takes windows or lanes, and not both: write two");
        }
        let suits_filter = |param: &BodyParam| {
            use ParamKind::{Element, Position, Raw, Size, Slice, Updated};
            matches!(param.kind, Element | Size | Updated | Slice | Raw | Position)
        };
        if let Some(param) = kernel.params.iter().find(|param| is_filter && !suits_filter(param)) {
            return self.fail(param.element.span(), "a function that returns an `Option` is a filter, which takes elements, slices and `Raw` arrays: do the rest in another kernel");
        }
        if kernel.lane_results.contains(&true) && !kernel.has_lanes() {
            return self.fail(
                kernel.signature.output.span(),
                "a lane is made from another: take a `&Lane<T>`",
            );
        }
        Some(kernel)
    }

    fn body_param(&mut self, (at, input): (usize, &FnArg)) -> Option<BodyParam> {
        let FnArg::Typed(input) = input else {
            return self.fail(
                input.span(),
                "a kernel is no method: move it out of the `impl`, and take this by name",
            );
        };
        let name = match &*input.pat {
            Pat::Ident(binding) => binding.ident.unraw().to_string(),
            _ => format!("argument{at}"),
        };
        let ty = bare(&input.ty);
        let (kind, element) = match (ty, named(ty)) {
            (syn::Type::Reference(to), _) => {
                match (to.mutability.is_some(), bare(&to.elem), named(bare(&to.elem))) {
                    (false, syn::Type::Slice(slice), _) => (ParamKind::Slice, &*slice.elem),
                    (false, _, Some(("Raw", Some(element)))) => (ParamKind::Raw, element),
                    (false, _, Some(("Scatter", Some(element)))) => (ParamKind::Scatter, element),
                    (false, _, Some(("Lane", Some(element)))) => (ParamKind::Lane, element),
                    (false, _, Some(("Window", Some(element)))) => (ParamKind::Window, element),
                    (true, _, Some(("Window", Some(_)))) => {
                        return self.fail(ty.span(), "a window cannot be changed, since its neighbours read it: return the new element");
                    }
                    (true, _, Some(("Lane", Some(_)))) => {
                        return self.fail(ty.span(), "a lane cannot be changed: return a new one, and call `into` with `InPlace`");
                    }
                    (true, syn::Type::Slice(_), _) | (true, _, Some(("Raw" | "Scatter", _))) => {
                        return self.fail(ty.span(), "all elements run at once, so none can have a whole array to itself: take a `&Scatter<T>`");
                    }
                    (true, element, _) => (ParamKind::Updated, element),
                    _ => {
                        return self.fail(
                            ty.span(),
                            "take an element by value, or a whole array as `&[T]` or `&Raw<T, N>`",
                        );
                    }
                }
            }
            (syn::Type::ImplTrait(_), _) => {
                return self.fail(
                    ty.span(),
                    "name this type as a parameter, and list its choices in `types(..)`",
                );
            }
            (_, Some(("Lane" | "Raw" | "Scatter" | "Window", Some(_)))) => {
                return self.fail(ty.span(), "take this by reference: put `&` before it");
            }
            (_, Some(("Position", None))) => (ParamKind::Position, ty),
            (_, Some(("usize" | "isize", None))) => (ParamKind::Size, ty),
            _ => (ParamKind::Element, ty),
        };
        Some(BodyParam { name, kind, element: element.clone() })
    }
}

fn bare(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(inner) => bare(&inner.elem),
        syn::Type::Paren(inner) => bare(&inner.elem),
        other => other,
    }
}

/// The last name of a path, if it is one that matters here, and its first argument.
fn named(ty: &syn::Type) -> Option<(&'static str, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let name = ["Lane", "Option", "Position", "Raw", "Scatter", "Window", "isize", "usize"]
        .into_iter()
        .find(|name| last.ident == name)?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return Some((name, None)) };
    Some((
        name,
        list.args
            .iter()
            .find_map(|arg| if let GenericArgument::Type(ty) = arg { Some(ty) } else { None }),
    ))
}
