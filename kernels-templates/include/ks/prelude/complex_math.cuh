// The elementary functions of a complex number, on their principal branches.
//
// Each part of a result is accurate by itself, however small beside the other, and nothing overflows
// on the way to a finite one. Zeros, infinities and NaNs follow Annex G of the C standard.
#pragma once
#include "ks/prelude/complex.cuh"

namespace thrust {

#define KS_COMPLEX template <class T> __device__ inline complex<T>

KS_COMPLEX polar(T size, ks::prelude::Given<T> angle = 0) {
  // Spares an infinite size the product with a zero sine.
  if (angle == 0) return {size, angle};
  return {size * ::cos(angle), size * ::sin(angle)};
}

KS_COMPLEX times_i(complex<T> z) { return {-z.imag(), z.real()}; }
KS_COMPLEX over_i(complex<T> z) { return {z.imag(), -z.real()}; }
KS_COMPLEX rint(complex<T> z) { return {::rint(z.real()), ::rint(z.imag())}; }

namespace ks_detail {

using ks::numeric::Balanced, ks::numeric::Format, ks::numeric::is_near_unit, ks::numeric::log_length,
    ks::numeric::plus_squares;

// The greatest whole number whose exponential is finite, and that exponential.
template <class T> constexpr T exp_limit = Format<T>::single ? 88 : 709;
template <class T> constexpr T exp_of_limit = Format<T>::single ? 0x1.f1056ep126 : 0x1.d422d2be5dc9bp1022;

// `z * exp(x)`. Two steps of `exp_limit` lift the least subnormal number to the top of the range.
KS_COMPLEX times_exp(complex<T> z, T x) {
  for (int k = 0; k < 2 && x > exp_limit<T>; ++k) z = z * exp_of_limit<T>, x -= exp_limit<T>;
  return z * ::exp(x);
}

// `{z.real() * cosh(x), z.imag() * sinh(x)}`
KS_COMPLEX times_hyperbolic(complex<T> z, T x) {
  if (!(::fabs(x) > exp_limit<T>)) return {z.real() * ::cosh(x), z.imag() * ::sinh(x)};
  return times_exp((x < 0 ? conj(z) : z) * (exp_of_limit<T> / 2), ::fabs(x) - exp_limit<T>);
}

// Whether 1 is lost beside the square of `z`.
template <class T>
KS_FN bool is_far(complex<T> z) {
  return ::fabs(z.real()) > 1 / Format<T>::epsilon || ::fabs(z.imag()) > 1 / Format<T>::epsilon;
}

}  // namespace ks_detail

KS_COMPLEX exp(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {::exp(x), y};
  if (::isinf(x) && !::isfinite(y)) return x < 0 ? complex<T>(0, ::copysign(T(0), y)) : complex<T>(x, y - y);
  return ks_detail::times_exp(polar(T(1), y), x);
}

// The real part loses digits to cancellation where it crosses zero, away from the origin.
KS_COMPLEX expm1(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {::expm1(x), y};
  const complex<T> whole = exp(z);
  if (!(::fabs(x) < 1)) return whole - 1;
  const T sine = ::sin(y / 2);
  return {::expm1(x) * ::cos(y) - 2 * sine * sine, whole.imag()};
}

KS_COMPLEX log(complex<T> z) {
  using namespace ks_detail;
  const T x = z.real(), y = z.imag();
  return {is_near_unit(x, y) ? ::log1p(plus_squares(T(-1), x, y)) / 2 : log_length(x, y), arg(z)};
}

KS_COMPLEX log1p(complex<T> z) {
  using namespace ks_detail;
  const T x = z.real(), y = z.imag();
  return {is_near_unit(1 + x, y) ? ::log1p(plus_squares(2 * x, x, y)) / 2 : log_length(1 + x, y), arg(z + 1)};
}

KS_COMPLEX log2(complex<T> z) { return log(z) * T(M_LOG2E); }
KS_COMPLEX log10(complex<T> z) { return log(z) * T(M_LOG10E); }

KS_COMPLEX sqrt(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (::isinf(y)) return {::fabs(y), y};
  if (x == 0 && y == 0) return {0, y};
  const ks_detail::Balanced<T> v(x, y);
  const T large = ::sqrt((::fabs(v.x) + ::sqrt(v.squared())) / 2) * ks::numeric::power_of_two<T>(v.exponent / 2);
  const T small = ::fabs(y) / (2 * large);
  return {x < 0 ? small : large, ::copysign(x < 0 ? large : small, y)};
}

// The error is relative to the result's magnitude, and grows with `abs(w * log(z))`.
template <class A, class B, class T = decltype(A() + B())>
__device__ inline complex<T> pow(complex<A> z, complex<B> w) {
  if (w == 0) return 1;
  if (z == 0) return w.real() > 0 ? complex<T>(0) : complex<T>(NAN, NAN);
  // Small whole powers are products, and so are exact where those are.
  if (w.imag() == 0 && ::fabs(w.real()) < 100 && w.real() == ::rint(w.real())) {
    if (w == 1) return z;
    complex<T> power = 1, square = z;
    for (int n = int(::fabs(w.real())); n != 0; n /= 2, square *= square) {
      if (n % 2) power *= square;
    }
    const bool in_range = ::fabs(power.real()) + ::fabs(power.imag()) >= ks_detail::Format<T>::least_normal;
    if (isfinite(power) && (in_range || w.real() > 0)) return w.real() < 0 ? 1 / power : power;
  }
  const complex<T> logarithm = log(complex<T>(z));
  return exp(w.imag() == 0 ? logarithm * T(w.real()) : logarithm * w);
}

template <class T, class U, class = ks::prelude::Arithmetic<U>>
KS_FN complex<T> pow(complex<T> z, const U& x) { return pow(z, complex<T>(x)); }

template <class T, class U, class = ks::prelude::Arithmetic<U>>
KS_FN complex<T> pow(const U& x, complex<T> z) { return pow(complex<T>(x), z); }

KS_COMPLEX sinh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {::sinh(x), y};
  if (!::isfinite(y) && (x == 0 || ::isinf(x))) return {::fabs(x), y - y};
  const complex<T> swapped = ks_detail::times_hyperbolic<T>({::sin(y), ::cos(y)}, x);
  return {swapped.imag(), swapped.real()};
}

KS_COMPLEX cosh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {::cosh(x), ::copysign(T(1), x) * y};
  if (!::isfinite(y) && x == 0) return {y - y, 0};
  if (!::isfinite(y) && ::isinf(x)) return {::fabs(x), y - y};
  return ks_detail::times_hyperbolic(polar(T(1), y), x);
}

KS_COMPLEX tanh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (y == 0) return {::tanh(x), y};
  if (!::isfinite(y) && ::isinf(x)) return {::copysign(T(1), x), ::copysign(T(0), y)};
  if (!::isfinite(y)) return {x == 0 ? x : y - y, y - y};
  const T sine = ::sin(y), cosine = ::cos(y);
  if (::fabs(x) > 20) {
    const T decay = ::exp(-::fabs(x));
    return {::copysign(T(1), x), 4 * sine * cosine * decay * decay};
  }
  const T s = ::sinh(x);
  return complex<T>(s * ::sqrt(1 + s * s), sine * cosine) / (s * s + cosine * cosine);
}

KS_COMPLEX sin(complex<T> z) { return over_i(sinh(times_i(z))); }
KS_COMPLEX cos(complex<T> z) { return cosh(times_i(z)); }
KS_COMPLEX tan(complex<T> z) { return over_i(tanh(times_i(z))); }

// The inverse functions follow Kahan, "Branch cuts for complex elementary functions".
KS_COMPLEX asin(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (ks_detail::is_far(z)) return {::atan2(x, ::fabs(y)), ::copysign(ks_detail::log_length(x, y) + T(M_LN2), y)};
  const complex<T> below = sqrt(1 - z), above = sqrt(1 + z);
  return {x == 0 ? x : ::atan2(x, (below * above).real()), ::asinh((conj(below) * above).imag())};
}

KS_COMPLEX acos(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (ks_detail::is_far(z)) return {::atan2(::fabs(y), x), ::copysign(ks_detail::log_length(x, y) + T(M_LN2), -y)};
  const complex<T> below = sqrt(1 - z), above = sqrt(1 + z);
  return {x == 0 ? T(M_PI_2) : 2 * ::atan2(below.real(), above.real()), ::asinh((conj(above) * below).imag())};
}

KS_COMPLEX atanh(complex<T> z) {
  const T x = ::fabs(z.real()), y = z.imag();
  T re, im = ::copysign(T(M_PI_2), y);
  if (ks_detail::is_far(z)) {
    const ks_detail::Balanced<T> v(x, y);
    re = isinf(z) ? 0 : v.x / v.squared() * ks::numeric::power_of_two<T>(-v.exponent);
    if (y != y || (x != x && !::isinf(y))) im = x + y;
  } else {
    // At the poles, the square of `y` may underflow.
    const bool at_pole = x == 1 && ::fabs(y) < ks_detail::Format<T>::epsilon;
    re = x == 0 ? 0 : at_pole ? (T(M_LN2) - ::log(::fabs(y))) / 2 : ::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    im = ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
  }
  return {::copysign(re, z.real()), im};
}

KS_COMPLEX acosh(complex<T> z) {
  const complex<T> angle = acos(z);
  return {::fabs(angle.imag()), ::copysign(angle.real(), z.imag())};
}

KS_COMPLEX asinh(complex<T> z) { return over_i(asin(times_i(z))); }
KS_COMPLEX atan(complex<T> z) { return over_i(atanh(times_i(z))); }

#undef KS_COMPLEX

}  // namespace thrust

using thrust::polar;
