//! Which kind of kernel a body becomes, and what is refused.

use kernsmith_abi::Role;
use kernsmith_syntax::{Algorithm, Product};

use crate::context::Context;
use crate::error::{Blame, Result};
use crate::source::{Invocation, Mark};
use crate::{Argument, Translation};

/// Translates the last kernel in `source`.
fn translate(source: &str) -> Result<Translation> {
    let cx = Context::new(Invocation::default());
    let text = format!("use kernsmith::*; {}", source.replace("#[", "#[::kernsmith::"));
    let file = std::path::Path::new("lanes.rs");
    cx.world.declare_all(cx.world.scope_at("lanes.rs", 1), cx.world.lex(file, &text), None);
    let marked = cx.world.marked.borrow().clone();
    marked.iter().try_for_each(|def| cx.check(*def))?;
    cx.translate_kernel(*marked.iter().rfind(|def| def.mark == Mark::Kernel).expect("a kernel"))
}

/// The kind, and for each plain argument whether `map` gets it (`m`), `post` does (`p`), or both.
#[track_caller]
fn kind(source: &str) -> String {
    let Translation { spec, arguments, .. } =
        translate(source).unwrap_or_else(|error| panic!("{}", error.message));
    let Algorithm::Fold(fold) = spec.algorithm else { return "team".to_owned() };
    let letter = |argument: &Argument| match argument.role {
        Role::Input => Some('m'),
        _ => argument.is_per_result.then_some('p'),
    };
    format!("{:?} {}", fold.kind, arguments[1..].iter().filter_map(letter).collect::<String>())
        .trim()
        .to_owned()
}

#[track_caller]
fn kind_of(result: &str, body: &str) -> String {
    kind(&format!("#[kernel] fn f(x: &Lane<f32>, a: f32) -> {result} {{ {body} }}"))
}

#[test]
fn a_plain_argument_goes_only_where_it_is_needed() {
    for (body, expected) in [
        ("x.sum() + a", "Reduction p"),
        ("a * 2.0 + x.sum()", "Reduction p"),
        ("x.sum()", "Reduction p"),
        ("x.map(|v| v * a).max()", "Reduction m"),
        ("x.map(|v| v * a).sum() / a", "Reduction mp"),
        ("let b = a * a; x.map(|v| v * b).sum()", "Reduction mp"),
        (
            "let y: Lane<f32> = x.map(f32::abs); let s = y.sum(); if s > a { return a; } s",
            "Reduction p",
        ),
    ] {
        assert_eq!(kind_of("f32", body), expected, "{body}");
    }
}

#[test]
fn only_a_dot_of_both_lanes_as_they_are_is_for_the_tensor_cores() {
    let product = |keys: &str, body: &str| {
        let signature = "fn f(x: &Lane<f32>, w: &Lane<f32>, a: f32) -> f32";
        translate(&format!("#[kernel({keys})] {signature} {{ {body} }}"))
            .map(|it| it.spec.analysis.product)
    };
    for body in ["x.dot(w)", "let b = a * a; assert!(b > 0.0); (b * w.dot(x)).tanh()"] {
        assert!(product("tf32", body).is_ok_and(|it| it == Product::dot(true)), "{body}");
    }
    for (keys, body, reason) in [
        ("strict", "x.dot(w)", "`strict`"),
        ("", "x.dot(x)", "only two lanes"),
        ("", "x.map(|v| v * a).dot(w)", "as they are passed"),
        ("", "x.zip(w).map(|(v, u)| v * u).sum()", "not `dot`"),
        ("", "x.dot(w) / x.sum()", "only fold"),
        ("", "if a > 0.0 { x.dot(w) } else { a }", "branch"),
    ] {
        let found = product(keys, body).ok();
        assert!(
            matches!(found, Some(Product::NearMiss(why)) if why.contains(reason)),
            "{body}: {found:?}"
        );
    }
    assert!(product("tf32", "x.max()").is_err_and(|error| error.message.contains("`tf32`")));
}

#[test]
fn a_fold_is_found_in_the_functions_that_a_kernel_calls() {
    let norm = "#[kernel] fn norm<T: Float>(x: &Lane<T>) -> T { x.dot(x).cast::<T>().sqrt() }";
    assert_eq!(
        kind(&format!(
            "{norm} #[kernel] fn f(x: &Lane<f16>) -> f16 {{ norm::body(&x.map(|v| v + v)) }}"
        )),
        "Reduction"
    );
    assert_eq!(
        kind("#[kernel(segmented)] fn f(x: &Lane<u8>, a: u8) -> u8 { x.min() + a }"),
        "Segmented p"
    );
    assert_eq!(kind_of("Lane<f32>", "x.map(|v| v * a).scan(f32::max).map(f32::sqrt)"), "Scan m");
}

#[test]
fn a_team_runs_what_a_reduction_or_a_scan_cannot() {
    for (result, body) in [
        ("f32", "x.sum() / x.max()"),
        ("f32", "if a > 0.0 { x.sum() } else { 0.0 }"),
        ("f32", "if a > 0.0 { return a; } x.sum()"),
        ("f32", "let mut s = a; for _ in 0..2 { s = x.map(|v| v * s).sum(); } s"),
        ("f32", "x.reduce(a, f32::max)"),
        ("f32", "x.reduce(0.0, |p, q| (p + q).min(a))"),
        ("f32", "x.sum() + x[0]"),
        ("f32", "(0..x.len()).map(|k| x[k]).sum()"),
        ("Lane<f32>", "x.map(|v| v * a)"),
        ("Lane<f32>", "x.scan(f32::max).zip(x).map(|(p, v)| p - v)"),
        ("Lane<f32>", "x.scan(f32::max).map(|p| p * a)"),
        ("Lane<f32>", "x.scan(f32::max).map(|p| p / x.len() as f32)"),
        (
            "Lane<f32>",
            "let f = |v: f32| v * a.abs(); 'y: { if a < 0.0 { break 'y x.clone(); } x.map(f) }",
        ),
    ] {
        assert_eq!(kind_of(result, body), "team", "{body}");
    }
}

#[track_caller]
fn assert_refused(source: &str, advice: &str) -> Blame {
    let error = translate(source).err().unwrap_or_else(|| panic!("accepted: {source}"));
    assert!(error.message.contains(advice), "{source}: {}", error.message);
    error.blame
}

#[test]
fn what_a_lane_cannot_do_is_refused_with_advice() {
    for (body, advice) in [
        (
            "let mut y = x.map(|v| v); for _ in 0..3 { y = y.map(|v| v * v); } y",
            "carry numbers around a loop",
        ),
        ("let mut y = x.clone(); if a > 0.0 { y = x.map(|v| -v); } y", "`let lane = if ..`"),
        ("x.map(|v| v / x.sum())", "cannot fold or scan a lane"),
        ("let mut y = x.scan(f32::max); y = x.scan(f32::min); y", "bind it with `let`"),
        ("let t = [a, a]; let s = &t[..]; x.map(|v| v * s[0])", "only if that is a parameter"),
        ("let r = (&a, 1); x.map(|v| v * *r.0)", "cannot borrow"),
        ("let f = |v: f32| v; x.map(&f)", "cannot borrow"),
        ("x.map(|_| &1.0f32).map(|r| *r)", "elements are values"),
    ] {
        let source = format!("#[kernel] fn f(x: &Lane<f32>, a: f32) -> Lane<f32> {{ {body} }}");
        assert_eq!(assert_refused(&source, advice), Blame::Unsupported, "{body}");
    }
}

#[test]
fn lanes_in_the_wrong_places_are_refused_with_advice() {
    for (source, advice) in [
        ("#[kernel] fn f(x: Lane<f32>) -> f32 { x.sum() }", "put `&` before it"),
        ("#[kernel] fn f(x: &mut Lane<f32>) {}", "return a new one"),
        ("#[kernel] fn f(x: f32) -> Lane<f32> { todo!() }", "take a `&Lane<T>`"),
        ("#[kernel(segmented)] fn f(x: f32) -> f32 { x }", "add a `&Lane<T>`"),
        ("#[kernel] fn f(x: &Lane<u8>, h: &Scatter<u32>) { h.add(0, 1) }", "cannot scatter"),
        (
            "#[kernel] fn f(x: &Lane<u8>) -> Lane<(usize, u8)> { x.enumerate() }",
            "not an element type",
        ),
        (
            "#[device] struct Row(Lane<f32>); #[kernel] fn f(x: f32) -> f32 { x }",
            "only as parameters",
        ),
        (
            "type Row = Lane<f32>; #[device] fn g(x: &Row) -> f32 { x.sum() } #[kernel] fn f(x: &Lane<f32>) -> f32 { g(x) }",
            "only as parameters",
        ),
    ] {
        assert_refused(source, advice);
    }
}
