// An accumulator for long products, whose result hardly depends on how they are grouped.
//
// In plain floats, a group of factors can overflow although no prefix does, and then meet a zero.
// And products of two numbers near 1 round with a bias, which a tree of them adds up. So partial
// products get an exponent without limits, and more precision than their factors.
#pragma once
#include "ks/prelude/numeric/floats.cuh"
#include "ks/prelude/numeric/integers.cuh"

namespace ks::numeric {

// The digits of a product of floats or halves.
struct Doubled {
  double value;

  template <class T> static KS_FN Doubled of(T x) { return {double(x)}; }
  template <class T> KS_FN T as() const { return T(value); }
  KS_FN double size() const { return value; }
  KS_FN Doubled times(double factor) const { return {value * factor}; }
  KS_FN Doubled times(Doubled other) const { return {value * other.value}; }
};

// Of doubles: the rounded product, and what it lacks.
struct Compensated {
  double value, error;

  static KS_FN Compensated of(double x) { return {x, 0}; }
  template <class T> KS_FN T as() const { return value == 0 || !::isfinite(value) ? value : value + error; }
  KS_FN double size() const { return value; }
  KS_FN Compensated times(double factor) const { return {value * factor, error * factor}; }
  KS_FN Compensated times(Compensated other) const {
    const double rounded = value * other.value;
    return {rounded, ::fma(value, other.value, -rounded) + value * other.error + error * other.value};
  }
};

// Of complex numbers.
struct Planar {
  double re, im;

  template <class T> static KS_FN Planar of(T z) { return {z.real(), z.imag()}; }
  template <class T> KS_FN T as() const { return T(re, im); }
  KS_FN double size() const { return ::fabs(re) + ::fabs(im); }
  KS_FN Planar times(double factor) const { return {re * factor, im * factor}; }
  KS_FN Planar times(Planar w) const { return {re * w.re - im * w.im, re * w.im + im * w.re}; }
};

// Stands for `digits * step^steps`. The digits stay between 2^-400 and 2^400, or are zero or not finite.
template <class T>
struct Unbounded {
  using Digits = std::conditional_t<prelude::is_complex<T>, Planar,
                                    std::conditional_t<std::is_same_v<T, double>, Compensated, Doubled>>;
  static constexpr double step = 0x1p700;

  Digits digits;
  i64 steps;

  Unbounded() = default;
  KS_FN Unbounded(Digits digits, i64 steps) : digits(digits), steps(steps) {}
  KS_FN explicit Unbounded(T x) : digits(Digits::of(x)), steps(0) {
    if constexpr (sizeof(T) >= sizeof(double)) balance();
  }

  KS_FN Unbounded times(Unbounded other) const {
    Unbounded product(digits.times(other.digits), steps + other.steps);
    product.balance();
    return product;
  }

 private:
  KS_FN void balance() {
    // Compared as an integer, since most GPUs are slow at doubles.
    const int exponent = int(bit_cast<u64>(digits.size()) >> 52 & 0x7ff) - 1023;
    if (exponent >= -400 && exponent < 400) return;
    digits = digits.times(exponent > 0 ? 1 / step : step);
    steps += exponent > 0 ? 1 : -1;
  }
};

template <class T>
using Product = std::conditional_t<std::is_integral_v<T>, Wrapping<T>, Unbounded<T>>;

KS_FN u64 multiply(u64 a, u64 b) { return a * b; }
KS_FN u64 rounded(u64 product) { return product; }

template <class T>
KS_FN Unbounded<T> multiply(Unbounded<T> a, Unbounded<T> b) {
  return a.times(b);
}

template <class T>
KS_FN T rounded(Unbounded<T> product) {
  const i64 steps = product.steps;
  // Three steps take any digits out of range.
  KS_ROLLED for (int k = 0; k < 3 && (k < steps || k < -steps); ++k) {
    product.digits = product.digits.times(steps > 0 ? product.step : 1 / product.step);
  }
  return product.digits.template as<T>();
}

}  // namespace ks::numeric
