// The elementary functions of a complex number, on their principal branches.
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

KS_COMPLEX exp(complex<T> z) { return polar(::exp(z.real()), z.imag()); }
KS_COMPLEX log(complex<T> z) { return {::log(abs(z)), arg(z)}; }
KS_COMPLEX log2(complex<T> z) { return log(z) * T(M_LOG2E); }
KS_COMPLEX log10(complex<T> z) { return log(z) * T(M_LOG10E); }

KS_COMPLEX expm1(complex<T> z) {
  const T x = z.real(), y = z.imag(), sine = ::sin(y / 2);
  return {::expm1(x) * ::cos(y) - 2 * sine * sine, exp(z).imag()};
}

KS_COMPLEX log1p(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (!(norm(z) < T(0.25))) return log(z + 1);
  return {::log1p(x * (2 + x) + y * y) / 2, ::atan2(y, 1 + x)};
}

KS_COMPLEX sqrt(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (::isinf(y)) return {::fabs(y), y};
  if (x == 0 && y == 0) return {0, y};
  const T scale = ::fabs(x) + ::fabs(y) > 1 ? T(0.5) : T(2);
  const T large = ::sqrt((::fabs(x * scale * scale) + abs(z * (scale * scale))) / 2) / scale;
  const T small = ::fabs(y) / (2 * large);
  return {x < 0 ? small : large, ::copysign(x < 0 ? large : small, y)};
}

template <class A, class B, class T = decltype(A() + B())>
__device__ inline complex<T> pow(complex<A> z, complex<B> w) {
  if (w == 0) return 1;
  if (z == 0 && w.real() > 0) return 0;
  // Small whole powers are products, and so are exact where those are.
  if (w.imag() == 0 && ::fabs(w.real()) < 100 && w.real() == ::rint(w.real())) {
    complex<T> power = 1, square = z;
    for (int n = int(::fabs(w.real())); n != 0; n /= 2, square *= square) {
      if (n % 2) power *= square;
    }
    return w.real() < 0 ? 1 / power : power;
  }
  return exp(log(complex<T>(z)) * w);
}

template <class T, class U, class = ks::prelude::Arithmetic<U>>
KS_FN complex<T> pow(complex<T> z, const U& x) { return pow(z, complex<T>(x)); }

template <class T, class U, class = ks::prelude::Arithmetic<U>>
KS_FN complex<T> pow(const U& x, complex<T> z) { return pow(complex<T>(x), z); }

KS_COMPLEX sinh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  return {::sinh(x) * ::cos(y), y == 0 ? y : ::cosh(x) * ::sin(y)};
}

KS_COMPLEX cosh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  return {::cosh(x) * ::cos(y), y == 0 ? y : ::sinh(x) * ::sin(y)};
}

// This and the inverse functions follow Kahan, "Branch cuts for complex elementary functions".
KS_COMPLEX tanh(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (::fabs(x) > 20) return {::copysign(T(1), x), 2 * ::sin(2 * y) * ::exp(-2 * ::fabs(x))};
  const T t = ::tan(y), s = ::sinh(x), secant2 = 1 + t * t;
  return complex<T>(secant2 * ::cosh(x) * s, t) / (1 + secant2 * s * s);
}

KS_COMPLEX sin(complex<T> z) { return over_i(sinh(times_i(z))); }
KS_COMPLEX cos(complex<T> z) { return cosh(times_i(z)); }
KS_COMPLEX tan(complex<T> z) { return over_i(tanh(times_i(z))); }

KS_COMPLEX asin(complex<T> z) {
  const complex<T> below = sqrt(1 - z), above = sqrt(1 + z);
  return {::atan2(z.real(), (below * above).real()), ::asinh((conj(below) * above).imag())};
}

KS_COMPLEX acos(complex<T> z) {
  const complex<T> below = sqrt(1 - z), above = sqrt(1 + z);
  return {2 * ::atan2(below.real(), above.real()), ::asinh((conj(above) * below).imag())};
}

KS_COMPLEX acosh(complex<T> z) {
  const complex<T> below = sqrt(z - 1), above = sqrt(z + 1);
  return {::asinh((conj(below) * above).real()), 2 * ::atan2(below.imag(), above.real())};
}

KS_COMPLEX atanh(complex<T> z) { return (log1p(z) - log1p(-z)) / 2; }
KS_COMPLEX asinh(complex<T> z) { return over_i(asin(times_i(z))); }
KS_COMPLEX atan(complex<T> z) { return over_i(atanh(times_i(z))); }

#undef KS_COMPLEX

}  // namespace thrust

using thrust::polar;
