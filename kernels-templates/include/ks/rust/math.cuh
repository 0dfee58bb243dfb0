// The methods of `f32` and `f64` that are the C library's, or CUDA's, under Rust's names.
#pragma once
#include "ks/prelude/half_formats.cuh"
#ifdef __CUDA_ARCH__
#include "ks/prelude/numeric/length.cuh"
#endif
#include "ks/prelude/numeric/exponential.cuh"
#include "ks/rust/types.cuh"

namespace ks::rust {

#define KS_MATH(ours, theirs)                                                        \
  template <class... A> KS_FN f32 ours(f32 x, A... rest) { return ::theirs##f(x, rest...); } \
  template <class... A> KS_FN f64 ours(f64 x, A... rest) { return ::theirs(x, rest...); }
KS_MATH(abs, fabs) KS_MATH(copysign, copysign) KS_MATH(mul_add, fma) KS_MATH(rem, fmod)
KS_MATH(floor, floor) KS_MATH(ceil, ceil) KS_MATH(trunc, trunc) KS_MATH(round, round) KS_MATH(round_ties_even, rint)
KS_MATH(sqrt, sqrt) KS_MATH(cbrt, cbrt) KS_MATH(powf, pow)
KS_MATH(exp_m1, expm1)
KS_MATH(ln, log) KS_MATH(ln_1p, log1p) KS_MATH(log2, log2) KS_MATH(log10, log10)
KS_MATH(sin, sin) KS_MATH(cos, cos) KS_MATH(tan, tan)
KS_MATH(asin, asin) KS_MATH(acos, acos) KS_MATH(atan, atan) KS_MATH(atan2, atan2)
KS_MATH(sinh, sinh) KS_MATH(cosh, cosh) KS_MATH(tanh, tanh)
KS_MATH(asinh, asinh) KS_MATH(acosh, acosh) KS_MATH(atanh, atanh)
KS_MATH(erf, erf) KS_MATH(erfc, erfc)
#ifdef __CUDA_ARCH__
KS_MATH(rsqrt, rsqrt) KS_MATH(exp, exp)
KS_FN f32 exp2(f32 x) { return ::exp2f(x); }
KS_FN f64 exp2(f64 x) { return numeric::inline_exp2(x); }
template <class F> KS_FN F hypot(F x, F y) { return numeric::length(x, y); }
#else
KS_MATH(hypot, hypot)
KS_FN f64 exp(f64 x) { return ::exp(x); }
KS_FN f64 exp2(f64 x) { return ::exp2(x); }
KS_FN f32 exp(f32 x) { return numeric::inline_exp(x); }
KS_FN f32 exp2(f32 x) { return numeric::inline_exp2(x); }
template <class F> KS_FN F rsqrt(F x) { return 1 / sqrt(x); }
#endif
#undef KS_MATH

// For random numbers, where an error of 2^-21 is lost in the noise: of `x` half turns, from -1 to 1,
// and of a number that is zero or normal.
#ifdef __CUDA_ARCH__
KS_FN f32 sin_pi(f32 x) { return ::__sinf(x * f32(M_PI)); }
KS_FN f32 cos_pi(f32 x) { return ::__cosf(x * f32(M_PI)); }
KS_FN f64 sin_pi(f64 x) { return ::sinpi(x); }
KS_FN f64 cos_pi(f64 x) { return ::cospi(x); }
KS_FN f32 rough_sqrt(f32 x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
template <class F> KS_FN F sin_pi(F x) { return sin(x * F(M_PI)); }
template <class F> KS_FN F cos_pi(F x) { return cos(x * F(M_PI)); }
#endif
template <class F> KS_FN F rough_sqrt(F x) { return sqrt(x); }

template <class F> KS_FN F min(F a, F b) { return prelude::lesser(a, b); }
template <class F> KS_FN F max(F a, F b) { return prelude::greater(a, b); }
// A GPU's `fmin` and `fmax` of doubles take twice the instructions, to quieten a NaN.
KS_FN f64 min(f64 a, f64 b) { return (a < b) | (b != b) ? a : b; }
KS_FN f64 max(f64 a, f64 b) { return (a > b) | (b != b) ? a : b; }

// By squaring, as rustc's is. A constant exponent leaves only the multiplications.
template <class F>
KS_FN F powi(F x, i32 exponent) {
  F power = exponent & 1 ? x : 1;
  for (u32 left = (exponent < 0 ? 0 - u32(exponent) : u32(exponent)) / 2; left != 0; left /= 2) {
    x *= x;
    if (left & 1) power *= x;
  }
  return exponent < 0 ? 1 / power : power;
}

KS_FN u16 narrow_f16(f32 x) { return prelude::Binary16::narrow(x); }
KS_FN f32 widen_f16(u16 bits) { return prelude::Binary16::widen(bits); }
KS_FN u16 narrow_bf16(f32 x) { return prelude::Brain16::narrow(x); }
KS_FN f32 widen_bf16(u16 bits) { return prelude::Brain16::widen(bits); }

}  // namespace ks::rust
