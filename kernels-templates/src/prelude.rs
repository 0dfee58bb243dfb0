//! Chooses the parts of the prelude that a kernel needs, since each costs time to compile.

use std::borrow::Cow;
use std::collections::HashSet;

use kernsmith_syntax::{Builtin, Spec, Type, cpp};

use crate::{conditionals, preamble};

/// An optional header, and the names that call for it. A `*` stands for any text.
struct Part {
    header: &'static str,
    names: &'static str,
}

const HALF: Part = Part { header: "ks/prelude/half.cuh", names: "float16 bfloat16" };
const COMPLEX: Part =
    Part { header: "ks/prelude/complex.cuh", names: "complex real imag conj arg polar" };
const CUDA_HALF: Part = Part {
    header: "ks/prelude/cuda_half.cuh",
    names: "half half2 nv_bfloat16* __*half* __*bfloat16* __hadd __hsub __hmul __hdiv __hfma",
};

const CUDA_STD: Part = Part { header: "ks/prelude/cuda_std.cuh", names: "cuda" };

/// Parts that are cheap enough to include on the chance that a user's own header needs them.
const LIGHT: &[Part] = &[
    Part { header: "ks/prelude/atomics.cuh", names: "atomic*" },
    Part { header: "ks/prelude/constants.cuh", names: "CUDART_*" },
    Part { header: "ks/prelude/standard.cuh", names: "std cupy" },
    Part { header: "ks/prelude/host/intrinsics.cuh", names: "__*" },
    Part {
        header: "ks/prelude/host/math.cuh",
        names: "rsqrt* rcbrt* exp10* sinpi* cospi* sincos* erfinv* erfcinv* erfcx* norm* rnorm* \
                rhypot* cyl_bessel_* fdivide* umin umax llmin llmax ullmin ullmax",
    },
    Part {
        header: "ks/prelude/host/vectors.cuh",
        names: "make_* char# uchar# short# ushort# int# uint# long# ulong# longlong# ulonglong# \
                float# double#",
    },
];

impl Part {
    fn is_named(&self, words: &HashSet<&str>) -> bool {
        let mut patterns = self.names.split_whitespace();
        patterns.any(|pattern| words.iter().any(|word| matches(pattern, word)))
    }
}

/// In `pattern`, `*` stands for any text, and a final `#` for the length of a short vector.
fn matches(pattern: &str, word: &str) -> bool {
    if let Some(stem) = pattern.strip_suffix('#') {
        return matches!(word.strip_prefix(stem), Some("1" | "2" | "3" | "4"));
    }
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == word };
    word.strip_prefix(start).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|skip| rest.get(skip..)).any(|rest| matches(pattern, rest))
    })
}

/// The headers to include, in order.
pub fn includes(spec: &Spec) -> Vec<&'static str> {
    let words = words(spec);
    let foreign = preamble::includes_foreign_code(spec);
    let has = |kinds| spec.combinations.iter().any(|types| has_type(spec, types, kinds));

    let mut headers = vec!["ks/prelude/core.cuh"];
    let mut add = |header, needed: bool| headers.extend(needed.then_some(header));
    add("ks/prelude/raw.cuh", spec.params.iter().any(|param| param.role.is_raw()));
    add(HALF.header, has(HALVES) || HALF.is_named(&words));
    add(COMPLEX.header, has(COMPLEXES) || COMPLEX.is_named(&words) || foreign);
    add(CUDA_HALF.header, CUDA_HALF.is_named(&words));
    add(CUDA_STD.header, CUDA_STD.is_named(&words));
    for part in LIGHT {
        add(part.header, foreign || part.is_named(&words));
    }
    headers
}

/// Whether the code may differ between sm_75 and sm_80.
pub fn arch_specific(spec: &Spec) -> bool {
    let words = words(spec);
    words.contains("__CUDA_ARCH__")
        || words.iter().any(|word| matches("*nv_bfloat16*", word) || matches("__*bfloat16*", word))
        || preamble::includes_foreign_code(spec)
}

/// One of the user's fragments, as the variant for `combination` compiles it, line for line.
pub fn adapt<'a>(spec: &Spec, combination: &[Type], code: &'a str) -> Cow<'a, str> {
    let code = mark_member_types(code);
    if code.contains('?') && (has_type(spec, combination, HALVES) || HALF.is_named(&words(spec))) {
        conditionals::allow_halves(&code).into()
    } else {
        code
    }
}

/// Puts `typename` before `decltype(x)::index_t`. A body is a lambda in a template, where nvcc
/// takes the types of the raw arrays that it captures for dependent.
fn mark_member_types(code: &str) -> Cow<'_, str> {
    let tokens = cpp::tokens(code);
    let mut marked = Cow::from(code);
    for at in (0..tokens.len()).rev() {
        if let ["decltype", "(", _, ")", "::", "index_t" | "value_type", ..] = tokens[at..]
            && tokens[..at].last() != Some(&"typename")
        {
            marked
                .to_mut()
                .insert_str(tokens[at].as_ptr().addr() - code.as_ptr().addr(), "typename ");
        }
    }
    marked
}

const HALVES: [Builtin; 2] = [Builtin::F16, Builtin::Bf16];
const COMPLEXES: [Builtin; 2] = [Builtin::Complex64, Builtin::Complex128];

fn has_type(spec: &Spec, combination: &[Type], kinds: [Builtin; 2]) -> bool {
    let mut types = spec.params.iter().map(|param| param.ty.resolve(combination));
    types.any(|ty| matches!(ty, Type::Builtin(builtin) if kinds.contains(builtin)))
}

/// The names that the code uses and does not itself provide.
fn words(spec: &Spec) -> HashSet<&str> {
    let tokens: Vec<_> = spec.fragments().into_iter().flat_map(cpp::tokens).collect();
    let mut words: HashSet<_> = tokens.iter().copied().collect();
    // `half` is more often a variable than CUDA's type, whose header is the slowest.
    if tokens.windows(2).any(|pair| pair == ["half", "="])
        || spec.params.iter().any(|param| param.name == "half")
    {
        words.remove("half");
    }
    for qualifier in ["__device__", "__host__", "__forceinline__", "__restrict__", "__inline__"] {
        words.remove(qualifier);
    }
    words
}

#[cfg(test)]
mod tests {
    use kernsmith_abi::Role;
    use kernsmith_syntax::{Algorithm, Param, ParamType};

    use super::*;

    fn extra_headers(body: &str) -> Vec<&'static str> {
        let spec = Spec {
            name: "f".into(),
            params: vec![Param {
                name: "y".into(),
                ty: ParamType::Placeholder(0),
                role: Role::Output,
            }],
            placeholders: vec!["T".into()],
            combinations: vec![vec![Type::Builtin(Builtin::F32)]],
            checked: true,
            preamble: "__device__ int one() { return 1; }".into(),
            options: Vec::new(),
            algorithm: Algorithm::Elementwise { body: body.into(), loop_prep: String::new() },
        };
        includes(&spec)[1..].iter().map(|path| path.trim_start_matches("ks/prelude/")).collect()
    }

    #[test]
    fn a_plain_kernel_includes_only_the_core() {
        assert!(extra_headers("int half = 2; y = exp(y) / half; // not complex").is_empty());
    }

    #[test]
    fn a_raw_arrays_member_type_is_marked_once() {
        let code = "decltype(x)::index_t j; typename decltype(y)::index_t k; decltype(x)::ndim";
        assert_eq!(mark_member_types(code), format!("typename {code}"));
    }

    #[test]
    fn a_name_brings_its_header() {
        assert_eq!(extra_headers("y = CUDART_PI"), ["constants.cuh"]);
        assert_eq!(extra_headers("half h = y"), ["cuda_half.cuh"]);
        assert_eq!(extra_headers("y = __float2half(y)"), ["cuda_half.cuh", "host/intrinsics.cuh"]);
        assert_eq!(extra_headers("float3 v; int32_t k"), ["host/vectors.cuh"]);
    }
}
