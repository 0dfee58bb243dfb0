// Powers that are exact wherever the result can be represented, which CUDA's `pow` is not.
//
// `x^y` is `2^(y log2 x)`, in twofold precision until one last rounding. Where the result can be
// represented, the error before that rounding is under half a unit in the last place.
//
// The polynomials interpolate at Chebyshev's nodes.
#pragma once
#include "ks/prelude/numeric/floats.cuh"
#include "ks/prelude/numeric/integers.cuh"

namespace ks::numeric {

// Within a unit in the last place.
template <class T>
KS_FN T rough_reciprocal(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (Format<T>::single) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return 1 / x;
}

// `x` is positive and finite.
template <class T>
KS_FN Twofold<T> twofold_log2(T x) {
  using F = Format<T>;
  using Bits = typename F::Bits;
  // x = m 2^e, with m between the roots of 1/2 and 2.
  const bool subnormal = x < F::least_normal;
  const Bits bits = bit_cast<Bits>(subnormal ? x / F::epsilon : x);
  const Bits whole = (bits - bit_cast<Bits>(T(M_SQRT1_2))) >> F::fraction_bits;
  const T m = bit_cast<T>(bits - whole * (Bits(1) << F::fraction_bits));
  const T e = T(int(whole)) - (subnormal ? T(F::fraction_bits) : T(0));

  // log2 m = c (s + s^3 / 3 + s^5 / 5 + ...), with s = (m - 1) / (m + 1) and c = 2 / ln 2.
  constexpr T c = T(2 * M_LOG2E), c_low = F::single ? 0x1.4ae0cp-25 : 0x1.777d0ffda0d24p-55;
  const T f = m - 1, reciprocal = rough_reciprocal(m + 1), s = f * reciprocal;
  const T s_low = reciprocal * ::fma(-s, f, ::fma(T(-2), s, f));
  const T q = s * s, cube = s * q;
  Twofold<T> sum = twofold_fma(s, c, e);
  sum.low = ::fma(s, c_low, sum.low);
  if constexpr (F::single) {
    sum.low = ::fma(s_low, ::fma(q, c, c), sum.low);
    sum.low = ::fma(cube, polynomial(q, 0x1.ec709ep-1f, 0x1.2777p-1f, 0x1.a5c96ep-2f, 0x1.58aad4p-2f), sum.low);
  } else {
    // Exponents can be eight times as large here, so the second term needs twofold precision too.
    constexpr T third = 0x1.ec709dc3a03fdp-1, third_low = 0x1.d27f05548af0cp-55;
    const T cube_low = ::fma(s, ::fma(s, s, -q), ::fma(s, q, -cube));
    const T rest = polynomial(q, third_low, 0x1.2776c50ef9bfep-1, 0x1.a61762a7adfa8p-2, 0x1.484b13d79c3b6p-2,
                              0x1.0c9a84bf5081cp-2, 0x1.c68f2f01d5108p-3, 0x1.89fed27be41bep-3,
                              0x1.59e08811ee6b3p-3, 0x1.5a60ae4e0bdd7p-3);
    const Twofold<T> more = twofold_fma(cube, third, sum.high);
    const T low = ::fma(s_low, polynomial(q, c, c, c), ::fma(cube_low, third, sum.low + more.low));
    sum = {more.high, ::fma(cube, rest, low)};
  }
  const T high = sum.high + sum.low;
  return {high, sum.low - (high - sum.high)};
}

template <class T>
KS_FN T twofold_exp2(Twofold<T> p) {
  using F = Format<T>;
  // Adding this rounds to a whole number, which then stands in the low bits.
  constexpr T shifter = T(1.5) / F::epsilon;
  const T shifted = p.high + shifter, r = p.high - (shifted - shifter);
  const int n = short(bit_cast<typename F::Bits>(shifted));

  // 2^r = 1 + r ln 2 + r rest
  T rest;
  if constexpr (F::single) {
    rest = polynomial(r, -0x1.05c61p-29f, 0x1.ebfbep-3f, 0x1.c6afeep-5f, 0x1.3b2a8p-7f, 0x1.5ec866p-10f,
                      0x1.43e716p-13f);
  } else {
    rest = polynomial(r, 0x1.abc9e3b39803fp-56, 0x1.ebfbdff82c58fp-3, 0x1.c6b08d704a0c2p-5, 0x1.3b2ab6fba4e78p-7,
                      0x1.5d87fe78a5276p-10, 0x1.430912f86bf52p-13, 0x1.ffcbfc670dcd4p-17, 0x1.62c022401b97dp-20,
                      0x1.b524fae627834p-24, 0x1.e4cf1cd08d4b8p-28, 0x1.e9d3fe3952179p-32, 0x1.c48f769ad2c46p-36);
  }
  const Twofold<T> line = twofold_fma(r, T(M_LN2), T(1));
  const T low = ::fma(r, rest, line.low);
  const T fraction = line.high + ::fma(p.low * T(M_LN2), line.high + low, low);

  if (::fabs(p.high) < F::max_exponent - 2) return fraction * power_of_two<T>(n);
  if (!(::fabs(p.high) < 2 * F::max_exponent - 4)) return p.high > 0 ? T(INFINITY) : T(0);
  return fraction * power_of_two<T>(n / 2) * power_of_two<T>(n - n / 2);
}

// With the special values of C's `pow`.
template <class T>
KS_FN T float_power(T x, T y) {
  const T size = ::fabs(x);
  const Twofold<T> logarithm = twofold_log2(size);
  const Twofold<T> product = exact_product(y, logarithm.high);
  T result = twofold_exp2<T>({product.high, ::fma(y, logarithm.low, product.low)});

  const bool ordinary = size > 0 && size < T(INFINITY);
  if (!(ordinary && ::fabs(y) < T(INFINITY))) {
    if (y == 0 || x == 1) return 1;
    if (x != x || y != y) return x + y;
    result = size == 1 ? T(1) : (size > 1) == (y > 0) ? T(INFINITY) : T(0);
  }
  if (!::signbit(x)) return result;
  const T parity = ::fabs(::fma(T(-2), ::rint(y / 2), y));  // NaN if `y` is infinite, which counts as even
  return parity == 1 ? -result : parity > 0 && ordinary ? T(NAN) : result;
}

template <class T>
KS_FN auto power(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    return integer_power(x, y);
  } else if constexpr (prelude::is_complex<T>) {
    return pow(x, y);
  } else {
    using R = prelude::Floating<T>;
#ifdef __CUDA_ARCH__
    return float_power<R>(x, y);
#else
    // The C library's is exact in the same cases, and needs no fused multiply-add to be fast.
    return ::pow(R(x), R(y));
#endif
  }
}

}  // namespace ks::numeric
