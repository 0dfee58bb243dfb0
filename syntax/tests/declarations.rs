//! What well-formed declarations mean.

mod support;

use kernsmith_abi::Role::{self, *};
use kernsmith_syntax::{Algorithm, BlockMacro, Fold, FoldKind, Passing, Spec, Unit};
use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;
use support::{block, elementwise, reduction, spec};

fn roles(spec: &Spec) -> Vec<Role> {
    spec.params.iter().map(|param| param.role).collect()
}

fn combinations(spec: &Spec) -> Vec<String> {
    let names = |types: &Vec<kernsmith_syntax::Type>| {
        types.iter().map(|ty| ty.rust_name()).collect::<Vec<_>>().join(" ")
    };
    spec.combinations.iter().map(names).collect()
}

fn body(spec: &Spec) -> &str {
    match &spec.algorithm {
        Algorithm::Elementwise { body, .. } => body,
        _ => panic!("not elementwise"),
    }
}

fn fold(spec: &Spec) -> &Fold {
    match &spec.algorithm {
        Algorithm::Fold(fold) => fold,
        _ => panic!("not a fold"),
    }
}

#[test]
fn without_types_all_placeholders_are_f32_or_all_f64() {
    let two = spec(elementwise(quote!("S x, int32 n -> U y", "")));
    assert_eq!(combinations(&two), ["f32 f32", "f64 f64"]);
    assert_eq!(combinations(&spec(elementwise(quote!("int32 n ->", "")))), [""]);
}

#[test]
fn types_multiply_in_the_order_of_the_signature() {
    let types = quote!(types((U, S) = [(f32, u8), (complexes, half::f16)], I = [i32, int64, i64]));
    assert_eq!(
        combinations(&spec(elementwise(quote!("S x, I k -> U y", "", #types)))),
        [
            "u8 i32 f32",
            "u8 i64 f32",
            "f16 i32 Complex<f32>",
            "f16 i64 Complex<f32>",
            "f16 i32 Complex<f64>",
            "f16 i64 Complex<f64>",
        ]
    );
}

#[test]
fn strings_may_come_from_macros_and_fragments() {
    let fragment = |tokens: TokenStream| Group::new(Delimiter::None, tokens);
    let (operator, ty) = (fragment(quote!("+")), fragment(quote!(Complex<f32>)));
    let code = fragment(quote!(concat!("y = ", stringify!(std::abs(x)), #operator, -1.5, 'f',)));
    let parsed = spec(elementwise(quote!(r#"T x -> T y"#, #code, types(T = [#ty]))));
    assert_eq!(body(&parsed).replace(' ', ""), "y=std::abs(x)+-1.5f");
    assert_eq!(combinations(&parsed), ["Complex<f32>"]);
}

#[test]
fn an_input_named_outside_the_element_is_a_scalar() {
    let prep = "// w\n float t = lr * p.v; float x = sizeof(\"w\");";
    let parsed = spec(elementwise(quote!("T lr, T v, T w, T x -> T y", "", loop_prep = #prep)));
    assert_eq!(roles(&parsed), [Scalar, Input, Input, Input, Output]);

    let parsed = spec(reduction(quote! {
        fn f("T a, T b, T start, T scale -> T y", map = "a * b", reduce = "a + b",
            identity = "start", post = "y = a * scale");
    }));
    assert_eq!(roles(&parsed), [Input, Input, Scalar, Scalar, Output]);
}

#[test]
fn a_raw_input_that_is_only_computed_with_is_a_scalar() {
    let code = "auto r = v; for (int k = 0; k < n; ++k) y += x[k] + f(w) + AT(k) * m";
    let signature = "raw int32 n, raw T x, raw T w, raw T v, raw T m -> T y";
    let parsed = spec(elementwise(quote!(#signature, #code, preamble = "#define AT(k) m[k]")));
    assert_eq!(roles(&parsed), [Scalar, RawInput, RawInput, RawInput, RawInput, Output]);
}

#[test]
fn folds_fill_in_their_defaults() {
    let tokens = quote!(pub(crate) unsafe fn r#try("T in, raw T w -> T out", reduce = "a + b", identity = ""););
    let plain = spec(reduction(tokens.clone()));
    assert_eq!((&*plain.name, plain.checked), ("try", false));
    let Fold { map, post, identity, ordered, .. } = fold(&plain);
    assert_eq!((&**map, &**post, identity, ordered), ("in", "out = a", &None, &false));
    assert!(fold(&spec(block(BlockMacro::Fold(FoldKind::Scan), tokens))).ordered);
}

#[test]
fn options_are_a_list_or_one_string() {
    for options in [quote!(["-a", "-b"]), quote!(("-a", "-b",)), quote!("-a -b")] {
        assert_eq!(spec(elementwise(quote!("->", "", options = #options))).options, ["-a", "-b"]);
    }
}

#[test]
fn a_raw_kernel_names_its_template() {
    let tokens = quote! {
        file = "k.cu";
        unsafe fn f<K, V>(keys: *const K, r#in: Option<*mut V>, name: Pair, types((K, V) = [(i32, f32)]));
        unsafe fn g(name = "space::g<4>");
    };
    let Ok(Unit::Raw(raw)) = block(BlockMacro::Raw, tokens) else { panic!("not parsed") };
    let [f, g] = &raw.kernels[..] else { panic!("not two kernels") };
    assert_eq!([&f.cpp_name, &g.cpp_name], ["f<K, V>", "space::g<4>"]);
    let params: Vec<_> = f.params.iter().map(|param| (&*param.name, param.passing)).collect();
    let pointer = |mutable, optional| Passing::Pointer { mutable, optional };
    assert_eq!(
        params,
        [("keys", pointer(false, false)), ("in", pointer(true, true)), ("name", Passing::Value)]
    );
}

#[test]
fn a_line_of_a_string_is_traced_to_its_line_in_the_file() {
    let offsets = |literal: &str| {
        let args = format!("\"->\", {literal}").parse().unwrap();
        let parsed = kernsmith_syntax::parse_elementwise(
            args,
            quote!(
                fn f();
            ),
            None,
        )
        .unwrap();
        [0, 1, 2].map(|line| parsed.origins.fragments["body"].source_line_offset(line).unwrap())
    };
    assert_eq!(offsets("r\"a\nb\\n\nc\""), [0, 1, 2]);
    assert_eq!(offsets("\"a\\nb\nc\""), [0, 0, 1]);
    assert_eq!(offsets("\"\\\n  a\\n\\\n  b\nc\""), [1, 2, 3]);
}
