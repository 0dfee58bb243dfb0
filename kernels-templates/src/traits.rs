//! Reads the user's code for what it needs from a schedule, and for what it costs to compile.
//!
//! A wrong guess at the cost changes speed and build time, never a result.

use kernsmith_abi::{Role, Traits};
use kernsmith_syntax::{Algorithm, Builtin, FoldKind, Spec, cpp};

/// Calls that compile to an instruction or two.
const CHEAP_CALLS: &str = "abs fabs fabsf min max fmin fmax fminf fmaxf fma fmaf isnan isinf \
    isfinite signbit copysign real imag conj _type_reduce __popc __popcll __float_as_int \
    __int_as_float __float_as_uint __uint_as_float";
/// Words by which code can read global memory as if it never changed.
const CONSTANT_LOAD_WORDS: [&str; 6] =
    ["__ldg", "__restrict__", "__restrict", "asm", "__asm", "__asm__"];
/// Longer code is not unrolled 512 times.
const MAX_CHEAP_TOKENS: usize = 250;
/// Longer code is not unrolled at all.
const MAX_LIGHT_TOKENS: usize = 700;
/// More operands than this fill the registers without unrolling.
const MAX_LIGHT_OPERANDS: usize = 12;
/// Twice as many would not fit the registers.
const MAX_CHEAP_OPERANDS: usize = 6;

pub(crate) fn of(spec: &Spec) -> Traits {
    let preamble = cpp::tokens(&spec.preamble);
    let has_raw = spec.params.iter().any(|param| param.role.is_raw());
    let traits = Traits::default().with(Traits::FAULTS, has_raw && spec.checked);
    let options: Vec<_> = spec.options.iter().flat_map(|option| cpp::tokens(option)).collect();
    // The macros of a header that cannot be read from here may use any name.
    let unseen = crate::preamble::includes_foreign_code(spec) || options.contains(&"include");

    let mut everything =
        spec.fragments().into_iter().flat_map(cpp::tokens).chain(options.iter().copied());
    let constant_loads = unseen || everything.any(|token| CONSTANT_LOAD_WORDS.contains(&token));
    let traits = traits.with(Traits::CONSTANT_LOADS, constant_loads);

    let (traits, repeated) = match &spec.algorithm {
        Algorithm::Elementwise { body, loop_prep } => {
            let (body, loop_prep) = (cpp::tokens(body), cpp::tokens(loop_prep));
            // A preamble reaches a body's names only through its macros.
            let macros = if preamble.contains(&"define") { &preamble[..] } else { &[] };
            let all = [&body[..], &loop_prep, macros, &options].concat();
            let uses_shape = |(k, token): (usize, &&str)| {
                *token == "_ind" && all.get(k + 1..k + 3) != Some(&[".", "size"])
            };
            let coordinates = unseen || all.iter().enumerate().any(uses_shape);
            let traits = traits
                .with(Traits::COORDINATES, coordinates)
                .with(Traits::KEEPS_ORDER, coordinates || all.contains(&"i"));
            (traits, body)
        }
        Algorithm::Fold(fold) => {
            let repeated = [cpp::tokens(&fold.map), cpp::tokens(&fold.reduce)].join(&";");
            let all = [&repeated[..], &cpp::tokens(&fold.post), &preamble, &options].concat();
            let names = |names: &[&str]| unseen || names.iter().any(|name| all.contains(name));
            let traits = traits
                .with(Traits::FAULTS, fold.kind == FoldKind::Segmented)
                .with(Traits::KEEPS_ORDER, fold.ordered)
                .with(Traits::IDENTITY, fold.identity.is_some())
                .with(Traits::INDEX, names(&["_index", "_J", "_j"]))
                .with(Traits::RESULT_INDEX, names(&["_i", "_j"]));
            (traits, repeated)
        }
    };

    let code = [repeated, preamble].concat();
    let operands = plain_operands(spec);
    let heavy = code.len() > MAX_LIGHT_TOKENS
        || operands > MAX_LIGHT_OPERANDS
        || code.iter().any(|token| matches!(*token, "for" | "while" | "goto" | "printf"))
        || unseen;
    let cheap = !heavy
        && !has_raw
        && code.len() <= MAX_CHEAP_TOKENS
        && operands <= MAX_CHEAP_OPERANDS
        && only_cheap_operations(spec, &code);
    traits.with(Traits::HEAVY, heavy).with(Traits::CHEAP, cheap)
}

/// The number of parameters that the loop steps through.
pub(crate) fn plain_operands(spec: &Spec) -> usize {
    spec.params.iter().filter(|param| matches!(param.role, Role::Input | Role::Output)).count()
}

fn only_cheap_operations(spec: &Spec, code: &[&str]) -> bool {
    let is_type = |name: &str| {
        spec.placeholders.iter().any(|placeholder| placeholder == name)
            || Builtin::ALL.iter().any(|builtin| builtin.cpp_name() == name)
    };
    // What the preamble declares is judged by its own tokens, which are part of `code`.
    let preamble = cpp::tokens(&spec.preamble);
    let is_declared = |name: &str| {
        preamble.windows(2).any(|pair| {
            let follows_type = cpp::is_identifier(pair[0]) || matches!(pair[0], ":" | ",");
            pair[1] == name && follows_type && !matches!(pair[0], "return" | "else")
        })
    };
    let is_cheap_call = |name: &str| {
        cpp::is_keyword(name)
            || !cpp::is_identifier(name)
            || CHEAP_CALLS.split_whitespace().any(|call| call == name)
            || is_type(name)
            || is_declared(name)
    };
    code.windows(2).all(|pair| match pair {
        ["/" | "%", _] => false,
        [name, "("] => is_cheap_call(name),
        _ => true,
    })
}

#[cfg(test)]
mod tests {
    use kernsmith_syntax::Fold;

    use super::*;

    fn traits(algorithm: &Algorithm, preamble: &str, option: &str) -> Traits {
        of(&Spec {
            name: "f".into(),
            params: Vec::new(),
            placeholders: Vec::new(),
            combinations: vec![Vec::new()],
            checked: true,
            preamble: preamble.into(),
            options: vec![option.into()],
            algorithm: algorithm.clone(),
        })
    }

    #[test]
    fn code_that_may_load_constants_is_noticed_wherever_it_is() {
        let loads = |body: &str, preamble: &str, option: &str| {
            let algorithm = Algorithm::Elementwise { body: body.into(), loop_prep: String::new() };
            traits(&algorithm, preamble, option).has(Traits::CONSTANT_LOADS)
        };
        assert!(loads("y = __ldg(&x[i])", "", "") && loads("", "", "-DLOAD=__ldg"));
        assert!(loads("", "float first(const float* __restrict__ x);", ""));
        assert!(loads("", "#include \"load.cuh\"", ""));
        assert!(!loads("y = x[i]", "#include <cmath>", "-DN=1"));
    }

    #[test]
    fn a_call_in_the_preamble_is_no_declaration() {
        let body = Algorithm::Elementwise { body: "y = f(x)".into(), loop_prep: String::new() };
        let is_cheap = |code: &str| {
            traits(&body, &format!("float f(float x) {{ {code} }}"), "").has(Traits::CHEAP)
        };
        assert!(is_cheap("return fabsf(x);"));
        assert!(!is_cheap("return expf(x);") && !is_cheap("if (x) {} else atomicAdd(&n, 1);"));
    }

    #[test]
    fn positions_are_kept_for_macros_wherever_they_are_defined() {
        let body = Algorithm::Elementwise { body: "y = AT".into(), loop_prep: String::new() };
        let fold = Algorithm::Fold(Fold {
            kind: FoldKind::Reduction,
            map: "AT".into(),
            reduce: "a + b".into(),
            post: "y = a".into(),
            identity: None,
            reduce_type: None,
            ordered: false,
        });
        for (algorithm, name, flag) in
            [(body, "i", Traits::KEEPS_ORDER), (fold, "_index", Traits::INDEX)]
        {
            let is_kept =
                |preamble: &str, option: &str| traits(&algorithm, preamble, option).has(flag);
            assert!(
                is_kept(&format!("#define AT {name}"), "") && is_kept("", &format!("-DAT={name}"))
            );
            assert!(is_kept("#include \"at.cuh\"", "") && is_kept("", "--pre-include=at.cuh"));
            assert!(!is_kept("#define AT 1", "-DOTHER=2"));
        }
    }
}
