// CUDA's own `__half` and `__nv_bfloat16`, for code that names them. These are slow to compile.
#pragma once
#include "ks/prelude/half.cuh"

#ifdef __NVCC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Lets them mix with the prelude's numbers.
template <> struct ks::prelude::Real<__half> { using type = float; };
template <> struct ks::prelude::Real<__nv_bfloat16> { using type = float; };

KS_FN float __half2float(float16 x) { return x; }
KS_FN float __bfloat162float(bfloat16 x) { return x; }
KS_FN unsigned short __half_as_ushort(float16 x) { return x.to_bits(); }
KS_FN unsigned short __bfloat16_as_ushort(bfloat16 x) { return x.to_bits(); }
#else
#include "ks/prelude/host/intrinsics.cuh"

// The host has the scalar intrinsics, but not the paired ones.
using __half = float16;
using half = float16;
using __nv_bfloat16 = bfloat16;
using nv_bfloat16 = bfloat16;

#define KS_HALF_INTRINSICS(H, name)                                                    \
  KS_FN H __float2##name(float x) { return x; }                                        \
  KS_FN H __float2##name##_rn(float x) { return x; }                                   \
  KS_FN H __double2##name(double x) { return x; }                                      \
  KS_FN H __int2##name##_rn(int x) { return double(x); }                               \
  KS_FN float __##name##2float(H x) { return x; }                                      \
  KS_FN int __##name##2int_rn(H x) { return __float2int_rn(x); }                       \
  KS_FN int __##name##2int_rz(H x) { return __float2int_rz(x); }                       \
  KS_FN unsigned short __##name##_as_ushort(H x) { return x.to_bits(); }               \
  KS_FN short __##name##_as_short(H x) { return x.to_bits(); }                         \
  KS_FN H __ushort_as_##name(unsigned short x) { return H::from_bits(x); }             \
  KS_FN H __short_as_##name(short x) { return H::from_bits(x); }                       \
  KS_FN H __hadd(H x, H y) { return x + y; }                                           \
  KS_FN H __hsub(H x, H y) { return x - y; }                                           \
  KS_FN H __hmul(H x, H y) { return x * y; }                                           \
  KS_FN H __hdiv(H x, H y) { return x / y; }                                           \
  KS_FN H __hfma(H x, H y, H z) { return double(x) * y + z; }                          \
  KS_FN H __hmin(H x, H y) { return min(x, y); }                                       \
  KS_FN H __hmax(H x, H y) { return max(x, y); }                                       \
  KS_FN H __hneg(H x) { return -x; }                                                   \
  KS_FN H __habs(H x) { return fabsf(x); }                                             \
  KS_FN bool __heq(H x, H y) { return x == y; }                                        \
  KS_FN bool __hne(H x, H y) { return x < y || x > y; }                                \
  KS_FN bool __hlt(H x, H y) { return x < y; }                                         \
  KS_FN bool __hle(H x, H y) { return x <= y; }                                        \
  KS_FN bool __hgt(H x, H y) { return x > y; }                                         \
  KS_FN bool __hge(H x, H y) { return x >= y; }                                        \
  KS_FN bool __hisnan(H x) { return x.isnan(); }                                       \
  KS_FN int __hisinf(H x) { return x.isinf() ? (x < 0 ? -1 : 1) : 0; }                 \
  KS_FN H hsqrt(H x) { return sqrtf(x); }                                              \
  KS_FN H hrsqrt(H x) { return rsqrtf(x); }                                            \
  KS_FN H hrcp(H x) { return 1 / x; }                                                  \
  KS_FN H hexp(H x) { return expf(x); }                                                \
  KS_FN H hlog(H x) { return logf(x); }                                                \
  KS_FN H hsin(H x) { return sinf(x); }                                                \
  KS_FN H hcos(H x) { return cosf(x); }                                                \
  KS_FN H hfloor(H x) { return floorf(x); }                                            \
  KS_FN H hceil(H x) { return ceilf(x); }                                              \
  KS_FN H hrint(H x) { return rintf(x); }                                              \
  KS_FN H htrunc(H x) { return truncf(x); }
KS_HALF_INTRINSICS(float16, half)
KS_HALF_INTRINSICS(bfloat16, bfloat16)
#undef KS_HALF_INTRINSICS
#endif
