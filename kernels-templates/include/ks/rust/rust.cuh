// What a body that was written in Rust has in scope, as `rs`.
#pragma once
#include "ks/rust/integers.cuh"
#include "ks/rust/lanes.cuh"
#include "ks/rust/math.cuh"
#include "ks/rust/operands.cuh"
#include "ks/rust/scatter.cuh"

#ifdef __CUDACC__
#define KS_TABLE static __device__
#define KS_LARGE __device__ inline
#define KS_SHORT_LOOP KS_UNROLL
#else
#define KS_TABLE static
#define KS_LARGE inline
#define KS_SHORT_LOOP
#endif

namespace rs = ks::rust;
