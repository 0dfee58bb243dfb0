// The functions of CUDA's math library that the C library lacks, or has only on some systems.
#pragma once
#include "ks/prelude/core.cuh"
#ifndef __CUDACC__
#include "ks/prelude/host/special.cuh"

// Defines `name` for any number and `namef` for float, as an expression of `x`.
#define KS_UNARY(name, expression)                       \
  template <class T, class R = ks::prelude::Floating<T>> \
  inline R name(const T& argument) {                     \
    const R x = argument;                                \
    return R(expression);                                \
  }                                                      \
  template <class = void>                                \
  inline float name##f(float x) {                        \
    return float(expression);                            \
  }

KS_UNARY(rsqrt, 1 / sqrt(x))
KS_UNARY(rcbrt, 1 / cbrt(x))
KS_UNARY(exp10, pow(10.0, double(x)))
KS_UNARY(sinpi, ks::prelude::sin_pi(x))
KS_UNARY(cospi, ks::prelude::cos_pi(x))
KS_UNARY(erfinv, ks::prelude::erf_inverse(x))
KS_UNARY(erfcinv, ks::prelude::erfc_inverse(x))
KS_UNARY(erfcx, ks::prelude::erfc_scaled(x))
KS_UNARY(normcdf, erfc(-M_SQRT1_2 * x) / 2)
KS_UNARY(normcdfinv, -M_SQRT2 * ks::prelude::erfc_inverse(2.0 * x))
KS_UNARY(cyl_bessel_i0, ks::prelude::bessel_i(0, x))
KS_UNARY(cyl_bessel_i1, ks::prelude::bessel_i(1, x))
#undef KS_UNARY

// Defines `name` for double and `namef` for float, with `T` as that type.
#define KS_PAIR(name, parameters, ...)                  \
  template <class = void, class T = double>             \
  inline auto name parameters { return __VA_ARGS__; }   \
  template <class = void, class T = float>              \
  inline auto name##f parameters { return __VA_ARGS__; }
#define KS_T ks::prelude::Given<T>

KS_PAIR(rhypot, (KS_T x, KS_T y), 1 / hypot(x, y))
KS_PAIR(norm3d, (KS_T x, KS_T y, KS_T z), hypot(hypot(x, y), z))
KS_PAIR(rnorm3d, (KS_T x, KS_T y, KS_T z), 1 / hypot(hypot(x, y), z))
KS_PAIR(norm4d, (KS_T x, KS_T y, KS_T z, KS_T w), hypot(hypot(x, y), hypot(z, w)))
KS_PAIR(rnorm4d, (KS_T x, KS_T y, KS_T z, KS_T w), 1 / hypot(hypot(x, y), hypot(z, w)))
KS_PAIR(norm, (int count, const KS_T* x), ks::prelude::length(count, x))
KS_PAIR(rnorm, (int count, const KS_T* x), 1 / ks::prelude::length(count, x))
KS_PAIR(fdivide, (KS_T x, KS_T y), x / y)
#undef KS_T
#undef KS_PAIR

template <class T>
inline void sincos(ks::prelude::Given<T> x, T* sine, T* cosine) {
  *sine = sin(x), *cosine = cos(x);
}

template <class T>
inline void sincospi(ks::prelude::Given<T> x, T* sine, T* cosine) {
  *sine = sinpi(x), *cosine = cospi(x);
}

template <class = void>
inline void sincosf(float x, float* sine, float* cosine) {
  sincos(x, sine, cosine);
}

template <class = void>
inline void sincospif(float x, float* sine, float* cosine) {
  sincospi(x, sine, cosine);
}

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline ks::i64 llmin(ks::i64 a, ks::i64 b) { return min(a, b); }
inline ks::i64 llmax(ks::i64 a, ks::i64 b) { return max(a, b); }
inline ks::u64 ullmin(ks::u64 a, ks::u64 b) { return min(a, b); }
inline ks::u64 ullmax(ks::u64 a, ks::u64 b) { return max(a, b); }
#endif
