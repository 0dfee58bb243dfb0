// The length of a vector in the plane, and its logarithm, over the whole range of exponents.
#pragma once
#include "ks/prelude/numeric/floats.cuh"

namespace ks::numeric {

// A vector divided by `2^exponent`, so that its squared length is a normal number. The exponent is
// even, and zero for vectors of ordinary size.
template <class T>
struct Balanced {
  int exponent;
  T x, y;

  KS_FN Balanced(T given_x, T given_y) {
    constexpr bool single = Format<T>::single;
    constexpr int step = single ? 86 : 600;
    constexpr T large = single ? 0x1p60 : 0x1p500, small = single ? 0x1p-40 : 0x1p-400;
    const T size = ::fabs(given_x) + ::fabs(given_y);
    exponent = size > large ? step : size < small ? -step : 0;
    x = given_x * power_of_two<T>(-exponent), y = given_y * power_of_two<T>(-exponent);
  }

  // Infinite if either part is, even beside a NaN.
  KS_FN T squared() const { return ::isinf(x) || ::isinf(y) ? T(INFINITY) : x * x + y * y; }
};

// CUDA's own `hypot` overflows on some finite results.
template <class T>
KS_FN T length(T x, T y) {
  const Balanced<T> v(x, y);
  return ::sqrt(v.squared()) * power_of_two<T>(v.exponent);
}

// `c + x * x + y * y`, summed in threefold precision as in Ogita, Rump and Oishi, "Accurate sum and
// dot product".
template <class T>
KS_FN T plus_squares(T c, T x, T y) {
  const Twofold<T> xx = exact_product(x, x), yy = exact_product(y, y);
  T terms[] = {xx.low, yy.low, xx.high, yy.high, c};
  KS_UNROLL for (int pass = 0; pass < 2; ++pass) {
    KS_UNROLL for (int k = 1; k < 5; ++k) {
      const Twofold<T> sum = exact_sum(terms[k - 1], terms[k]);
      terms[k - 1] = sum.low, terms[k] = sum.high;
    }
  }
  return terms[0] + terms[1] + terms[2] + terms[3] + terms[4];
}

// Whether the length is so near 1 that its rounding would spoil its logarithm.
template <class T>
KS_FN bool is_near_unit(T x, T y) {
  const T squared = x * x + y * y;
  return squared > T(0.25) && squared < 4;
}

// Unless `is_near_unit(x, y)`.
template <class T>
KS_FN T log_length(T x, T y) {
  const Balanced<T> v(x, y);
  return ::log(v.squared()) / 2 + v.exponent * T(M_LN2);
}

}  // namespace ks::numeric
