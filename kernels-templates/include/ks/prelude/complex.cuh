// `complex<T>` and its arithmetic, under the names that CuPy takes from Thrust.
#pragma once
#include "ks/prelude/core.cuh"
#include "ks/prelude/numeric/length.cuh"

namespace thrust {

// Laid out as Rust's `Complex<T>`, which has only the alignment of `T`.
template <class T>
class complex {
 public:
  using value_type = T;

  complex() = default;
  KS_FN constexpr complex(T re, T im) : re_(re), im_(im) {}
  template <class U, class = ks::prelude::Arithmetic<U>>
  KS_FN constexpr complex(const U& re) : re_(T(re)), im_(0) {}
  template <class U>
  KS_FN constexpr complex(const complex<U>& z) : re_(T(z.real())), im_(T(z.imag())) {}

  KS_FN constexpr T real() const { return re_; }
  KS_FN constexpr T imag() const { return im_; }
  KS_FN void real(T re) { re_ = re; }
  KS_FN void imag(T im) { im_ = im; }
  KS_FN explicit operator bool() const { return re_ != 0 || im_ != 0; }

  template <class U> KS_FN complex& operator+=(const U& x) { return *this = *this + x; }
  template <class U> KS_FN complex& operator-=(const U& x) { return *this = *this - x; }
  template <class U> KS_FN complex& operator*=(const U& x) { return *this = *this * x; }
  template <class U> KS_FN complex& operator/=(const U& x) { return *this = *this / x; }

  // A real operand of any type is first converted to `T`.
  friend KS_FN complex operator+(complex z) { return z; }
  friend KS_FN complex operator-(complex z) { return {-z.re_, -z.im_}; }
  friend KS_FN complex operator+(complex z, T x) { return {z.re_ + x, z.im_}; }
  friend KS_FN complex operator+(T x, complex z) { return z + x; }
  friend KS_FN complex operator-(complex z, T x) { return {z.re_ - x, z.im_}; }
  friend KS_FN complex operator-(T x, complex z) { return {x - z.re_, -z.im_}; }
  friend KS_FN complex operator*(complex z, T x) { return {z.re_ * x, z.im_ * x}; }
  friend KS_FN complex operator*(T x, complex z) { return z * x; }
  friend KS_FN complex operator/(complex z, T x) { return {z.re_ / x, z.im_ / x}; }
  friend KS_FN complex operator/(T x, complex z) { return complex(x) / z; }

 private:
  T re_, im_;
};

template <class A, class B, class T = decltype(A() + B())>
KS_FN complex<T> operator+(complex<A> z, complex<B> w) {
  return {z.real() + w.real(), z.imag() + w.imag()};
}

template <class A, class B, class T = decltype(A() + B())>
KS_FN complex<T> operator-(complex<A> z, complex<B> w) {
  return {z.real() - w.real(), z.imag() - w.imag()};
}

template <class A, class B, class T = decltype(A() + B())>
KS_FN complex<T> operator*(complex<A> z, complex<B> w) {
  return {z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()};
}

// Smith's method, which does not square the divisor. Operands at either end of the range are scaled.
template <class A, class B, class T = decltype(A() + B())>
KS_FN complex<T> operator/(complex<A> z, complex<B> w) {
  using R = ks::prelude::Floating<T>;
  using Format = ks::numeric::Format<R>;
  const auto scale = [](R x, R y) KS_INLINE {
    const R size = ::fabs(x) + ::fabs(y), epsilon = Format::epsilon;
    return size > 1 / Format::least_normal ? R(0.25) : size < Format::least_normal / epsilon ? 1 / epsilon / epsilon : 1;
  };
  const R above = scale(z.real(), z.imag()), below = scale(w.real(), w.imag());
  const R a = z.real() * above, b = z.imag() * above, c = w.real() * below, d = w.imag() * below;
  if (c == 0 && d == 0) return complex<R>(a, b) / R(0);
  const bool flat = ::fabs(c) >= ::fabs(d);
  const R large = flat ? c : d, small = flat ? d : c, ratio = small / large;
  const complex<R> turned = flat ? complex<R>(a + b * ratio, b - a * ratio) : complex<R>(a * ratio + b, b * ratio - a);
  return turned / (large + small * ratio) * (below / above);
}

template <class T> KS_FN T real(complex<T> z) { return z.real(); }
template <class T> KS_FN T imag(complex<T> z) { return z.imag(); }
template <class T> KS_FN T arg(complex<T> z) { return ::atan2(z.imag(), z.real()); }
template <class T> KS_FN complex<T> conj(complex<T> z) { return {z.real(), -z.imag()}; }

// The same of real numbers, so that one body serves both kinds. The empty pack makes these yield
// to a preamble's own templates.
#define KS_OF_REAL template <class T, class F = ks::prelude::Floating<T>, class... None> KS_FN
KS_OF_REAL T real(T x, None...) { return x; }
KS_OF_REAL T imag(T, None...) { return 0; }
KS_OF_REAL F arg(T x, None...) { return ::atan2(F(0), F(x)); }
KS_OF_REAL T conj(T x, None...) { return x; }
#undef KS_OF_REAL

template <class T>
KS_FN T abs(complex<T> z) {
  return ks::numeric::length<ks::prelude::Floating<T>>(z.real(), z.imag());
}

template <class T> KS_FN T norm(complex<T> z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> KS_FN bool isnan(complex<T> z) { return ::isnan(z.real()) || ::isnan(z.imag()); }
template <class T> KS_FN bool isinf(complex<T> z) { return ::isinf(z.real()) || ::isinf(z.imag()); }
template <class T> KS_FN bool isfinite(complex<T> z) { return !isnan(z) && !isinf(z); }

// As in NumPy, the real parts decide the order, and then the imaginary parts.
#define KS_COMPARISON(op, expression)                                                   \
  template <class A, class B>                                                           \
  KS_FN bool operator op(complex<A> z, complex<B> w) { return expression; }             \
  template <class T, class U, class = ks::prelude::Arithmetic<U>>                       \
  KS_FN bool operator op(complex<T> z, const U& x) { return z op complex<T>(x); }       \
  template <class T, class U, class = ks::prelude::Arithmetic<U>>                       \
  KS_FN bool operator op(const U& x, complex<T> z) { return complex<T>(x) op z; }
KS_COMPARISON(==, z.real() == w.real() && z.imag() == w.imag())
KS_COMPARISON(!=, !(z == w))
KS_COMPARISON(<, z.real() == w.real() ? z.imag() < w.imag() : z.real() < w.real() && z == z && w == w)
KS_COMPARISON(<=, z < w || z == w)
KS_COMPARISON(>, w < z)
KS_COMPARISON(>=, w <= z)
#undef KS_COMPARISON

template <class T> KS_FN complex<T> min(complex<T> z, complex<T> w) { return z < w || isnan(w) ? z : w; }
template <class T> KS_FN complex<T> max(complex<T> z, complex<T> w) { return z > w || isnan(w) ? z : w; }

}  // namespace thrust

template <class T>
constexpr bool ks::prelude::is_complex<thrust::complex<T>> = true;

using thrust::arg;
using thrust::complex;
using thrust::conj;
using thrust::imag;
using thrust::real;

#include "ks/prelude/complex_math.cuh"
