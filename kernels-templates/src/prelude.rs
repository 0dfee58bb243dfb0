//! The headers of the prelude that a kernel includes.

use kernsmith_syntax::{Builtin, PreludePart, Spec, Type};

/// The headers to include, in order.
pub(crate) fn includes(spec: &Spec) -> Vec<&'static str> {
    let mut parts = spec.analysis.prelude.clone();
    for combination in &spec.combinations {
        parts
            .extend(spec.params.iter().filter_map(|param| defining(param.ty.resolve(combination))));
    }
    let mut headers = vec!["ks/prelude/core.cuh"];
    headers.extend(spec.has_raw().then_some("ks/prelude/hoisting.cuh"));
    headers.extend(parts.into_iter().map(header));
    headers
}

/// The part that defines `ty`, if one does.
pub(crate) fn defining(ty: &Type) -> Option<PreludePart> {
    match ty {
        Type::Builtin(Builtin::F16 | Builtin::Bf16) => Some(PreludePart::Half),
        Type::Builtin(Builtin::Complex64 | Builtin::Complex128) => Some(PreludePart::Complex),
        _ => None,
    }
}

fn header(part: PreludePart) -> &'static str {
    match part {
        PreludePart::Half => "ks/prelude/half.cuh",
        PreludePart::Complex => "ks/prelude/complex.cuh",
        PreludePart::CudaHalf => "ks/prelude/cuda_half.cuh",
        PreludePart::CudaStd => "ks/prelude/cuda_std.cuh",
        PreludePart::Atomics => "ks/prelude/atomics.cuh",
        PreludePart::Constants => "ks/prelude/constants.cuh",
        PreludePart::Standard => "ks/prelude/standard.cuh",
        PreludePart::Intrinsics => "ks/prelude/host/intrinsics.cuh",
        PreludePart::Math => "ks/prelude/host/math.cuh",
        PreludePart::Rust => "ks/rust/rust.cuh",
        PreludePart::Vectors => "ks/prelude/host/vectors.cuh",
        PreludePart::Numeric => "ks/prelude/numeric.cuh",
    }
}
