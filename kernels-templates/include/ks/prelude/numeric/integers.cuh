// Integer arithmetic that wraps. In C++ only unsigned arithmetic does, and only from `int`'s width up.
#pragma once
#include "ks/prelude/numbers.cuh"

namespace ks::numeric {

// The type in which to add and multiply a `T`.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::conditional_t<sizeof(T) == 8, u64, u32>,
                                    std::conditional_t<prelude::is_half<T>, float, T>>;

template <class T>
KS_FN auto magnitude(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x < 0 ? T(-Wrapping<T>(x)) : x;
  } else {
    return abs(x);
  }
}

// A negative exponent gives the reciprocal, rounded toward zero. That of zero is zero.
template <class T>
KS_FN T integer_power(T base, T exponent) {
  if constexpr (std::is_signed_v<T>) {
    if (exponent < 0) return base != 1 && base != -1 ? 0 : exponent % 2 ? base : 1;
  }
  Wrapping<T> power = 1, square = base;
  KS_ROLLED for (Wrapping<T> n = exponent; n != 0; n /= 2, square *= square) {
    if (n % 2) power *= square;
  }
  return T(power);
}

}  // namespace ks::numeric
