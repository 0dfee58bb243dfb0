// The layout of `float` and `double`, and sums and products that keep their rounding errors.
#pragma once
#include "ks/prelude/numbers.cuh"

namespace ks::numeric {

using prelude::bit_cast;

template <class T>
struct Format {
  static constexpr bool single = std::is_same_v<T, float>;
  using Bits = std::conditional_t<single, i32, i64>;
  static constexpr int fraction_bits = single ? 23 : 52, max_exponent = single ? 127 : 1023;
  static constexpr T epsilon = single ? 0x1p-23 : 0x1p-52, least_normal = single ? 0x1p-126 : 0x1p-1022;
};

// `n` is the exponent of a normal number.
template <class T>
KS_FN T power_of_two(int n) {
  return bit_cast<T>(typename Format<T>::Bits(n + Format<T>::max_exponent) << Format<T>::fraction_bits);
}

// Stands for `high + low`, with twice the precision of either.
template <class T>
struct Twofold {
  T high, low;
};

// The compilers would fuse a plain `a * b` into the next addition, which then sees another value.
template <class T>
KS_FN Twofold<T> exact_product(T a, T b) {
  const T high = ::fma(a, b, T(0));
  return {high, ::fma(a, b, -high)};
}

template <class T>
KS_FN Twofold<T> exact_sum(T a, T b) {
  const T high = a + b, part = high - a;
  return {high, (a - (high - part)) + (b - part)};
}

// `a * b + c`, where `c` is zero or at least twice as large as the product.
template <class T>
KS_FN Twofold<T> twofold_fma(T a, T b, T c) {
  const T high = ::fma(a, b, c);
  return {high, ::fma(a, b, c - high)};
}

// The coefficients start with the constant one.
template <class T, class... Rest>
KS_FN T polynomial(T x, T constant, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return constant;
  } else {
    return ::fma(polynomial(x, rest...), x, constant);
  }
}

}  // namespace ks::numeric
