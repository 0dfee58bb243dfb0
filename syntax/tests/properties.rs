//! Laws of the parser, over generated input.

mod support;

use kernsmith_abi::Role;
use kernsmith_syntax::{BlockMacro, Builtin, ParamType, Statement, Type, cpp, parse_block};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use quote::quote;
use support::{elementwise, spec};

const NAMES: &[&str] = &["in", "n", "size", "out", "_m", "v", "V", "shape", "axes", "raw", "self"];
const WORDS: &[&str] = &[
    "fn",
    "f",
    "unsafe",
    "pub",
    ";",
    ",",
    "=",
    ":",
    "*",
    "const",
    "<",
    ">",
    "#",
    "!",
    "-",
    "T",
    "f32",
    "types",
    "source",
    "name",
    "reduce",
    "options",
    "ordered",
    "concat",
    "include_str",
    "Option",
    "ints",
    "\"T x -> T y\"",
    "\"a\"",
    "1",
    "r#in",
];

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn token_soup() -> impl Strategy<Value = String> {
    let word = select(WORDS).prop_map(str::to_owned);
    let token = word.prop_recursive(3, 24, 6, |token| {
        (select(&["()", "[]", "{}"][..]), prop::collection::vec(token, 0..6))
            .prop_map(|(pair, inner)| format!("{}{}{}", &pair[..1], inner.join(" "), &pair[1..]))
    });
    prop::collection::vec(token, 0..8).prop_map(|tokens| tokens.join(" "))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_signature_reads_back_whatever_its_spacing(
        names in prop::sample::subsequence(NAMES, 0..NAMES.len()).prop_shuffle(),
        kinds in prop::collection::vec((any::<bool>(), any::<bool>(), select(Builtin::ALL)), NAMES.len()),
        inputs in 0..NAMES.len(),
        space in "[ \t\n]{1,3}",
        trailing_comma: bool,
    ) {
        let (mut sides, mut expected) = ([Vec::new(), Vec::new()], Vec::new());
        for (position, (name, (raw, numpy, ty))) in names.into_iter().zip(kinds).enumerate() {
            let output = position >= inputs;
            let spelling = if numpy { ty.numpy_name() } else { ty.rust_name() };
            let words = [if raw { "raw" } else { "" }, spelling, name];
            sides[usize::from(output)].push(words.join(&space));
            let role = [[Role::Input, Role::RawInput], [Role::Output, Role::RawOutput]];
            let role = role[usize::from(output)][usize::from(raw)];
            expected.push((name.to_owned(), ParamType::Concrete(Type::Builtin(ty)), role));
        }
        let end = |side: &Vec<_>| if trailing_comma && !side.is_empty() { "," } else { "" };
        let signature = sides.map(|side| side.join(",") + end(&side) + &space).join("->");
        let params = spec(elementwise(quote!(#signature, ""))).params;
        let params: Vec<_> = params.into_iter().map(|p| (p.name, p.ty, p.role)).collect();
        prop_assert_eq!(params, expected);
    }

    #[test]
    fn types_give_each_combination_once(
        s in prop::collection::vec(select(Builtin::ALL), 1..6),
        t in prop::collection::vec(select(Builtin::ALL), 1..6),
    ) {
        let list = |types: &[Builtin]| types.iter().map(|ty| ty.rust_name()).collect::<Vec<_>>().join(",");
        let args = format!("\"S x -> T y\", \"\", types(T = [{}], S = [{}])", list(&t), list(&s));
        let found = spec(elementwise(args.parse().unwrap())).combinations;
        let pairs = s.iter().flat_map(|&s| t.iter().map(move |&t| vec![Type::Builtin(s), Type::Builtin(t)]));
        let expected: std::collections::HashSet<_> = pairs.collect();
        prop_assert_eq!(found.len(), expected.len());
        prop_assert!(found.iter().all(|types| expected.contains(types)));
    }

    #[test]
    fn no_tokens_make_the_parser_panic(head in token_soup(), arguments in token_soup()) {
        drop(elementwise(format!("\"T x -> T y\", \"\", {arguments}").parse().unwrap()));
        for block in [head.clone(), format!("{head} fn f(\"T x -> T y\", {arguments})"), format!("fn f({arguments})")] {
            let statements = Statement::split(block.parse().unwrap());
            BlockMacro::ALL.into_iter().for_each(|kind| drop(parse_block(kind, &statements, None)));
        }
    }

    #[test]
    fn no_text_makes_the_parser_panic(text in "([ ,<>*/\"'\\\\é1T]|->|raw |x )*") {
        drop(elementwise(quote!(#text, #text, loop_prep = #text, preamble = #text)));
    }

    #[test]
    fn lexing_loses_only_space_and_comments(code in "[a-c0-9 \n.:>é(-]*", comment in "[a-c\"' ]*") {
        let commented = format!("/*{comment}*/{code} //{comment}");
        prop_assert_eq!(cpp::tokens(&commented).concat(), code.replace([' ', '\n'], ""));
    }
}
