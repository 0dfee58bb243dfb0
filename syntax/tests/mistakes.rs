//! Every mistake is reported, once, in words that say what to write.

mod support;

use kernsmith_syntax::BlockMacro;
use quote::quote;
use support::{Parsed, block, elementwise, reduction};

#[track_caller]
fn assert_errors(parsed: Parsed, expected: &[&str]) {
    let errors = parsed.expect_err("accepted");
    let all_match = errors.iter().zip(expected).all(|(error, part)| error.contains(part));
    assert!(all_match && errors.len() == expected.len(), "{errors:#?}");
}

#[test]
fn a_declarations_mistakes_are_reported_together() {
    assert_errors(
        elementwise(quote!(
            "flaot32 x, int n, y -> scalar T z",
            3,
            preambel = "",
            reduce_dims = false
        )),
        &[
            "did you mean `preamble`?",
            "dimensions are merged",
            "write `\"3\"`",
            "did you mean `float32`?",
            "write `int32` or `int64`",
            "`y` needs both a type and a name",
            "cannot be `scalar`",
        ],
    );
}

#[test]
fn signatures() {
    for (signature, message) in [
        ("T x", "one `->`"),
        ("T x -> T y -> T z", "one `->`"),
        ("T x T y -> T z", "is a comma missing?"),
        ("T x,, T y ->", "two commas"),
        ("raw x ->", "is not a parameter"),
        ("T* x ->", "is not a parameter"),
        ("T 1x ->", "is not a parameter"),
        ("T x, T x, T x ->", "names two parameters"),
        ("T i ->", "its own meaning"),
        ("T new ->", "C++ keyword"),
        ("N N ->", "both a placeholder and a parameter"),
        ("Point p ->", "struct that the kernel's C++ defines"),
        ("floats x ->", "only stand in a list"),
    ] {
        assert_errors(elementwise(quote!(#signature, "")), &[message]);
    }
}

#[test]
fn types() {
    for (types, message) in [
        (quote!(S = [f32]), "lacks `T`"),
        (quote!(S = [f32], T = []), "is empty"),
        (quote!(S = [f32], T = [f32], S = [f64]), "listed twice"),
        (quote!(S = [f32], T = [f32], U = [f64]), "expected `S` or `T`"),
        (quote!((S, T) = [(f32, f32), f32]), "2, not 1"),
        (quote!(S = [f32], T = [flots]), "did you mean `floats`?"),
        (quote!(S = [f32], T = [geometry::Point]), "import the struct"),
        (quote!(S, T = [f32]), "expected `T = [f32, f64]`"),
    ] {
        assert_errors(elementwise(quote!("S x -> T y", "", types(#types))), &[message]);
    }
}

#[test]
fn limits_are_stated() {
    let params: Vec<_> = (0..65).map(|k| format!("T x{k}")).collect();
    let signature = format!("{} ->", params.join(", "));
    assert_errors(elementwise(quote!(#signature, "")), &["65 parameters, and the limit is 64"]);
    assert_errors(
        elementwise(quote!(
            "A a, B b, C c, D d ->",
            "",
            types(A = ints, B = ints, C = ints, D = ints)
        )),
        &["4096 combinations of types, and the limit is 1024"],
    );
}

#[test]
fn folds() {
    for (arguments, message) in [
        (quote!("T x -> T y"), "add `reduce = \"a + b\"`"),
        (quote!("T x -> T y", redcue = "a + b"), "did you mean `reduce`?"),
        (quote!("T x -> T y", reduce = " "), "`reduce` is empty"),
        (quote!("T x -> T y", reduce = "a", reduce = "b"), "given twice"),
        (quote!("T x, T w -> T y", reduce = "a + b"), "`map = \"x * w\"`"),
        (quote!("T x -> T y, T z", reduce = "a + b"), "`post = \"y = a; z = a\"`"),
        (quote!("T x -> raw T y", reduce = "a + b"), "remove it from `y`"),
        (quote!("T x -> T a", reduce = "a + b"), "rename the output"),
        (quote!("T x ->", reduce = "a + b"), "no output"),
        (quote!("T x -> T y", reduce = "a + b", post = "y = x"), "no input is an array"),
        (quote!(reduce = "a + b"), "signature first"),
    ] {
        assert_errors(reduction(quote!(fn f(#arguments);)), &[message]);
    }
    assert_errors(
        reduction(quote!(fn f("T x -> T y", reduce = "a + b") fn g("T x -> T y");)),
        &["expected `;`"],
    );
}

#[test]
fn raw_kernels() {
    for (tokens, message) in [
        (
            quote!(
                unsafe fn f();
            ),
            "CUDA C++ is missing",
        ),
        (quote!(source = ""; file = "k.cu"; unsafe fn f();), "not both"),
        (quote!(source = ""; fn f();), "write `unsafe fn`"),
        (quote!(source = ""; unsafe fn f(x: &[f32]);), "`*const T`"),
        (quote!(source = ""; unsafe fn f(x: Option<f32>);), "`Option` of a pointer"),
        (quote!(source = ""; unsafe fn f(n: usize);), "`u32` or `u64`"),
        (quote!(source = ""; unsafe fn f(n: u32, n: u32);), "names two parameters"),
        (quote!(source = ""; unsafe fn f<T: Copy>(x: T);), "bare name"),
    ] {
        assert_errors(block(BlockMacro::Raw, tokens), &[message]);
    }
}
