//! The headers whose contents are known without reading them.

/// Headers whose contents the prelude supplies on both devices, as does any under `cupy/`.
const SUPPLIED: &str = "cuda.h cuda_runtime.h cuda_fp16.h cuda_bf16.h math_constants.h \
    math_functions.h device_functions.h vector_types.h vector_functions.h thrust/complex.h \
    cuda/std/limits cuda/std/type_traits";

/// Headers that hold no device code.
const STANDARD: &str = "assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h \
    cstddef stdint.h cstdint stdio.h cstdio stdlib.h cstdlib limits type_traits";

/// Whether the prelude stands in for the header at `path`.
pub fn is_supplied_header(path: &str) -> bool {
    path.starts_with("cupy/") || SUPPLIED.split_whitespace().any(|header| header == path)
}

/// Whether the header at `path` is sure to name nothing of a kernel's.
pub(super) fn is_known(path: &str) -> bool {
    is_supplied_header(path) || STANDARD.split_whitespace().any(|header| header == path)
}
