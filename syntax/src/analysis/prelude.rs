//! Which parts of the prelude the code names, since each costs time to compile.

use std::collections::{BTreeSet, HashSet};

use crate::Param;

/// An optional part of the prelude. The parts are included in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PreludePart {
    /// `float16` and `bfloat16`.
    Half,
    /// `complex<T>` and its functions.
    Complex,
    /// `__half`, `__nv_bfloat16` and their intrinsics.
    CudaHalf,
    /// The limits and type traits of `cuda::std`.
    CudaStd,
    /// `atomicAdd` and its kin, for every type.
    Atomics,
    /// `CUDART_PI` and its kin.
    Constants,
    /// The limits and type traits of `std`.
    Standard,
    /// The host's twins of CUDA's intrinsics, such as `__popc`.
    Intrinsics,
    /// The host's twins of what CUDA adds to the C library, such as `rsqrt`.
    Math,
    /// The host's twins of `float2` and its kin.
    Vectors,
    /// `ks::numeric`, the arithmetic of the ready-made kernels.
    Numeric,
    /// What a body that was written in Rust needs. No string can name it.
    Rust,
}

/// The names that call for each part. A `*` stands for any text, and a final `#` for the length of
/// a short vector.
const NAMES: &[(PreludePart, &str)] = &[
    (PreludePart::Half, "float16 bfloat16"),
    (PreludePart::Complex, "complex real imag conj arg polar"),
    (
        PreludePart::CudaHalf,
        "half half2 nv_bfloat16* __*half* __*bfloat16* __hadd __hsub __hmul __hdiv __hfma",
    ),
    (PreludePart::CudaStd, "cuda"),
    (PreludePart::Atomics, "atomic*"),
    (PreludePart::Constants, "CUDART_*"),
    (PreludePart::Standard, "std cupy"),
    (PreludePart::Intrinsics, "__*"),
    (
        PreludePart::Math,
        "rsqrt* rcbrt* exp10* sinpi* cospi* sincos* erfinv* erfcinv* erfcx* norm* rnorm* rhypot* \
         cyl_bessel_* fdivide* umin umax llmin llmax ullmin ullmax",
    ),
    (
        PreludePart::Vectors,
        "make_* char# uchar# short# ushort# int# uint# long# ulong# longlong# ulonglong# float# \
         double#",
    ),
    (PreludePart::Numeric, "numeric"),
];

/// Every part, for code that can make any name.
pub(super) fn all() -> impl Iterator<Item = PreludePart> {
    NAMES.iter().map(|&(part, _)| part)
}

/// The parts for a header that cannot be seen. It is at file scope, and may define a `half` or a
/// `cuda` of its own, so it must include those itself.
pub(super) fn for_headers() -> impl Iterator<Item = PreludePart> {
    use PreludePart::{CudaHalf, CudaStd, Half, Numeric};
    all().filter(|part| !matches!(part, Half | CudaHalf | CudaStd | Numeric))
}

pub(super) fn named(tokens: &[&str], params: &[Param]) -> BTreeSet<PreludePart> {
    let mut words: HashSet<_> = tokens.iter().copied().collect();
    // `half` is more often a variable than CUDA's type, whose header is the slowest.
    if tokens.windows(2).any(|pair| pair == ["half", "="])
        || params.iter().any(|param| param.name == "half")
    {
        words.remove("half");
    }
    for qualifier in ["__device__", "__host__", "__forceinline__", "__restrict__", "__inline__"] {
        words.remove(qualifier);
    }
    let is_used = |pattern| words.iter().any(|word| matches(pattern, word));
    let parts = NAMES.iter().filter(|(_, names)| names.split_whitespace().any(is_used));
    parts.map(|&(part, _)| part).collect()
}

fn matches(pattern: &str, word: &str) -> bool {
    if let Some(stem) = pattern.strip_suffix('#') {
        return matches!(word.strip_prefix(stem), Some("1" | "2" | "3" | "4"));
    }
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == word };
    word.strip_prefix(start).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|skip| rest.get(skip..)).any(|rest| matches(pattern, rest))
    })
}
