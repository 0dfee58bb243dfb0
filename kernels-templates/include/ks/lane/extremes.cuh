// The greater and the lesser of two floats, or NaN if either is.
#pragma once
#include "ks/base.cuh"
#include "ks/ptx.cuh"

namespace ks::lane {

#ifdef __CUDA_ARCH__
#define KS_SPREADING(name)                                                                            \
  asm(KS_PTX_SINCE(80, name ".NaN.f32 %0, %0, %1;",                                                   \
                   "{ .reg .pred nan; setp.nan.f32 nan, %0, %1; " name ".f32 %0, %0, %1;"             \
                   "  selp.f32 %0, 0f7FFFFFFF, %0, nan; }") : "+f"(a) : "f"(b))
KS_FN float max(float a, float b) { KS_SPREADING("max"); return a; }
KS_FN float min(float a, float b) { KS_SPREADING("min"); return a; }
#undef KS_SPREADING
#else
KS_FN float max(float a, float b) { return a > b || a != a ? a : b; }
KS_FN float min(float a, float b) { return a < b || a != a ? a : b; }
#endif

}  // namespace ks::lane
