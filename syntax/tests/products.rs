//! Which reductions are certainly sums of products.

mod support;

use kernsmith_syntax::Builtin::{self, F16, F32, F64};
use proc_macro2::TokenStream;
use quote::quote;
use support::{reduction, spec};

/// What the tensor cores make of the variants for `f16`, `f32`, `f64` and `i32`.
fn factors(keys: TokenStream) -> Vec<Result<Builtin, &'static str>> {
    let types = quote!(types(T = [f16, f32, f64, i32]));
    let spec = spec(reduction(quote!(fn f("T x, T y -> T z", #types, #keys);)));
    let factor = |types: &Vec<_>| spec.analysis.product.factor(&spec.params, types);
    spec.combinations.iter().map(factor).collect()
}

fn taken(keys: TokenStream) -> Vec<Builtin> {
    factors(keys).into_iter().flatten().collect()
}

#[test]
fn a_product_may_be_bare_or_cast_to_the_accumulator() {
    for map in ["x * y", "(y*x)", "(x) * (y)", "_type_reduce(x) * static_cast<_type_reduce>(y)"] {
        assert_eq!(taken(quote!(map = #map, reduce = "b + a")), [F16, F64], "{map}");
    }
    assert_eq!(taken(quote!(map = "(float)x * float(y)", reduce = "a + b")), [F16]);
    assert_eq!(taken(quote!(map = "x * y", reduce = "a + b", reduce_type = "T")), [F64]);
    assert_eq!(taken(quote!(map = "x * y", reduce = "a + b", reduce_type = "double")), [F64]);
    let ready_made = quote!(reduce_type = "ks::numeric::Wrapping<T>", identity = "0");
    assert_eq!(taken(quote!(map = "x * y", reduce = "a + b", #ready_made)), [F16, F64]);
}

#[test]
fn f32_is_rounded_only_if_asked() {
    assert!(factors(quote!(map = "x * y", reduce = "a + b"))[1].unwrap_err().contains("`tf32`"));
    assert_eq!(taken(quote!(map = "x * y", reduce = "a + b", tf32)), [F16, F32, F64]);
    let useless =
        reduction(quote!(fn f("T x, T y -> T z", map = "x * y", reduce = "a * b", tf32);));
    assert!(useless.unwrap_err()[0].contains("`reduce` is not `a + b`"));
}

#[test]
fn whatever_may_mean_something_else_is_a_near_miss() {
    for (keys, cause) in [
        (quote!(map = "x * x"), "`map`"),
        (quote!(map = "x * y * 2"), "`map`"),
        (quote!(map = "x * y + 1"), "`map`"),
        (quote!(map = "abs(x) * y"), "`map`"),
        (quote!(map = "x * y", identity = "1"), "`identity`"),
        (quote!(map = "x * y", reduce_type = "int"), "`reduce_type`"),
        (quote!(map = "x * y", ordered), "`ordered`"),
        (quote!(map = "x * y", preamble = "#define b 2 * b"), "macro"),
        (quote!(map = "x * y", preamble = "#include \"mine.h\""), "header"),
        (quote!(map = "x * y", preamble = "float operator*(float16, float16);"), "preamble"),
    ] {
        let reason = factors(quote!(reduce = "a + b", #keys))[0].unwrap_err();
        assert!(reason.contains(cause), "{keys}: {reason}");
    }
}
